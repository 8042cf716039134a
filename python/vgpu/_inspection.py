"""What ran, and what will."""

from __future__ import annotations

from typing import NamedTuple

from . import _core
from ._types import ArrayLike
from .numpy import ndarray
from .numpy._fallback import fallbacks


class Stats(NamedTuple):
    """The process's totals over all devices."""

    dispatches: int
    compiles: int
    memory_hits: int
    disk_hits: int
    bytes_in_use: int
    peak_bytes: int
    numpy_fallbacks: int


def stats() -> Stats:
    """The counts so far."""
    return Stats._make((*_core.stats(), fallbacks.counts().total()))


def report() -> str:
    """For people to read: what ran on each device, and the calls that ran in NumPy."""
    calls = ", ".join(f"{name} ({count})" for name, count in fallbacks.counts().most_common())
    return f"{_core.report().rstrip()}\nCalls that ran in NumPy: {calls or 'none'}\n"


def set_numpy_fallback(enabled: bool) -> None:
    """Whether a call that vgpu lacks runs in NumPy, or raises NotImplementedError."""
    fallbacks.are_allowed = enabled


def glsl(a: ArrayLike) -> str:
    """The compute shaders for `a`. It needs no GPU."""
    return _core.glsl(a)


def c_source(a: ArrayLike) -> str:
    """The C functions that the CPU back end compiles for `a`."""
    return _core.c_source(a)


def explain(a: ArrayLike) -> str:
    """The kernels for `a`, and why the work was cut between them."""
    return _core.explain(a)


def graphviz(a: ArrayLike) -> str:
    """The operations for `a` in the DOT language."""
    return _core.graphviz(a)


def named(a: ndarray, name: str) -> ndarray:
    """Gives the value that `a` has now a name, which `glsl` and `explain` show. It returns `a`."""
    _core.named(a, name)
    return a


def start_profile() -> None:
    """Begins to time each kernel, for `report` and `profile_trace`."""
    _core.start_profile()


def stop_profile() -> None:
    """Times no more kernels."""
    _core.stop_profile()


def profile_trace() -> str:
    """The profile as JSON, which Perfetto opens."""
    return _core.profile_trace()
