"""An American put by Crank and Nicolson's scheme, with Thomas's algorithm written out."""

import numpy as np


def thomas(below, diagonal, above, right):
    c, d = np.empty_like(right), np.empty_like(right)
    c[0], d[0] = above[0] / diagonal[0], right[0] / diagonal[0]
    for i in range(1, len(right)):
        pivot = diagonal[i] - below[i] * c[i - 1]
        c[i] = above[i] / pivot
        d[i] = (right[i] - below[i] * d[i - 1]) / pivot
    for i in reversed(range(len(right) - 1)):
        d[i] -= c[i] * d[i + 1]
    return d


prices, dt = np.linspace(0, 200, 51), 0.05
j = np.arange(1, 50)
a, b, c = dt / 4 * (0.09 * j**2 - 0.05 * j), -dt / 2 * (0.09 * j**2 + 0.05), dt / 4 * (0.09 * j**2 + 0.05 * j)
payoff = np.clip(100 - prices, 0, None)
value = payoff.copy()
for _ in range(20):
    right = a * value[:-2] + (1 + b) * value[1:-1] + c * value[2:]
    right[0] += a[0] * value[0]
    value[1:-1] = thomas(-a, 1 - b, -c, right)
    np.maximum(value, payoff, out=value)
print(*np.interp([90, 100, 110], prices, value), np.gradient(value, prices)[25])
