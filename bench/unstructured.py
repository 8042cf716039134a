"""The solvers of unstructured.cpp, for NumPy, PyTorch, JAX and CuPy."""

import math
from collections.abc import Callable

import numpy as np

from solvers import Array, Library, Solver, State, pattern


def scattered(shape: tuple[int, ...], seed: int) -> Array:
    bits = (np.arange(math.prod(shape), dtype=np.uint32) + np.uint32(seed * 40503)) * np.uint32(2654435761)
    bits = (bits ^ bits >> np.uint32(15)) * np.uint32(2246822519)
    noise = (bits >> np.uint32(8)).astype(np.float32) * np.float32(2**-24) + np.float32(0.1)
    return noise.reshape(shape) - np.float32(0.1)


def converted(xp: Library, a: Array, dtype: str) -> Array:
    return a.to(getattr(xp, dtype)) if xp.__name__ == "torch" else a.astype(dtype)


def summed_by_bin(xp: Library, bins: int, positions: Array, terms: Array) -> Array:
    """The terms' first axis goes with the positions."""
    shape = (bins, *terms.shape[1:])
    if xp.__name__ == "torch":
        return terms.new_zeros(shape).index_add_(0, positions, terms)
    sums = xp.zeros(shape, terms.dtype)
    if xp.__name__ == "jax.numpy":
        return sums.at[positions].add(terms)
    xp.add.at(sums, positions, terms)
    return sums


def k_means(points: int, _steps: int) -> Solver:
    def step(xp: Library, centres: Array, x: Array) -> State:
        difference = x[:, None] - centres
        label = (difference * difference).sum(2).argmin(1)
        counts = summed_by_bin(xp, 32, label, xp.ones_like(x[:, 0]))
        return summed_by_bin(xp, 32, label, x) / counts.clip(1)[:, None], x

    first = 4 * scattered((32, 16), 0)
    near = (scattered((points,), 1) * np.float32(31.9)).astype(np.int32)
    return Solver([first, first[near] + scattered((points, 16), 2)], step, constants=1)


def neighbour_offsets(side: int) -> Array:
    return np.array([-side, 1 - side, -1, 0, 1, side - 1, side], np.int32)


def assembly(side: int, _steps: int) -> Solver:
    def step(xp: Library, matrix: Array, node_x: Array, *mesh: Array) -> State:
        node_y, triangles, slots = mesh
        x, y = node_x[triangles], node_y[triangles]
        b, c = xp.roll(y, -1, 1) - xp.roll(y, -2, 1), xp.roll(x, -2, 1) - xp.roll(x, -1, 1)
        area = 0.5 * abs(b[:, 0] * c[:, 1] - b[:, 1] * c[:, 0])
        stiffness = (b[:, :, None] * b[:, None] + c[:, :, None] * c[:, None]) / (4 * area)[:, None, None]
        shift = 0.125 + 0 * matrix[0]  # An unrolled loop would drop the matrices that no step reads.
        return summed_by_bin(xp, 7 * side * side, slots, stiffness.reshape(-1)), node_x + shift, *mesh

    node = np.arange(side * side, dtype=np.int32)
    corners = np.array([0, 1, side, 1, side + 1, side], np.int32)
    triangles = (node.reshape(side, side)[:-1, :-1, None] + corners).reshape(-1, 3)
    rows = triangles[:, :, None]
    slots = 7 * rows + np.searchsorted(neighbour_offsets(side), triangles[:, None] - rows)
    node_x = (node % side).astype(np.float32) + np.float32(0.125) * np.sign(pattern((side * side,), 0))
    mesh = [(node // side).astype(np.float32), triangles, slots.astype(np.int32).ravel()]
    return Solver([np.zeros(7 * side * side, np.float32), node_x, *mesh], step, constants=3)


def padded_rows(side: int) -> tuple[Array, Array]:
    offsets = neighbour_offsets(side)
    wanted = np.arange(side * side, dtype=np.int32)[:, None] + offsets
    columns = wanted.clip(0, side * side - 1)
    return np.where(offsets == 0, 6.001, np.where(columns == wanted, -1.0, 0.0)).astype(np.float32), columns


def conjugate_gradients(rows: int, matrix: list[Array], times_matrix: Callable[..., Array]) -> Solver:
    def step(xp: Library, *state: Array) -> State:
        x, residual, p, old_norm, *arrays = state
        q = times_matrix(xp, p, *arrays)
        alpha = old_norm / (p * q).sum()
        residual = residual - alpha * q
        norm = (residual * residual).sum()
        return x + alpha * p, residual, residual + norm / old_norm * p, norm, *arrays

    load = pattern((rows,), 0)
    return Solver([np.zeros_like(load), load, load, np.array((load * load).sum()), *matrix], step, len(matrix))


def cg_by_scatter(side: int, _steps: int) -> Solver:
    def times_matrix(xp: Library, p: Array, values: Array, columns: Array, rows: Array) -> Array:
        return summed_by_bin(xp, side * side, rows, values * p[columns])

    rows = np.arange(7 * side * side, dtype=np.int32) // 7
    return conjugate_gradients(side * side, [*map(np.ravel, padded_rows(side)), rows], times_matrix)


def cg_by_padded_rows(side: int, _steps: int) -> Solver:
    def times_matrix(_xp: Library, p: Array, values: Array, columns: Array) -> Array:
        return (values * p[columns]).sum(1)

    return conjugate_gradients(side * side, list(padded_rows(side)), times_matrix)


def particles(count: int, _steps: int) -> Solver:
    cells = max(count // 2048, 2)

    def step(xp: Library, x: Array, speed: Array) -> State:
        left = converted(xp, xp.floor(x), "int32") % cells
        right, share = (left + 1) % cells, x - xp.floor(x)
        charge = summed_by_bin(xp, cells, left, 1 - share) + summed_by_bin(xp, cells, right, share)
        field = xp.cumsum(charge / charge.mean() - 1, 0)
        force = field - field.mean()
        speed = speed + 1e-3 * (force[left] * (1 - share) + force[right] * share)
        return (x + speed) % cells, speed

    return Solver([scattered((count,), 0) * cells, scattered((count,), 1) - np.float32(0.5)], step)


def neighbours_of(xp: Library, picture: Array) -> Callable[[int, int], Array]:
    height, width = picture.shape
    padded = xp.concatenate([picture[:1], picture, picture[-1:]], 0)
    padded = xp.concatenate([padded[:, :1], padded, padded[:, -1:]], 1)
    return lambda down, right: padded[1 + down : 1 + down + height, 1 + right : 1 + right + width]


def frame(width: int, _steps: int) -> Solver:
    height = width * 9 // 16

    def step(xp: Library, _edges: Array, light: Array, colours: Array) -> State:
        lit = converted(xp, colours + light, "int32")
        grey = neighbours_of(xp, (77 * lit[..., 0] + 150 * lit[..., 1] + 29 * lit[..., 2]) >> 8)
        across = neighbours_of(xp, grey(0, -1) + 2 * grey(0, 0) + grey(0, 1))
        blurred = (across(-1, 0) + 2 * across(0, 0) + across(1, 0)) >> 4
        below = xp.cumsum(summed_by_bin(xp, 256, blurred.reshape(-1), xp.ones_like(blurred).reshape(-1)), 0)
        even = neighbours_of(xp, converted(xp, below // (height * width // 255 + 1), "int32")[blurred])
        slope_x = even(-1, 1) + 2 * even(0, 1) + even(1, 1) - even(-1, -1) - 2 * even(0, -1) - even(1, -1)
        slope_y = even(1, -1) + 2 * even(1, 0) + even(1, 1) - even(-1, -1) - 2 * even(-1, 0) - even(-1, 1)
        edge = neighbours_of(xp, converted(xp, (abs(slope_x) + abs(slope_y)) >> 3, "uint8"))
        thick = edge(0, 0)
        for k in range(9):
            thick = xp.maximum(thick, edge(k // 3 - 1, k % 3 - 1))
        return thick, light + 1, colours

    colours = (scattered((height, width, 3), 0) * 255).astype(np.uint8)
    return Solver([np.zeros((height, width), np.uint8), np.ones((), np.uint8), colours], step, constants=1)


UNSTRUCTURED: dict[str, Callable[[int, int], Solver]] = {
    "kmeans": k_means,
    "assembly": assembly,
    "cg_scatter": cg_by_scatter,
    "cg_padded": cg_by_padded_rows,
    "particles": particles,
    "frame": frame,
}
