"""Choosing elements, to read them or to write them."""

from __future__ import annotations

from collections.abc import Sequence

from vgpu import _core
from vgpu._types import Anything, ArrayLike

from ._array import ndarray
from ._conversion import along, as_array, as_index, as_operand, as_target, cast, common_type, with_axis, writeable
from ._creation import on_own_axes
from ._fallback import native
from ._host import Unsupported, is_ours, numpy
from ._joining import resize
from ._searching import nonzero
from ._shortcuts import quick
from ._ufunc_names import maximum, minimum
from ._views import diagonal_view


@quick
@native
def where(condition: ArrayLike, *choices: ArrayLike) -> Anything:
    if not choices:
        return nonzero(as_array(condition))
    if len(choices) != 2:
        raise ValueError("either both or neither of x and y should be given")
    x, y = map(as_operand, choices)
    dtype = common_type(x, y)
    # One must be an array, to give the result its type.
    x = cast(x, dtype) if is_ours(x) else x if is_ours(y) else as_array(x, dtype)
    return writeable(_core.where(as_array(condition, bool), x, cast(y, dtype) if is_ours(y) else y))


@native
def select(condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0) -> ndarray:
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise ValueError("there must be as many choices as conditions, and at least one")
    choices = [as_operand(choice) for choice in [*choicelist, default]]
    result = as_array(choices[-1], common_type(*choices))
    for condition, choice in reversed(list(zip(condlist, choices, strict=False))):
        result = where(condition, as_array(choice, result.dtype), result)
    return result


@native
def clip(
    a: ArrayLike, a_min: ArrayLike = None, a_max: ArrayLike = None, *, min: ArrayLike = None, max: ArrayLike = None
) -> ndarray:
    result = as_array(a).copy()
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    limits = numpy.iinfo(result.dtype) if result.dtype.kind in "iu" else None
    if low is not None and not (limits and type(low) is int and low <= limits.min):
        result = maximum(result, low)
    if high is not None and not (limits and type(high) is int and high >= limits.max):
        result = minimum(result, high)
    return result


def _positions(indices: ArrayLike, extent: int, mode: str) -> ndarray:
    positions = as_array(indices if is_ours(indices) else as_index(indices))
    positions = cast(positions, numpy.int64) if positions.dtype.kind == "b" else positions
    if mode == "wrap":
        return positions % extent
    return clip(positions, 0, extent - 1) if mode == "clip" else positions


@native
def take(a: ArrayLike, indices: ArrayLike, axis: int | None = None, *, mode: str = "raise") -> ndarray:
    array, axis = with_axis(a, axis)
    return array[along(axis, _positions(indices, array.shape[axis], mode))].copy()


@native
def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> ndarray:
    array, axis = with_axis(arr, axis)
    return _core.take_along_axis(array, as_array(indices), axis)


@native
def compress(condition: ArrayLike, a: ArrayLike, axis: int | None = None) -> ndarray:
    (positions,) = nonzero(as_array(condition))
    return take(as_array(a), positions, axis)


@native
def extract(condition: ArrayLike, arr: ArrayLike) -> ndarray:
    return compress(as_array(condition).reshape(-1), as_array(arr))


@native
def put(a: ArrayLike, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    as_target(a).flat[_positions(ind, a.size, mode).reshape(-1)] = v


@native
def put_along_axis(arr: ArrayLike, indices: ArrayLike, values: ArrayLike, axis: int | None) -> None:
    if axis is None:
        raise Unsupported("it needs an axis")
    key = on_own_axes([_core.arange(0, extent, 1, int) for extent in as_target(arr).shape])
    key[axis] = as_array(indices)
    arr[tuple(key)] = values


@native
def copyto(dst: ArrayLike, src: ArrayLike, casting: str = "same_kind", where: ArrayLike = True) -> None:
    target, source = as_target(dst), as_operand(src)
    values = source if is_ours(source) else as_array(source, common_type(target, source))
    if not numpy.can_cast(values.dtype, target.dtype, casting):
        raise TypeError(f"cannot cast from {values.dtype} to {target.dtype} with the rule '{casting}'")
    target[...] = values if where is True else _core.where(as_array(where), cast(values, target.dtype), target)


@native
def putmask(a: ArrayLike, /, mask: ArrayLike, values: ArrayLike) -> None:
    target = as_target(a)
    given = as_array(values, target.dtype)
    is_chosen = as_array(mask, bool).reshape(target.shape)
    target[...] = _core.where(is_chosen, resize(given, target.shape) if given.ndim else given, target)


@native
def place(arr: ArrayLike, mask: ArrayLike, vals: ArrayLike) -> None:
    as_target(arr).flat[as_array(mask, bool).reshape(-1)] = vals


@native
def fill_diagonal(a: ArrayLike, val: ArrayLike) -> None:
    if as_target(a).ndim != 2:
        raise Unsupported("it takes a matrix")
    elements, given = diagonal_view(a, 0, 0, 1), as_array(val, a.dtype)
    elements[...] = resize(given, elements.shape) if given.ndim else given
