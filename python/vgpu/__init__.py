"""NumPy's expressions at GPU speed. `vgpu.numpy` has NumPy's calls, and this module has what NumPy has not."""

from . import _core, numpy
from ._devices import default_device, devices, eval, set_default_device, set_fast_math, synchronize
from ._inspection import (
    Stats,
    c_source,
    explain,
    glsl,
    graphviz,
    named,
    profile_trace,
    report,
    set_numpy_fallback,
    start_profile,
    stats,
    stop_profile,
)
from ._tracing import compile, iterate, iterate_indexed, stop_gradient, value_and_grad

__version__ = ".".join(map(str, _core.version))

__all__ = [
    "Stats",
    "c_source",
    "compile",
    "default_device",
    "devices",
    "eval",
    "explain",
    "glsl",
    "graphviz",
    "iterate",
    "iterate_indexed",
    "named",
    "numpy",
    "profile_trace",
    "report",
    "set_default_device",
    "set_fast_math",
    "set_numpy_fallback",
    "start_profile",
    "stats",
    "stop_gradient",
    "stop_profile",
    "synchronize",
    "value_and_grad",
]
