"""The programs of loops.cpp. Those with loops over rows and elements are for NumPy alone."""

import importlib
from collections.abc import Callable

import numpy as np

from solvers import Array, Library, Solver, State, assigned, pattern

COUPLING = 0.4


def doubles(shape: tuple[int, ...], seed: int) -> Array:
    return pattern(shape, seed).astype(np.float64)


def dominant(n: int) -> Array:
    return doubles((n, n), 1) + n * np.eye(n)


def gauss_seidel(n: int, _steps: int) -> Solver:
    def step(_xp: Library, u: Array) -> State:
        u = u.copy()
        for i in range(1, n - 1):
            for j in range(1, n - 1):
                u[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])
        return (u,)

    return Solver([doubles((n, n), 0)], step, libraries=("numpy",))


def branches(n: int, _steps: int) -> Solver:
    def step(_xp: Library, a: Array) -> State:
        a = a.copy()
        for i in range(1, n):
            if a[i] > 0.25:
                a[i] = 0.5 * a[i - 1]
        return (a,)

    return Solver([doubles((n,), 0)], step, libraries=("numpy",))


def lu_by_dots(n: int, _steps: int) -> Solver:
    def step(_xp: Library, a: Array) -> State:
        a = a.copy()
        for i in range(n):
            for j in range(i):
                a[i, j] -= a[i, :j] @ a[:j, j]
                a[i, j] /= a[j, j]
            for j in range(i, n):
                a[i, j] -= a[i, :i] @ a[:i, j]
        return (a,)

    return Solver([dominant(n)], step, libraries=("numpy",))


def substitution(n: int, _steps: int) -> Solver:
    def step(_xp: Library, b: Array, lower: Array) -> State:
        x = np.zeros_like(b)
        for i in range(n):
            x[i] = (n * b[i] - lower[i, :i] @ x[:i]) / lower[i, i]
        return x, lower

    return Solver([doubles((n,), 2), dominant(n)], step, constants=1, libraries=("numpy",))


def column_filter(n: int, _steps: int) -> Solver:
    def step(_xp: Library, x: Array) -> State:
        y = np.zeros_like(x)
        for j in range(2, n):
            y[:, j] = 0.3 * x[:, j] + 0.2 * x[:, j - 1] + 0.6 * y[:, j - 1] - 0.1 * y[:, j - 2]
        return (y,)

    return Solver([doubles((n, n), 0)], step, libraries=("numpy",))


def masked_map(n: int, _steps: int) -> Solver:
    def step(_xp: Library, x: Array) -> State:
        c = 0.4 * x
        z = np.zeros_like(c)
        for _ in range(40):
            m = abs(z) < 2
            z[m] = z[m] * z[m] + c[m]
        return (z,)

    return Solver([doubles((n, n), 0)], step, libraries=("numpy",))


def scanned(xp: Library, step: Callable[[State, State], State], first: State, rows: State) -> State:
    """The carry after each row, stacked."""
    if xp.__name__ == "jax.numpy":
        scan = importlib.import_module("jax").lax.scan
        return tuple(scan(lambda carry, row: (step(carry, row),) * 2, first, rows)[1])
    carries = [first]
    for row in zip(*rows, strict=True):
        carries.append(step(carries[-1], row))
    return tuple(map(xp.stack, zip(*carries[1:], strict=True)))


def alternating_directions(n: int, _steps: int) -> Solver:
    def eliminate(carry: State, row: State) -> State:
        pivot = 1 + 2 * COUPLING + COUPLING * carry[0]
        return -COUPLING / pivot, (row[0] + COUPLING * carry[1]) / pivot

    def step(xp: Library, u: Array) -> State:
        for _ in range(2):
            d = u + COUPLING * (xp.roll(u, 1, 1) + xp.roll(u, -1, 1) - 2 * u)
            none = xp.zeros_like(d[0])
            c, x = scanned(xp, eliminate, (none, none), (d,))
            u = scanned(xp, lambda later, row: (row[1] - row[0] * later[0],), (none,), (c[::-1], x[::-1]))[0][::-1].T
        return (u,)

    return Solver([pattern((n, n), 0)], step, libraries=("numpy", "jax.numpy"))


def laplacian(xp: Library, u: Array) -> Array:
    return xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1) - 4 * u


def diffusion_gradient(steps: int, only_value: bool = False) -> Callable[[int, int], Solver]:
    def by_jax(xp: Library, k: Array, start: Array) -> Array:
        jax = importlib.import_module("jax")

        def misfit(k: Array) -> Array:
            return (jax.lax.fori_loop(0, steps, lambda _, u: u + k * laplacian(xp, u), start) ** 2).sum()

        return (misfit if only_value else jax.grad(misfit))(k)

    def by_adjoint(k: Array, u: Array) -> Array:
        slopes = []
        for _ in range(steps):
            slopes.append(laplacian(np, u))
            u = u + k * slopes[-1]
        if only_value:
            return (u * u).sum()
        g, total = 2 * u, np.zeros_like(k)
        for slope in reversed(slopes):
            total += g * slope
            g = g + laplacian(np, k * g)
        return total

    def step(xp: Library, k: Array, start: Array) -> State:
        return by_adjoint(k, start) if xp is np else by_jax(xp, k, start), start

    def solver(n: int, _calls: int) -> Solver:
        start = [np.float32(0.002) + np.float32(0.001) * pattern((n, n), 0), pattern((n, n), 1)]
        return Solver(start, step, constants=1, libraries=("numpy", "jax.numpy"))

    return solver


def orbit(n: int, _steps: int) -> Solver:
    def step(xp: Library, x: Array, v: Array, least: Array, greatest: Array) -> State:
        x = x + 0.001 * v
        apart = x[None] - x[:, None]
        nearness = 1 / xp.sqrt((apart * apart).sum(2) + 0.5)
        v = v + 0.001 / n * (apart * (nearness * nearness * nearness)[..., None]).sum(1)
        energy = 0.5 * (v * v).sum() - 0.5 / n * nearness.sum()
        return x, v, xp.minimum(least, energy), xp.maximum(greatest, -energy)

    none = np.zeros((), np.float32)
    return Solver([4 * pattern((n, 3), 0), np.float32(0.1) * pattern((n, 3), 1), none, none], step)


def cavity(n: int, _steps: int) -> Solver:
    inner, lo, hi, every = slice(1, -1), slice(0, -2), slice(2, None), slice(None)

    def around(a: Array) -> Array:
        return a[lo, inner] + a[hi, inner] + a[inner, lo] + a[inner, hi]

    def step(xp: Library, psi: Array, w: Array) -> State:
        for _ in range(10):
            psi = assigned(xp, psi, (inner, inner), 0.25 * (around(psi) + w[inner, inner]))
        w = assigned(xp, w, (0,), -2 * psi[1])
        w = assigned(xp, w, (-1,), -2 * psi[-2] - 2)
        w = assigned(xp, w, (every, 0), -2 * psi[:, 1])
        w = assigned(xp, w, (every, -1), -2 * psi[:, -2])
        u = 0.5 * (psi[hi, inner] - psi[lo, inner])
        v = 0.5 * (psi[inner, lo] - psi[inner, hi])
        dt = 0.2 / (1 + (abs(u) + abs(v)).max())
        carried = 0.5 * (u * (w[inner, hi] - w[inner, lo]) + v * (w[hi, inner] - w[lo, inner]))
        change = dt * (around(w) - 4 * w[inner, inner] - carried)
        return psi, assigned(xp, w, (inner, inner), w[inner, inner] + change)

    return Solver([np.zeros((n, n), np.float32), np.zeros((n, n), np.float32)], step)


LOOPS: dict[str, Callable[[int, int], Solver]] = {
    "gauss_seidel": gauss_seidel,
    "branches": branches,
    "lu_by_dots": lu_by_dots,
    "substitution": substitution,
    "column_filter": column_filter,
    "masked_map": masked_map,
    "adi": alternating_directions,
    "adi_for": alternating_directions,
    "gradient": diffusion_gradient(500),
    "long_gradient": diffusion_gradient(2000),
    "long_misfit": diffusion_gradient(2000, only_value=True),
    "orbit": orbit,
    "cavity": cavity,
}
# Their results cannot be their next inputs.
SINGLE_CALLS = {"gradient", "long_gradient", "long_misfit"}
