"""The rows for transforms, linear algebra and statistics. Their calls are in science_calls.cpp."""

import numpy as np
from complex_table import COMPLEX, TIED, arrays, noise, wide
from inputs import ARRAYS, MATRICES, NUMBERS, ORDERED, TIMES, WITH_NAN, generator, only, ordinary, positions, special
from rules import indices
from table import check

REAL = ["float32", "float64"]
INEXACT = REAL + COMPLEX
linalg = np.linalg

# Fourier transforms: every radix, several stages, several passes, and lengths that take a convolution.
LENGTHS = [1, 2, 3, 8, 12, 35, 64, 143, 17, 101, 360, 1024, 2187, 4096, 4099, 30030, 65536]
LINES = arrays(*LENGTHS, (40, 96), (9, 2048), (0, 4), (3, 0)) + arrays(16, (3, 21), types=["float32", "int32", "bool"])
REAL_LINES = arrays(*LENGTHS, (40, 96), types=REAL)
COLUMNS = arrays((7, 5), (256, 37), (1500, 3), (4096, 9), (19, 33), (2, 1, 2, 3, 1, 2, 1, 2))
PLANES = arrays((8, 6), (33, 50), (3, 64, 19))
REAL_PLANES = arrays((8, 6), (33, 50), (3, 64, 19), types=REAL)
FFT = {"peaks": 12}
for name, lines, planes in [
    ("fft", LINES, PLANES),
    ("ifft", LINES[::3], PLANES),
    ("rfft", REAL_LINES, REAL_PLANES),
    ("irfft", LINES[1::2], PLANES),
]:
    one, two, many = (getattr(np.fft, name + suffix) for suffix in ("", "2", "n"))
    check(f"fft::{name}(a)", lines, wide(one), **FFT)
    check(f"fft::{name}(a, 21, 0, fft::Norm::ortho)", planes, wide(lambda a, f=one: f(a, 21, 0, "ortho")), **FFT)
    check(f"fft::{name}2(a)", planes, wide(two), **FFT)
    check(f"fft::{name}n(a)", planes, wide(many), **FFT)
    check(
        f"fft::{name}n(a, {{9, 5}}, {{-1, 0}}, fft::Norm::forward)",
        planes,
        wide(lambda a, f=many: f(a, (9, 5), (-1, 0), "forward")),
        **FFT,
    )
check("fft::fft(a, {}, 0)", COLUMNS, wide(lambda a: np.fft.fft(a, axis=0)), **FFT)
check("fft::rfft(a, {}, 0)", arrays((4096, 9), (30, 7), types=REAL), wide(lambda a: np.fft.rfft(a, axis=0)), **FFT)
check("abs(fft::fft(2 * flip(a) + 1))", PLANES, wide(lambda a: abs(np.fft.fft(2 * np.flip(a) + 1))), **FFT)
check("fft::hfft(a)", PLANES, wide(np.fft.hfft), **FFT)
check("fft::ihfft(a)", REAL_PLANES, wide(np.fft.ihfft), **FFT)
for name in "fftfreq", "rfftfreq":
    check(
        f"fft::{name}(a.size(), 0.3, a.dtype())",
        arrays(1, 8, 9, types=REAL),
        wide(lambda a, name=name: getattr(np.fft, name)(a.size, 0.3)),
        ulps=1,
    )
check("fft::fftshift(a)", PLANES, np.fft.fftshift)
check("fft::ifftshift(a, -1)", REAL_PLANES, lambda a: np.fft.ifftshift(a, -1))


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def shuffled(shape, dtype):
    """Well conditioned, but only with pivoting."""
    n = shape[-1]
    a = noise(shape, dtype) / (16 * max(n, 1) ** 0.5) + np.eye(n)
    return a[..., generator.permutation(n), :].astype(dtype)


def definite(shape, dtype):
    a = shuffled(shape, dtype)
    return a @ adjoint(a)


def solve(a, b):
    """NumPy 2's rule for the right side."""
    if b.ndim == 1:
        return solve(a, b[:, None])[..., 0]
    return linalg.solve(a, np.broadcast_to(b, np.broadcast_shapes(a.shape[:-2], b.shape[:-2]) + b.shape[-2:]))


def tridiagonal(below, diagonal, above, b, axis):
    below, diagonal, above, b = (np.moveaxis(x, axis, -1) for x in np.broadcast_arrays(below, diagonal, above, b))
    n = b.shape[-1]
    a = below[..., None] * np.eye(n, k=-1) + diagonal[..., None] * np.eye(n) + above[..., None] * np.eye(n, k=1)
    return np.moveaxis(solve(a, b[..., None])[..., 0], -1, axis)


# Written out, in one panel, and in blocks.
SIZES = [(1, 1), (3, 3), (300, 4, 4), (2, 3, 7, 7), (32, 32), (75, 75), (2, 40, 40), (0, 0), (0, 3, 3)]
SQUARES = [(shuffled(shape, dtype),) for dtype in INEXACT for shape in SIZES]
FEW_SQUARES = [(shuffled(shape, dtype),) for dtype in INEXACT for shape in [(5, 5), (2, 3, 3)]]
SINGULAR = [(np.ones(shape, "float32"),) for shape in [(3, 3), (300, 2, 2), (7, 7), (40, 40)]]
NOT_SQUARE = arrays((2, 3), types=["float32"])
DEFINITE = [(definite(shape, dtype),) for dtype in INEXACT for shape in SIZES]
SYSTEMS = [(a, noise((*a.shape[:-1], 2), a.dtype.name)) for (a,) in SQUARES + SINGULAR + NOT_SQUARE] + [
    (shuffled(shape, "float32"), noise(right, dtype))
    for shape, right, dtype in [
        ((6, 6), 6, "complex64"),
        ((2, 6, 6), 6, "float32"),
        ((6, 6), (3, 6, 2), "float64"),
        ((2, 1, 3, 3), (4, 3, 5), "float32"),
    ]
]
TRIANGLES = [
    (noise(a.shape, a.dtype.name) / 64 + 2 * np.eye(a.shape[-1], dtype=a.dtype), b) for a, b in SYSTEMS[: len(SQUARES)]
]
OBLONG = arrays((6, 4), (4, 6), (2, 5, 5), (40, 33), types=INEXACT)
DEFICIENT = [(np.round(noise((6, 2), dtype)) @ np.round(noise((2, 5), dtype)),) for dtype in INEXACT]
DENSE = {"peaks": 64}
check("linalg::solve(a, b)", SYSTEMS, wide(solve), **DENSE)
check("linalg::inv(a)", SQUARES + SINGULAR + [(np.array([[2, 1], [1, 3]], "int32"),)], wide(linalg.inv), **DENSE)
check(
    "linalg::det(a)",
    SQUARES + SINGULAR + NOT_SQUARE + [(np.diag(np.float32([1e30, 1e30, 1e-30, 1e-30])),)],
    wide(linalg.det),
    ulps=256,
)
check("linalg::slogdet(a).sign", SQUARES + SINGULAR, wide(lambda a: linalg.slogdet(a)[0]), ulps=256)
check("linalg::slogdet(a).logabsdet", SQUARES + SINGULAR, wide(lambda a: linalg.slogdet(a)[1]), slack=256)
check(
    "linalg::cholesky(a)",
    DEFINITE + SINGULAR + [(np.tril(a) + 9 * np.triu(a, 1),) for (a,) in DEFINITE[4:6]],
    wide(linalg.cholesky),
    **DENSE,
)
check(
    "linalg::solve_triangular(a, b)",
    [*TRIANGLES, (np.zeros((3, 3), "float32"), ordinary(3))],
    wide(lambda a, b: solve(np.triu(a), b)),
    **DENSE,
)
check(
    "linalg::solve_triangular(a, b, true, true)",
    TRIANGLES[::2],
    wide(lambda a, b: solve(np.tril(a, -1) + np.eye(a.shape[-1]), b)),
    **DENSE,
)
check("linalg::matrix_power(a, 5)", FEW_SQUARES, wide(lambda a: linalg.matrix_power(a, 5)), **DENSE)
check("linalg::matrix_power(a, -2)", FEW_SQUARES, wide(lambda a: linalg.matrix_power(a, -2)), **DENSE)
BANDS = [
    (noise(coefficients, dtype) / 8, noise(shape, dtype))
    for dtype in INEXACT
    for coefficients, shape in [((), 1), (9, 9), (20, (33, 20)), ((24, 1), (24, 18)), ((2, 17, 6), (2, 17, 6))]
]
check("linalg::solve_tridiagonal(a, 4 + a, -1, b)", BANDS, wide(lambda a, b: tridiagonal(a, 4 + a, -1, b, -1)), **DENSE)
check(
    "linalg::solve_tridiagonal(1, a, 1, b, 0)",
    [(np.zeros(1, "float32"), ordinary(shape)) for shape in [6, (6, 40), 5, (5, 40)]],
    wide(lambda a, b: tridiagonal(1, a, 1, b, 0)),
    **DENSE,
)

check("linalg::qr(a).q", OBLONG, wide(lambda a: linalg.qr(a)[0]), **DENSE)
check("linalg::qr(a).r", OBLONG, wide(lambda a: linalg.qr(a)[1]), **DENSE)
check("linalg::qr(a, linalg::QrMode::complete).q", OBLONG, wide(lambda a: linalg.qr(a, "complete")[0]), **DENSE)
check("linalg::svdvals(a)", [*OBLONG, (np.full((2, 2), np.nan, "float32"),)], wide(lambda a: linalg.svd(a)[1]), **DENSE)
check("from_factors(linalg::svd(a, false))", OBLONG, lambda a: a, **DENSE)
check("gram(linalg::svd(a).u)", OBLONG, wide(lambda a: (lambda u: adjoint(u) @ u)(linalg.svd(a)[0])), **DENSE)
check("gram(linalg::svd(a).vh)", OBLONG, wide(lambda a: (lambda v: adjoint(v) @ v)(linalg.svd(a)[2])), **DENSE)
check("linalg::eigvalsh(a)", SQUARES, wide(linalg.eigvalsh), **DENSE)
check("from_factors(linalg::eigh(a))", DEFINITE, lambda a: a, peaks=256)
check("from_factors(linalg::eig(a))", FEW_SQUARES, wide(lambda a: a + 0j), peaks=256)
check("sort(abs(linalg::eigvals(a)))", FEW_SQUARES, wide(lambda a: np.sort(abs(linalg.eigvals(a)))), **DENSE)
check("linalg::pinv(a)", OBLONG + DEFICIENT, wide(lambda a: linalg.pinv(a, 1e-9)), peaks=1024)
check("linalg::matrix_rank(a)", OBLONG + DEFICIENT, indices(linalg.matrix_rank))
check("linalg::cond(a)", FEW_SQUARES, wide(lambda a: linalg.cond(a).real), ulps=64)
FITS = [
    (a, noise(shape, a.dtype.name)) for (a,) in OBLONG + DEFICIENT if a.ndim == 2 for shape in (len(a), (len(a), 3))
]
check("linalg::lstsq(a, b).x", FITS, wide(lambda a, b: linalg.lstsq(a, b, 1e-9)[0]), peaks=1024)
check(
    "linalg::lstsq(a, b).residuals",
    [(a, b) for a, b in FITS if a.shape == (6, 4)],
    wide(lambda a, b: linalg.lstsq(a, b, 1e-9)[1]),
    peaks=256,
)
check("linalg::lstsq(a, b).rank", FITS, indices(lambda a, _: linalg.matrix_rank(a)))

# Sparse matrices, with even rows, long even rows, very uneven rows and no entries.
EVEN = [ordinary((50, 60)) * (np.arange(60) % step == np.arange(50)[:, None] % step) for step in (20, 2)]
UNEVEN = ordinary((70, 3000)) * (generator.uniform(size=(70, 3000)) < (np.arange(70)[:, None] % 23 == 1) + 0.001)
SPARSE = [
    (a.astype(dtype),) for dtype in ("float32", "float64", "complex64") for a in [*EVEN, UNEVEN, np.zeros((3, 4))]
]
check("sparse::from_dense(a).toarray()", SPARSE, lambda a: a)
check("sparse::from_dense(a).transpose().toarray()", SPARSE, np.transpose)
check("sparse::from_dense(a).diagonal()", SPARSE, np.diagonal)
check("sparse::from_dense(a).data()", SPARSE, lambda a: a[a != 0])
check(
    "sparse::matmul(sparse::from_dense(a), b)",
    [(a, noise(shape, a.dtype.name)) for (a,) in SPARSE for shape in (a.shape[1], (a.shape[1], 3))],
    wide(np.matmul),
    peaks=16,
)
check(
    "sparse::matmul(b, sparse::from_dense(a))",
    [(a, noise(shape, a.dtype.name)) for (a,) in SPARSE for shape in (len(a), (3, len(a)))],
    wide(lambda a, b: b @ a),
    peaks=16,
)
check(
    "sparse::from_coo(a, b, c, {5, 6}).toarray()",
    [(positions(90, 5, "uint8"), positions(90, 6, "uint32"), noise(90, dtype)) for dtype in INEXACT],
    wide(lambda i, j, v: np.einsum("k,ki,kj", v, np.eye(5)[i], np.eye(6)[j])),
    peaks=8,
)
KRYLOV = [(dtype, noise(30, dtype)) for dtype in INEXACT]
check(
    "sparse::cg(sparse::from_dense(a), b, {.rtol = 1e-16, .maxiter = 60}).x",
    [(definite((30, 30), t), b) for t, b in KRYLOV],
    wide(solve),
    **DENSE,
)
check(
    "sparse::bicgstab(sparse::from_dense(a), b, {.rtol = 1e-16, .maxiter = 60}).x",
    [(noise((30, 30), t) + 60 * np.eye(30, dtype=t), b) for t, b in KRYLOV],
    wide(solve),
    **DENSE,
)


def of_operands(*cases):
    return [
        tuple(noise(shape, dtype) for shape in shapes)
        for shapes in cases
        for dtype in ("float32", "int32", "complex128")
    ]


for subscripts, *shapes in [
    ("bij,jk->bk", (2, 3, 4), (4, 5)),
    ("ij,jk", (3, 4), (4, 5)),
    ("ii", (4, 4)),
    ("iji->ij", (3, 2, 3)),
    ("ji", (2, 3)),
    ("i,i", 5, 5),
    ("i, j -> ji", 3, 4),
    ("...ij,...jk->...ik", (2, 1, 3, 4), (5, 4, 2)),
    ("a...,...a", (3, 2), (4, 1, 3)),
    ("ij,jk,kl->li", (3, 4), (4, 5), (5, 2)),
    ("ij,ij,j->i", (3, 4), (1, 4), 4),
    (",ij->", (), (2, 0)),
    ("abcde,efghi->ai", (2,) * 5, (2,) * 5),
    ("eAb,ecd,bd->eAc", (9, 3, 2), (9, 3, 2), (2, 2)),
]:
    check(
        f'einsum("{subscripts}", {", ".join("abc"[: len(shapes)])})',
        of_operands(shapes),
        wide(lambda *x, subscripts=subscripts: np.einsum(subscripts, *x)),
        peaks=32,
    )
check("tensordot(a, b)", of_operands([(2, 3, 4), (3, 4, 5)], [(3, 4), (3, 4)]), wide(np.tensordot), peaks=32)
check("tensordot(a, b, 0)", of_operands([(2, 3), 4]), wide(lambda a, b: np.tensordot(a, b, 0)), ulps=2)
check(
    "tensordot(a, b, {0, -1}, {1, 0})",
    of_operands([(2, 3, 4), (4, 2, 5)]),
    wide(lambda a, b: np.tensordot(a, b, ((0, -1), (1, 0)))),
    peaks=32,
)
check("inner(a, b)", of_operands([(2, 4), (3, 5, 4)], [(), 3]), wide(np.inner), peaks=32)
check(
    "kron(a, b)",
    of_operands([(2, 3), (4, 2)], [3, (2, 2)], [(), ()], [(2, 1, 2, 1, 2), (1, 2, 2, 1, 2)], [(0, 2), (2, 2)]),
    wide(np.kron),
    ulps=2,
)

SAMPLES = arrays((5, 7), (3, 4, 5), 300, types=[*REAL, "int32", "uint8"])
trapezoid = getattr(np, "trapezoid", None) or np.trapz
check("trapezoid(a, 0.5, 0)", SAMPLES, wide(lambda a: trapezoid(1.0 * a, dx=0.5, axis=0)), peaks=64)
check("trapezoid(a, b)", [(ordinary((3, 9)), ordinary(shape)) for shape in (9, (3, 9))], wide(trapezoid), peaks=32)
check("polyval(a, b)", of_operands([4, (2, 3)], [0, 3]), wide(np.polyval), peaks=8)
check(
    "polyfit(a, b, 3)",
    [(ordinary(40, dtype), ordinary(shape, dtype)) for dtype in REAL for shape in (40, (40, 2))],
    wide(lambda x, y: np.polyfit(x, y, 3)),
    peaks=256,
)
check("average(a, 0)", SAMPLES, wide(lambda a: np.average(a, 0)), slack=16)
check(
    "average(a, b)",
    [(a, abs(ordinary(a.shape))) for (a,) in SAMPLES],
    wide(lambda a, b: np.average(a, weights=b)),
    slack=32,
)
check(
    "average(a, b, 0)",
    [(a, abs(ordinary(len(a)))) for (a,) in SAMPLES],
    wide(lambda a, b: np.average(a, 0, b)),
    slack=32,
)
RANKED = SAMPLES + TIMES + [(np.float32([[1, np.nan, 2], [3, 4, 5]]),), (np.float32([7]),)]
check("quantile(a, 0.3)", RANKED, wide(lambda a: np.quantile(a, 0.3)), peaks=4, slack=4)
check(
    "quantile(a, {0, 0.62, 1}, 0, keepdims)",
    RANKED,
    wide(lambda a: np.quantile(a, [0, 0.62, 1], 0, keepdims=True)),
    peaks=4,
)
check(
    "percentile(a, b, -1)",
    [(a, np.int32([[10, 50], [75, 100]])) for (a,) in RANKED] + [(ordinary(5), np.int32([101]))],
    wide(lambda a, q: np.percentile(a, q, -1)),
    peaks=4,
)
VARIABLES = arrays((3, 40), 40, types=[*INEXACT, "int32"]) + [case for case in TIMES if case[0].ndim == 2]
check("cov(a)", VARIABLES, wide(np.cov), peaks=16)
check(
    "cov(a, b, false, ddof(0))",
    [(ordinary((40, 2)), ordinary(40))],
    wide(lambda a, b: np.cov(a, b, False, ddof=0)),
    peaks=16,
)
check("corrcoef(a)", VARIABLES, wide(np.corrcoef), slack=16)
check("corrcoef(a, b)", [(ordinary(40), ordinary(40))], wide(np.corrcoef), slack=16)
POINTS = [(ordinary(500, dtype), ordinary(500, dtype)) for dtype in ("float64", "int32")]
check("histogram2d(a, b, 8).counts", POINTS, indices(lambda a, b: np.histogram2d(a, b, 8)[0]))
check("histogram2d(a, b).y_edges", POINTS, wide(lambda a, b: np.histogram2d(a, b)[2]), peaks=2)
check(
    "histogram2d(a, b, {4, 2}, {-2, 2}, {0, 3}, a * a).counts",
    POINTS[:1],
    lambda a, b: np.histogram2d(a, b, (4, 2), ((-2, 2), (0, 3)), weights=a * a)[0],
    peaks=16,
)
check(
    "histogram2d(a, b, c, c).counts",
    [(a, b, np.float32([-3, 0, 0.5, 4])) for a, b in POINTS],
    indices(lambda a, b, c: np.histogram2d(a, b, (c, c))[0]),
)
EDGES = [
    (a, np.float32(edges))
    for (a,) in SAMPLES[::4] + WITH_NAN[2:3]
    for edges in ([-3, 0, 0, 4], [4, 1, -3], [1], [1, 3, 2])
]
check("digitize(a, b)", EDGES, indices(np.digitize))
check("digitize(a, b, true)", EDGES, indices(lambda a, b: np.digitize(a, b, True)))
SETS = MATRICES + TIED[:1]
check("isin(a, b)", [(a, a.ravel()[::5]) for (a,) in SETS + WITH_NAN] + [(ordinary(5), ordinary(0))], np.isin)
check("unique_counts(a).counts", SETS, indices(lambda a: np.unique(a, return_counts=True)[1]))
check(
    "unique_inverse(a).inverse_indices", SETS, indices(lambda a: np.unique(a, return_inverse=True)[1].reshape(a.shape))
)
check("unique_all(a).indices", SETS, indices(lambda a: np.unique(a, return_index=True)[1]))
check("unique_all(a).values", SETS + WITH_NAN, lambda a: np.unique(a, equal_nan=False))
check(
    "repeat(a, b, 1)",
    [(ordinary((2, 4)), np.int32(counts)) for counts in ([2, 0, 1, 3], [2], [0] * 4, [1, -1, 1, 1])],
    lambda a, b: np.repeat(a, b, 1),
)
check("repeat(a, b)", [(noise((3, 100)), positions(300, 9, "uint8"))], np.repeat)
check("cummax(a, 0)", ORDERED + TIED[:1], np.maximum.accumulate)
check("cummin(a)", only(NUMBERS, ARRAYS) + WITH_NAN, lambda a: np.minimum.accumulate(a.ravel()))
check("argwhere(a)", MATRICES + arrays((), types=["int32"]), indices(np.argwhere))
check(
    "stack(unravel_index(a, {3, 4, 5}))",
    [(positions((2, 9), 60, "uint8"),), (np.int32([60]),), (np.int32([-1]),)],
    indices(lambda a: np.stack(np.unravel_index(a, (3, 4, 5)))),
)
check(
    "ravel_multi_index({a, b}, {4, 5})",
    [(positions(9, 4, "uint8"), positions((2, 1), 5, "uint8")), (np.int32([4]), np.int32([0]))],
    indices(lambda a, b: np.ravel_multi_index((a, b), (4, 5))),
)
check("nextafter(a, b)", [(special(dtype)[:, None], special(dtype)) for dtype in ("float16", *REAL)], np.nextafter)
check("indices({2, 3})", [()], indices(lambda: np.indices((2, 3))))
