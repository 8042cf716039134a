"""Flow past a cylinder on a D2Q9 lattice."""

import numpy as np

ny, nx, tau = 30, 80, 0.7
cx = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1])
cy = np.array([0, 0, 1, 0, -1, 1, 1, -1, -1])
weights = np.array([4 / 9] + [1 / 9] * 4 + [1 / 36] * 4)
opposite = [0, 3, 4, 1, 2, 7, 8, 5, 6]
y, x = np.mgrid[:ny, :nx]
solid = (x - 20) ** 2 + (y - 14) ** 2 < 25


def equilibrium(rho, ux, uy):
    cu = 3 * (cx[:, None, None] * ux + cy[:, None, None] * uy)
    return weights[:, None, None] * rho * (1 + cu + 0.5 * cu**2 - 1.5 * (ux**2 + uy**2))


f = equilibrium(np.ones((ny, nx)), 0.05, 0.0)
for _ in range(100):
    for i in range(9):
        f[i] = np.roll(f[i], (cy[i], cx[i]), axis=(0, 1))
    bounced = f[:, solid][opposite]
    rho = f.sum(axis=0)
    ux, uy = np.tensordot(cx, f, 1) / rho, np.einsum("i,ijk->jk", cy, f) / rho
    f += (equilibrium(rho, ux, uy) - f) / tau
    f[:, solid] = bounced
print(f.sum(), *ux[14, 28::10], np.abs(uy).max())
