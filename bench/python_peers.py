"""Times the workloads with the Python libraries that are installed, by the method of timing.hpp."""

import functools
import importlib
import math
import os
import statistics
import time

import numpy as np

from workloads import WORKLOADS

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@functools.lru_cache(maxsize=6)
def noise(count, seed):
    bits = (np.arange(count, dtype=np.uint32) + np.uint32(seed * 40503)) * np.uint32(2654435761)
    bits = (bits ^ bits >> np.uint32(15)) * np.uint32(2246822519)
    return (bits >> np.uint32(8)).astype(np.float32) * np.float32(2**-24) + np.float32(0.1)


def checksum(values):
    squares = np.square(np.ravel(values))
    return sum((1 + k) * float(squares[k::7].sum(dtype=np.float64)) for k in range(7)) / squares.size


def median_seconds(call, wait):
    def round_of(calls):
        start = time.perf_counter()
        for _ in range(calls):
            result = call()
        wait(result)
        return time.perf_counter() - start

    calls, spent = 1, 0.0
    while spent < 1.5:
        seconds = round_of(calls)
        spent += seconds
        calls *= 2 if seconds < 0.01 else 1
    return statistics.median(round_of(calls) / calls for _ in range(7))


def repeated(step, steps):
    def run(*state):
        for _ in range(steps):
            state = step(*state)
        return state

    return run


class NumPy:
    xp = np
    upload = staticmethod(np.array)
    download = staticmethod(np.asarray)

    def wait(self, result):
        pass

    def programs(self, step, steps):
        return [("NumPy", repeated(step, steps))]


class CuPy:
    def __init__(self):
        self.xp = importlib.import_module("cupy")
        self.upload, self.download = self.xp.asarray, self.xp.asnumpy

    def wait(self, result):
        self.xp.cuda.Device().synchronize()

    def programs(self, step, steps):
        return [("CuPy", repeated(step, steps))]


class Torch:
    def __init__(self):
        self.xp = importlib.import_module("torch")
        self.xp.backends.cuda.matmul.allow_tf32 = False

    def upload(self, array):
        return self.xp.from_numpy(array).cuda()

    def download(self, tensor):
        return tensor.cpu().numpy()

    def wait(self, result):
        self.xp.cuda.synchronize()

    def programs(self, step, steps):
        self.xp.compiler.reset()
        compiled = self.xp.compile(lambda *state: step(*state))
        return [("PyTorch", repeated(step, steps)), ("torch.compile", repeated(compiled, steps))]


class Jax:
    def __init__(self):
        self.jax = importlib.import_module("jax")
        self.jax.config.update("jax_default_matmul_precision", "highest")
        self.xp = self.jax.numpy
        self.upload, self.download, self.wait = self.xp.asarray, np.asarray, self.jax.block_until_ready

    def programs(self, step, steps):
        def loop(unroll):
            return lambda *state: self.jax.lax.fori_loop(0, steps, lambda _, s: step(*s), state, unroll=unroll)

        return [("JAX", self.jax.jit(form)) for form in ([step] if steps == 1 else [loop(1), loop(10)])]


@functools.lru_cache
def libraries(on_gpu):
    found = []
    for library in (Torch, Jax, CuPy) if on_gpu else (NumPy,):
        try:
            found.append(library())
        except ImportError:
            pass
    return found


@functools.lru_cache
def measure(name, size, steps, on_gpu, rewrite):
    """Each peer's results. With `rewrite`, forms other than the one that vgpu runs count too."""
    if name not in WORKLOADS:
        return []
    shapes, forms = WORKLOADS[name]
    inputs = [noise(math.prod(shape), seed).reshape(shape) for seed, shape in enumerate(shapes(size))]
    results = []
    for library in libraries(on_gpu):
        for form in forms if rewrite else forms[:1]:
            for peer, program in library.programs(functools.partial(form, library.xp), steps):
                call = functools.partial(program, *map(library.upload, inputs))
                check = checksum(library.download(call()[0]))
                results.append({"peer": peer, "checksum": check, "seconds": median_seconds(call, library.wait)})
    return results
