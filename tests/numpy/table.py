"""What each call should give. A call is named by its C++ text in calls.cpp, whose operands are a, b and c."""

import math
import operator
from collections import namedtuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inputs import *
from rules import *

# A float may be off by `ulps` rounding errors of its own size, plus `slack` rounding errors of 1, plus `sums` rounding
# errors of the result for the operands' magnitudes, plus `peaks` rounding errors of the result's largest element.
Row = namedtuple("Row", "call inputs function ulps slack sums signed_zeros peaks")
ROWS = []


def check(call, inputs, function, ulps=0, slack=0, sums=0, signed_zeros=False, peaks=0):
    ROWS.append(Row(call, inputs, function, ulps, slack, sums, signed_zeros, peaks))


def check_additive(call, inputs, function, ulps=0, **options):
    """An integer beside a float is taken in two parts, so that result is rounded twice."""
    def is_mixed(case):
        return len({is_float(x) for x in case}) == 2
    check(call, [case for case in inputs if not is_mixed(case)], function, ulps, **options)
    check(call, [case for case in inputs if is_mixed(case)], function, ulps + 1, **options)


def assigning(index, combine=lambda old, new: new):
    """`a[index] = last operand`. The index may be a function of the operands."""
    def assign(a, *rest):
        a, where = a.copy(), index(a, *rest) if callable(index) else index
        a[where] = combine(a[where], rest[-1])
        return a
    return assign


def in_place(function):
    """The result keeps the shape and type of `a`, and may not be of a higher kind."""
    def update(a, b):
        return np.broadcast_to(np.asarray(function(a, b)).astype(a.dtype, casting="same_kind"), a.shape)
    return update


def weighted(a, edges, weights):
    return np.histogram(a, edges, weights=weights.astype(float))[0].astype(weights.dtype)


def scatter_add(a, index, values):
    totals = a.astype(np.longdouble if is_float(a) else a.dtype)
    np.add.at(totals, index, values)
    return totals.astype(a.dtype)


def correlate2d(image, kernel, mode="full"):
    """As in SciPy, for a kernel that is no larger than the image."""
    padded = np.pad(image, [(k - 1, k - 1) for k in kernel.shape])
    full = np.einsum("ijkl,kl", sliding_window_view(padded, kernel.shape), kernel)
    crop = {"full": lambda n, k: slice(None), "valid": lambda n, k: slice(k - 1, n),
            "same": lambda n, k: slice(k // 2, k // 2 + n), "centre": lambda n, k: slice((k - 1) // 2, (k - 1) // 2 + n)}
    return full[tuple(map(crop[mode], image.shape, kernel.shape))]


def logsumexp(a, axis=None, keepdims=False):
    peak = a.max(axis, keepdims=True)
    return np.log(np.exp(a - peak).sum(axis, keepdims=keepdims)) + (peak if keepdims else peak.squeeze(axis))


def log_softmax(a, axis=-1):
    shifted = a - a.max(axis, keepdims=True)
    return shifted - logsumexp(shifted, axis, keepdims=True)


def window(a, start, length, axis):
    """The slice of a moving window. NumPy refuses either end if it is out of range."""
    indices = np.arange(a.shape[axis])
    first = indices[int(start)]
    return slice(first, indices[first + length - 1] + 1)


def even_edges(a, bins):
    """NumPy's edges, rounded only once where it would compute them in a narrow float."""
    return np.histogram_bin_edges(a.astype(float), bins).astype(a.dtype if is_float(a) else float)


def erf(a):
    return np.vectorize(math.erf, otypes=[float])(a)


S = np.s_
f32, i32 = np.float32, np.int32
SUMS = dict(ulps=1, sums=3)

# Creation
check("zeros({2, 3})", NOTHING, lambda: np.zeros((2, 3), f32))
check("zeros({}, uint8)", NOTHING, lambda: np.zeros((), np.uint8))
check("ones({5, 0})", NOTHING, lambda: np.ones((5, 0), f32))
check("ones(a.shape(), a.dtype())", ORDINARY, np.ones_like)
check("empty({3}, int16)", NOTHING, lambda: np.zeros(3, np.int16))
check("full({3, 3}, 1.5)", NOTHING, lambda: np.full((3, 3), 1.5, f32))
check("full({3}, -7)", NOTHING, lambda: np.full(3, -7, i32))
check("full({3}, true)", NOTHING, lambda: np.full(3, True))
check("full({7}, 100, a.dtype())", ORDINARY, lambda a: np.full(7, 100, a.dtype))
check("full({2, 5, 7}, a)", ORDINARY, lambda a: np.full((2, 5, 7), a))
check("zeros_like(a)", ORDINARY, np.zeros_like)
check("ones_like(a, int8)", ORDINARY, lambda a: np.ones_like(a, np.int8))
check("empty_like(a)", ORDINARY, np.zeros_like)
check("full_like(a, 3)", ORDINARY, lambda a: np.full_like(a, 3))
check("array({{1, 2, 3}, {4, 5, 6}})", NOTHING, lambda: np.array([[1, 2, 3], [4, 5, 6]], i32))
check("array({{1, 2, 3}, {4, 5, 6}}, float16)", NOTHING, lambda: np.array([[1, 2, 3], [4, 5, 6]], np.float16))
check("array({0.1, -2.5}, float32)", NOTHING, lambda: np.array([0.1, -2.5], f32))
check("array({1.9, -2.5}, int8)", NOTHING, lambda: np.array([1.9, -2.5], np.int8))
check("array(3, bool_)", NOTHING, lambda: np.array(3, bool))
check("array(a.to_vector<double>(), a.shape(), a.dtype())", ORDINARY, lambda a: a)
check("array(a.to_vector<double>(), a.shape())", UNARY, lambda a: a.astype(float))
check("arange(7)", NOTHING, lambda: np.arange(7, dtype=i32))
check("arange(5, 2)", NOTHING, lambda: np.arange(5, 2, dtype=i32))
check("arange(10, -11, -3)", NOTHING, lambda: np.arange(10, -11, -3, dtype=i32))
check("arange(0.5, 2, 0.1)", NOTHING, lambda: np.arange(0.5, 2, 0.1).astype(f32), ulps=2)
check("arange(2, 5, 0.2, float64)", NOTHING, lambda: np.arange(2, 5, 0.2))
check("arange(-1e9, -999999999, 0.01, float64)", NOTHING, lambda: np.arange(-1e9, -999999999, 0.01))
check("arange(0.5, 1, INFINITY)", NOTHING, lambda: np.arange(0.5, 1, np.inf).astype(f32))
check("linspace(0.1, 7.3, 1001, float64)", NOTHING, lambda: np.linspace(0.1, 7.3, 1001))
check("arange(3, 100, 7, a.dtype())", only(NUMBERS, ORDINARY), lambda a: np.arange(3, 100, 7, a.dtype))
check("linspace(-1, 1, 100)", NOTHING, lambda: np.linspace(-1, 1, 100, dtype=f32), ulps=1, slack=1)
check("linspace(2, 3, 1)", NOTHING, lambda: np.linspace(2, 3, 1, dtype=f32))
check("linspace(2, 3, 0)", NOTHING, lambda: np.linspace(2, 3, 0, dtype=f32))
check("linspace(0.1, 0.7, 13)(-1)", NOTHING, lambda: f32(0.7))
check("linspace(9, -3, 7, a.dtype())", only(FLOATS + ["int32"], ORDINARY), lambda a: np.linspace(9, -3, 7, dtype=a.dtype))
check("logspace(-2, 3, 11)", NOTHING, lambda: np.logspace(-2, 3, 11, dtype=f32), ulps=8)
check("eye(5)", NOTHING, lambda: np.eye(5, dtype=f32))
check("eye(3, 6, 2, a.dtype())", ORDINARY, lambda a: np.eye(3, 6, 2, a.dtype))
check("identity(4, int32)", NOTHING, lambda: np.identity(4, i32))
AXES = of_shapes(((3,), (5,), (2,)), ((0,), (4,), (1,)))
check("get<0>(meshgrid(a, b))", AXES, lambda a, b, c: np.meshgrid(a, b)[0])
check("get<1>(meshgrid(a, b, Indexing::ij))", AXES, lambda a, b, c: np.meshgrid(a, b, indexing="ij")[1])
check("get<1>(meshgrid(a, b, c))", AXES, lambda a, b, c: np.meshgrid(a, b, c)[1])

# Conversion. A float that does not fit an integer type has no defined value there.
FITTING = only(["bool"] + INTEGERS, UNARY) + [(abs(ordinary(29, dtype)) * 20,) for dtype in FLOATS]
for target in TYPES:
    check("a.astype(b.dtype())", followed_by(FITTING if target in INTEGERS else UNARY, np.zeros(0, target)),
          lambda a, b: a.astype(b.dtype), signed_zeros=True)
check("a.astype(int32)", ORDINARY, lambda a: a.astype(i32))
check("zeros({}, result_type(a.dtype(), b.dtype()))", ALL_TYPE_PAIRS, lambda a, b: np.zeros((), common_type(a, b)))

# Operators
check_additive("a + b", BINARY + ALL_TYPE_PAIRS, additive(np.add), signed_zeros=True)
check_additive("a - b", BINARY + TIMES_AND_FLOATS, additive(np.subtract), signed_zeros=True)
check("a * b", BINARY, promoted(np.multiply), signed_zeros=True)
check("a / b", BINARY, real(np.divide), ulps=3, signed_zeros=True)
check("a % b", BINARY, promoted(np.remainder), ulps=1, signed_zeros=True)
check("a & b", BINARY, promoted(np.bitwise_and))
check("a | b", BINARY, promoted(np.bitwise_or))
check("a ^ b", BINARY, promoted(np.bitwise_xor))
check("a << b", BINARY, promoted(np.left_shift))
check("a >> b", BINARY, promoted(np.right_shift))
check("a == b", BINARY + ALL_TYPE_PAIRS, compared(np.equal))
check("a != b", BINARY, compared(np.not_equal))
check("a < b", BINARY + ALL_TYPE_PAIRS, compared(np.less))
check("a <= b", BINARY, compared(np.less_equal))
check("a > b", BINARY, compared(np.greater))
check("a >= b", BINARY + TIMES_AND_FLOATS, compared(np.greater_equal))
check("+a", only(NUMBERS, UNARY), np.positive, signed_zeros=True)
check("-a", UNARY, np.negative, signed_zeros=True)
check("~a", UNARY, np.invert)
check("!a", UNARY, np.logical_not)
check("a += b", ORDINARY_PAIRS, in_place(promoted(np.add)))
check("a -= b", ORDINARY_PAIRS, in_place(promoted(np.subtract)))
check("a *= b", ORDINARY_PAIRS, in_place(promoted(np.multiply)))
check("a /= b", ORDINARY_PAIRS, in_place(real(np.divide)), ulps=3)
check("a %= b", ORDINARY_PAIRS, in_place(promoted(np.remainder)))
check("a &= b", ORDINARY_PAIRS, in_place(promoted(np.bitwise_and)))
check("a |= b", ORDINARY_PAIRS, in_place(promoted(np.bitwise_or)))
check("a ^= b", ORDINARY_PAIRS, in_place(promoted(np.bitwise_xor)))
check("a <<= b", ORDINARY_PAIRS, in_place(promoted(np.left_shift)))
check("a >>= b", ORDINARY_PAIRS, in_place(promoted(np.right_shift)))

# Scalars are weak
check("a + 3", UNARY, lambda a: promoted(np.add)(a, 3))
check("a + 300", UNARY, lambda a: promoted(np.add)(a, 300))
check("a * -1", UNARY, lambda a: promoted(np.multiply)(a, -1), signed_zeros=True)
check("a * 0", UNARY, lambda a: promoted(np.multiply)(a, 0), signed_zeros=True)
check("a * 0.2", UNARY, lambda a: promoted(np.multiply)(a, 0.2))
check("a * true", UNARY, lambda a: promoted(np.multiply)(a, True))
check("2.5F - a", UNARY, lambda a: promoted(np.subtract)(2.5, a))
check("a / 3", UNARY, lambda a: real(np.divide)(a, 3), ulps=3)
check("7 % a", UNARY, lambda a: promoted(np.remainder)(7, a), ulps=1)
check("a >> 2", UNARY, lambda a: promoted(np.right_shift)(a, 2))
check("a < 300", UNARY, lambda a: compared(np.less)(a, 300))
check("a > -1", UNARY, lambda a: compared(np.greater)(a, -1))
check("a == 0.3", UNARY, lambda a: compared(np.equal)(a, 0.3))
check("a > 16777216.5", UNARY, lambda a: compared(np.greater)(a, 16777216.5))
check("2.0000001 <= a", UNARY, lambda a: compared(np.less_equal)(2.0000001, a))
check("a != 16777216.0", UNARY, lambda a: compared(np.not_equal)(a, 16777216.0))
check("a < NAN", UNARY, lambda a: compared(np.less)(a, np.nan))
check("a >= -1e30", UNARY, lambda a: compared(np.greater_equal)(a, -1e30))
check("a - 1700000000.25", TIMES, lambda a: (a - 1700000000.25).astype(real_type(a.dtype)), ulps=1)
check("-1700000000.25 + a", TIMES, lambda a: (a - 1700000000.25).astype(real_type(a.dtype)), ulps=1)
check("a % 7.5", TIMES + CANCELLING, lambda a: unrounded(np.remainder)(a, 7.5))
check("fmod(a, -7.5)", TIMES + CANCELLING, lambda a: unrounded(np.fmod)(a, -7.5))
check("floor_divide(a, 600.0)", TIMES + CANCELLING, lambda a: unrounded(np.floor_divide)(a, 600.0))
check("a - a", UNARY, lambda a: a - a)
check("pow(a, 2)", UNARY, lambda a: accurate(np.power)(a, 2), ulps=1)
check("pow(a, 3)", UNARY, lambda a: accurate(np.power)(a, 3), ulps=4, signed_zeros=True)
check("pow(a, -1)", UNARY[1:], lambda a: accurate(np.power)(a, -1), ulps=4, signed_zeros=True)
check("pow(a, 0.5)", ORDINARY, lambda a: accurate(np.power)(a, 0.5), ulps=4)
check("pow(2.0, a)", ORDINARY, lambda a: accurate(np.power)(2.0, a), ulps=4)
check("maximum(a, 0.5)", UNARY, lambda a: promoted(np.maximum)(a, 0.5))
check("clip(a, 1, 5)", UNARY, lambda a: promoted(np.clip)(a, 1, 5))
check("where(a, 1, 0.5)", UNARY, lambda a: np.where(a, f32(1), f32(0.5)))
check("where(a > 1, a, 0)", UNARY, lambda a: promoted(lambda x, y: np.where(a > 1, x, y))(a, 0))
check("sqrt(Operand(2))", NOTHING, lambda: np.sqrt(f32(2)), ulps=4)

# Elementwise functions
check("where(a, b, c)", TERNARY, np.where, signed_zeros=True)
check("maximum(a, b)", BINARY, promoted(np.maximum))
check("minimum(a, b)", BINARY, promoted(np.minimum))
check("fmax(a, b)", BINARY, promoted(np.fmax))
check("fmin(a, b)", BINARY, promoted(np.fmin))
check("clip(a, b, c)", TERNARY, np.clip)
check("abs(a)", UNARY, np.abs, signed_zeros=True)
check("sign(a)", UNARY, np.sign)
check("copysign(a, b)", BINARY, real(np.copysign), signed_zeros=True)
check("floor_divide(a, b)", BINARY, promoted(np.floor_divide), ulps=3, signed_zeros=True)
check("remainder(a, b)", ORDINARY_PAIRS, promoted(np.remainder))
check("fmod(a, b)", BINARY, promoted(np.fmod), signed_zeros=True)
check("pow(a, b)", POWERS, accurate(np.power), ulps=4, signed_zeros=True)
check("power(a, b)", only(FLOATS, ORDINARY_PAIRS), accurate(np.power), ulps=4)
check("square(a)", UNARY, np.square)
check("hypot(a, b)", BINARY, real(np.hypot), ulps=4)
check("atan2(a, b)", BINARY, real(np.arctan2), ulps=4, signed_zeros=True)
check("logaddexp(a, b)", BINARY, real(np.logaddexp), ulps=4, slack=2)
for name, function in dict(floor=np.floor, ceil=np.ceil, trunc=np.trunc, round=np.round).items():
    check(f"{name}(a)", UNARY, whole(function), signed_zeros=True)
check("round(a, 1)", only(NUMBERS, ORDINARY), lambda a: np.round(a, 1), ulps=3)
check("round(a, -1)", only(NUMBERS, ORDINARY), lambda a: np.round(a, -1), ulps=3)
for name, function in dict(
        reciprocal=np.reciprocal, sqrt=np.sqrt, cbrt=np.cbrt, exp=np.exp, exp2=np.exp2, expm1=np.expm1, log=np.log,
        log2=np.log2, log10=np.log10, log1p=np.log1p, asin=np.arcsin, acos=np.arccos, atan=np.arctan,
        degrees=np.degrees, radians=np.radians, sinh=np.sinh, cosh=np.cosh, tanh=np.tanh, asinh=np.arcsinh,
        acosh=np.arccosh, atanh=np.arctanh, erf=erf).items():
    check(f"{name}(a)", UNARY, real(function), ulps=4, signed_zeros=True)
for name in ["sin", "cos", "tan"]:
    check(f"{name}(a)", UNARY, real(getattr(np, name)), ulps=4, slack=1.6, signed_zeros=True)
for name in ["isnan", "isinf", "isfinite", "signbit", "logical_not", "nan_to_num"]:
    check(f"{name}(a)", UNARY, getattr(np, name))
check("nan_to_num(a, 7)", UNARY, lambda a: np.nan_to_num(a, nan=7))
for name in ["logical_and", "logical_or", "logical_xor"]:
    check(f"{name}(a, b)", BINARY, getattr(np, name))
check("isclose(a, b)", only(["float32", "float64"], BINARY) + ORDINARY_PAIRS, np.isclose)
check("isclose(a, b, 0, 100)", TIMES_AND_FLOATS + [(timestamps((9, 1)), timestamps(7))], lambda a, b: np.isclose(a, b, 0, 100))
check("isclose(a, b, 0.25, 0.5, true)", only(FLOATS, BINARY), lambda a, b: np.isclose(a, b, 0.25, 0.5, True))
TWINS = [(a, a) for a, in REDUCIBLE] + ORDINARY_PAIRS
check("array(allclose(a, b))", TWINS, np.allclose)
check("array(array_equal(a, b))", TWINS, np.array_equal)
check("array(array_equal(a, a, true))", WITH_NAN, lambda a: np.array_equal(a, a, True))
check("relu(a)", only(NUMBERS, UNARY), lambda a: promoted(np.maximum)(a, 0))
check("sigmoid(a)", UNARY, real(lambda a: 1 / (1 + np.exp(-a))), ulps=8)

# Expressions that drivers simplify, as if there were no NaN or infinity
SPECIAL_PAIRS = only(FLOATS, BINARY[:len(TYPES)])
check("where(a < b, a, b)", SPECIAL_PAIRS, lambda a, b: np.where(a < b, a, b))
check("where(a >= b, a, b)", SPECIAL_PAIRS, lambda a, b: np.where(a >= b, a, b))
check("where(a < b, b, a)", SPECIAL_PAIRS, lambda a, b: np.where(a < b, b, a))
check("where(a < 0, -a, a)", SPECIAL_PAIRS, lambda a, b: np.where(a < 0, -a, a))
check("where(a == b, a, b)", SPECIAL_PAIRS, lambda a, b: np.where(a == b, a, b))
check("~(a < b)", SPECIAL_PAIRS, lambda a, b: ~(a < b))
check("~(a >= b)", SPECIAL_PAIRS, lambda a, b: ~(a >= b))
check("(a < b) | (a >= b)", SPECIAL_PAIRS, lambda a, b: (a < b) | (a >= b))
check("(a < 1) & (b < 1)", SPECIAL_PAIRS, lambda a, b: (a < 1) & (b < 1))
check("(a > 0) | (b > 0)", SPECIAL_PAIRS, lambda a, b: (a > 0) | (b > 0))
check("(a == 0) & (b == 0)", SPECIAL_PAIRS, lambda a, b: (a == 0) & (b == 0))
check("a != a", SPECIAL_PAIRS, lambda a, b: a != a)
check("a <= a", SPECIAL_PAIRS, lambda a, b: a <= a)
check("a - b <= 0", SPECIAL_PAIRS, lambda a, b: a - b <= 0)
check("abs(a) >= 0", SPECIAL_PAIRS, lambda a, b: abs(a) >= 0)
check("-abs(a) < b * b", SPECIAL_PAIRS, lambda a, b: -abs(a) < b * b)
check("a + b < a", SPECIAL_PAIRS, lambda a, b: a + b < a)
check("(a - b).astype(bool_)", SPECIAL_PAIRS, lambda a, b: (a - b).astype(bool))
check("abs(a).astype(bool_)", SPECIAL_PAIRS, lambda a, b: abs(a).astype(bool))
check("a * (b > 0)", SPECIAL_PAIRS, lambda a, b: a * (b > 0))
check("a + b - b", SPECIAL_PAIRS, lambda a, b: a + b - b)
check("maximum(abs(a), -abs(b))", SPECIAL_PAIRS, lambda a, b: np.maximum(abs(a), -abs(b)))
check("floor(a) == a", SPECIAL_PAIRS, lambda a, b: np.floor(a) == a)
check("a.astype(float16).astype(a.dtype())", SPECIAL_PAIRS, lambda a, b: a.astype(np.float16).astype(a.dtype))

# Indexing
check("a(2)", ARRAYS, lambda a: a[2])
check("a(-1, slice())", ARRAYS, lambda a: a[-1, :])
check("a(slice(1, -1), slice(2, {}))", ARRAYS, lambda a: a[1:-1, 2:])
check("a(slice({}, {}, -1))", ARRAYS, lambda a: a[::-1])
check("a(slice(-100, 100, 3))", ARRAYS, lambda a: a[-100:100:3])
check("a(slice(100, -100, -2))", ARRAYS, lambda a: a[100:-100:-2])
check("a(slice(3, 1))", ARRAYS, lambda a: a[3:1])
check("a(slice(2))", ARRAYS, lambda a: a[:2])
check("a(ellipsis, 0)", ARRAYS, lambda a: a[..., 0])
check("a(newaxis, ellipsis, newaxis)", ORDINARY, lambda a: a[None, ..., None])
check("a(a > 1)", ARRAYS, lambda a: a[a > 1])
CUBE = each((4, 5, 6))
GATHERS = followed_by(CUBE, positions(7, 4)) + [
    (ordinary((4, 5, 6)), index) for index in [positions((2, 3), 4, dtype) for dtype in INTEGERS] + [
        positions((), 4), positions(0, 4), np.array([1, 9], i32), np.zeros(2, f32)]]
MASKS = followed_by(CUBE, ordinary((4, 5), "bool")) + [
    (ordinary((4, 5, 6)), mask) for mask in [ordinary(4, "bool"), np.zeros(4, bool), np.ones(3, bool)]]
TWO_INDICES = followed_by(CUBE, positions((3, 1), 4), positions(2, 5))
check("a(b)", GATHERS + MASKS, lambda a, b: a[b])
check("a(slice(1, {}), b)", GATHERS, lambda a, b: a[1:, b])
check("a(ellipsis, b)", followed_by(CUBE, ordinary((5, 6), "bool")), lambda a, b: a[..., b])
check("a(b, c)", TWO_INDICES, lambda a, b, c: a[b, c])
check("a(slice(), b, c)", TWO_INDICES, lambda a, b, c: a[:, b, c])
check("a(b, slice(), c)", TWO_INDICES, lambda a, b, c: a[b, :, c])
check("a(1, slice(), b)", GATHERS, lambda a, b: a[1, :, b])

# Assignment
PATCHES = of_shapes(((5, 7), (3, 4)), ((5, 7), (4,)), ((5, 7), ()), ((5, 7), (1, 3, 1)), ((5, 7), (2, 4))) + [
    (ordinary((5, 7), "int32"), ordinary((3, 4))), (ordinary((5, 7), "bool"), ordinary((3, 4), "int8"))]
check("a(slice(1, -1), slice({}, {}, -2)) = b", PATCHES, assigning(S[1:-1, ::-2]))
check("a(slice(1, -1), slice(3, {})) *= b", PATCHES[:len(TYPES)], assigning(S[1:-1, 3:], operator.mul))
check("a(-1) = 1", ARRAYS, lambda a: assigning(-1)(a, 1))
check("a(ellipsis) = 2.5", ORDINARY, lambda a: assigning(...)(a, 2.5))
check("a(slice(1, {})) = a(slice({}, -1))", ARRAYS, lambda a: assigning(S[1:])(a, a[:-1]))
check("a(a > 1) = 0", ARRAYS, lambda a: assigning(a > 1)(a, 0))
check("a(b) = 1", GATHERS + MASKS, lambda a, b: assigning(b)(a, b, 1) if b.ndim else assigning(int(b))(a, 1))
check("a(nonzero(b))", MASKS[:-1], lambda a, b: a[np.nonzero(b)])
check("a(nonzero(b)) = 1", MASKS[:-1], lambda a, b: assigning(np.nonzero(b))(a, 1))
check("a(b) = flip(a(b))", GATHERS + MASKS, lambda a, b: assigning(b)(a, np.flip(a[b])))
check("a(b) += a(b)", GATHERS + MASKS, lambda a, b: assigning(b, operator.add)(a, a[b]))
check("a(b, slice(), c) = a(0, slice(), 0)", TWO_INDICES, lambda a, b, c: assigning(S[b, :, c])(a, a[0, :, 0]))

# Movement
check("reshape(a, {-1, 1})", ARRAYS, lambda a: a.reshape(-1, 1))
check("reshape(transpose(a), {2, -1})", ARRAYS, lambda a: a.T.reshape(2, -1))
check("ravel(a)", ORDINARY, np.ravel)
check("flatten(transpose(a))", ARRAYS, lambda a: a.T.flatten())
check("squeeze(a)", ARRAYS, np.squeeze)
check("squeeze(a, -1)", ARRAYS, lambda a: np.squeeze(a, -1))
check("expand_dims(a, {0, -1})", ORDINARY, lambda a: np.expand_dims(a, (0, -1)))
check("broadcast_to(a, {2, 5, 7})", ARRAYS, lambda a: np.broadcast_to(a, (2, 5, 7)))
check("zeros(broadcast_shapes(a.shape(), b.shape()))", only(["float32"], ORDINARY_PAIRS), lambda a, b: 0 * (a + b))
check("transpose(a)", ARRAYS + SCHEDULES, np.transpose)
check("transpose(a, {1, -1, 0})", CUBES, lambda a: np.transpose(a, (1, -1, 0)))
check("swapaxes(a, 0, -1)", ARRAYS, lambda a: np.swapaxes(a, 0, -1))
check("moveaxis(a, 0, -1)", ARRAYS, lambda a: np.moveaxis(a, 0, -1))
check("flip(a)", ORDINARY, np.flip)
check("flip(a, 1)", ARRAYS, lambda a: np.flip(a, 1))
check("roll(a, 3)", ARRAYS, lambda a: np.roll(a, 3))
check("roll(a, -9, -1)", ARRAYS, lambda a: np.roll(a, -9, -1))
check("roll(a, {1, -2}, {0, 1})", ARRAYS, lambda a: np.roll(a, (1, -2), (0, 1)))
PADDABLE = ARRAYS[:-1]
check("pad(a, 1)", PADDABLE, lambda a: np.pad(a, 1))
check("pad(a, {0, 2}, Pad::constant, 1)", PADDABLE, lambda a: np.pad(a, (0, 2), constant_values=1))
check("pad(a, {{0, 1}, {2, 3}})", PADDABLE, lambda a: np.pad(a, ((0, 1), (2, 3))))
for mode in ["edge", "reflect", "symmetric", "wrap"]:
    check(f"pad(a, 1, Pad::{mode})", PADDABLE, lambda a, mode=mode: np.pad(a, 1, mode))
    check(f"pad(a, 11, Pad::{mode})", each((3, 4), (1,), types=["int32"]), lambda a, mode=mode: np.pad(a, 11, mode))
JOINABLE = ORDINARY_PAIRS + of_shapes(((2, 3), (4, 3)), ((2, 3), (2, 0)), types=["float32"])
check("concatenate({a, b})", JOINABLE, promoted(lambda a, b: np.concatenate([a, b])))
check("concatenate({a, b, a}, -1)", JOINABLE, promoted(lambda a, b: np.concatenate([a, b, a], -1)))
check("stack({a, b})", JOINABLE, promoted(lambda a, b: np.stack([a, b])))
check("stack({a, b, b}, -1)", JOINABLE, promoted(lambda a, b: np.stack([a, b, b], -1)))
check("hstack({a, b})", JOINABLE, promoted(lambda a, b: np.hstack([a, b])))
check("vstack({a, b})", JOINABLE, promoted(lambda a, b: np.vstack([a, b])))
check("split(a, 2).at(1)", CUBE + only(["float32"], ARRAYS), lambda a: np.split(a, 2)[1])
check("split(a, {2, 5}, -1).at(1)", ARRAYS, lambda a: np.split(a, [2, 5], -1)[1])
check("tile(a, {2, 3})", PADDABLE, lambda a: np.tile(a, (2, 3)))
check("repeat(a, 2)", ORDINARY, lambda a: np.repeat(a, 2))
check("repeat(a, 3, 0)", ARRAYS, lambda a: np.repeat(a, 3, 0))
check("sliding_window_view(a, {2, 3})", PADDABLE, lambda a: sliding_window_view(a, (2, 3), (-2, -1)))
WINDOWS = followed_by(CUBE, np.array(1, i32)) + [(ordinary((4, 5, 6)), np.array(start, dtype)) for start, dtype in [
    (0, "uint8"), (2, "int64"), (-2, "int32"), (-4, "int8"), (3, "int32"), (-1, "int32"), (-9, "int32")]]
check("dynamic_slice(a, b, 2)", WINDOWS, lambda a, b: a[window(a, b, 2, 0)])
check("dynamic_slice(a, b, 3, -1)", WINDOWS, lambda a, b: a[..., window(a, b, 3, -1)])
check("dynamic_slice(a, -3, 2, 1)", CUBE, lambda a: a[:, -3:-1])
check("dynamic_update(a, b, c, 1)", [(a, b, ordinary((4, 2, 1), a.dtype)) for a, b in WINDOWS],
      assigning(lambda a, b, c: S[:, window(a, b, 2, 1)]))
STACKS = MATRICES + only(["float32"], CUBES)
check("triu(a)", STACKS, np.triu)
check("triu(a, 2)", STACKS + WITH_NAN, lambda a: np.triu(a, 2))
check("tril(a, -1)", STACKS, lambda a: np.tril(a, -1))
check("diagonal(a)", ARRAYS, np.diagonal)
check("diagonal(a, -1, 2, 0)", CUBES, lambda a: np.diagonal(a, -1, 2, 0))
check("diag(a, 2)", STACKS + VECTORS[:-1], lambda a: np.diag(a, 2))

# Reductions: over all axes, over the first, over the last and kept, and over two.
FORMS = {"a": {}, "a, 0": dict(axis=0), "a, -1, keepdims": dict(axis=-1, keepdims=True), "a, {0, 2}": dict(axis=(0, 2))}


def reduction(name, inputs, rule, function=None, forms=1, cubes=CUBES, **tolerance):
    function = function or getattr(np, name)
    for arguments, options in list(FORMS.items())[:forms]:
        cases = cubes if options.get("axis") == (0, 2) else inputs
        check(f"{name}({arguments})", cases, rule(lambda a, options=options: function(a, **options)), **tolerance)


reduction("sum", ORDERED + MANY_ROWS, summed, forms=4, **SUMS)
reduction("prod", FACTORS, summed, forms=3)
reduction("prod", NEAR_ONE, summed, forms=3, ulps=8)
reduction("mean", REDUCIBLE, unrounded, forms=4, ulps=4, sums=3)
reduction("var", REDUCIBLE, unrounded, forms=4, ulps=16, slack=1)
reduction("stddev", REDUCIBLE, unrounded, np.std, forms=2, ulps=16, slack=4)
reduction("median", not_empty(REDUCIBLE), unrounded, forms=4, cubes=not_empty(CUBES), ulps=1)
check("norm(a)", REDUCIBLE, real(lambda a: np.sqrt(np.sum(a * a))), ulps=4)
check("norm(a, {}, 0)", REDUCIBLE, real(lambda a: np.sqrt(np.sum(a * a, 0))), ulps=4)
check("norm(a, {}, -1, keepdims)", REDUCIBLE, real(lambda a: np.sqrt(np.sum(a * a, -1, keepdims=True))), ulps=4)
for arguments, options in {
    "0, -1": (0, -1),
    "1, 0": (1, 0),
    "3, -1": (3, -1),
    "INFINITY, 0, keepdims": (np.inf, 0, True),
    "1, {2, 0}": (1, (2, 0)),
    "-INFINITY, {0, 2}": (-np.inf, (0, 2)),
}.items():
    check(f"norm(a, {arguments})", not_empty(CUBES), real(lambda a, options=options: np.linalg.norm(a, *options)), ulps=16)
reduction("max", ORDERED, promoted, forms=4)
reduction("min", ORDERED, promoted, forms=3)
reduction("ptp", ORDERED, promoted, forms=2)
reduction("argmax", ORDERED, indices, forms=3)
reduction("argmin", ORDERED, indices, forms=3)
reduction("any", REDUCIBLE, promoted, forms=3)
reduction("all", REDUCIBLE, promoted, forms=3)
reduction("count_nonzero", REDUCIBLE, indices, forms=2)
reduction("nansum", REDUCIBLE, summed, forms=2, **SUMS)
reduction("nanmean", REDUCIBLE, unrounded, forms=2, ulps=4, sums=3)
reduction("nanmax", REDUCIBLE, promoted, forms=2)
reduction("nanmin", REDUCIBLE, promoted, forms=2)
reduction("logsumexp", not_empty(ARRAYS) + TIMES + SCHEDULES, unrounded, logsumexp, forms=3, ulps=4, slack=8)
check("sum(a, {})", ORDINARY, summed(lambda a: np.sum(a, ())))
check("sum(a, keepdims)", ORDINARY, summed(lambda a: np.sum(a, keepdims=True)), **SUMS)
check("var(a, ddof(1))", ARRAYS + TIMES, unrounded(lambda a: np.var(a, ddof=1)), ulps=16)
check("stddev(a, 0, ddof(1))", ARRAYS + TIMES, unrounded(lambda a: np.std(a, 0, ddof=1)), ulps=16, slack=4)
check("cumsum(a)", ORDERED, summed(np.cumsum), **SUMS)
check("cumsum(a, 0)", ORDERED, summed(lambda a: np.cumsum(a, 0)), **SUMS)
check("cumsum(a, -1)", ORDERED, summed(lambda a: np.cumsum(a, -1)), **SUMS)
check("cumprod(a)", FACTORS, summed(np.cumprod))
check("cumprod(a, 0)", FACTORS, summed(lambda a: np.cumprod(a, 0)))
check("cumprod(a, 0)", NEAR_ONE, summed(lambda a: np.cumprod(a, 0)), ulps=8)

# Sorting, searching and counting
SORTABLE = ORDERED + [(special(dtype),) for dtype in FLOATS]
check("sort(a)", SORTABLE, np.sort)
check("sort(a, 0)", ORDERED, lambda a: np.sort(a, 0))
check("argsort(a)", SORTABLE, indices(lambda a: np.argsort(a, kind="stable")))
check("argsort(a, 0)", ORDERED, indices(lambda a: np.argsort(a, 0, kind="stable")))
check("unique(a)", SORTABLE, np.unique)
SEARCHES = [(np.sort(a), b) for a, b in of_shapes(((29,), (3, 5)), ((0,), (3,)), ((1,), ()), ((2051,), (64,)))] + [
    (np.sort(special(s)), special(t)) for s, t in [("float32", "float32"), ("int32", "float32"), ("float32", "int32")]] + [
    (np.sort(a.ravel()), b) for a, b in TIMES_AND_FLOATS]
check("searchsorted(a, 1700000500.5)", [(np.sort(a.ravel()),) for a, in TIMES], indices(lambda a: np.searchsorted(a, 1700000500.5)))
check("searchsorted(a, b)", SEARCHES, indices(np.searchsorted))
check("searchsorted(a, b, Side::right)", SEARCHES, indices(lambda a, b: np.searchsorted(a, b, "right")))
TAKES = [(a, b) for a, b in GATHERS if b.dtype not in (np.uint64, f32)]
check("take(a, b)", TAKES, np.take)
check("take(a, b, 1)", TAKES, lambda a, b: np.take(a, b, 1))
check("take(a, -2, -1)", ARRAYS, lambda a: np.take(a, -2, -1))
LINES = followed_by(CUBE, positions((4, 5, 6), 4)) + [(ordinary((4, 5, 6)), positions((1, 5, 1), 4))]
check("take_along_axis(a, b)", LINES, lambda a, b: np.take_along_axis(a, b, -1))
check("take_along_axis(a, b, 0)", LINES, lambda a, b: np.take_along_axis(a, b, 0))
check("scatter_add(a, b, c)", [(a, b, ordinary(b.shape + (5, 6), a.dtype)) for a, b in GATHERS], scatter_add, **SUMS)
check("scatter_add(a, b, c)", [(ordinary(bins, dtype), positions(count, bins), ordinary(count, dtype)) for dtype in FLOATS[1:]
                               for bins, count in [(3, 70001), (5003, 70001), (300007, 999)]], scatter_add, **SUMS)
check("scatter_add(a, b, 1)", followed_by(each((9,), types=NUMBERS), positions(100, 9)), lambda a, b: scatter_add(a, b, 1), **SUMS)
check("nonzero(a).front()", REDUCIBLE, indices(lambda a: np.nonzero(a)[0]))
check("nonzero(a).back()", REDUCIBLE, indices(lambda a: np.nonzero(a)[-1]))
check("flatnonzero(a)", REDUCIBLE, indices(np.flatnonzero))
COUNTABLE = [(abs(ordinary(300, dtype)),) for dtype in INTEGERS[:-1]] + [(np.zeros(0, i32),), (np.array([2, -1], i32),)]
for form in "{b, c}", "std::vector{b, c}":
    check(f"scatter_add(a, {form}, 2)", [(ordinary((5, 6), dtype), positions(90, 5), positions(90, 6)) for dtype in NUMBERS],
          lambda a, b, c: scatter_add(a, (b, c), 2), **SUMS)
check("scatter_add(a, {slice(), b}, c)", [(ordinary((5, 6), dtype), positions(20, 6), ordinary((5, 20), dtype)) for dtype in FLOATS[1:]],
      lambda a, b, c: scatter_add(a, (slice(None), b), c), **SUMS)
check("scatter_add(a, {1, slice(2, 4)}, 2)", each((5, 6), types=NUMBERS), lambda a: scatter_add(a, np.s_[1, 2:4], 2), **SUMS)
WEIGHTED = [(ordinary((30, 10), "float32"), ordinary((30, 10), "int32").astype(dtype)) for dtype in ("int32", "float32", "float64")]
check("histogram(a, 8, b).first", WEIGHTED, lambda a, b: weighted(a, even_edges(a, 8), b))
check("histogram(a, 4, {-2, 3}, b).first", WEIGHTED, lambda a, b: weighted(a, np.linspace(-2, 3, 5), b))
check("histogram(a, b, c).first", [(a, f32([-3, 0, 0.5, 4]), c) for a, c in WEIGHTED], weighted)
check("bincount(a)", COUNTABLE, indices(np.bincount))
check("bincount(a, 30)", COUNTABLE, indices(lambda a: np.bincount(a, minlength=30)))
check("bincount(a, b)", [(abs(ordinary(300, "int32")), ordinary(300, dtype)) for dtype in FLOATS],
      lambda a, b: scatter_add(np.zeros(a.max() + 1, b.dtype), a, b), **SUMS)
SAMPLES = only(NUMBERS, ARRAYS) + TIMES
check("histogram(a, 8).first", SAMPLES, indices(lambda a: np.histogram(a, even_edges(a, 8))[0]))
check("histogram(a, 8).second", SAMPLES, real(lambda a: np.histogram(a.astype(float), 8)[1]), ulps=2, slack=8)
check("histogram(a, 4, {-2, 3}).first", SAMPLES + WITH_NAN, indices(lambda a: np.histogram(a, np.linspace(-2, 3, 5))[0]))
check("histogram(a, 7, {-1e10, 1e10}).first", only(INTEGERS, UNARY), indices(lambda a: np.histogram(a, 7, (-1e10, 1e10))[0]))
check("histogram(a, b).first", followed_by(SAMPLES, f32([-3, 0, 0.5, 4])) + followed_by(TIMES, np.unique(timestamps(5, f32))),
      indices(lambda a, b: np.histogram(a, b)[0]))

# Algebra
PRODUCTS = of_shapes(((5, 7), (7, 3)), ((7,), (7,)), ((7,), (7, 3)), ((5, 7), (7,)), ((2, 5, 7), (7, 3)),
                     ((7,), (2, 7, 3)), ((2, 1, 3, 4), (5, 4, 2)), ((3, 0), (0, 2)), ((0, 4), (4, 2)), ((), (3,)),
                     ((1, 1), (1, 1)), ((64, 128), (128, 32)), ((67, 131), (131, 35)), ((2, 3), (2, 3))) + [
    (ordinary((3, 4), s), ordinary((4, 2), t)) for s, t in MIXED_TYPES] + [
    (spoiled(ordinary((9, 5))), ordinary((5, 6)))]
# Vectors on either side, a split inner axis, narrow tiles, large blocks and a batch of tiny matrices.
LARGE_PRODUCTS = [(ordinary(left, dtype), ordinary(right, dtype)) for dtype in FLOATS[1:] for left, right in [
    ((25, 3), 3), (25, (25, 3)), ((1001, 515), 515), (1001, (1001, 515)), (300007, 300007), ((33, 9001), (9001, 35)),
    ((4099, 37), (37, 9)), ((1027, 19), (19, 1031)), ((999, 3, 3), (999, 3, 3))]]
check("matmul(a, b)", PRODUCTS + LARGE_PRODUCTS, accurate(np.matmul), **SUMS)
check("matmul(transpose(a), a)", MATRICES, accurate(lambda a: a.T @ a), **SUMS)
check("dot(a, b)", PRODUCTS, accurate(np.dot), **SUMS)
check("outer(a, b)", ORDINARY_PAIRS, promoted(np.outer))
check("cross(a, b)", of_shapes(((4, 3), (4, 3)), ((3,), (3,)), ((2, 1, 3), (5, 3)), types=NUMBERS), accurate(np.cross),
      slack=32)
check("trace(a, 1)", ARRAYS, summed(lambda a: np.trace(a, 1)), **SUMS)
IMAGES = of_shapes(((6, 7), (3, 3)), ((6, 7), (2, 4)), ((3, 3), (3, 3)), ((40, 33), (1, 5)), types=NUMBERS) + [
    (ordinary((61, 515), dtype), ordinary(taps, dtype)) for dtype in FLOATS[1:] for taps in [(3, 3), (7, 7)]]
check("correlate2d(a, b)", IMAGES, accurate(correlate2d), **SUMS)
check("correlate2d(a, b, Convolve::same)", IMAGES, accurate(lambda a, b: correlate2d(a, b, "same")), **SUMS)
check("correlate2d(a, b, Convolve::valid)", IMAGES, accurate(lambda a, b: correlate2d(a, b, "valid")), **SUMS)
check("convolve2d(a, b)", IMAGES, accurate(lambda a, b: correlate2d(a, np.flip(b))), **SUMS)
check("convolve2d(a, b, Convolve::same)", IMAGES, accurate(lambda a, b: correlate2d(a, np.flip(b), "centre")), **SUMS)
SIGNALS = of_shapes(((13,), (3,)), ((13,), (4,)), ((4,), (13,)), ((1,), (1,)), ((0,), (3,)), types=NUMBERS)
check("convolve(a, b)", SIGNALS, accurate(np.convolve), **SUMS)
check("convolve(a, b, Convolve::same)", SIGNALS, accurate(lambda a, b: np.convolve(a, b, "same")), **SUMS)
check("convolve(a, b, Convolve::valid)", SIGNALS, accurate(lambda a, b: np.convolve(a, b, "valid")), **SUMS)
check("diff(a)", ARRAYS, np.diff)
check("diff(a, 2, 0)", ARRAYS, lambda a: np.diff(a, 2, 0))
check("gradient(a, 0.1, -1)", SAMPLES, unrounded(lambda a: np.gradient(a, 0.1, axis=-1)), ulps=4)
check("gradient(a).at(0)", only(NUMBERS, MATRICES), real(lambda a: np.gradient(a)[0]), ulps=4)
CURVES = [(a, np.array([-4, -1, 0, 0.5, 3], a.dtype), ordinary(5, a.dtype)) for a, in only(FLOATS, ORDINARY + WITH_NAN)] + [
    (a, np.arange(1_700_000_001, 1_700_001_000, 200, i32), ordinary(5)) for a, *_ in TIMES + TIMES_AND_FLOATS]
check("interp(a, b, c)", CURVES, unrounded(lambda *xs: np.interp(*[x.astype(float) for x in xs])), ulps=4, slack=16)
LOGITS = not_empty(ARRAYS) + TIMES + SCHEDULES + MANY_ROWS + [(np.array([[600, 590, -np.inf], [-600, -601, -602]], f32),)]
check("softmax(a)", LOGITS, unrounded(lambda a: np.exp(log_softmax(a))), ulps=16)
check("softmax(a, 0)", LOGITS[:-1], unrounded(lambda a: np.exp(log_softmax(a, 0))), ulps=16)
check("log_softmax(a, -1)", LOGITS, unrounded(log_softmax), ulps=4, slack=8)
