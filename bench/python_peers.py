"""Times the workloads with the Python libraries that are installed, by the method of timing.hpp."""

import functools
import importlib
import math
import os
import statistics
import time

import numpy as np

import agreement
import solvers
from loops import LOOPS
from spectra import SPECTRA
from unstructured import UNSTRUCTURED
from workloads import WORKLOADS

SOLVERS = solvers.SOLVERS | UNSTRUCTURED | LOOPS | SPECTRA

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@functools.lru_cache(maxsize=6)
def noise(count, seed):
    bits = (np.arange(count, dtype=np.uint32) + np.uint32(seed * 40503)) * np.uint32(2654435761)
    bits = (bits ^ bits >> np.uint32(15)) * np.uint32(2246822519)
    return (bits >> np.uint32(8)).astype(np.float32) * np.float32(2**-24) + np.float32(0.1)


def inputs_of(name, size):
    return [noise(math.prod(shape), seed).reshape(shape).copy() for seed, shape in enumerate(WORKLOADS[name][0](size))]


def samples_of(outputs, download):
    flat = [np.ravel(download(output)) for output in outputs]
    flat = [values.real + values.imag if values.dtype.kind == "c" else values for values in flat]
    return [values[agreement.positions(values.size)].tolist() for values in flat]


def forms_for(xp, forms):
    return [form for form in forms if xp.__name__ in getattr(form, "libraries", [xp.__name__])]


def median_seconds(call, wait, warm_up=1.5, rounds=7):
    def round_of(calls):
        start = time.perf_counter()
        for _ in range(calls):
            result = call()
        wait(result)
        return time.perf_counter() - start

    calls, spent = 1, 0.0
    while spent < warm_up:
        seconds = round_of(calls)
        spent += seconds
        calls *= 2 if seconds < 0.01 else 1
    return statistics.median(round_of(calls) / calls for _ in range(rounds))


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
        self.xp.backends.cuda.matmul.allow_tf32 = self.xp.backends.cudnn.allow_tf32 = False

    def upload(self, array):
        return self.xp.from_numpy(array).cuda()

    def download(self, tensor):
        return tensor.cpu().numpy()

    def wait(self, result):
        self.xp.cuda.synchronize()

    def programs(self, step, steps):
        self.xp.compiler.reset()
        compiled = self.xp.compile(lambda *state: step(*state))
        plain = [("PyTorch", repeated(step, steps)), ("torch.compile", repeated(compiled, steps))]
        return plain + [(peer, self.as_cuda_graph(program)) for peer, program in plain]

    def as_cuda_graph(self, program):
        """Records the program on its first call. Later calls replay it, on the same tensors."""
        torch, graph, outputs = self.xp, self.xp.cuda.CUDAGraph(), []

        def replay(*state):
            if not outputs:
                program(*(tensor.clone() for tensor in state))
                with torch.cuda.graph(graph):
                    outputs.extend(program(*state))
            graph.replay()
            return outputs

        return replay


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


class Vgpu:
    """No peer: it runs the peers' programs, to be set beside the same ones in C++."""

    download = staticmethod(np.asarray)

    def __init__(self):
        self.vgpu = importlib.import_module("vgpu")
        self.vgpu.set_numpy_fallback(False)
        self.xp, self.upload = self.vgpu.numpy, self.vgpu.numpy.array

    def wait(self, result):
        self.vgpu.synchronize()

    def programs(self, step, steps):
        def run(*state):
            state = repeated(step, steps)(*state)
            self.vgpu.eval(*state)
            return state

        return [("vgpu", run)]


@functools.lru_cache
def libraries(on_gpu):
    found = []
    for library in (Torch, Jax, CuPy) if on_gpu else (NumPy,):
        try:
            found.append(library())
        except ImportError:
            pass
    return found


def candidates(library, forms, inputs, steps, constants=0):
    """Each way in which the library can run a workload, after its first call."""
    for form in forms_for(library.xp, forms):
        for peer, program in library.programs(functools.partial(form, library.xp), steps):
            call = functools.partial(program, *map(library.upload, inputs))
            yield peer, call, samples_of(call()[:-constants or None], library.download)


@functools.lru_cache
def measure(name, size, steps, on_gpu, from_python=False):
    """Each peer's result in its fastest form. A short trial finds the forms that are worth the whole method."""
    if name in SOLVERS:
        solver = SOLVERS[name](size, steps)
        forms, inputs, constants = [solver.step], solver.start, solver.constants
        if solver.libraries:
            solver.step.libraries = solver.libraries
    elif name in WORKLOADS:
        forms, inputs, constants = WORKLOADS[name][1], inputs_of(name, size), 0
    else:
        return []
    fastest = {}
    if from_python:
        forms = forms[:1]
    for library in [Vgpu()] if from_python else libraries(on_gpu):
        for peer, call, samples in candidates(library, forms, inputs, steps, constants):
            trial = median_seconds(call, library.wait, warm_up=0.05, rounds=3)
            if peer not in fastest or trial < fastest[peer][0]:
                fastest[peer] = trial, call, library.wait, samples
    return [{"peer": peer, "samples": samples, "seconds": median_seconds(call, wait)}
            for peer, (_, call, wait, samples) in fastest.items()]
