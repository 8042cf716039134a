"""The exception that NumPy has for each of the library's errors."""

import re

from ._host import Unsupported, numpy

_KINDS: list[tuple[str, type[Exception]]] = [
    (r"step of a slice", ValueError),
    (r"^assignment: does not take", TypeError),
    (r"an array has at most|does not take|takes real|but the \w+' type is", Unsupported),
    (r"not enough memory|half of this machine's memory", MemoryError),
    (r"has no axis", numpy.exceptions.AxisError),
    (r"is out of range for axis|a mask of shape|indices must be integers|^(index|subscript)", IndexError),
    (r"does not fit in u?int", OverflowError),
    (r"singular|positive definite|must be square|converge", numpy.linalg.LinAlgError),
    (r"use astype|must be integers", TypeError),
]


def exception_for(message: str) -> Exception:
    return next((kind for pattern, kind in _KINDS if re.search(pattern, message)), ValueError)(message)
