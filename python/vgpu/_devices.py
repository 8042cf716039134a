"""Where and when work runs."""

from __future__ import annotations

import os

from . import _core
from .numpy import ndarray


def devices() -> list[str]:
    """The names of this machine's devices, such as "cpu" and "gl"."""
    return _core.devices()


def default_device() -> str:
    """The device that new arrays go to. At first VGPU_DEVICE picks it."""
    return _core.default_device()


def set_default_device(name: str) -> None:
    """Makes new arrays go to this device, or to the best one for "auto"."""
    _core.set_default_device(name)


def set_fast_math(enabled: bool) -> None:
    """Whether kernels use the driver's float32 functions, which are faster and less accurate."""
    _core.set_fast_math(enabled)


def eval(*arrays: ndarray) -> None:
    """Plans the arrays together and submits their work, without waiting for it."""
    _core.eval([a if a.base is None else a.base for a in arrays])


def synchronize() -> None:
    """Waits for the work that has been submitted."""
    _core.synchronize()


# Drivers hang in a forked child, and `multiprocessing` forks.
os.register_at_fork(after_in_child=lambda: set_default_device("cpu"))
