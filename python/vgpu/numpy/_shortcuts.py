"""The extension records the plain forms of the commonest calls by itself."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TypeVar, cast

from vgpu import _core
from vgpu._types import Anything, Function

Call = TypeVar("Call", bound=Callable[..., Anything])


class Shortcut(_core.Shortcut):
    __qualname__: str

    def __init__(self, name: str, general: Function) -> None:
        super().__init__(name, general)
        functools.update_wrapper(self, general)

    def __repr__(self) -> str:
        return f"<function {self.__qualname__}>"

    def __reduce__(self) -> str:
        return self.__qualname__


def quick_as(name: str) -> Callable[[Call], Call]:
    """The decorated function still takes the forms that are not plain."""

    def decorate(general: Call) -> Call:
        return cast("Call", Shortcut(name, general))

    return decorate


def quick(general: Call) -> Call:
    return quick_as(general.__name__)(general)
