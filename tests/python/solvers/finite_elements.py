"""Linear triangles on a square, assembled with `add.at` and solved by conjugate gradients."""

import numpy as np

n = 12
points = np.stack(np.meshgrid(np.linspace(0, 1, n), np.linspace(0, 1, n)), axis=-1).reshape(-1, 2)
corner = np.arange(n * n).reshape(n, n)[:-1, :-1].ravel()
triangles = np.vstack([np.c_[corner, corner + 1, corner + n], np.c_[corner + 1, corner + n + 1, corner + n]])
vertices = np.concatenate([np.ones((len(triangles), 3, 1)), points[triangles]], axis=2)
areas = np.abs(np.linalg.det(vertices)) / 2
slopes = np.linalg.inv(vertices)[:, 1:]
stiffness, load = np.zeros((n * n, n * n)), np.bincount(triangles.ravel(), np.repeat(areas / 3, 3))
np.add.at(stiffness, (triangles[:, :, None], triangles[:, None]), areas[:, None, None] * (slopes.mT @ slopes))
free = np.setdiff1d(np.arange(n * n), np.flatnonzero(np.any((points == 0) | (points == 1), axis=1)))
a, b = stiffness[np.ix_(free, free)], load[free]

x, r = np.zeros_like(b), b.copy()
direction, size = r.copy(), r @ r
while size > 1e-24:
    image = a @ direction
    step = size / direction.dot(image)
    x += step * direction
    r -= step * image
    size, last = r @ r, size
    direction = r + size / last * direction
print(x.max(), np.allclose(x, np.linalg.solve(a, b)) + 0, np.linalg.eigvalsh(a)[0])
