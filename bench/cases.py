"""What the benchmark runs on each kind of device."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    label: str
    workload: str
    size: int
    steps: int = 1
    style: str = "once"
    # The least that one step must move or compute, if it is bound by that.
    floats: float = 0
    flops: float = 0
    # The least ratio that we aim for, and the peer that it refers to if not the fastest.
    target: float = 0
    rival: str = ""
    headline: bool = False
    # Our time is that of the first call in a process, with its planning.
    first_call: bool = False


def solvers(plane, cube, steps):
    """Time fusion against our own evaluation of each step."""
    for label, workload, size in (
        (f"wave, {plane}²", "wave", plane),
        (f"Gray-Scott, {plane}²", "gray_scott", plane),
        (f"heat, {cube}³", "heat3d", cube),
    ):
        yield Case(f"{label}, `iterate`", workload, size, steps, "iterate", target=1, rival="step by step")


def from_python(plane, lattice, steps):
    """A plain loop in Python against the same in C++."""
    for label, workload, size, count in (
        (f"heat, {plane}²", "heat", plane, 4 * steps),
        (f"lattice Boltzmann, {lattice} x {2 * lattice}", "lbm", lattice, steps),
        ("lattice Boltzmann as nine grids", "lbm_grids", lattice, steps),
    ):
        yield Case(f"{label}, from Python", workload, size, count, "python", target=0.87, rival="C++")


N = 2**26
GPU = [
    Case("von Mises, 2^26", "mises", N, floats=4 * N, target=0.9),
    Case("von Mises, 2^26 + 1", "mises", N + 1, floats=4 * N),
    Case("von Mises, 100 x 100", "mises", 10_000, target=5),
    Case("max of von Mises, 2^26", "peak", N, floats=3 * N, target=0.9),
    Case("sum, 2^26", "sum", N, floats=N, target=0.95),
    Case("`a[1:] - a[:-1]`, 2^26", "difference", N, floats=2 * N),
    Case("column sums, 8192²", "column_sums", 8192, floats=N),
    Case("row sums, 2^24 x 4", "short_row_sums", N // 4, floats=1.25 * N),
    Case("transpose, 8192²", "transpose", 8192, floats=2 * N, target=0.95),
    Case("softmax, 65536 x 1024", "softmax", 65536, floats=2 * N, target=0.95),
    Case("matmul, 4096²", "matmul", 4096, flops=2 * 4096**3, target=0.75),
    Case("matmul in float64, 4096²", "matmul64", 4096, target=0.4),
    Case("matrix times vector, 8192²", "matvec", 8192, floats=N, target=0.95),
    Case("vector times matrix, 8192²", "vecmat", 8192, floats=N, target=0.95),
    Case("5 x 5 correlation, 8192²", "correlate", 8192, floats=2 * N),
    Case("5 x 5 correlation, 8191²", "correlate", 8191, floats=2 * N),
    Case("cumsum, 2^26", "cumsum", N, floats=2 * N, target=0.9),
    Case("sort, 2^24", "sort", 2**24, target=0.6),
    Case("heat, 8192², one step", "heat", 8192, 1, "eval", 2 * N, target=1.3),
    Case("heat, 8191², one step", "heat", 8191, 1, "eval", 2 * N),
    Case("heat, 8192², `iterate`", "heat", 8192, 40, "iterate", 2 * N, target=2),
    Case("heat, 8192², plain `for`", "heat", 8192, 40, "for", 2 * N, target=2, headline=True),
    Case("heat, 64², `iterate`", "heat", 64, 1000, "iterate", target=3),
    Case("heat, 64², plain `for`", "heat", 64, 1000, "for", target=1, headline=True),
    Case("heat, 64², `compile`", "heat", 64, 1000, "compile", target=1),
    Case("swarm, 2^26, `iterate`", "swarm", N, 50, "iterate", 4 * N, target=1.5),
    Case("swarm, 2^26, plain `for`", "swarm", N, 50, "for", 4 * N, target=1.5),
    *solvers(8192, 512, 48),
    Case("lattice Boltzmann, 2048 x 4096", "lbm", 2048, 24, "iterate", target=6, headline=True),
    Case("the same as nine grids", "lbm_grids", 2048, 96, "iterate", target=6),
    *from_python(8192, 2048, 500),
    Case("shallow water, 4096²", "shallow_water", 4096, 20, "iterate", target=3, headline=True),
    Case("Burgers, 4096²", "burgers", 4096, 20, "iterate", target=4, headline=True),
    Case("Kuramoto-Sivashinsky, 4096²", "kuramoto", 4096, 20, "iterate", target=4),
    Case("Maxwell, 256³", "maxwell", 256, 20, "iterate", target=2, headline=True),
    Case("acoustic wave, 384³", "acoustic", 384, 20, "iterate", target=2.5, headline=True),
    Case("multigrid with Jacobi, 4097²", "multigrid", 4097, 4, "iterate", target=2.5, headline=True),
    Case("multigrid with red-black, 4097²", "multigrid_red_black", 4097, 4, "iterate", target=2.5),
    Case("Ising, 4096²", "ising", 4096, 20, "iterate", target=1.2, headline=True),
    Case("an option's paths, 2^24", "option", 2**24, 50, "iterate", target=1.2, headline=True),
    Case("k-means, 2^20 x 16", "kmeans", 2**20, 20, "iterate", target=1, headline=True),
    Case("finite elements, 2 million triangles", "assembly", 1024, 50, "iterate", target=1, headline=True),
    Case("sparse CG by `scatter_add`, 2^20 rows", "cg_scatter", 1024, 200, "iterate", target=1.2),
    Case("sparse CG by padded rows, 2^20 rows", "cg_padded", 1024, 200, "iterate", target=1.2),
    Case("particle in cell, 2^23", "particles", 2**23, 20, "iterate", target=0.8, headline=True),
    Case("a frame's edges, 7680 x 4320", "frame", 7680, 4, "iterate", target=4),
    Case("ADI, 1024², `iterate_indexed`", "adi", 1024, target=20),
    Case("ADI, 1024², plain `for`", "adi_for", 1024, target=5, headline=True),
    Case("a gradient through 500 steps, 1024²", "gradient", 1024, target=1.5, headline=True),
    Case("cavity flow, 64²", "cavity", 64, 200, "iterate"),
    Case("an orbit of 50 bodies", "orbit", 50, 200, "iterate"),
    Case("FFT, 4096²", "fft2", 4096, target=0.7),
    Case("FFT of each row, 4096²", "fft_rows", 4096),
    Case("real FFT, 4096²", "rfft2", 4096),
    Case("pseudo-spectral flow, 1024²", "spectral_flow", 1024, 20, "iterate", target=0.7, headline=True),
    Case("solve, 2048²", "solve", 2048),
    Case("100,000 solves, 3 x 3", "small_solves", 3),
    Case("100,000 solves, 16 x 16", "small_solves", 16),
    Case("sparse product, 2^22 rows of 7", "even_rows", 2048, target=0.9),
    Case("sparse product, 2^21 very uneven rows", "uneven_rows", 2**21, target=0.9),
    Case("MLP training step, batch 128", "mlp", 128, target=1.2, headline=True),
    Case("conjugate gradients, 2048²", "cg", 2048, target=1.2, headline=True),
    Case("N-body step, 16384", "nbody", 16384, target=1, headline=True),
]

M = 2**24
CPU = [
    Case("von Mises, 2^24", "mises", M, floats=4 * M, target=1.1, rival="OpenMP"),
    Case("von Mises, 2^24 + 1", "mises", M + 1, floats=4 * M),
    Case("von Mises, 10^4", "mises", 10_000, target=0.35, rival="OpenMP"),
    Case("sum, 2^24", "sum", M, floats=M, target=0.95, rival="OpenMP"),
    Case("`a[1:] - a[:-1]`, 2^24", "difference", M, floats=2 * M),
    Case("column sums, 4096²", "column_sums", 4096, floats=M),
    Case("row sums, 2^22 x 4", "short_row_sums", M // 4, floats=1.25 * M),
    Case("transpose, 4096²", "transpose", 4096, floats=2 * M),
    Case("matmul, 1024²", "matmul", 1024),
    Case("matmul, 4096²", "matmul", 4096, target=0.9),
    Case("matrix times vector, 8192²", "matvec", 8192, floats=4 * M, target=0.9),
    Case("vector times matrix, 8192²", "vecmat", 8192, floats=4 * M, target=0.9),
    Case("5 x 5 correlation, 4096²", "correlate", 4096, floats=2 * M),
    Case("cumsum, 2^24", "cumsum", M, floats=2 * M),
    Case("sort, 2^22", "sort", 2**22),
    Case("softmax, 4096 x 1024", "softmax", 4096, floats=M / 2, target=1, rival="OpenMP"),
    Case("double pendulum step, 2^20", "double_pendulum", 2**20, target=1.2, rival="OpenMP"),
    Case("heat, 4096², one step", "heat", 4096, 1, "eval", 2 * M, target=0.95, rival="OpenMP"),
    Case("heat, 4095², one step", "heat", 4095, 1, "eval", 2 * M),
    Case("heat, 4096², `iterate`", "heat", 4096, 32, "iterate", 2 * M, target=1.7, rival="OpenMP"),
    Case("heat, 4096², plain `for`", "heat", 4096, 32, "for", 2 * M, target=1.7, rival="OpenMP"),
    *solvers(4096, 256, 32),
    Case("heat, 384³, `iterate`", "heat3d", 384, 16, "iterate", target=1.5, rival="OpenMP"),
    Case("lattice Boltzmann, 1024 x 2048", "lbm", 1024, 12, "iterate", target=1.5, rival="OpenMP"),
    *from_python(4096, 512, 100),
    Case("shallow water, 1024²", "shallow_water", 1024, 6, "iterate"),
    Case("k-means, 2^18 x 16", "kmeans", 2**18, 4, "iterate"),
    Case("finite elements, half a million triangles", "assembly", 512, 4, "iterate"),
    Case("particle in cell, 2^21", "particles", 2**21, 4, "iterate"),
    Case("MLP training step, batch 128", "mlp", 128, target=1),
    Case("conjugate gradients, 2048²", "cg", 2048, target=1),
    Case("N-body step, 4096", "nbody", 4096, target=1),
    Case("cavity flow, 64²", "cavity", 64, 200, "iterate"),
    Case("an orbit of 50 bodies", "orbit", 50, 200, "iterate"),
    Case("FFT, 1,024 points", "fft", 1024, target=1),
    Case("FFT, 2^20 points", "fft", 2**20, target=1),
    Case("FFT, 100,003 points, a prime", "fft", 100_003, target=1),
    Case("FFT, 1024²", "fft2", 1024, target=1),
    Case("real FFT, 1000²", "rfft2", 1000, target=1),
    Case("pseudo-spectral flow, 512²", "spectral_flow", 512, 4, "iterate"),
    Case("solve in float64, 2048²", "solve64", 2048, target=1),
    Case("100,000 solves, 3 x 3", "small_solves", 3, target=1),
    Case("100,000 solves, 16 x 16", "small_solves", 16, target=1),
    Case("sparse product, 2^20 rows of 7", "even_rows", 1024),
    Case("sparse product, 2^19 very uneven rows", "uneven_rows", 2**19),
    Case("loops: Gauss-Seidel by elements, 300²", "gauss_seidel", 300, target=0.5, first_call=True),
    Case("loops: an `if` on each of 200,000 elements", "branches", 200_000, target=0.5, first_call=True),
    Case("loops: LU by a `dot` for each element, 150²", "lu_by_dots", 150, target=0.5, first_call=True),
    Case("loops: substitution by rows, 2000²", "substitution", 2000, target=0.5, first_call=True),
    Case("loops: a filter by columns, 1000²", "column_filter", 1000, target=0.5, first_call=True),
    Case("loops: `z(m) = f(z(m), c(m))`, 500²", "masked_map", 500, target=0.5, first_call=True),
]
