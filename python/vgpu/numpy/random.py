"""NumPy's `random`.

With a seed, a program gets the very numbers that NumPy gives, so NumPy draws them. Without one, and in a function
that is traced, they are drawn on the device, where they fuse with what uses them.
"""

from __future__ import annotations

import contextlib
import functools
import inspect

from vgpu import _core
from vgpu._types import Anything, Function

from . import _draws
from ._conversion import is_number
from ._fallback import call_on_host
from ._host import Unsupported, numpy
from ._namespace import rest_of


@functools.cache
def _signature(name: str) -> inspect.Signature:
    return inspect.signature(_draws.BY_NAME[name])


def _suits_device(name: str, arguments: tuple[object, ...], options: dict[str, object]) -> bool:
    """One number at a time is quicker on the host."""
    try:
        given = _signature(name).bind(0, *arguments, **options).arguments
    except TypeError:
        return False
    return _core.is_tracing() or given.get("size") is not None or not all(map(is_number, given.values()))


class _Source:
    """It derives from one of NumPy's generators, so that SciPy takes it. A plain one makes its draws on the host."""

    _host: Anything
    _is_seeded: bool

    def __init_subclass__(cls) -> None:
        for name, method in inspect.getmembers(cls.__bases__[-1], callable):
            if not name.startswith("_") and name not in vars(cls):
                setattr(cls, name, _drawing(name, method))

    def _draw(self, name: str, arguments: tuple[object, ...], options: dict[str, object]) -> Anything:
        may_differ_from_numpy = not self._is_seeded or _core.is_tracing()
        if may_differ_from_numpy and name in _draws.BY_NAME and _suits_device(name, arguments, options):
            with contextlib.suppress(Unsupported):
                return _draws.BY_NAME[name](int.from_bytes(self._host.bytes(8)), *arguments, **options)
        if _core.is_tracing():
            raise ValueError(f"{name}: this draw is made on the host, so it would be the same on each step")
        return call_on_host(getattr(self._host, name), arguments, options)


def _drawing(name: str, original: Function) -> Function:
    return functools.wraps(original)(lambda self, *arguments, **options: self._draw(name, arguments, options))


class Generator(_Source, numpy.random.Generator):  # type: ignore[misc]
    """NumPy's `Generator`, which gives vgpu's arrays."""

    def __init__(self, bit_generator: Anything, _is_seeded: bool = True) -> None:
        super().__init__(bit_generator)
        self._host, self._is_seeded = numpy.random.Generator(bit_generator), _is_seeded

    def __reduce__(self) -> tuple[Anything, ...]:
        return Generator, (self.bit_generator, self._is_seeded)

    def spawn(self, n_children: int) -> list[Generator]:
        return [Generator(bits, self._is_seeded) for bits in self.bit_generator.spawn(n_children)]


class RandomState(_Source, numpy.random.RandomState):  # type: ignore[misc]
    """NumPy's `RandomState`, which gives vgpu's arrays."""

    def __init__(self, seed: Anything = None) -> None:
        self._host, self._is_seeded = call_on_host(numpy.random.RandomState, (seed,), {}), seed is not None
        super().__init__(self._host._bit_generator)

    def __reduce__(self) -> tuple[Anything, ...]:
        return RandomState, (), vars(self)

    def __setstate__(self, members: dict[str, object]) -> None:
        self.__dict__.update(members)

    def seed(self, seed: Anything = None) -> None:
        call_on_host(self._host.seed, (seed,), {})
        self._is_seeded = seed is not None

    def set_state(self, state: Anything) -> None:
        call_on_host(self._host.set_state, (state,), {})
        self._is_seeded = True


def default_rng(seed: Anything = None) -> Generator:
    """A new generator. With a seed, it gives NumPy's numbers."""
    if isinstance(seed, Generator):
        return seed
    return Generator(call_on_host(numpy.random.default_rng, (seed,), {}).bit_generator, seed is not None)


# The module's functions share their state with NumPy's, which libraries such as SciPy draw from.
_shared = RandomState()
_shared._host = numpy.random.mtrand._rand
_in_numpy = rest_of("random", globals())


def __getattr__(name: str) -> Anything:
    is_method = not name.startswith("_") and hasattr(numpy.random.RandomState, name)
    return globals().setdefault(name, getattr(_shared, name) if is_method else _in_numpy(name))
