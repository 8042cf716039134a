"""NumPy itself, and the way of elements between its arrays and ours."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any, TypeGuard

from vgpu import _core
from vgpu._types import Anything, DType, DTypeLike, HostArray

if TYPE_CHECKING:
    from ._array import ndarray

# Its own annotations know nothing of our arrays.
numpy: Any = importlib.import_module("numpy")

MAX_AXES = 8
_NAMES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128"
DTYPES = {numpy.dtype(name): numpy.dtype(name) for name in _NAMES.split(" ")}


class Unsupported(NotImplementedError, TypeError):
    """NumPy may be able to do this, but vgpu is not."""


def known_dtype(dtype: DTypeLike) -> DType:
    given = numpy.dtype(dtype)
    if given not in DTYPES:
        raise Unsupported(f"vgpu has no arrays of type {given}")
    return DTYPES[given]


def is_ours(value: object) -> TypeGuard[ndarray]:
    return isinstance(value, _core.Base)


def from_numpy(host: HostArray) -> ndarray:
    if host.ndim > MAX_AXES:
        raise Unsupported(f"an array has at most {MAX_AXES} axes")
    dtype = _core.narrowed(host.dtype)
    return _core.from_host(numpy.asarray(host, dtype, order="C"), dtype)


def to_numpy(a: ndarray) -> HostArray:
    host = numpy.empty(a.shape, a.dtype)
    _core.copy_to_host(a, host)
    return host


def numpy_view(a: ndarray) -> HostArray:
    """The present values, read-only. On the CPU they are not copied."""
    return _core.host_bytes(a).view(a.dtype).reshape(a.shape)


def as_in_numpy(a: ndarray) -> Anything:
    """The read-only array, or the scalar, that NumPy would have in its place."""
    return numpy_view(a)[()] if a._is_scalar else numpy_view(a)
