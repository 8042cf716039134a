"""The solvers of solvers.cpp, for NumPy, PyTorch, JAX and CuPy."""

import importlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

# An array or the module of any of those libraries.
Array = Any
Library = Any
State = tuple[Array, ...]
Index = tuple[int | slice | Array, ...]


@dataclass(frozen=True)
class Solver:
    """A step takes the library and the state, whose last arrays are no results, and gives the next state."""

    start: Sequence[Array]
    step: Callable[..., State]
    constants: int = 0
    libraries: tuple[str, ...] = ()  # The only ones that can run it, if not all can.


def pattern(shape: tuple[int, ...], seed: int) -> Array:
    counter = np.arange(math.prod(shape), dtype=np.int32).reshape(shape)
    return ((counter % 1021 * (37 + 2 * seed) + counter % 7) % 101).astype(np.float32) / 50 - 1


def assigned(xp: Library, target: Array, index: Index, value: Array) -> Array:
    if xp.__name__ == "jax.numpy":
        return target.at[index].set(value)
    target[index] = value
    return target


EAST = (0, 1, 0, -1, 0, 1, -1, -1, 1)
NORTH = (0, 0, 1, 0, -1, 1, 1, -1, -1)
OPPOSITE = (0, 3, 4, 1, 2, 7, 8, 5, 6)
WEIGHTS = (4 / 9, *[1 / 9] * 4, *[1 / 36] * 4)
INFLOW = 0.05


def equilibrium(k: int, rho: Array, ux: Array, uy: Array) -> Array:
    along = 3 * (EAST[k] * ux + NORTH[k] * uy)
    return WEIGHTS[k] * rho * (1 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy))


def stream_and_collide(xp: Library, *state: Array) -> State:
    *f, solid = state
    rho = sum(f)
    ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho
    uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho
    populations = []
    for k in range(9):
        bounced = xp.where(solid, f[OPPOSITE[k]], f[k] - 1.2 * (f[k] - equilibrium(k, rho, ux, uy)))
        moved = xp.roll(bounced, (NORTH[k], EAST[k]), (0, 1))
        moved = assigned(xp, moved, np.s_[:, 0], equilibrium(k, 1.0, INFLOW, 0.0))
        populations.append(assigned(xp, moved, np.s_[:, -1], moved[:, -2]))
    return (*populations, solid)


def lattice_boltzmann_grids(n: int, _steps: int) -> Solver:
    y, x = np.arange(n)[:, None] - n // 2, np.arange(2 * n) - n // 2
    start = [equilibrium(k, 1 + 0.01 * pattern((n, 2 * n), 0), INFLOW, 0.0) for k in range(9)]
    return Solver([*start, x * x + y * y < n * n // 81], stream_and_collide, constants=1)


def lattice_boltzmann(n: int, steps: int) -> Solver:
    def step(xp: Library, f: Array, solid: Array) -> State:
        return xp.stack(stream_and_collide(xp, *f, solid)[:9]), solid

    *f, solid = lattice_boltzmann_grids(n, steps).start
    return Solver([np.stack(f), solid], step, constants=1)


GRAVITY = 9.81


def flux_differences(xp: Library, cells: Sequence[Array]) -> list[Array]:
    left, right = [], []
    for each in cells:
        q = xp.concatenate([each[:, :1], each[:, :1], each, each[:, -1:], each[:, -1:]], 1)
        jump = q[:, 1:] - q[:, :-1]
        a, b = jump[:, :-1], jump[:, 1:]
        slope = xp.where(a * b > 0, xp.where(abs(a) < abs(b), a, b), 0)
        left.append((q[:, 1:-1] + 0.5 * slope)[:, :-1])
        right.append((q[:, 1:-1] - 0.5 * slope)[:, 1:])

    def flux(q: Sequence[Array]) -> State:
        u = q[1] / q[0]
        return q[1], q[1] * u + 0.5 * GRAVITY * q[0] * q[0], q[2] * u

    speed = xp.maximum(*(abs(q[1] / q[0]) + xp.sqrt(GRAVITY * q[0]) for q in (left, right)))
    sides = zip(flux(left), flux(right), left, right, strict=True)
    faces = [0.5 * (out + back - speed * (there - here)) for out, back, here, there in sides]
    return [face[:, 1:] - face[:, :-1] for face in faces]


def shallow_water(n: int, _steps: int) -> Solver:
    def step(xp: Library, h: Array, hu: Array, hv: Array) -> State:
        dt = 0.2 / (xp.maximum(abs(hu), abs(hv)) / h + xp.sqrt(GRAVITY * h)).max()
        x, y = flux_differences(xp, (h, hu, hv)), flux_differences(xp, (h.T, hv.T, hu.T))
        return h - dt * (x[0] + y[0].T), hu - dt * (x[1] + y[2].T), hv - dt * (x[2] + y[1].T)

    return Solver([1 + 0.1 * pattern((n, n), 0), *np.zeros((2, n, n), np.float32)], step)


def around(xp: Library, u: Array) -> Array:
    return xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1) - 4 * u


def across(xp: Library, u: Array, axis: int) -> Array:
    return 0.5 * (xp.roll(u, -1, axis) - xp.roll(u, 1, axis))


def by_runge_kutta(n: int, dt: float, rate: Callable[[Library, Array], Array]) -> Solver:
    def step(xp: Library, u: Array) -> State:
        k1 = rate(xp, u)
        k2 = rate(xp, u + dt / 2 * k1)
        k3 = rate(xp, u + dt / 2 * k2)
        return (u + dt / 6 * (k1 + 2 * k2 + 2 * k3 + rate(xp, u + dt * k3)),)

    return Solver([pattern((n, n), 0)], step)


def burgers(n: int, _steps: int) -> Solver:
    return by_runge_kutta(n, 0.2, lambda xp, u: 0.5 * around(xp, u) - u * (across(xp, u, 0) + across(xp, u, 1)))


def kuramoto_sivashinsky(n: int, _steps: int) -> Solver:
    def rate(xp: Library, u: Array) -> Array:
        curvature, dx, dy = around(xp, u), across(xp, u, 1), across(xp, u, 0)
        return -curvature - around(xp, curvature) - 0.5 * (dx * dx + dy * dy)

    return by_runge_kutta(n, 0.01, rate)


def maxwell(n: int, _steps: int) -> Solver:
    def step(xp: Library, ex: Array, ey: Array, ez: Array, hx: Array, hy: Array, hz: Array) -> State:
        def change(a: Array, axis: int) -> Array:
            before = (slice(None),) * axis
            return a[(*before, slice(1, None))] - a[(*before, slice(-1))]

        def driven(e: Array, index: Index, curl: Array) -> Array:
            return assigned(xp, e, index, e[index] + 0.5 * curl)

        hx = hx - 0.5 * (change(ez, 1) - change(ey, 2))
        hy = hy - 0.5 * (change(ex, 2) - change(ez, 0))
        hz = hz - 0.5 * (change(ey, 0) - change(ex, 1))
        ex = driven(ex, np.s_[:, 1:-1, 1:-1], change(hz, 1)[:, :, 1:-1] - change(hy, 2)[:, 1:-1])
        ey = driven(ey, np.s_[1:-1, :, 1:-1], change(hx, 2)[1:-1] - change(hz, 0)[:, :, 1:-1])
        ez = driven(ez, np.s_[1:-1, 1:-1], change(hy, 0)[:, 1:-1] - change(hx, 1)[1:-1])
        return ex, ey, ez, hx, hy, hz

    m = n + 1
    shapes = [(n, m, m), (m, n, m), (m, m, n), (m, n, n), (n, m, n), (n, n, m)]
    return Solver([pattern(shape, seed) for seed, shape in enumerate(shapes)], step)


def acoustic(n: int, steps: int) -> Solver:
    weights = (-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560)

    def by(shift: int) -> slice:
        return slice(4 + shift, n - 4 + shift)

    def step(xp: Library, u: Array, before: Array, record: Array, t: Array, *constants: Array) -> State:
        velocity, wavelet, receivers = constants
        c = by(0)
        curvature = 3 * weights[0] * u[c, c, c]
        for k in range(1, 5):
            a, b = by(k), by(-k)
            curvature += weights[k] * (u[a, c, c] + u[b, c, c] + u[c, a, c] + u[c, b, c] + u[c, c, a] + u[c, c, b])
        after = assigned(xp, before, (c, c, c), 2 * u[c, c, c] - before[c, c, c] + velocity[c, c, c] * curvature)
        source = (n // 2, n // 2, slice(n // 2, n // 2 + 1))
        after = assigned(xp, after, source, after[source] + wavelet[t])
        return after, u, assigned(xp, record, (t,), after[8, n // 2][receivers]), t + 1, *constants

    u, receivers = 0.1 * pattern((n, n, n), 1), np.arange(4, n - 4, 4)
    record = np.zeros((steps, receivers.size), np.float32)
    constants = 0.08 + 0.02 * pattern((n, n, n), 0), np.sin(0.3 * np.arange(steps, dtype=np.float32)), receivers
    return Solver([u, u.copy(), record, np.zeros(1, int), *constants], step, constants=4)


INNER = np.s_[1:-1, 1:-1]
Smoother = Callable[[Library, Array, Array], Array]


def neighbours(u: Array) -> Array:
    return u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1]


def jacobi(xp: Library, u: Array, f: Array) -> Array:
    return assigned(xp, u, INNER, 0.2 * u[INNER] + 0.2 * (neighbours(u) + f[INNER]))


def red_black(xp: Library, u: Array, f: Array) -> Array:
    def every_other(first: int) -> tuple[slice, ...]:
        return tuple(slice(first + shift, len(u) - 1 + shift, 2) for shift in (-1, 0, 1))

    for i, j in (1, 1), (2, 2), (1, 2), (2, 1):
        (up, rows, down), (left, columns, right) = every_other(i), every_other(j)
        total = u[up, columns] + u[down, columns] + u[rows, left] + u[rows, right] + f[rows, columns]
        u = assigned(xp, u, (rows, columns), 0.25 * total)
    return u


def v_cycle(xp: Library, u: Array, f: Array, smooth: Smoother) -> Array:
    u = smooth(xp, smooth(xp, u, f), f)
    if len(u) <= 3:
        return u
    r = assigned(xp, xp.zeros_like(u), INNER, f[INNER] + neighbours(u) - 4 * u[INNER])
    even, odd, middle, low, high = np.s_[::2, 1::2, 2:-2:2, 1:-3:2, 3:-1:2]
    restricted = 2 * r[middle, middle] + 0.5 * (r[low, middle] + r[high, middle] + r[middle, low] + r[middle, high])
    coarse = assigned(xp, xp.zeros_like(u[even, even]), INNER, restricted)
    e = v_cycle(xp, xp.zeros_like(coarse), coarse, smooth)
    for index, correction in (
        ((even, even), e),
        ((odd, even), 0.5 * (e[:-1] + e[1:])),
        ((even, odd), 0.5 * (e[:, :-1] + e[:, 1:])),
        ((odd, odd), 0.25 * (e[:-1, :-1] + e[:-1, 1:] + e[1:, :-1] + e[1:, 1:])),
    ):
        u = assigned(xp, u, index, u[index] + correction)
    return smooth(xp, smooth(xp, u, f), f)


def multigrid(smooth: Smoother) -> Callable[[int, int], Solver]:
    def step(xp: Library, u: Array, f: Array) -> State:
        return v_cycle(xp, u, f, smooth), f

    return lambda n, _steps: Solver([np.zeros((n, n), np.float32), pattern((n, n), 0)], step, constants=1)


def drawn(xp: Library, distribution: str, like: Array, count: Array) -> Array:
    """Uniform or normal numbers. JAX needs to be told how many draws came before."""
    if xp.__name__ == "jax.numpy":
        random = importlib.import_module("jax.random")
        return getattr(random, distribution)(random.fold_in(random.key(1), count), like.shape)
    if xp.__name__ == "torch":
        return (xp.rand if distribution == "uniform" else xp.randn)(like.shape, device=like.device)
    generator = xp.random.default_rng()
    return (generator.random if distribution == "uniform" else generator.standard_normal)(like.shape, xp.float32)


def ising(n: int, _steps: int) -> Solver:
    def step(xp: Library, spin: Array, draws: Array, is_black: Array) -> State:
        for black in True, False:
            field = xp.roll(spin, 1, 0) + xp.roll(spin, -1, 0) + xp.roll(spin, 1, 1) + xp.roll(spin, -1, 1)
            flips = drawn(xp, "uniform", spin, draws) < xp.exp(np.float32(-0.88) * (spin * field))
            spin, draws = xp.where(flips & (is_black == black), -spin, spin), draws + 1
        return spin, draws, is_black

    spin = np.where(pattern((n, n), 0) > 0, 1, -1).astype(np.int8)
    return Solver([spin, np.zeros((), np.int32), (np.arange(n)[:, None] + np.arange(n)) % 2 == 0], step, constants=2)


def option(n: int, _steps: int) -> Solver:
    def step(xp: Library, price: Array, total: Array, draws: Array) -> State:
        price = price * xp.exp(-5e-7 + 1e-3 * drawn(xp, "normal", price, draws))
        return price, total + price, draws + 1

    return Solver([np.ones(n, np.float32), np.zeros(n, np.float32), np.zeros((), np.int32)], step, constants=1)


# Each is made from a size, and the steps of one call.
SOLVERS: dict[str, Callable[[int, int], Solver]] = {
    "lbm": lattice_boltzmann,
    "lbm_grids": lattice_boltzmann_grids,
    "shallow_water": shallow_water,
    "burgers": burgers,
    "kuramoto": kuramoto_sivashinsky,
    "acoustic": acoustic,
    "maxwell": maxwell,
    "multigrid": multigrid(jacobi),
    "multigrid_red_black": multigrid(red_black),
    "ising": ising,
    "option": option,
}
# Each library draws numbers of its own for these.
RANDOM = {"ising", "option"}
