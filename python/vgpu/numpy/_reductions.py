"""Reductions and running totals."""

from __future__ import annotations

import builtins
import math

from vgpu import _core
from vgpu._types import ArrayLike, Axes, DType, DTypeLike, Function

from ._array import ndarray
from ._conversion import as_array, as_indices, as_inexact, axes_in, cast, with_axis
from ._fallback import native
from ._host import numpy
from ._shortcuts import quick
from ._ufunc_names import isnan, maximum, minimum, sqrt


def _total_type(a: ndarray, dtype: DTypeLike) -> DType:
    if dtype is not None:
        return dtype
    return {"b": numpy.int64, "i": numpy.int64, "u": numpy.uint64}.get(a.dtype.kind, a.dtype)


def _only(a: ndarray, where: ArrayLike, others: ArrayLike) -> ndarray:
    return a if where is True else _core.where(as_array(where, bool), a, others)


@quick
@native
def sum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    *,
    keepdims: bool = False,
    initial: ArrayLike = None,
    where: ArrayLike = True,
) -> ndarray:
    terms = as_array(a, dtype)
    total = cast(_core.sum(_only(terms, where, False), axis, keepdims), _total_type(terms, dtype))
    return total if initial is None else total + as_array(initial, total.dtype)


@native
def prod(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    *,
    keepdims: bool = False,
    initial: ArrayLike = None,
    where: ArrayLike = True,
) -> ndarray:
    factors = as_array(a, dtype)
    product = cast(_core.prod(_only(factors, where, True), axis, keepdims), _total_type(factors, dtype))
    return product if initial is None else product * as_array(initial, product.dtype)


def _extreme(
    reduce: Function, pick: Function, a: ndarray, axis: Axes, keepdims: bool, initial: ArrayLike, where: ArrayLike
) -> ndarray:
    if initial is None:
        if where is not True:
            raise ValueError("to use a where mask one has to specify 'initial'")
        return as_array(reduce(a, axis, keepdims))
    start = as_array(initial, a.dtype)
    if a.size == 0:
        return _core.full(_core.any(a, axis, keepdims).shape, start, a.dtype)
    return as_array(pick(reduce(_only(a, where, start), axis, keepdims), start))


@quick
@native
def max(
    a: ArrayLike, axis: Axes = None, *, keepdims: bool = False, initial: ArrayLike = None, where: ArrayLike = True
) -> ndarray:
    return _extreme(_core.max, maximum, as_array(a), axis, keepdims, initial, where)


@quick
@native
def min(
    a: ArrayLike, axis: Axes = None, *, keepdims: bool = False, initial: ArrayLike = None, where: ArrayLike = True
) -> ndarray:
    return _extreme(_core.min, minimum, as_array(a), axis, keepdims, initial, where)


amax = max
amin = min


@native
def ptp(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    array = as_array(a)
    return _core.max(array, axis, keepdims) - _core.min(array, axis, keepdims)


@native
def argmax(a: ArrayLike, axis: int | None = None, *, keepdims: bool = False) -> ndarray:
    return as_indices(_core.argmax(as_array(a), axis, keepdims))


@native
def argmin(a: ArrayLike, axis: int | None = None, *, keepdims: bool = False) -> ndarray:
    return as_indices(_core.argmin(as_array(a), axis, keepdims))


@native
def any(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False, where: ArrayLike = True) -> ndarray:
    return _core.any(_only(as_array(a), where, False), axis, keepdims)


@native
def all(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False, where: ArrayLike = True) -> ndarray:
    return _core.all(_only(as_array(a), where, True), axis, keepdims)


@native
def count_nonzero(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    return as_indices(_core.count_nonzero(as_array(a), axis, keepdims))


@quick
@native
def mean(
    a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, *, keepdims: bool = False, where: ArrayLike = True
) -> ndarray:
    terms = as_inexact(as_array(a, dtype))
    if where is True:
        return as_array(_core.mean(terms, axis, keepdims), dtype)
    count = _core.sum(_core.full(terms.shape, as_array(where), bool), axis, keepdims)
    return as_array(sum(terms, axis, keepdims=keepdims, where=where) / cast(count, terms.dtype), dtype)


@native
def var(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    correction: float | None = None,
) -> ndarray:
    samples, lost = as_inexact(as_array(a, dtype)), ddof if correction is None else correction
    if lost == int(lost):
        return as_array(_core.var(samples, axis, int(lost), keepdims), dtype)
    count = math.prod(samples.shape[k] for k in axes_in(axis, samples.ndim))
    return as_array(_core.var(samples, axis, 0, keepdims) * count / builtins.max(float(count - lost), 0), dtype)


@native
def std(
    a: ArrayLike,
    axis: Axes = None,
    dtype: DTypeLike = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    correction: float | None = None,
) -> ndarray:
    return as_array(sqrt(var(as_array(a), axis, dtype, ddof=ddof, keepdims=keepdims, correction=correction)), dtype)


@native
def nansum(a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, *, keepdims: bool = False) -> ndarray:
    terms = as_array(a)
    return sum(_only(terms, ~isnan(terms), False), axis, dtype, keepdims=keepdims)


@native
def nanmean(a: ArrayLike, axis: Axes = None, dtype: DTypeLike = None, *, keepdims: bool = False) -> ndarray:
    return _core.nanmean(as_inexact(as_array(a, dtype)), axis, keepdims)


@native
def nanvar(a: ArrayLike, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> ndarray:
    samples = as_inexact(a)
    squares = abs(samples - _core.nanmean(samples, axis, True)) ** 2
    degrees = cast(_core.sum(~isnan(samples), axis, keepdims), squares.dtype) - ddof
    return _core.sum(_only(squares, ~isnan(samples), 0), axis, keepdims) / _core.where(degrees > 0, degrees, math.nan)


@native
def nanstd(a: ArrayLike, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> ndarray:
    return sqrt(nanvar(as_array(a), axis, ddof=ddof, keepdims=keepdims))


@native
def nanmax(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    return _core.nanmax(as_array(a), axis, keepdims)


@native
def nanmin(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    return _core.nanmin(as_array(a), axis, keepdims)


def _running(scan: Function, start: bool | None, a: ArrayLike, axis: int | None, dtype: DTypeLike) -> ndarray:
    terms, axis = with_axis(as_array(a, dtype), axis)
    totals = cast(scan(terms, axis), _total_type(terms, dtype))
    if start is None:
        return totals
    return _core.pad_with(totals, [(int(k == axis), 0) for k in range(totals.ndim)], start)


@native
def cumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None) -> ndarray:
    return _running(_core.cumsum, None, a, axis, dtype)


@native
def cumprod(a: ArrayLike, axis: int | None = None, dtype: DTypeLike = None) -> ndarray:
    return _running(_core.cumprod, None, a, axis, dtype)


def _on_one_axis(x: ArrayLike, axis: int | None) -> ndarray:
    a = as_array(x)
    if axis is None and a.ndim > 1:
        raise ValueError("For arrays which have more than one dimension ``axis`` argument is required.")
    return a


@native
def cumulative_sum(
    x: ArrayLike, /, *, axis: int | None = None, dtype: DTypeLike = None, include_initial: bool = False
) -> ndarray:
    return _running(_core.cumsum, False if include_initial else None, _on_one_axis(x, axis), axis, dtype)


@native
def cumulative_prod(
    x: ArrayLike, /, *, axis: int | None = None, dtype: DTypeLike = None, include_initial: bool = False
) -> ndarray:
    return _running(_core.cumprod, True if include_initial else None, _on_one_axis(x, axis), axis, dtype)
