"""NumPy's `lib`."""

from vgpu.numpy._namespace import rest_of

from . import stride_tricks as stride_tricks

__getattr__ = rest_of("lib", globals())
