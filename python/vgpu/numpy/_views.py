"""Calls that give another view of an array's elements."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

from vgpu import _core
from vgpu._types import Anything, ArrayLike, Axes, Shape, ShapeLike

from ._array import ndarray
from ._conversion import along, as_array, as_shape, axes_in, axis_in
from ._fallback import native
from ._host import Unsupported, is_ours, numpy
from ._shortcuts import quick


def read_only(a: ndarray) -> ndarray:
    _core.set_writeable(a, False)
    return a


def _with_axes(a: ndarray, order: Iterable[int]) -> ndarray:
    extents, strides, axes = a.shape, _core.strides_of(a), list(order)
    return _core.strided_view(a, [extents[k] for k in axes], [strides[k] for k in axes])


@native
def shape(a: ArrayLike) -> Shape:
    return tuple(a.shape if hasattr(a, "shape") else as_array(a).shape)


@native
def ndim(a: ArrayLike) -> int:
    return len(shape(a))


@native
def size(a: ArrayLike, axis: int | None = None) -> int:
    return as_array(a).size if axis is None else shape(a)[axis]


@quick
@native
def reshape(a: ArrayLike, /, shape: ShapeLike, order: str = "C", *, copy: bool | None = None) -> ndarray:
    array = as_array(a)
    if order == "F" or (order == "A" and array.flags.f_contiguous and not array.flags.c_contiguous):
        return reshape(array.T, as_shape(shape)[::-1], copy=copy).T
    if order not in ("C", "A", None):
        raise Unsupported(f"the order is {order}")
    view = None if copy else _core.reshaped_view(array, shape)
    if view is None and copy is False:
        raise ValueError("Unable to avoid creating a copy while reshaping.")
    return reshape(_core.copy(array), shape) if view is None else view


@native
def ravel(a: ArrayLike, order: str = "C") -> ndarray:
    array = as_array(a)
    if order == "K":
        strides = _core.strides_of(array)
        array = _with_axes(array, sorted(range(array.ndim), key=lambda k: -abs(strides[k])))
    elif order == "F" or (order == "A" and array.flags.f_contiguous):
        array = array.T
    return reshape(array if _core.is_contiguous(array) else _core.copy(array), -1)


@native
def transpose(a: ArrayLike, axes: Sequence[int] | None = None) -> ndarray:
    array = as_array(a)
    order = range(array.ndim)[::-1] if axes is None else axes_in(axes, array.ndim)
    if len(order) != array.ndim:
        raise ValueError("axes don't match array")
    return _with_axes(array, order)


permute_dims = transpose


@native
def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> ndarray:
    array = as_array(a)
    order = list(range(array.ndim))
    first, second = axis_in(axis1, array.ndim), axis_in(axis2, array.ndim)
    order[first], order[second] = second, first
    return _with_axes(array, order)


@native
def matrix_transpose(x: ArrayLike, /) -> ndarray:
    if ndim(x) < 2:
        raise ValueError("matrix transpose with ndim < 2 is undefined")
    return swapaxes(x, -1, -2)


@native
def moveaxis(a: ArrayLike, source: ShapeLike, destination: ShapeLike) -> ndarray:
    array = as_array(a)
    moved, places = axes_in(source, array.ndim), axes_in(destination, array.ndim)
    if len(moved) != len(places):
        raise ValueError("`source` and `destination` arguments must have the same number of elements")
    order = [k for k in range(array.ndim) if k not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return _with_axes(array, order)


@native
def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> ndarray:
    count = ndim(a)
    axis, start = axis_in(axis, count), start + count if start < 0 else start
    return moveaxis(a, axis, start - 1 if axis < start else start)


@native
def expand_dims(a: ArrayLike, axis: ShapeLike) -> ndarray:
    array = as_array(a)
    count = array.ndim + len(as_shape(axis))
    new = axes_in(axis, count)
    return array[(*(None if k in new else slice(None) for k in range(count)), ...)]


@native
def squeeze(a: ArrayLike, axis: Axes = None) -> ndarray:
    array = as_array(a)
    gone = [k for k in axes_in(axis, array.ndim) if axis is not None or array.shape[k] == 1]
    if any(array.shape[k] != 1 for k in gone):
        raise ValueError("cannot select an axis to squeeze out which has size not equal to one")
    return _with_axes(array, (k for k in range(array.ndim) if k not in gone))


@native
def flip(m: ArrayLike, axis: Axes = None) -> ndarray:
    array = as_array(m)
    flipped = axes_in(axis, array.ndim)
    return array[tuple(slice(None, None, -1 if k in flipped else 1) for k in range(array.ndim))]


@native
def flipud(m: ArrayLike) -> ndarray:
    return flip(as_array(m), 0)


@native
def fliplr(m: ArrayLike) -> ndarray:
    return flip(as_array(m), 1)


@native
def rot90(m: ArrayLike, k: int = 1, axes: tuple[int, int] = (0, 1)) -> ndarray:
    array = as_array(m)[...]
    first, second = axes_in(axes, array.ndim)
    for _ in range(k % 4):
        array = swapaxes(flip(array, second), first, second)
    return array


@native
def broadcast_to(array: ArrayLike, shape: ShapeLike) -> ndarray:
    a, extents = as_array(array), as_shape(shape)
    if numpy.broadcast_shapes(a.shape, extents) != extents:
        raise ValueError(f"cannot broadcast the shape {a.shape} to {extents}")
    own = [0 if extent == 1 else stride for extent, stride in zip(a.shape, _core.strides_of(a), strict=True)]
    return read_only(_core.strided_view(a, extents, [0] * (len(extents) - a.ndim) + own))


@native
def broadcast_arrays(*args: ArrayLike) -> tuple[ndarray, ...]:
    arrays = [as_array(a) for a in args]
    common = numpy.broadcast_shapes(*(a.shape for a in arrays))
    return tuple(a if a.shape == common else broadcast_to(a, common) for a in arrays)


def diagonal_view(a: ndarray, offset: int, axis1: int, axis2: int) -> ndarray:
    matrices = moveaxis(a, (axis1, axis2), (-2, -1))[..., max(-offset, 0) :, max(offset, 0) :]
    *strides, down, across = _core.strides_of(matrices)
    return _core.strided_view(matrices, (*matrices.shape[:-2], min(matrices.shape[-2:])), [*strides, down + across])


@native
def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
    return read_only(diagonal_view(as_array(a), offset, axis1, axis2))


def _at_least(arrays: Sequence[ArrayLike], keys: Sequence[Anything]) -> Anything:
    """An array with k axes gets the k-th key."""
    results = tuple(a[keys[a.ndim]] if a.ndim < len(keys) else a for a in map(as_array, arrays))
    return results[0] if len(results) == 1 else results


@native
def atleast_1d(*arys: ArrayLike) -> Anything:
    return _at_least(arys, [None])


@native
def atleast_2d(*arys: ArrayLike) -> Anything:
    return _at_least(arys, [(None, None), None])


@native
def atleast_3d(*arys: ArrayLike) -> Anything:
    return _at_least(arys, [(None, None, None), (None, ..., None), (..., None)])


@native
def array_split(ary: ArrayLike, indices_or_sections: ArrayLike, axis: int = 0) -> list[ndarray]:
    array = as_array(ary)
    if ndim(indices_or_sections) == 0:
        parts = int(indices_or_sections)
        if parts <= 0:
            raise ValueError("number sections must be larger than 0.")
        each, longer = divmod(array.shape[axis], parts)
        cuts = [k * each + min(k, longer) for k in range(1, parts)]
    else:
        cuts = list(as_shape(indices_or_sections))
    return [array[along(axis, slice(start, stop))] for start, stop in pairwise([0, *cuts, None])]


@native
def split(ary: ArrayLike, indices_or_sections: ArrayLike, axis: int = 0) -> list[ndarray]:
    if ndim(indices_or_sections) == 0 and shape(ary)[axis] % int(indices_or_sections) != 0:
        raise ValueError("array split does not result in an equal division")
    return array_split(as_array(ary), indices_or_sections, axis)


@native
def hsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[ndarray]:
    return split(as_array(ary), indices_or_sections, 1 if ndim(ary) > 1 else 0)


@native
def vsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[ndarray]:
    return split(as_array(ary), indices_or_sections, 0)


@native
def dsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[ndarray]:
    return split(as_array(ary), indices_or_sections, 2)


@native
def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    return tuple(moveaxis(as_array(x), axis, 0))


@native
def real(val: ArrayLike) -> Anything:
    return (val if hasattr(val, "real") else as_array(val)).real


@native
def imag(val: ArrayLike) -> Anything:
    return (val if hasattr(val, "imag") else as_array(val)).imag


def _owner(a: ndarray) -> ndarray:
    return a if a.base is None else a.base


def _stand_in(a: ndarray) -> Anything:
    """One of NumPy's arrays that lies as `a` does. It has no memory, so only its layout may be used."""

    start = _owner(a).itemsize * (1 + _core.offset_of(a)) + _core.is_imaginary_part(a) * a.itemsize
    layout = {"version": 3, "shape": a.shape, "strides": a.strides, "typestr": a.dtype.str, "data": (start, True)}
    return numpy.asarray(type("Layout", (), {"__array_interface__": layout})())


def _have_one_owner(a: ArrayLike, b: ArrayLike) -> bool:
    if not is_ours(a) and not is_ours(b):
        raise Unsupported("neither array is one of vgpu's")
    return is_ours(a) and is_ours(b) and _owner(a) is _owner(b)


@native
def shares_memory(a: ArrayLike, b: ArrayLike, /) -> bool:
    return _have_one_owner(a, b) and bool(numpy.shares_memory(_stand_in(a), _stand_in(b)))


@native
def may_share_memory(a: ArrayLike, b: ArrayLike, /) -> bool:
    return _have_one_owner(a, b) and bool(numpy.may_share_memory(_stand_in(a), _stand_in(b)))
