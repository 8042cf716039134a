"""The rows for complex numbers. Their calls are in complex_calls.cpp."""

import operator

import numpy as np
from inputs import ordinary, positions
from rules import indices
from table import assigning, check, scatter_add

COMPLEX = ["complex64", "complex128"]


def noise(shape, dtype="complex64"):
    if np.dtype(dtype).kind != "c":
        return ordinary(shape, dtype)
    return np.asarray(ordinary(shape, "float64") + 1j * ordinary(shape, "float64")).astype(dtype)


def grid(parts, dtype):
    """Every pair of these parts, with both signs."""
    values = np.array(parts + [-x for x in parts])
    z = np.empty((values.size, values.size), dtype)
    z.real, z.imag = values[:, None], values
    return z


def is_double(x):
    return x.dtype.name in ("float64", "complex128", "int64", "uint64")


def rounded(result, operands):
    """In the precision that the library's rules give."""
    result = np.asarray(result)
    inexact = [x for x in operands if x.dtype.kind in "fc"] or operands
    double = any(map(is_double, inexact))
    types = {"c": COMPLEX, "f": ["float32", "float64"]}.get(result.dtype.kind)
    return result.astype(types[double]) if types else result


def wide(function, real=np.float64, with_parts=np.complex128):
    """Computes with all the digits that NumPy's function can take."""

    def compute(*operands):
        widened = [x.astype({"c": with_parts, "f": real}.get(x.dtype.kind, x.dtype)) for x in operands]
        return rounded(function(*widened), operands)

    return compute


def extended(function):
    return wide(function, np.longdouble, np.clongdouble)


def refuse(*_):
    raise TypeError("no complex numbers")


def arrays(*shapes, types=COMPLEX):
    return [(noise(shape, dtype),) for dtype in types for shape in shapes]


def log1p(z):
    """NumPy's own loses the digits of a small number."""
    near = 0.5 * np.log1p(z.real * (2 + z.real) + z.imag**2) + 1j * np.arctan2(z.imag, 1 + z.real)
    shifted = z.copy()
    shifted.real += 1
    return np.where(abs(z) < 0.25, near, np.log(shifted))


MODEST = [0.0, 1e-12, 1e-3, 0.3, 0.75, 0.999, 1.0, 1.001, 2.0, 5.5, 30.0]
PLAIN = [(grid(MODEST, dtype),) for dtype in COMPLEX] + arrays((), (0,), (1029,))
EXTREME = [
    (grid([0.0, 1.0, float(np.finfo(dtype).tiny) * 1e4, 1e10, 1e20, float(np.finfo(dtype).max) * 0.9, np.inf], dtype),)
    for dtype in COMPLEX
]
FINITE_EXTREME = [(z[np.isfinite(z)],) for (z,) in EXTREME]
# The exponential alone would overflow.
STEEP = [
    (np.array([x + 0.8j, -x + 2.4j, x * 2, -x * 2, np.inf, -np.inf], dtype),)
    for dtype, x in zip(COMPLEX, (88.9, 709.9), strict=True)
]
ODD = [(grid([0.0, 1.5, np.inf, np.nan], dtype),) for dtype in COMPLEX]
PAIRS = [
    (noise((9, 1), s), noise(7, t))
    for s, t in [
        ("complex64", "complex64"),
        ("complex128", "complex128"),
        ("complex64", "float64"),
        ("float32", "complex64"),
        ("complex64", "int32"),
        ("bool", "complex128"),
        ("float16", "complex64"),
    ]
]
ZEROS = [(grid([0.0, 2.0], dtype).reshape(-1, 1), grid([0.0, 4.0], dtype).ravel()) for dtype in COMPLEX]
TIED = [(np.round(z / 2),) for (z,) in arrays((5, 7), (3, 4, 5), (300,))]
WITH_NAN = [(np.where(np.arange(35).reshape(5, 7) % 11 == 3, np.nan, z),) for (z,) in arrays((5, 7))]
SHAPED = arrays((5, 7), (3, 4, 5), (0, 3))

check(
    "make_complex(a, b)",
    [(ordinary((3, 1), s), ordinary(4, s)) for s in ("float16", "float32", "float64", "int32")],
    wide(lambda a, b: a + 1j * b),
)
check("make_complex(a, 1)", SHAPED, refuse)
for name in "real", "imag", "conj":
    check(f"{name}(a)", ODD + arrays(5, types=["float32", "int32"]), getattr(np, name), signed_zeros=True)
check("angle(a)", PLAIN + EXTREME + arrays(9, types=["float32"]), extended(np.angle), ulps=4)
check("abs(a)", PLAIN + EXTREME + ODD, extended(np.abs), ulps=2)
check("sign(a)", PLAIN + FINITE_EXTREME, extended(lambda z: z / np.where(z == 0, 1, abs(z))), ulps=3)
for name, cases in [
    ("sqrt", EXTREME),
    ("log", EXTREME),
    ("log2", EXTREME),
    ("log10", EXTREME),
    ("asin", EXTREME),
    ("acos", EXTREME),
    ("atan", EXTREME),
    ("asinh", EXTREME),
    ("acosh", EXTREME),
    ("atanh", EXTREME),
    ("exp", STEEP),
    ("sinh", STEEP),
    ("cosh", STEEP),
    ("tanh", STEEP),
    ("sin", []),
    ("cos", []),
    ("tan", []),
]:
    check(f"{name}(a)", PLAIN + ODD + cases, extended(getattr(np, name.replace("a", "arc", name[0] == "a"))), ulps=8)
check("exp2(a)", PLAIN, extended(np.exp2), ulps=32)
check("expm1(a)", PLAIN, extended(np.expm1), ulps=8)
check("log1p(a)", PLAIN, extended(log1p), ulps=8)
check("sqrt(-1.0 * a)", PLAIN, extended(lambda z: np.sqrt(-1.0 * z)), ulps=8)
check(
    "sqrt(1 - a * a)", [(grid([0.0, 2.0], dtype),) for dtype in COMPLEX], extended(lambda z: np.sqrt(1 - z * z)), ulps=8
)
check("round(a, 1)", SHAPED, lambda z: np.round(z, 1), ulps=1)
check("nan_to_num(a)", ODD, np.nan_to_num)
for name in "isnan", "isinf", "isfinite":
    check(f"{name}(a)", ODD, getattr(np, name))
for call in "floor(a)", "a % 2", "atan2(a, 1)", "cbrt(a)", "full({5, 7}, a, float32)", "fft::rfft(a)":
    check(call, SHAPED[:1], refuse)

for symbol, function in ("+", operator.add), ("-", operator.sub), ("*", operator.mul):
    check(f"a {symbol} b", PAIRS + ZEROS, wide(function), ulps=2, signed_zeros=True)
check("a / b", PAIRS + ZEROS, wide(operator.truediv), ulps=4)
check("a / a", [(z[(abs(z) > 0) & (abs(z) < 1e30)],) for (z,) in FINITE_EXTREME], np.ones_like, ulps=2)
check("a / 3", PLAIN, wide(lambda z: z / 3), ulps=1)
check(
    "a * std::complex(1.5, -2.0)",
    arrays(7, types=[*COMPLEX, "float32", "float64", "int32", "int64"]),
    wide(lambda a: a * (1.5 - 2j)),
    ulps=2,
)
check("pow(a, b)", [(a, b) for a, b in PAIRS if b.dtype.kind != "i" and a.all()], extended(operator.pow), ulps=64)
check("pow(a, 5)", TIED, lambda z: z**5)
check("pow(a, -2)", arrays(9), wide(lambda z: z**-2), ulps=6)
check("pow(2, a)", arrays(9), wide(lambda z: 2**z), ulps=8)
for symbol, function in ("==", operator.eq), ("!=", operator.ne), ("<", operator.lt), (">=", operator.ge):
    check(f"a {symbol} b", [(z.reshape(-1, 1), z.ravel()) for (z,) in ODD + TIED[:1]], function)
check("maximum(a, b)", [(z.reshape(-1, 1), z.ravel()) for (z,) in ODD + TIED[:1]], np.maximum)
check("isclose(a, a + 3e-5)", TIED, lambda z: np.isclose(z, z + 3e-5))
check("where(real(a) > 0, a, 2)", SHAPED, lambda z: np.where(z.real > 0, z, z.dtype.type(2)))
check("a.astype(complex128)", arrays(7, types=[*COMPLEX, "bool", "uint8", "float32"]), lambda a: a.astype("complex128"))
check("a.astype(int16)", SHAPED, lambda z: z.astype("int16"))
check("a.astype(bool_)", ODD, lambda z: z.astype(bool))
check("array(a.to_vector<std::complex<double>>(), a.shape(), a.dtype())", SHAPED, lambda z: z)
check("full({2, 3}, std::complex(1.0F, 2.0F))", [()], lambda: np.full((2, 3), 1 + 2j, "complex64"))
check(
    "eye(3, complex128) + linspace(0, 1, 3, complex64)", [()], lambda: np.eye(3, dtype=complex) + np.linspace(0, 1, 3)
)

check("sum(a, 0)", SHAPED + arrays((1001, 515)), wide(lambda z: z.sum(0)), peaks=8)
check("mean(a)", SHAPED[:2], wide(np.mean), slack=16)
check("prod(a, -1)", SHAPED + arrays((3, 0)), wide(lambda z: z.prod(-1)), ulps=8)
check("prod(a)", arrays((3, 5)), wide(np.prod), ulps=16)
check("var(a, 0)", SHAPED[:2], wide(lambda z: z.var(0)), ulps=8)
check("stddev(a)", SHAPED[:2], wide(np.std), ulps=8)
check("norm(a)", SHAPED, wide(np.linalg.norm), ulps=8)
check("norm(a, 1, -1)", SHAPED, wide(lambda z: np.linalg.norm(z, 1, -1)), ulps=8)
check("nansum(a)", WITH_NAN, wide(np.nansum), slack=64)
check("cumsum(a, 0)", SHAPED, wide(lambda z: z.cumsum(0)), peaks=4)
check("cumprod(a, -1)", SHAPED, wide(lambda z: z.cumprod(-1)), ulps=8)
check("max(a, 0)", TIED, lambda z: z.max(0))
check("min(a)", TIED, np.min)
check("argmax(a, -1)", TIED + WITH_NAN, indices(lambda z: z.argmax(-1)))
check("argmin(a)", TIED + WITH_NAN, indices(np.argmin))
check("sort(a)", TIED, np.sort)
check("argsort(a, 0)", TIED, indices(lambda z: z.argsort(0, kind="stable")))
check("unique(a)", TIED, np.unique)
check("count_nonzero(a)", TIED, indices(np.count_nonzero))

PRODUCTS = [
    (noise(left, s), noise(right, t))
    for s, t in [(COMPLEX[0],) * 2, (COMPLEX[1],) * 2, ("float32", COMPLEX[0]), (COMPLEX[0], "float32")]
    for left, right in [((5, 7), (7, 3)), (7, 7), ((2, 5, 7), 7), ((67, 131), (2, 131, 35))]
]
check("matmul(a, b)", PRODUCTS, wide(np.matmul), peaks=16)
check("vdot(a, b)", [(noise((3, 4), s), noise(12, s)) for s in [*COMPLEX, "float32"]], wide(np.vdot), slack=256)
check("convolve(a, b)", [(noise(13), noise(3))], wide(np.convolve), peaks=8)
check("interp(a, b, c)", [(ordinary(20), np.float32([-4, -1, 0, 3]), noise(4))], wide(np.interp), peaks=8)
check("transpose(a)", SHAPED, np.transpose)
check("roll(a, 2, 0)", SHAPED, lambda z: np.roll(z, 2, 0))
check("pad(a, 1, Pad::wrap)", SHAPED[:2], lambda z: np.pad(z, 1, "wrap"))
check("concatenate({a, real(a)})", SHAPED, lambda z: np.concatenate([z, z.real]))
check("a(b)", [(noise((5, 7), dtype), positions(9, 5)) for dtype in COMPLEX], lambda z, k: z[k])
check("a(1, 2)", SHAPED[:2], lambda z: z[1, 2])
check("a(abs(a) > 3)", SHAPED, lambda z: z[abs(z) > 3])
check(
    "a(slice(1, 3), -1) = b",
    [(noise((5, 7)), noise(2, t)) for t in ("complex128", "float32")],
    assigning(np.s_[1:3, -1]),
)
check("a(2, 3) *= b", [(noise((5, 7)), noise(()))], assigning((2, 3), operator.mul), ulps=2)
check("a(real(a) > 0) = conj(a(real(a) > 0))", SHAPED, lambda z: np.where(z.real > 0, z.conj(), z))
check(
    "scatter_add(a, b, c)",
    [(noise(5, dtype), positions(90, 5), noise(90, dtype)) for dtype in COMPLEX],
    lambda a, k, c: scatter_add(a.real, k, c.real) + 1j * scatter_add(a.imag, k, c.imag),
    peaks=8,
)
