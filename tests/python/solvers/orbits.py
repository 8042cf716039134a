"""Gravity among 40 bodies by leapfrog, with the energy of each step in a list."""

import numpy as np

np.random.seed(3)
position, velocity, mass = np.random.randn(40, 3), np.random.randn(40, 3) / 3, np.random.rand(40, 1) / 20
velocity -= np.average(velocity, axis=0, weights=mass[:, 0])


def pull():
    offset = position[np.newaxis] - position[:, np.newaxis]
    closeness = 1 / np.sqrt(np.sum(offset**2, axis=-1) + 0.01)
    np.fill_diagonal(closeness, 0)
    return (offset * (mass.T * closeness**3)[..., None]).sum(1), -np.sum(np.triu(mass * mass.T * closeness))


energies = []
acceleration, _ = pull()
for _ in range(100):
    velocity += 0.005 * acceleration
    position += 0.01 * velocity
    acceleration, potential = pull()
    velocity += 0.005 * acceleration
    energies.append(potential + 0.5 * np.sum(mass * velocity**2))
print(np.mean(energies), *position[0], *np.cross(position, mass * velocity).sum(0))
