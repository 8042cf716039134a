"""The Ising model by Metropolis sweeps on a chessboard, with a seed."""

import numpy as np

rng = np.random.default_rng(11)
spins = rng.choice(np.array([-1, 1], dtype=np.int8), (32, 32))
is_black = np.indices(spins.shape).sum(axis=0) % 2 == 0
magnetisation = np.zeros(60)
for sweep in range(60):
    for colour in is_black, ~is_black:
        field = sum(np.roll(spins, shift, axis) for shift in (1, -1) for axis in (0, 1))
        flips = colour & (rng.random(spins.shape) < np.exp(-0.9 * spins * field))
        spins[flips] *= -1
    magnetisation[sweep] = spins.mean()
print(*np.histogram(magnetisation, 4)[0], *np.unique(spins, return_counts=True)[1], np.median(magnetisation))
