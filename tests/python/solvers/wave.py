"""A pulse in a layered medium, with three buffers that swap, and a line of receivers."""

import numpy as np

n, steps = 60, 120
speed = np.where(np.arange(n)[:, None] < 30, 0.4, 0.6) * np.ones(n)
before, now, after = np.zeros((3, n, n))
record = np.empty((steps, 6))
wavelet = np.sinc((np.arange(steps) - 15) / 6)
for t in range(steps):
    laplacian = now[2:, 1:-1] + now[:-2, 1:-1] + now[1:-1, 2:] + now[1:-1, :-2] - 4 * now[1:-1, 1:-1]
    after[1:-1, 1:-1] = 2 * now[1:-1, 1:-1] - before[1:-1, 1:-1] + speed[1:-1, 1:-1] ** 2 * laplacian
    after[20, 30] += wavelet[t]
    record[t] = after[10, 5::10]
    before, now, after = now, after, before
print(*np.linalg.norm(record, axis=0), *np.argmax(record, axis=0), now.std())
