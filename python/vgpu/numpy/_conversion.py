"""Arguments become arrays, of the types that NumPy would give them."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from vgpu import _core
from vgpu._types import Anything, ArrayLike, Axes, DType, DTypeLike, Shape, ShapeLike

from ._fallback import call_on_host
from ._host import DTYPES, Unsupported, from_numpy, is_ours, numpy

if TYPE_CHECKING:
    from ._array import ndarray

_NUMBERS = {bool, int, float, complex, *(dtype.type for dtype in DTYPES)}
#: A longer list of arrays, such as a history of energies, is cheaper to read than to join in a kernel.
_MOST_STACKED = 64


def is_number(value: object) -> bool:
    return type(value) in _NUMBERS


def warn_of_imaginary_parts() -> None:
    message = "Casting complex values to real discards the imaginary part"
    warnings.warn(message, numpy.exceptions.ComplexWarning, stacklevel=2)


def cast(a: ndarray, dtype: DTypeLike) -> ndarray:
    """`a` itself if it has that type."""
    dtype = _core.narrowed(dtype)
    if a.dtype is dtype:
        return a
    if a.dtype.kind == "c" and dtype.kind not in "cb":
        warn_of_imaginary_parts()
        a = a.real
    return _core.astype(a, dtype)


def _arrays_in(items: Sequence[Anything]) -> Iterator[ndarray]:
    if not set(map(type, items)).issubset(_NUMBERS):
        for item in items:
            if is_ours(item):
                yield item
            elif isinstance(item, list | tuple):
                yield from _arrays_in(item)


def as_array(a: ArrayLike, dtype: DTypeLike = None) -> ndarray:
    if is_ours(a):
        return a if dtype is None else cast(a, dtype)
    if isinstance(a, list | tuple) and (arrays := list(_arrays_in(a))):
        if len(arrays) <= _MOST_STACKED or _core.is_tracing():
            return _core.stack(in_common_type(as_array(item, dtype) for item in a), 0)
        _core.eval(arrays)
        return as_array(call_on_host(numpy.asarray, (a, dtype), {}))
    if type(a) is not numpy.ndarray and getattr(a, "__array_priority__", 0) > 0:
        raise Unsupported(f"a {type(a).__name__} has rules of its own")
    host = numpy.asarray(a, dtype)
    # A number is then an argument of the kernel, and takes no memory.
    return _core.full((), host.item(), host.dtype) if is_number(a) and host.dtype in DTYPES else from_numpy(host)


def as_operand(a: ArrayLike) -> ArrayLike:
    """A number stays one, so that it keeps its weak type and becomes an argument of the kernel."""
    return a if is_ours(a) or is_number(a) else as_array(a)


def as_target(a: ArrayLike) -> ndarray:
    """An array that is about to be changed."""
    if not is_ours(a):
        raise Unsupported("the array to change is not one of vgpu's")
    return a


def writeable(a: ndarray) -> ndarray:
    """For the calls that give an array with no axes where others give a scalar."""
    return _core.copy(a) if a._is_scalar else a


def common_type(*operands: ArrayLike) -> DType:
    return _core.narrowed(numpy.result_type(*(each.dtype if is_ours(each) else each for each in operands)))


def in_common_type(values: Iterable[ArrayLike]) -> list[ndarray]:
    arrays = [as_array(value) for value in values]
    if len(types := {a.dtype for a in arrays}) <= 1:
        return arrays
    return [cast(a, common_type(*types)) for a in arrays]


def as_inexact(a: ArrayLike) -> ndarray:
    array = as_array(a)
    return array if array.dtype.kind in "fc" else cast(array, numpy.float64)


def as_indices(a: ndarray) -> ndarray:
    return cast(a, numpy.int64)


def as_index(key: Anything) -> int | ndarray:
    """A subscript that is no slice, and none of our arrays."""
    if hasattr(key, "__index__") and not isinstance(key, bool | numpy.bool | numpy.ndarray):
        return int(operator.index(key))
    try:
        indices = as_array(key, numpy.int64 if isinstance(key, Sequence) and len(key) == 0 else None)
    except Unsupported as error:
        raise IndexError(f"a {type(key).__name__} is not a valid index") from error
    if indices.dtype.kind not in "biu":
        raise IndexError("only integers, slices, the ellipsis, None and integer or boolean arrays are valid indices")
    return indices


def as_shape(shape: Anything) -> Shape:
    try:
        return (operator.index(shape),)
    except TypeError:
        return tuple(map(operator.index, shape))


def axis_in(axis: int, ndim: int) -> int:
    return int(numpy.lib.array_utils.normalize_axis_index(axis, ndim))


def axes_in(axes: Axes | ShapeLike, ndim: int) -> Shape:
    return tuple(range(ndim) if axes is None else numpy.lib.array_utils.normalize_axis_tuple(axes, ndim))


def along(axis: int, key: Anything) -> tuple[Anything, ...]:
    """The subscripts that apply `key` to one axis."""
    return (*[slice(None)] * axis, key) if axis >= 0 else (..., key, *[slice(None)] * (-1 - axis))


def with_axis(a: ArrayLike, axis: int | None) -> tuple[ndarray, int]:
    """Without an axis, many calls work on the flattened array."""
    array = as_array(a)
    if axis is None or array.ndim == 0:
        return array.reshape(-1), axis_in(axis or 0, 1)
    return array, axis_in(axis, array.ndim)
