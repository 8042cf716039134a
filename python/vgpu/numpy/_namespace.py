"""Each of our modules has all the names that NumPy's has."""

from __future__ import annotations

import functools
from collections.abc import Callable

from vgpu._types import Anything

from ._fallback import hosted, lacking
from ._host import numpy
from ._ufuncs import HostUfunc

#: Calls about files, text, types and settings. There is nothing in them to speed up, so they are no fallbacks.
_HOST_CALLS = {
    *("save", "savez", "savez_compressed", "savetxt", "load", "loadtxt", "genfromtxt"),
    *("fromfile", "frombuffer", "fromiter", "fromstring"),
    *("array2string", "array_repr", "array_str", "format_float_positional", "format_float_scientific"),
    *("binary_repr", "base_repr", "printoptions", "set_printoptions", "get_printoptions", "seterr", "geterr"),
    *("issubdtype", "isdtype", "promote_types", "min_scalar_type", "broadcast_shapes", "show_config"),
}


def rest_of(path: str, own: dict[str, Anything]) -> Callable[[str], Anything]:
    """The `__getattr__` of the module that stands for NumPy's at this path, and has the names in `own`."""
    parts = path.split(".") if path else []
    module = functools.reduce(getattr, parts, numpy)

    def find(name: str) -> Anything:
        if name.startswith("_") and name not in ("__all__", "__version__", "__array_api_version__"):
            raise AttributeError(f"module {own['__name__']!r} has no attribute {name!r}")
        found = getattr(module, name)
        if isinstance(found, numpy.ufunc):
            found = HostUfunc(found)
        elif callable(found) and not isinstance(found, type) and hasattr(found, "__name__"):
            found = hosted(found) if name in _HOST_CALLS else lacking(".".join([*parts, name]), found)
        return own.setdefault(name, found)

    return find
