"""Sorting, searching and sets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from vgpu import _core
from vgpu._types import Anything, ArrayLike, ShapeLike

from ._array import ndarray
from ._conversion import as_array, as_indices, as_shape, in_common_type, with_axis
from ._fallback import native
from ._host import Unsupported
from ._joining import concatenate
from ._views import flip, moveaxis


@native
def argsort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> ndarray:
    array, axis = with_axis(a, axis)
    if descending:
        array = -array if array.dtype.kind in "fc" else ~array
    return as_indices(_core.argsort(array, axis))


@native
def sort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> ndarray:
    array, axis = with_axis(a, axis)
    if descending:
        return -_core.sort(-array, axis) if array.dtype.kind in "fc" else ~_core.sort(~array, axis)
    return _core.sort(array, axis)


@native
def partition(a: ArrayLike, kth: ShapeLike, axis: int | None = -1, kind: str = "introselect") -> ndarray:
    return _core.sort(*_to_partition(a, kth, axis))


@native
def argpartition(a: ArrayLike, kth: ShapeLike, axis: int | None = -1, kind: str = "introselect") -> ndarray:
    return as_indices(_core.argsort(*_to_partition(a, kth, axis)))


def _to_partition(a: ArrayLike, kth: ShapeLike, axis: int | None) -> tuple[ndarray, int]:
    array, axis = with_axis(a, axis)
    if not all(-array.shape[axis] <= k < array.shape[axis] for k in as_shape(kth)):
        raise ValueError(f"kth(={kth}) out of bounds ({array.shape[axis]})")
    return array, axis


@native
def lexsort(keys: Sequence[ArrayLike], axis: int = -1) -> ndarray:
    first, *others = map(as_array, keys)
    order = _core.argsort(first, axis)
    for key in others:
        order = _core.take_along_axis(order, _core.argsort(_core.take_along_axis(key, order, axis), axis), axis)
    return as_indices(order)


@native
def searchsorted(a: ArrayLike, v: ArrayLike, side: str = "left", sorter: ArrayLike = None) -> ndarray:
    if side not in ("left", "right"):
        raise ValueError(f"search side must be 'left' or 'right' (got {side!r})")
    table, values = in_common_type((a, v))
    return as_indices(_core.searchsorted(table if sorter is None else table[sorter], values, side == "right"))


@native
def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> ndarray:
    return as_indices(_core.digitize(*in_common_type((x, bins)), bool(right)))


@native
def nonzero(a: ArrayLike) -> tuple[ndarray, ...]:
    array = as_array(a)
    if array.ndim == 0:
        raise ValueError("Calling nonzero on 0d arrays is not allowed.")
    return tuple(map(as_indices, _core.nonzero(array)))


@native
def flatnonzero(a: ArrayLike) -> ndarray:
    return nonzero(as_array(a).reshape(-1))[0]


@native
def argwhere(a: ArrayLike) -> ndarray:
    array = as_array(a)
    return _core.stack(nonzero(array), 1) if array.ndim else argwhere(array[None])[:, :0]


@native
def unravel_index(indices: ArrayLike, shape: ShapeLike) -> tuple[ndarray, ...]:
    return tuple(map(as_indices, _core.unravel_index(as_array(indices), shape)))


@native
def ravel_multi_index(multi_index: Sequence[ArrayLike], dims: ShapeLike) -> ndarray:
    return as_indices(_core.ravel_multi_index([as_array(each) for each in multi_index], dims))


class UniqueAllResult(NamedTuple):
    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class UniqueCountsResult(NamedTuple):
    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    values: ndarray
    inverse_indices: ndarray


def _runs(a: ndarray, equal_nan: bool) -> UniqueAllResult:
    """The distinct rows of a matrix."""
    order = lexsort(flip(a.T, 0))
    rows = a[order]
    differs = rows[1:] != rows[:-1]
    if equal_nan and a.dtype.kind in "fc":
        differs &= (rows[1:] == rows[1:]) | (rows[:-1] == rows[:-1])
    is_first = concatenate((_core.full(min(len(a), 1), True, bool), differs.any(1)))
    starts = flatnonzero(is_first)
    inverse = _core.full(len(a), 0, int)
    inverse[order] = is_first.cumsum() - 1
    return UniqueAllResult(rows[starts], order[starts], inverse, concatenate((starts, [len(a)]))[1:] - starts)


def _unique_elements(a: ndarray, equal_nan: bool) -> UniqueAllResult:
    if a.dtype.kind == "c" or (a.dtype.kind == "f" and equal_nan):
        elements = a.reshape(-1)
        rows = _core.stack([elements.real, elements.imag], 1) if a.dtype.kind == "c" else elements[:, None]
        _, firsts, inverse, counts = _runs(rows, equal_nan)
        values = elements[firsts]
    else:
        values, firsts, inverse, counts = _core.unique_all(a)
    return UniqueAllResult(values, as_indices(firsts), as_indices(inverse).reshape(a.shape), as_indices(counts))


@native
def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
) -> Anything:
    a, wanted = as_array(ar), (True, return_index, return_inverse, return_counts)
    if axis is not None:
        slabs = moveaxis(a, axis, 0)
        if slabs.size == 0:
            raise Unsupported("the array is empty")
        found = _runs(slabs.reshape(len(slabs), -1), equal_nan and a.ndim == 1)
        found = found._replace(values=moveaxis(slabs[found.indices], 0, axis))
    elif sum(map(bool, wanted)) == 1 and equal_nan and a.dtype.kind != "c":
        return _core.unique(a)
    else:
        found = _unique_elements(a, equal_nan)
    results = tuple(part for part, is_wanted in zip(found, wanted, strict=True) if is_wanted)
    return results[0] if len(results) == 1 else results


@native
def unique_all(x: ArrayLike) -> UniqueAllResult:
    return _unique_elements(as_array(x), equal_nan=False)


@native
def unique_values(x: ArrayLike) -> ndarray:
    return unique_all(as_array(x)).values


@native
def unique_counts(x: ArrayLike) -> UniqueCountsResult:
    found = unique_all(as_array(x))
    return UniqueCountsResult(found.values, found.counts)


@native
def unique_inverse(x: ArrayLike) -> UniqueInverseResult:
    found = unique_all(as_array(x))
    return UniqueInverseResult(found.values, found.inverse_indices)


@native
def isin(element: ArrayLike, test_elements: ArrayLike, assume_unique: bool = False, invert: bool = False) -> ndarray:
    is_found = _core.isin(*in_common_type((element, test_elements)))
    return ~is_found if invert else is_found


@native
def union1d(ar1: ArrayLike, ar2: ArrayLike) -> ndarray:
    return _core.unique(concatenate((as_array(ar1), as_array(ar2)), None))


@native
def intersect1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    first, second = in_common_type((ar1, ar2))
    values = _core.unique(first)
    return values[isin(values, second)]


@native
def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    values = as_array(ar1).reshape(-1) if assume_unique else _core.unique(as_array(ar1))
    return values[isin(values, as_array(ar2), invert=True)]
