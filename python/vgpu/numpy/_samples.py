"""Differences, integrals, convolutions and fits of sampled functions."""

from __future__ import annotations

from vgpu import _core
from vgpu._types import Anything, ArrayLike, Axes

from ._array import ndarray
from ._conversion import along, as_array, as_inexact, as_operand, axes_in, axis_in, cast, common_type, in_common_type
from ._fallback import native
from ._host import Unsupported, numpy
from ._joining import concatenate
from ._ufunc_names import conjugate
from ._views import moveaxis, ndim

_CONVOLVE_MODES = ["full", "same", "valid"]


@native
def diff(a: ArrayLike, n: int = 1, axis: int = -1, prepend: ArrayLike = None, append: ArrayLike = None) -> ndarray:
    array = as_array(a)
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    axis = axis_in(axis, array.ndim)
    if n > 0 and (prepend is not None or append is not None):
        slab = [1 if k == axis else extent for k, extent in enumerate(array.shape)]
        parts = [as_array(part) for part in (prepend, array, append) if part is not None]
        array = concatenate([part if part.ndim else _core.full(slab, part, part.dtype) for part in parts], axis)
    for _ in range(n):
        later, earlier = array[along(axis, slice(1, None))], array[along(axis, slice(-1))]
        array = later != earlier if array.dtype.kind == "b" else later - earlier
    return array


def _parabola_slope(f: ndarray, before: ArrayLike, after: ArrayLike, at: ArrayLike) -> ndarray:
    """The slope of the parabola through each three samples, at this distance from the middle one."""
    left, right = (f[..., 1:-1] - f[..., :-2]) / before, (f[..., 2:] - f[..., 1:-1]) / after
    return as_array((left * (after - 2 * at) + right * (before + 2 * at)) / (before + after))


def _slope(f: ndarray, spacing: ArrayLike, edge_order: int) -> ndarray:
    """Along the last axis. The spacing is a number, or the samples' positions."""
    if f.shape[-1] <= edge_order:
        raise ValueError("a gradient needs at least (edge_order + 1) elements along each axis")
    if ndim(spacing) == 0:
        first = second = second_last = last = spacing
        inside = (f[..., 2:] - f[..., :-2]) / (2 * spacing)
    else:
        if as_array(spacing).shape != f.shape[-1:]:
            raise ValueError("when 1d, distances must match the length of the corresponding dimension")
        steps = diff(as_inexact(spacing))
        first, second, second_last, last = steps[:1], steps[1:2], steps[-2:-1], steps[-1:]
        inside = _parabola_slope(f, steps[:-1], steps[1:], 0)
    if edge_order == 1:
        start, end = diff(f[..., :2]) / first, diff(f[..., -2:]) / last
    else:
        start = _parabola_slope(f[..., :3], first, second, -first)
        end = _parabola_slope(f[..., -3:], second_last, last, last)
    return concatenate((start, inside, end), -1, dtype=f.dtype)


@native
def gradient(f: ArrayLike, *varargs: ArrayLike, axis: Axes = None, edge_order: int = 1) -> Anything:
    samples = as_inexact(f)
    axes = axes_in(axis, samples.ndim)
    spacings = varargs or (1.0,)
    if len(spacings) == 1 and ndim(spacings[0]) == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes) or edge_order not in (1, 2):
        raise Unsupported("it takes a spacing for each axis, and an edge order of 1 or 2")
    slopes = tuple(
        _core.gradient(samples, float(spacing), k)
        if edge_order == 1 and isinstance(spacing, int | float)
        else moveaxis(_slope(moveaxis(samples, k, -1), spacing, edge_order), -1, k)
        for k, spacing in zip(axes, spacings, strict=True)
    )
    return slopes[0] if len(slopes) == 1 else slopes


@native
def trapezoid(y: ArrayLike, x: ArrayLike = None, dx: ArrayLike = 1.0, axis: int = -1) -> ndarray:
    heights, points = as_array(y), as_operand(dx if x is None else x)
    heights = cast(heights, common_type(heights, points, 1.0))
    if x is not None:
        return _core.trapezoid_over(heights, cast(as_array(points), heights.dtype), axis)
    if ndim(points) > 0:
        raise Unsupported("the spacing is an array")
    if type(dx) is float:
        return _core.trapezoid(heights, dx, axis)
    return as_array(_core.trapezoid(heights, 1.0, axis) * points)


@native
def interp(x: ArrayLike, xp: ArrayLike, fp: ArrayLike, left: ArrayLike = None, right: ArrayLike = None) -> ndarray:
    points, known, values = as_array(x, float), as_array(xp, float), as_array(fp)
    result = _core.interp(points, known, cast(values, common_type(values, numpy.float64)))
    if left is not None:
        result = _core.where(points < known[0], left, result)
    return result if right is None else _core.where(points > known[-1], right, result)


def _convolved(a: ndarray, v: ndarray, mode: str) -> ndarray:
    if mode not in _CONVOLVE_MODES:
        raise Unsupported(f"the mode is {mode}")
    return _core.convolve(a if a.ndim else a[None], v if v.ndim else v[None], _CONVOLVE_MODES.index(mode))


@native
def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> ndarray:
    signal, kernel = in_common_type((a, v))
    return _convolved(signal, kernel, mode)


@native
def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> ndarray:
    signal, kernel = in_common_type((a, v))
    kernel = conjugate(kernel) if kernel.dtype.kind == "c" else kernel
    # With a longer kernel, NumPy centres the result from the other end.
    if len(kernel) > len(signal):
        return _core.copy(_convolved(kernel, signal[::-1], mode)[::-1])
    return _convolved(signal, kernel[::-1], mode)


@native
def polyval(p: ArrayLike, x: ArrayLike) -> ndarray:
    return _core.polyval(*in_common_type((p, x)))


@native
def polyfit(x: ArrayLike, y: ArrayLike, deg: int) -> ndarray:
    return _core.polyfit(*in_common_type((as_inexact(x), as_inexact(y))), deg)
