"""Quantiles, covariances and histograms."""

from __future__ import annotations

import math

from vgpu import _core
from vgpu._types import Anything, ArrayLike, Axes

from ._array import ndarray
from ._conversion import as_array, as_inexact, cast, common_type, in_common_type
from ._creation import linspace
from ._fallback import native
from ._host import Unsupported, numpy
from ._joining import vstack
from ._views import atleast_2d


@native
def median(a: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    array = as_inexact(a)
    return _core.median(array, axis, keepdims) if array.size else _core.mean(array, axis, keepdims)


@native
def quantile(a: ArrayLike, q: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    array = as_inexact(a)
    dtype = array.dtype if type(q) in (int, float) else common_type(array, as_array(q))
    return _core.quantile(cast(array, dtype), q, axis, keepdims)


@native
def percentile(a: ArrayLike, q: ArrayLike, axis: Axes = None, *, keepdims: bool = False) -> ndarray:
    return quantile(as_array(a), (q if type(q) in (int, float) else as_array(q)) / 100, axis, keepdims=keepdims)


@native
def average(a: ArrayLike, axis: Axes = None, weights: ArrayLike = None, *, keepdims: bool = False) -> ndarray:
    if weights is None:
        return _core.mean(as_inexact(a), axis, keepdims)
    return _core.average(*in_common_type((as_inexact(a), weights)), axis, keepdims)


def _variables(m: ArrayLike, y: ArrayLike, rowvar: bool) -> ndarray:
    given = [as_array(each) for each in (m, y) if each is not None]
    rows = vstack([atleast_2d(a if rowvar else a.T) for a in given])
    return cast(rows, common_type(rows, numpy.float64))


@native
def cov(m: ArrayLike, y: ArrayLike = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None) -> ndarray:
    return _core.cov(_variables(m, y, rowvar), (0 if bias else 1) if ddof is None else ddof).squeeze()


@native
def corrcoef(x: ArrayLike, y: ArrayLike = None, rowvar: bool = True) -> ndarray:
    return _core.corrcoef(_variables(x, y, rowvar)).squeeze()


@native
def bincount(x: ArrayLike, /, weights: ArrayLike = None, minlength: int = 0) -> ndarray:
    bins = as_array(x)
    bins = cast(bins, numpy.int32) if bins.dtype.kind == "b" or bins.size == 0 else bins
    if weights is None:
        return cast(_core.bincount(bins, _core.full(bins.shape, 1, numpy.int32), minlength), numpy.int64)
    return _core.bincount(bins, as_array(weights, numpy.float64), minlength)


def _edges(samples: ndarray, bins: Anything, limits: Anything) -> ndarray:
    if isinstance(bins, str):
        raise Unsupported("it has no rule for the number of bins")
    if not isinstance(bins, int | numpy.integer):
        return as_array(bins)
    if bins < 1:
        raise ValueError("`bins` must be positive, when an integer")
    if limits is None:
        limits = (samples.min(), samples.max()) if samples.size else (0, 1)
    low, high = map(float, limits)
    if not (math.isfinite(low) and math.isfinite(high) and low <= high):
        raise ValueError(f"the range from {low} to {high} must be finite and ascend")
    margin = 0.5 if low == high else 0
    return as_array(linspace(low - margin, high + margin, bins + 1, dtype=as_inexact(samples).dtype))


def _weights(samples: ndarray, weights: ArrayLike) -> ndarray:
    return _core.full(samples.shape, 1, numpy.int32) if weights is None else as_array(weights)


def _widths(edges: ndarray) -> ndarray:
    return cast(edges[1:] - edges[:-1], numpy.float64)


@native
def histogram(
    a: ArrayLike, bins: Anything = 10, range: Anything = None, density: bool | None = None, weights: ArrayLike = None
) -> tuple[ndarray, ndarray]:
    samples = as_array(a)
    edges, terms = _edges(samples, bins, range), _weights(samples, weights)
    counts = _core.histogram(*in_common_type((samples, edges)), terms)
    counts = cast(counts, numpy.int64 if weights is None else terms.dtype)
    return counts / _widths(edges) / counts.sum() if density else counts, edges


@native
def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Anything = 10,
    range: Anything = None,
    density: bool | None = None,
    weights: ArrayLike = None,
) -> tuple[ndarray, ndarray, ndarray]:
    xs, ys = in_common_type((x, y))
    x_bins, y_bins = bins if hasattr(bins, "__len__") and len(bins) == 2 else (bins, bins)
    x_limits, y_limits = (None, None) if range is None else range
    x_edges, y_edges = _edges(xs, x_bins, x_limits), _edges(ys, y_bins, y_limits)
    counts = cast(_core.histogram2d(*in_common_type((xs, ys, x_edges, y_edges)), _weights(xs, weights)), numpy.float64)
    if density:
        counts = counts / counts.sum() / _widths(x_edges)[:, None] / _widths(y_edges)
    return counts, x_edges, y_edges
