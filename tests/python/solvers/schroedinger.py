"""A wave packet meets a barrier, by the split-step Fourier method."""

import numpy as np
from numpy.fft import fft2, fftfreq, ifft2

n, dt = 48, 0.01
x, y = np.meshgrid(*[np.linspace(-6, 6, n, endpoint=False)] * 2, indexing="ij")
k = 2 * np.pi * fftfreq(n, 12 / n)
kinetic = np.exp(-0.5j * dt * np.add.outer(k**2, k**2))
potential = np.zeros((n, n))
potential[(abs(x) < 0.3) & (abs(y) > 1)] = 20
psi = np.exp(-((x + 3) ** 2) - y**2 + 4j * x)
psi /= np.linalg.norm(psi)
for _ in range(100):
    psi *= np.exp(-1j * dt * potential)
    psi = ifft2(kinetic * fft2(psi))
density = psi.real**2 + psi.imag**2
print(density.sum(), density[x > 0].sum(), np.vdot(psi, x * psi).real)
