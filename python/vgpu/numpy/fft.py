"""NumPy's `fft`."""

from __future__ import annotations

from collections.abc import Sequence

from vgpu import _core
from vgpu._types import ArrayLike, Axes, DTypeLike, Function

from ._array import ndarray
from ._conversion import as_array, as_inexact, axes_in, axis_in, cast, common_type
from ._fallback import native
from ._host import numpy
from ._namespace import rest_of
from ._ufunc_names import conjugate

_NORMS = {None: 0, "backward": 0, "ortho": 1, "forward": 2}
_OPPOSITE_NORMS = {None: "forward", "backward": "forward", "ortho": "ortho", "forward": "backward"}

Lengths = Sequence[int] | None


def _transform(function: Function, a: ArrayLike, lengths: Lengths, axes: Lengths, norm: str | None) -> ndarray:
    if norm not in _NORMS:
        raise ValueError(f'Invalid norm value {norm}; should be "backward", "ortho" or "forward".')
    samples = as_inexact(a)
    samples = cast(samples, common_type(samples, numpy.float32))
    if axes is None:
        axes = range(samples.ndim) if lengths is None else range(-len(lengths), 0)
    axes = [axis_in(k, samples.ndim) for k in axes]
    if lengths is not None:
        lengths = [samples.shape[k] if length == -1 else length for length, k in zip(lengths, axes, strict=True)]
    return as_array(function(samples, lengths or (), axes, _NORMS[norm]))


def _along(function: Function, a: ArrayLike, n: int | None, axis: int, norm: str | None) -> ndarray:
    if n is not None and n < 1:
        raise ValueError(f"Invalid number of FFT data points ({n}) specified.")
    return _transform(function, a, None if n is None else [n], [axis], norm)


@native
def fft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> ndarray:
    return _along(_core.fftn, a, n, axis, norm)


@native
def fft2(a: ArrayLike, s: Lengths = None, axes: Lengths = (-2, -1), norm: str | None = None) -> ndarray:
    return _transform(_core.fftn, a, s, axes, norm)


@native
def fftn(a: ArrayLike, s: Lengths = None, axes: Lengths = None, norm: str | None = None) -> ndarray:
    return _transform(_core.fftn, a, s, axes, norm)


@native
def ifft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> ndarray:
    return _along(_core.ifftn, a, n, axis, norm)


@native
def ifft2(a: ArrayLike, s: Lengths = None, axes: Lengths = (-2, -1), norm: str | None = None) -> ndarray:
    return _transform(_core.ifftn, a, s, axes, norm)


@native
def ifftn(a: ArrayLike, s: Lengths = None, axes: Lengths = None, norm: str | None = None) -> ndarray:
    return _transform(_core.ifftn, a, s, axes, norm)


@native
def rfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> ndarray:
    return _along(_core.rfftn, a, n, axis, norm)


@native
def rfft2(a: ArrayLike, s: Lengths = None, axes: Lengths = (-2, -1), norm: str | None = None) -> ndarray:
    return _transform(_core.rfftn, a, s, axes, norm)


@native
def rfftn(a: ArrayLike, s: Lengths = None, axes: Lengths = None, norm: str | None = None) -> ndarray:
    return _transform(_core.rfftn, a, s, axes, norm)


@native
def irfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> ndarray:
    return _along(_core.irfftn, a, n, axis, norm)


@native
def irfft2(a: ArrayLike, s: Lengths = None, axes: Lengths = (-2, -1), norm: str | None = None) -> ndarray:
    return _transform(_core.irfftn, a, s, axes, norm)


@native
def irfftn(a: ArrayLike, s: Lengths = None, axes: Lengths = None, norm: str | None = None) -> ndarray:
    return _transform(_core.irfftn, a, s, axes, norm)


@native
def hfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> ndarray:
    return _along(_core.irfftn, conjugate(as_inexact(a)), n, axis, _OPPOSITE_NORMS.get(norm, norm))


@native
def ihfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> ndarray:
    return conjugate(_along(_core.rfftn, a, n, axis, _OPPOSITE_NORMS.get(norm, norm)))


@native
def fftfreq(n: int, d: float = 1.0, *, dtype: DTypeLike = None) -> ndarray:
    return _core.fftfreq(n, float(d), dtype)


@native
def rfftfreq(n: int, d: float = 1.0, *, dtype: DTypeLike = None) -> ndarray:
    return _core.rfftfreq(n, float(d), dtype)


# The Array API standard gives these a `dtype`, which NumPy's signature lacks.
for _call in fftfreq, rfftfreq:
    vars(_call)["__wrapped__"] = lambda n, d=1.0, *, dtype=None, device=None: None


def _shifted(x: ArrayLike, axes: Axes, direction: int) -> ndarray:
    a = as_array(x)
    moved = axes_in(axes, a.ndim)
    return _core.roll(a, [direction * (a.shape[k] // 2) for k in moved], moved)


@native
def fftshift(x: ArrayLike, axes: Axes = None) -> ndarray:
    return _shifted(x, axes, 1)


@native
def ifftshift(x: ArrayLike, axes: Axes = None) -> ndarray:
    return _shifted(x, axes, -1)


__getattr__ = rest_of("fft", globals())
