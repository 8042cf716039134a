"""The workloads of workloads.cpp for NumPy, PyTorch, JAX and CuPy. `xp` is the library."""

import functools
import importlib
import math


def is_torch(xp):
    return xp.__name__ == "torch"


def is_jax(xp):
    return xp.__name__ == "jax.numpy"


def only(*libraries):
    """Marks a form that needs a function of these libraries."""
    def mark(form):
        form.libraries = libraries
        return form
    return mark


def with_interior(xp, u, value):
    interior = (slice(1, -1),) * u.ndim
    if is_jax(xp):
        return u.at[interior].set(value)
    u[interior] = value
    return u


def padded(xp, u):
    return xp.nn.functional.pad(u, (1, 1, 1, 1)) if is_torch(xp) else xp.pad(u, 1)


@only("torch", "cupy", "numpy")
def matmul64(xp, a, b):
    return (a.double() @ b.double() if is_torch(xp) else a.astype(xp.float64) @ b.astype(xp.float64),)


def laplacian(u):
    return u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1] - 4 * u[1:-1, 1:-1]


def mises(xp, a, b, c):
    return (xp.sqrt(a * a + b * b - a * b + 3 * c * c),)


@only("cupy")
def mises_fused(xp, *state):
    return (cupy_kernel(xp, "a, b, c", "y", "y = sqrt(a * a + b * b - a * b + 3 * c * c)")(*state),)


@functools.lru_cache
def cupy_kernel(xp, inputs, outputs, body):
    declare = lambda names: ", ".join(f"float32 {name}" for name in names.split(", "))
    return xp.ElementwiseKernel(declare(inputs), declare(outputs), body)


def softmax(xp, a):
    if is_torch(xp):
        return (xp.softmax(a, -1),)
    e = xp.exp(a - a.max(-1, keepdims=True))
    return (e / e.sum(-1, keepdims=True),)


def transpose(xp, a):
    if is_torch(xp):
        return (a.T.contiguous(),)
    return (a.T if is_jax(xp) else xp.ascontiguousarray(a.T),)


def correlate(xp, image, kernel):
    n = image.shape[0] - 4
    return (sum(image[y : y + n, x : x + n] * kernel[y, x] for y in range(5) for x in range(5)),)


@only("torch")
def correlate_by_cudnn(xp, image, kernel):
    return (xp.nn.functional.conv2d(image[None, None], kernel[None, None])[0, 0],)


def heat(xp, u):
    return (with_interior(xp, u, u[1:-1, 1:-1] + 0.2 * laplacian(u)),)


def heat_by_padding(xp, u):
    """The same step without a slice assignment, which XLA and Inductor fuse better."""
    i = xp.arange(u.shape[0], **({"device": u.device} if is_torch(xp) else {}))
    inner = (i > 0) & (i < u.shape[0] - 1)
    return (xp.where(inner[:, None] & inner[None, :], u + 0.2 * laplacian(padded(xp, u)), u),)


def swarm(xp, t, w):
    w = w - 0.015 * xp.sin(t) / (2 - xp.cos(t) * xp.cos(t))
    return t + 0.015 * w, w


@only("cupy")
def swarm_fused(xp, *state):
    body = "v = w - 0.015f * sin(t) / (2 - cos(t) * cos(t)); s = t + 0.015f * v"
    return cupy_kernel(xp, "t, w", "s, v", body)(*state)


def double_pendulum(xp, t1, t2, w):
    w = w - 0.015 * (2 * xp.sin(t1) + xp.sin(t2)) / (2 - xp.cos(t1 - t2) ** 2)
    return t1 + 0.015 * w, w


def mlp(xp, x, labels, w1, b1, w2, b2):
    """The gradient is written out, which every library can run and compile whole."""
    x = x - 0.6
    before = (x @ w1) * 0.1 + b1
    hidden = before * (before > 0)
    (chances,) = softmax(xp, (hidden @ w2) * 0.1 + b2)
    d_logits = (chances * labels.sum(1)[:, None] - labels) / math.prod(labels.shape)
    d_before = (d_logits @ w2.T) * 0.1 * (before > 0)
    grads = (x.T @ d_before * 0.1, d_before.sum(0), hidden.T @ d_logits * 0.1, d_logits.sum(0))
    return tuple(p - 100 * grad for p, grad in zip((w1, b1, w2, b2), grads))


def cg(xp, x, r, p):
    q = -laplacian(padded(xp, p))
    old_norm = (r * r).sum()
    alpha = old_norm / (p * q).sum()
    r = r - alpha * q
    return x + alpha * p, r, r + (r * r).sum() / old_norm * p


def nbody(xp, *state, inverse_cube=None):
    d = [x[None, :] - x[:, None] for x in state[:3]]
    square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01
    pull = inverse_cube(square) if inverse_cube else 1 / (square * xp.sqrt(square))
    velocities = [v + 1e-4 * (dk * pull).sum(1) for v, dk in zip(state[3:], d)]
    return (*(x + 0.1 * v for x, v in zip(state, velocities)), *velocities)


@only("torch", "jax.numpy")
def nbody_by_rsqrt(xp, *state):
    rsqrt = xp.rsqrt if is_torch(xp) else importlib.import_module("jax").lax.rsqrt
    return nbody(xp, *state, inverse_cube=lambda square: rsqrt(square) ** 3)


def cubes(count, rank):
    return lambda n: [(n,) * rank] * count


# For each name: the shapes of the inputs at a size, and the ways to write it.
WORKLOADS = {
    "mises": (cubes(3, 1), [mises, mises_fused]),
    "peak": (cubes(3, 1), [lambda xp, *s: (mises(xp, *s)[0].max(),)]),
    "difference": (cubes(1, 1), [lambda xp, a: (a[1:] - a[:-1],)]),
    "sum": (cubes(1, 1), [lambda xp, a: (a.sum(),)]),
    "column_sums": (cubes(1, 2), [lambda xp, a: (a.sum(0),)]),
    "short_row_sums": (lambda n: [(n, 4)], [lambda xp, a: (a.sum(1),)]),
    "transpose": (cubes(1, 2), [transpose]),
    "softmax": (lambda n: [(n, 1024)], [softmax]),
    "matmul": (cubes(2, 2), [lambda xp, a, b: (a @ b,)]),
    "matmul64": (cubes(2, 2), [matmul64]),
    "matvec": (lambda n: [(n, n), (n,)], [lambda xp, a, v: (a @ v,)]),
    "vecmat": (lambda n: [(n, n), (n,)], [lambda xp, a, v: (v @ a,)]),
    "correlate": (lambda n: [(n, n), (5, 5)], [correlate, correlate_by_cudnn]),
    "cumsum": (cubes(1, 1), [lambda xp, a: (xp.cumsum(a, 0),)]),
    "sort": (cubes(1, 1), [lambda xp, a: (xp.sort(a)[0] if is_torch(xp) else xp.sort(a),)]),
    "double_pendulum": (cubes(3, 1), [double_pendulum]),
    "mlp": (lambda n: [(n, 784), (n, 10), (784, 64), (64,), (64, 10), (10,)], [mlp]),
    "cg": (cubes(3, 2), [cg]),
    "nbody": (cubes(6, 1), [nbody, nbody_by_rsqrt]),
    "heat": (cubes(1, 2), [heat, heat_by_padding]),
    "swarm": (cubes(2, 1), [swarm, swarm_fused]),
}
