"""Arrays that are put together from the elements of others."""

from __future__ import annotations

import math
from collections.abc import Iterable

from vgpu import _core
from vgpu._types import Anything, ArrayLike, Axes, DTypeLike, Key, ShapeLike

from ._array import ndarray
from ._conversion import along, as_array, as_shape, cast, in_common_type, is_number, with_axis, writeable
from ._fallback import native
from ._host import Unsupported, numpy
from ._shortcuts import quick
from ._views import atleast_1d, atleast_2d, atleast_3d, diagonal, moveaxis

_PAD_MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]


def _parts(arrays: Iterable[ArrayLike], dtype: DTypeLike) -> list[ndarray]:
    parts = in_common_type(arrays) if dtype is None else [as_array(a, dtype) for a in arrays]
    if not parts:
        raise ValueError("need at least one array to join")
    return parts


@native
def concatenate(arrays: Iterable[ArrayLike], /, axis: int | None = 0, *, dtype: DTypeLike = None) -> ndarray:
    parts = _parts(arrays, dtype)
    if axis is None:
        return _core.concatenate([a.reshape(-1) for a in parts], 0)
    if any(a.ndim == 0 for a in parts):
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    return _core.concatenate(parts, axis)


concat = concatenate


@native
def stack(arrays: Iterable[ArrayLike], axis: int = 0, *, dtype: DTypeLike = None) -> ndarray:
    return _core.stack(_parts(arrays, dtype), axis)


@native
def hstack(tup: Iterable[ArrayLike], *, dtype: DTypeLike = None) -> ndarray:
    parts = [atleast_1d(a) for a in _parts(tup, dtype)]
    return _core.concatenate(parts, 0 if parts[0].ndim == 1 else 1)


@native
def vstack(tup: Iterable[ArrayLike], *, dtype: DTypeLike = None) -> ndarray:
    return _core.concatenate([atleast_2d(a) for a in _parts(tup, dtype)], 0)


@native
def dstack(tup: Iterable[ArrayLike]) -> ndarray:
    return _core.concatenate([atleast_3d(a) for a in _parts(tup, None)], 2)


@native
def column_stack(tup: Iterable[ArrayLike]) -> ndarray:
    return _core.concatenate([a.reshape(a.size, 1) if a.ndim < 2 else a for a in _parts(tup, None)], 1)


@native
def block(arrays: Anything) -> ndarray:
    def depth_of(item: Anything) -> int:
        return 1 + depth_of(item[0]) if isinstance(item, list) and item else 0

    def joined(item: Anything, depth: int) -> ndarray:
        if isinstance(item, list | tuple) != (depth > 0):
            raise Unsupported("the lists are not nested evenly")
        if depth == 0:
            return _core.copy(as_array(item))
        parts = _parts((joined(each, depth - 1) for each in item), None)
        count = max(depth, *(a.ndim for a in parts))
        return _core.concatenate([a[(*[None] * (count - a.ndim), ...)] for a in parts], -depth)

    return joined(arrays, depth_of(arrays))


@native
def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> ndarray:
    return concatenate((as_array(arr), as_array(values)), axis)


@native
def insert(arr: ArrayLike, obj: Key, values: ArrayLike, axis: int | None = None) -> ndarray:
    a, axis = with_axis(arr, axis)
    new = as_array(values, a.dtype)
    if not isinstance(obj, int | numpy.integer) or abs(obj) > a.shape[axis] or (new.ndim > 1 and axis > 0):
        raise Unsupported("it inserts at one position")
    extents = [*a.shape[:axis], *a.shape[axis + 1 :]]
    slabs = _core.full((len(new) if new.ndim == a.ndim else 1, *extents), new, a.dtype)
    slabs = moveaxis(slabs, 0, axis)
    return _core.concatenate([a[along(axis, slice(obj))], slabs, a[along(axis, slice(obj, None))]], axis)


@native
def delete(arr: ArrayLike, obj: Key, axis: int | None = None) -> ndarray:
    a, axis = with_axis(arr, axis)
    is_kept = _core.full(a.shape[axis], True, bool)
    is_kept[list(obj) if isinstance(obj, tuple) else obj] = False
    return a[along(axis, _core.nonzero(is_kept)[0])]


@native
def tile(A: ArrayLike, reps: ShapeLike) -> ndarray:
    return writeable(_core.tile(as_array(A), reps))


@native
def resize(a: ArrayLike, new_shape: ShapeLike) -> ndarray:
    elements, count = as_array(a).reshape(-1), math.prod(as_shape(new_shape))
    if elements.size == 0:
        return writeable(_core.full(new_shape, False, elements.dtype))
    return _core.copy(_core.tile(elements, -(-count // elements.size))[:count].reshape(new_shape))


@native
def repeat(a: ArrayLike, repeats: ArrayLike, axis: int | None = None) -> ndarray:
    array, axis = with_axis(atleast_1d(as_array(a)), axis)
    if is_number(repeats):
        return _core.repeat(array, repeats, axis)
    return _core.repeat_each(array, cast(as_array(repeats), numpy.int64), axis)


@quick
@native
def roll(a: ArrayLike, shift: ShapeLike, axis: Axes = None) -> ndarray:
    array = as_array(a)
    if axis is None:
        return _core.roll(array.reshape(-1), sum(as_shape(shift)), 0).reshape(array.shape)
    return writeable(_core.roll(array, shift, axis))


def _pairs(values: ArrayLike, count: int) -> list[Anything]:
    return list(numpy.broadcast_to(numpy.asarray(values), (count, 2)).tolist())


@native
def pad(array: ArrayLike, pad_width: ArrayLike, mode: str = "constant", *, constant_values: ArrayLike = 0) -> ndarray:
    a = as_array(array)
    if mode not in _PAD_MODES or isinstance(pad_width, dict):
        raise Unsupported(f"it lacks the mode {mode}")
    widths = [(pad_width, pad_width)] * a.ndim if type(pad_width) is int else _pairs(pad_width, a.ndim)
    if mode != "constant":
        return _core.pad(a, widths, _PAD_MODES.index(mode))
    if is_number(constant_values):
        return _core.pad_with(a, widths, a.dtype.type(constant_values))
    for axis, values in enumerate(_pairs(constant_values, a.ndim)):
        for side, value in enumerate(values):
            one_side = [[0, 0] for _ in widths]
            one_side[axis][side] = widths[axis][side]
            a = _core.pad_with(a, one_side, a.dtype.type(value))
    return a


def _as_matrix(m: ArrayLike) -> ndarray:
    a = as_array(m)
    return _core.full(a.shape * 2, a, a.dtype) if a.ndim == 1 else a


@native
def triu(m: ArrayLike, k: int = 0) -> ndarray:
    return _core.triu(_as_matrix(m), k)


@native
def tril(m: ArrayLike, k: int = 0) -> ndarray:
    return _core.tril(_as_matrix(m), k)


@native
def diag(v: ArrayLike, k: int = 0) -> ndarray:
    a = as_array(v)
    return diagonal(a, k) if a.ndim == 2 else _core.diag(a, k)


@native
def diagflat(v: ArrayLike, k: int = 0) -> ndarray:
    return _core.diag(as_array(v).reshape(-1), k)
