"""Arrays that are written as subscripts, and arrays of subscripts."""

from __future__ import annotations

import math

from vgpu import _core
from vgpu._types import Anything, ArrayLike, Key

from ._array import ndarray
from ._conversion import as_array, as_index, as_operand, common_type
from ._creation import arange, filling_grid, linspace, on_own_axes, tri
from ._fallback import fall_back, native
from ._host import numpy
from ._joining import column_stack, concatenate
from ._searching import nonzero


def _points(span: slice) -> ndarray:
    """An imaginary step is a number of points, of which the last is the end."""
    start, step = 0 if span.start is None else span.start, 1 if span.step is None else span.step
    if isinstance(step, complex | numpy.complexfloating):
        return as_array(linspace(start, span.stop, int(abs(step))))
    return arange(start, span.stop, step)


class _Grid:
    def __init__(self, is_open: bool) -> None:
        self._is_open = is_open
        self.__doc__ = (numpy.ogrid if is_open else numpy.mgrid).__doc__

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Anything:
        if isinstance(key, slice):
            return _points(key)
        vectors = [self._axis(span) for span in key]
        parts = on_own_axes([as_array(a, common_type(*vectors)) for a in vectors])
        return tuple(parts) if self._is_open else _core.stack(filling_grid(parts), 0)

    @staticmethod
    def _axis(span: slice) -> ndarray:
        if isinstance(span.step, complex | numpy.complexfloating):
            return _points(span)
        start, step = span.start or 0, span.step or 1
        return as_array(arange(math.ceil((span.stop - start) / step)), common_type(int, span.stop)) * step + start


class _Joined:
    def __init__(self, name: str) -> None:
        self._name = name
        self.__doc__ = getattr(numpy, name).__doc__

    def __getitem__(self, key: Key) -> Anything:
        items = key if isinstance(key, tuple) else (key,)
        if isinstance(items[0], str):
            return fall_back(self._name, "it takes no directive", getattr(numpy, self._name).__getitem__, (key,), {})
        parts = [_points(item) if isinstance(item, slice) else as_operand(item) for item in items]
        arrays = [as_array(part, common_type(*parts)) for part in parts]
        return column_stack(arrays) if self._name == "c_" else concatenate([a if a.ndim else a[None] for a in arrays])


mgrid = _Grid(is_open=False)
ogrid = _Grid(is_open=True)
r_ = _Joined("r_")
c_ = _Joined("c_")


@native
def ix_(*sequences: ArrayLike) -> tuple[ndarray, ...]:
    vectors = [as_array(as_index(each) if isinstance(each, list | tuple) else each) for each in sequences]
    if any(a.ndim != 1 for a in vectors):
        raise ValueError("Cross index must be 1 dimensional")
    return tuple(on_own_axes([nonzero(a)[0] if a.dtype.kind == "b" else a for a in vectors]))


@native
def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    return (arange(n),) * ndim


@native
def diag_indices_from(arr: ArrayLike) -> tuple[ndarray, ...]:
    shape = as_array(arr).shape
    if len(shape) < 2 or len(set(shape)) > 1:
        raise ValueError("the array must have at least two axes, all of one length")
    return diag_indices(shape[0], len(shape))


@native
def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    return nonzero(tri(n, m, k, bool))


@native
def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    return nonzero(~tri(n, m, k - 1, bool))
