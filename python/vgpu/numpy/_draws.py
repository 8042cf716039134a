"""NumPy's distributions, drawn on the device. Each takes a seed, and then the arguments of NumPy's method."""

from __future__ import annotations

from vgpu import _core
from vgpu._types import ArrayLike, DTypeLike, Function, Shape, ShapeLike

from ._array import ndarray
from ._conversion import as_array, as_operand, as_shape, cast, is_number
from ._host import Unsupported, is_ours, numpy

Size = ShapeLike | None


def _shape(size: Size, *parameters: ArrayLike) -> Shape:
    if size is not None:
        return as_shape(size)
    return tuple(numpy.broadcast_shapes(*(each.shape for each in parameters if is_ours(each))))


def _floats(draw: Function, seed: int, size: Size, *parameters: ArrayLike, dtype: DTypeLike = float) -> ndarray:
    operands = [as_operand(each) for each in parameters]
    result: ndarray = draw(seed, *operands, _shape(size, *operands), dtype)
    return result


def _counts(draw: Function, seed: int, size: Size, *parameters: ArrayLike) -> ndarray:
    operands = [as_operand(each) for each in parameters]
    return cast(draw(seed, *operands, _shape(size, *operands)), numpy.int64)


def random(seed: int, size: Size = None, dtype: DTypeLike = float) -> ndarray:
    return _floats(_core.draw_uniform, seed, size, 0, 1, dtype=dtype)


def standard_normal(seed: int, size: Size = None, dtype: DTypeLike = float) -> ndarray:
    return _floats(_core.draw_normal, seed, size, 0, 1, dtype=dtype)


def rand(seed: int, *shape: int) -> ndarray:
    return random(seed, shape)


def randn(seed: int, *shape: int) -> ndarray:
    return standard_normal(seed, shape)


def uniform(seed: int, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: Size = None) -> ndarray:
    return _floats(_core.draw_uniform, seed, size, low, high)


def normal(seed: int, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
    return _floats(_core.draw_normal, seed, size, loc, scale)


def lognormal(seed: int, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: Size = None) -> ndarray:
    return _floats(_core.draw_lognormal, seed, size, mean, sigma)


def laplace(seed: int, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
    return _floats(_core.draw_laplace, seed, size, loc, scale)


def logistic(seed: int, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
    return _floats(_core.draw_logistic, seed, size, loc, scale)


def gumbel(seed: int, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
    return _floats(_core.draw_gumbel, seed, size, loc, scale)


def gamma(seed: int, shape: ArrayLike, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
    return _floats(_core.draw_gamma, seed, size, shape, scale)


def beta(seed: int, a: ArrayLike, b: ArrayLike, size: Size = None) -> ndarray:
    return _floats(_core.draw_beta, seed, size, a, b)


def exponential(seed: int, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
    return _floats(_core.draw_exponential, seed, size, scale)


def rayleigh(seed: int, scale: ArrayLike = 1.0, size: Size = None) -> ndarray:
    return _floats(_core.draw_rayleigh, seed, size, scale)


def weibull(seed: int, a: ArrayLike, size: Size = None) -> ndarray:
    return _floats(_core.draw_weibull, seed, size, a)


def chisquare(seed: int, df: ArrayLike, size: Size = None) -> ndarray:
    return _floats(_core.draw_chisquare, seed, size, df)


def standard_t(seed: int, df: ArrayLike, size: Size = None) -> ndarray:
    return _floats(_core.draw_standard_t, seed, size, df)


def geometric(seed: int, p: ArrayLike, size: Size = None) -> ndarray:
    return _counts(_core.draw_geometric, seed, size, p)


def poisson(seed: int, lam: ArrayLike = 1.0, size: Size = None) -> ndarray:
    return _counts(_core.draw_poisson, seed, size, lam)


def binomial(seed: int, n: ArrayLike, p: ArrayLike, size: Size = None) -> ndarray:
    return _counts(_core.draw_binomial, seed, size, n, p)


def integers(
    seed: int, low: int, high: int | None = None, size: Size = None, dtype: DTypeLike = int, endpoint: bool = False
) -> ndarray:
    low, high = (0, low) if high is None else (low, high)
    if not (is_number(low) and is_number(high)) or numpy.dtype(dtype).kind == "b":
        raise Unsupported("it takes numbers as bounds")
    return _core.draw_integers(seed, int(low), int(high) + endpoint, _shape(size), dtype)


def choice(seed: int, a: ArrayLike, size: Size = None, replace: bool = True, p: ArrayLike = None) -> ndarray:
    pool = as_operand(a)
    is_count = is_number(pool) or pool.ndim == 0
    chosen = _core.draw_choice(seed, pool if is_count else len(pool), _shape(size), bool(replace), p)
    return cast(chosen, numpy.int64) if is_count else as_array(pool)[chosen]


_ALL: list[Function] = [
    *(random, standard_normal, rand, randn, uniform, normal, lognormal, laplace, logistic, gumbel, gamma, beta),
    *(exponential, rayleigh, weibull, chisquare, standard_t, geometric, poisson, binomial, integers, choice),
]
BY_NAME = {draw.__name__: draw for draw in _ALL}
BY_NAME.update(random_sample=random, randint=integers)
