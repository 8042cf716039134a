"""Flow in a box with a moving lid, by Chorin's projection. Its functions change their arguments."""

import numpy as np

n, dt, nu = 33, 0.001, 0.1
h = 2 / (n - 1)


def dx(f):
    return (f[1:-1, 2:] - f[1:-1, :-2]) / (2 * h)


def dy(f):
    return (f[2:, 1:-1] - f[:-2, 1:-1]) / (2 * h)


def neighbours(f):
    return f[1:-1, 2:] + f[1:-1, :-2] + f[2:, 1:-1] + f[:-2, 1:-1]


def relax(p, b):
    for _ in range(20):
        p[1:-1, 1:-1] = (neighbours(p) - h**2 * b) / 4
        p[:, -1], p[:, 0], p[0] = p[:, -2], p[:, 1], p[1]
        p[-1] = 0


u, v, p = (np.zeros((n, n)) for _ in range(3))
u[-1] = 1
for _ in range(50):
    relax(p, (dx(u) + dy(v)) / dt - dx(u) ** 2 - 2 * dy(u) * dx(v) - dy(v) ** 2)
    un, vn = u.copy(), v.copy()
    for new, old, slope in (u, un, dx(p)), (v, vn, dy(p)):
        carried = un[1:-1, 1:-1] * dx(old) + vn[1:-1, 1:-1] * dy(old)
        new[1:-1, 1:-1] += dt * (nu * (neighbours(old) - 4 * old[1:-1, 1:-1]) / h**2 - carried - slope)
print(*u[::4, n // 2], np.abs(v).max(), p.mean())
