"""The workloads of spectra.cpp, for NumPy, PyTorch, JAX and CuPy."""

import importlib.util
import math
from collections.abc import Callable

import numpy as np

from solvers import Array, Library, Solver, State
from unstructured import scattered

Maker = Callable[[int, int], Solver]


def centred_noise(shape: tuple[int, ...], seed: int) -> Array:
    return scattered(shape, seed) - np.float32(0.5)


def faint_noise(shape: tuple[int, ...], seed: int) -> Array:
    return centred_noise(shape, seed) / np.float32(math.sqrt(math.prod(shape)))


def transform(name: str, rank: int) -> Maker:
    def make(n: int, _steps: int) -> Solver:
        real = faint_noise((n,) * rank, 0)
        start = real if name.startswith("r") else real + np.complex64(1j) * faint_noise((n,) * rank, 1)
        return Solver([start], lambda xp, a: (getattr(xp.fft, name)(a),))

    return make


def spectral_flow(n: int, _steps: int) -> Solver:
    def step(xp: Library, w: Array, kx: Array, ky: Array, inverse: Array, damping: Array) -> State:
        grid, stream = xp.fft.irfft2, w * inverse
        advection = grid(1j * ky * stream) * grid(1j * kx * w) - grid(1j * kx * stream) * grid(1j * ky * w)
        return damping * (w - 0.01 * n * xp.fft.rfft2(advection)), kx, ky, inverse, damping

    kx, ky = np.fft.rfftfreq(n, 1 / n), np.fft.fftfreq(n, 1 / n)[:, None]
    k2 = kx * kx + ky * ky
    damping = np.where((3 * abs(kx) < n) & (3 * abs(ky) < n), np.exp(-1e-7 * k2), 0)
    constants = [a.astype(np.float32) for a in (kx, ky, (k2 > 0) / k2.clip(1), damping)]
    return Solver(
        [(np.fft.rfft2(faint_noise((n, n), 0)) * damping).astype(np.complex64), *constants], step, constants=4
    )


def dense_systems(matrices: int, dtype: str) -> Maker:
    def make(n: int, _steps: int) -> Solver:
        a = centred_noise((matrices, n, n), 0) + np.float32(1 + math.sqrt(n)) * np.eye(n, dtype=np.float32)[::-1]
        return Solver(
            [a.astype(dtype), centred_noise((matrices, n, 1), 1).astype(dtype)],
            lambda xp, a, b: (xp.linalg.solve(a, b),),
        )

    return make


def sparse_product(rows: Array, columns: Array, n: int) -> Solver:
    """By cuSPARSE, or by SciPy."""
    matrices: dict[str, Array] = {}

    def step(xp: Library, x: Array) -> State:
        if xp.__name__ not in matrices:
            sparse = importlib.import_module("cupyx.scipy.sparse" if xp.__name__ == "cupy" else "scipy.sparse")
            values, i, j = (xp.asarray(a) for a in (centred_noise(rows.shape, 0), rows, columns))
            matrices[xp.__name__] = sparse.coo_matrix((values, (i, j)), (n, n)).tocsr()
        return (matrices[xp.__name__] @ x,)

    return Solver(
        [centred_noise((n,), 1)], step, libraries=("cupy", "numpy") if importlib.util.find_spec("scipy") else ("cupy",)
    )


def even_rows(side: int, _steps: int) -> Solver:
    n = side * side
    rows = np.arange(n).repeat(7)
    return sparse_product(rows, (rows + np.tile([-side, 1 - side, -1, 0, 1, side - 1, side], n)) % n, n)


def uneven_rows(n: int, _steps: int) -> Solver:
    i = np.arange(n)
    rows = (i * 7919 % n).repeat(2 + n // (i + 1))
    return sparse_product(rows, (rows + 3 * np.arange(rows.size)) % n, n)


SPECTRA: dict[str, Maker] = {
    "fft": transform("fft", 1),
    "fft_rows": transform("fft", 2),
    "fft2": transform("fft2", 2),
    "rfft2": transform("rfft2", 2),
    "spectral_flow": spectral_flow,
    "solve": dense_systems(1, "float32"),
    "solve64": dense_systems(1, "float64"),
    "small_solves": dense_systems(100_000, "float32"),
    "even_rows": even_rows,
    "uneven_rows": uneven_rows,
}
