"""What vgpu lacks runs in NumPy, on copies of the arrays."""

from __future__ import annotations

import functools
import inspect
import os
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar, cast

from vgpu._types import Anything, Function, HostArray

from ._host import Unsupported, as_in_numpy, from_numpy, is_ours, numpy, numpy_view, to_numpy

if TYPE_CHECKING:
    from ._array import ndarray

Result = TypeVar("Result")


class Fallbacks:
    """The calls that NumPy has run for us."""

    def __init__(self) -> None:
        self.are_allowed = os.environ.get("VGPU_NUMPY_FALLBACK", "on") != "off"
        self._counts = Counter[str]()
        self._renew_lock()
        os.register_at_fork(after_in_child=self._renew_lock)

    def _renew_lock(self) -> None:
        self._lock = threading.Lock()

    def note(self, name: str, reason: str) -> None:
        if not self.are_allowed:
            raise Unsupported(f"{name} would run in NumPy, which is switched off: {reason}")
        with self._lock:
            self._counts[name] += 1

    def counts(self) -> Counter[str]:
        with self._lock:
            return self._counts.copy()


fallbacks = Fallbacks()


def _each_leaf(convert: Function, value: Anything) -> Anything:
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(_each_leaf(convert, item) for item in value)
    if type(value) in (list, tuple):
        return type(value)(_each_leaf(convert, item) for item in value)
    return convert(value)


def call_on_host(function: Function, arguments: Sequence[object], options: Mapping[str, object]) -> Anything:
    """The function gets NumPy's arrays for ours. What it writes to them is copied back."""
    copies: dict[int, tuple[ndarray, HostArray]] = {}
    given: dict[int, object] = {}  # An argument that comes back as a result stays what it was.

    def lend(value: object) -> object:
        if not is_ours(value):
            given[id(value)] = value
            return value
        if not value._is_writeable:
            return as_in_numpy(value)
        if id(value) not in copies:
            copy = to_numpy(value)
            copies[id(value)], given[id(copy)] = (value, copy), value
        return copies[id(value)][1]

    def take_back(value: Anything) -> object:
        if type(value) is not numpy.ndarray:
            return value
        try:
            return given[id(value)] if id(value) in given else from_numpy(value)
        except Unsupported:
            return value

    named = {name: _each_leaf(lend, value) for name, value in options.items()}
    result = function(*_each_leaf(lend, tuple(arguments)), **named)
    # All are compared before any is written, since they may be views of one array.
    for a, copy in [(a, copy) for a, copy in copies.values() if _differ(numpy_view(a), copy)]:
        a[...] = copy
    return _each_leaf(take_back, result)


def _differ(a: HostArray, b: HostArray) -> bool:
    return not numpy.array_equal(a.reshape(-1).view("u1"), b.reshape(-1).view("u1"))


def fall_back(
    name: str, reason: object, function: Function, arguments: Sequence[object], options: Mapping[str, object]
) -> Anything:
    fallbacks.note(name, str(reason))
    return call_on_host(function, arguments, options)


def hosted(function: Function) -> Function:
    """For a call that belongs on the host, such as writing a file. It is no fallback."""
    return functools.wraps(function)(lambda *arguments, **options: call_on_host(function, arguments, options))


def lacking(name: str, function: Function) -> Function:
    """For a call that only NumPy has."""

    @functools.wraps(function)
    def call(*arguments: object, **options: object) -> Anything:
        return fall_back(name, "vgpu does not have it", function, arguments, options)

    return call


def write_out(out: Anything, result: ndarray, casting: str = "same_kind") -> ndarray:
    """Does what NumPy's `out=` asks for."""
    if not is_ours(out):
        raise Unsupported("the output is not one of vgpu's arrays")
    if not numpy.can_cast(result.dtype, out.dtype, casting):
        raise TypeError(f"cannot cast the output from {result.dtype} to {out.dtype} with the rule '{casting}'")
    if result.ndim > out.ndim:
        raise ValueError(f"the result's shape {result.shape} does not fit the output's shape {out.shape}")
    out[...] = result
    return out


def _call_with_options(function: Function, arguments: Sequence[object], options: dict[str, Anything]) -> Anything:
    """Takes care of the options that many of NumPy's calls share."""
    out, device = options.pop("out", None), options.pop("device", None)
    options.pop("like", None)
    options.pop("subok", None)
    result = function(*arguments, **{name: value for name, value in options.items() if value is not numpy._NoValue})
    if device is not None:
        result = result.to_device(device)
    return result if out is None else write_out(out, result)


def _takes(function: Function, arguments: Sequence[object], options: Mapping[str, object]) -> bool:
    own = {name: value for name, value in options.items() if name not in ("out", "device", "like", "subok")}
    try:
        inspect.signature(function).bind(*arguments, **own)
    except TypeError:
        return False
    return True


def standing_for(name: str, original: Function, function: Callable[..., Result]) -> Callable[..., Result]:
    """`function`, with the original's help text. That runs for arguments that `function` does not take."""

    @functools.wraps(original, assigned=("__name__", "__qualname__", "__doc__"), updated=())
    def call(*arguments: object, **options: object) -> Anything:
        try:
            return _call_with_options(function, arguments, dict(options)) if options else function(*arguments)
        except TypeError as error:
            if not isinstance(error, Unsupported) and _takes(function, arguments, options):
                raise
            reason = str(error)
        return fall_back(name, reason, original, arguments, options)

    return cast("Callable[..., Result]", call)


def native(function: Callable[..., Result]) -> Callable[..., Result]:
    """Marks our form of the function that has this name in NumPy."""
    path = [part for part in function.__module__.split(".")[2:] if not part.startswith("_")]
    original = functools.reduce(getattr, [*path, function.__name__], numpy)
    call = standing_for(".".join([*path, function.__name__]), original, function)
    call.__module__ = ".".join(["vgpu.numpy", *path])
    return call
