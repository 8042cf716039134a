"""Elementwise functions and comparisons that are not among the ufuncs."""

from __future__ import annotations

import math

from vgpu import _core
from vgpu._types import ArrayLike

from ._array import ndarray
from ._conversion import as_array, as_inexact, as_operand, cast, common_type, writeable
from ._fallback import native
from ._host import Unsupported, numpy
from ._ufunc_names import arctan2, copysign, isinf, isnan, sin, trunc


@native
def round(a: ArrayLike, decimals: int = 0) -> ndarray:
    array = as_array(a)
    return _core.round(cast(array, numpy.float16) if array.dtype.kind == "b" else array, decimals)


around = round


@native
def angle(z: ArrayLike, deg: bool = False) -> ndarray:
    a = as_array(z)
    radians = arctan2(a.imag, a.real)
    return radians * (180 / math.pi) if deg else radians


@native
def sinc(x: ArrayLike) -> ndarray:
    a = math.pi * as_inexact(x)
    return _core.where(a == 0, 1, sin(a) / a)


@native
def heaviside(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    x, at_zero = as_operand(x1), as_operand(x2)
    dtype = common_type(common_type(x, at_zero), numpy.float16)
    x = as_array(x, dtype)
    return _core.where(x == 0, as_array(at_zero, dtype), _core.where(isnan(x), x, cast(x > 0, dtype)))


@native
def divmod(x1: ArrayLike, x2: ArrayLike, /) -> tuple[ndarray, ndarray]:
    x, y = as_operand(x1), as_operand(x2)
    return x // y, x % y


@native
def modf(x: ArrayLike, /) -> tuple[ndarray, ndarray]:
    a = as_array(x)
    a = cast(a, common_type(a, numpy.float16))
    return copysign(_core.where(isinf(a), 0, a - trunc(a)), a), trunc(a)


@native
def nan_to_num(
    x: ArrayLike, copy: bool = True, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> ndarray:
    a = as_array(x)
    result = writeable(a.copy() if copy else a)
    if a.dtype.kind in "fc":
        largest = float(numpy.finfo(a.dtype).max)
        for part in (result.real, result.imag) if a.dtype.kind == "c" else (result,):
            finite = _core.where(part == math.inf, largest if posinf is None else posinf, part)
            finite = _core.where(part == -math.inf, -largest if neginf is None else neginf, finite)
            part[...] = _core.where(isnan(part), nan, finite)
    return result[()] if a._is_scalar else result


@native
def isposinf(x: ArrayLike) -> ndarray:
    return as_array(x) == math.inf


@native
def isneginf(x: ArrayLike) -> ndarray:
    return as_array(x) == -math.inf


@native
def isreal(x: ArrayLike) -> ndarray:
    return as_array(x).imag == 0


@native
def iscomplex(x: ArrayLike) -> ndarray:
    return as_array(x).imag != 0


@native
def isclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> ndarray:
    dtype = common_type(as_operand(a), as_operand(b), 1.0)
    if as_array(rtol).ndim > 0 or as_array(atol).ndim > 0:
        raise Unsupported("the tolerances are arrays")
    return _core.isclose(as_array(a, dtype), as_array(b, dtype), float(rtol), float(atol), bool(equal_nan))


@native
def allclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    return bool(isclose(as_operand(a), as_operand(b), rtol, atol, equal_nan).all())


@native
def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    x, y = as_array(a1), as_array(a2)
    return x.shape == y.shape and bool(((x == y) | isnan(x) & isnan(y) if equal_nan else x == y).all())
