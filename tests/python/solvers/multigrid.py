"""Poisson's equation by V-cycles with red-black smoothing, until the residual is small."""

import numpy as np


def smooth(u, f, h):
    for i, j in (1, 1), (2, 2), (1, 2), (2, 1):
        around = u[i - 1 : -2 : 2, j:-1:2] + u[i + 1 :: 2, j:-1:2] + u[i:-1:2, j - 1 : -2 : 2] + u[i:-1:2, j + 1 :: 2]
        u[i:-1:2, j:-1:2] = (around + h * h * f[i:-1:2, j:-1:2]) / 4


def residual(u, f, h):
    around = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]
    return np.pad(f[1:-1, 1:-1] + (around - 4 * u[1:-1, 1:-1]) / h**2, 1)


def cycle(u, f, h):
    smooth(u, f, h)
    if len(u) > 3:
        coarse = np.zeros_like(u[::2, ::2])
        cycle(coarse, 0.5 * residual(u, f, h)[::2, ::2], 2 * h)
        error = np.zeros_like(u)
        error[::2, ::2] = coarse
        error[1::2] = (error[:-1:2] + error[2::2]) / 2
        error[:, 1::2] = (error[:, :-1:2] + error[:, 2::2]) / 2
        u += error
        smooth(u, f, h)


x, h = np.linspace(0, 1, 33, retstep=True)
f = np.outer(np.sin(np.pi * x), x**2)
u, cycles = np.zeros_like(f), 0
while np.linalg.norm(residual(u, f, h)) > 1e-4 and cycles < 30:
    cycle(u, f, h)
    cycles += 1
print(cycles, u.max(), *np.unravel_index(u.argmax(), u.shape))
