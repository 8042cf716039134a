"""Where the library's types differ from NumPy's, as wrappers around NumPy's functions."""

import numpy as np


def is_float(x):
    return np.result_type(x).kind == "f"


def common_type(*operands):
    """NumPy 2's promotion, but an integer with a float gives that float, and the defaults have 32 bits."""
    arrays = [x for x in operands if isinstance(x, np.ndarray)]
    floats = [x.dtype for x in arrays if is_float(x)]
    if floats:
        return np.result_type(*floats)
    promoted = np.result_type(*[x.dtype for x in arrays] or [bool])
    if any(isinstance(x, float) for x in operands):
        return real_type(promoted)
    if promoted == bool and any(type(x) is int for x in operands):
        return np.dtype(np.int32)
    return promoted


def real_type(dtype):
    """The type of `/`, `mean`, `sqrt` and the like."""
    if dtype.kind == "f":
        return dtype
    return np.dtype(np.float64 if dtype.itemsize == 8 else np.float32)


def sum_type(dtype):
    return np.dtype(np.int32) if dtype == bool else np.zeros(1, dtype).sum().dtype


def converted(x, dtype):
    if type(x) is int and dtype.kind in "iu" and not np.iinfo(dtype).min <= x <= np.iinfo(dtype).max:
        raise OverflowError(f"{x} does not fit {dtype}")  # NumPy 1 only warns.
    return np.asarray(x).astype(dtype)


def is_integer_array(x):
    return isinstance(x, np.ndarray) and not is_float(x)


def precisely(function, operands, dtype, whole_integers=False):
    """Computes with more digits than `dtype` has, so that NumPy's own rounding errors do not count."""
    wide = np.longdouble if dtype == np.float64 else np.float64
    rounded = [converted(x, np.dtype(np.float64) if whole_integers and is_integer_array(x) else dtype) for x in operands]
    return np.asarray(function(*[x.astype(wide) for x in rounded])).astype(dtype)


def promoted(function):
    """The operands are first converted to their common type."""
    return lambda *operands: function(*[converted(x, common_type(*operands)) for x in operands])


def compared(function):
    """As `promoted`, but integers are compared exactly."""
    def compare(*operands):
        if any(is_float(x) for x in operands):
            return (function if any(map(is_integer_array, operands)) else promoted(function))(*operands)
        return np.asarray(function(*[np.asarray(x).astype(object) for x in operands]), bool)
    return compare


def real(function):
    """A function of real numbers."""
    return lambda *operands: precisely(function, operands, real_type(common_type(*operands)))


def unrounded(function):
    """As `real`, for a function that subtracts or compares: its integers keep their digits."""
    return lambda *operands: precisely(function, operands, real_type(common_type(*operands)), whole_integers=True)


def additive(function):
    """As `promoted`, but an integer keeps its digits beside a float."""
    def compute(*operands):
        mixed = any(map(is_integer_array, operands)) and any(map(is_float, operands))
        return (unrounded if mixed and common_type(*operands) != np.float64 else promoted)(function)(*operands)
    return compute


def accurate(function):
    """As `promoted`, and without rounding errors if the type is a float."""
    def compute(*operands):
        dtype = common_type(*operands)
        return precisely(function, operands, dtype) if dtype.kind == "f" else promoted(function)(*operands)
    return compute


def summed(function):
    return lambda a: np.asarray(accurate(function)(a)).astype(sum_type(a.dtype))


def indices(function):
    """The result is positions or counts."""
    return lambda *operands: np.asarray(function(*operands)).astype(np.int32)


def whole(function):
    """Rounds floats. Integers keep their type, as they do since NumPy 2.1."""
    return lambda a: function(a) if is_float(a) else a
