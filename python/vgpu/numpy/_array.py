"""The array. Its operators and subscripts are in the extension, and most methods are the package's functions."""

from __future__ import annotations

import operator
import types
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import vgpu.numpy as np
from vgpu import _core
from vgpu._types import Anything, ArrayLike, DTypeLike, Function, HostArray, Key, Shape, ShapeLike

from ._conversion import as_array, cast, writeable
from ._fallback import hosted, lacking, standing_for
from ._host import as_in_numpy, numpy, numpy_view, to_numpy
from ._shortcuts import quick, quick_as

_DLPACK_CPU = 1


def _method(name: str) -> Callable[..., ndarray]:
    def method(*arguments: object, **options: object) -> ndarray:
        result: ndarray = getattr(np, name)(*arguments, **options)
        return result

    method.__name__, method.__doc__ = name, getattr(numpy.ndarray, name).__doc__
    return method


def _native_method(method: Function) -> Function:
    return standing_for(f"ndarray.{method.__name__}", getattr(numpy.ndarray, method.__name__), method)


class ndarray(_core.Base):
    """An array that behaves as NumPy's does. Its operations are recorded, and run when a value is needed."""

    __slots__ = ()
    __module__ = "vgpu.numpy"

    def __new__(cls, shape: ShapeLike, dtype: DTypeLike = float, order: str = "C") -> ndarray:
        return np.empty(shape, dtype)

    def __class_getitem__(cls, parameters: object) -> types.GenericAlias:
        return types.GenericAlias(cls, parameters)

    def _set_shape(self, shape: ShapeLike) -> None:
        _core.set_shape(self, shape)

    if TYPE_CHECKING:
        shape: Shape
    else:
        shape = property(_core.Base._shape.__get__, _set_shape, doc="The extent of each axis.")

    @property
    def itemsize(self) -> int:
        return int(self.dtype.itemsize)

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def strides(self) -> Shape:
        size = self.itemsize if self.base is None else self.base.itemsize
        return tuple(stride * size for stride in _core.strides_of(self))

    @property
    def flags(self) -> Flags:
        return Flags(self)

    @property
    def device(self) -> str:
        return _core.device_of(self)

    @property
    def mT(self) -> ndarray:
        return np.matrix_transpose(self)

    @property
    def real(self) -> ndarray:
        return self._part(is_imaginary=False) if self.dtype.kind == "c" else self

    @real.setter
    def real(self, values: ArrayLike) -> None:
        self.real[...] = values

    @property
    def imag(self) -> ndarray:
        if self.dtype.kind == "c":
            return self._part(is_imaginary=True)
        return np.broadcast_to(np.zeros((), self.dtype), self.shape)

    @imag.setter
    def imag(self, values: ArrayLike) -> None:
        self.imag[...] = values

    def _part(self, is_imaginary: bool) -> ndarray:
        part = _core.part_view(self, is_imaginary)
        return _core.scalar_of(part) if self._is_scalar else part

    @property
    def flat(self) -> flatiter:
        return flatiter(self)

    @flat.setter
    def flat(self, values: ArrayLike) -> None:
        flatiter(self)[:] = values

    all = _method("all")
    any = _method("any")
    argmax = _method("argmax")
    argmin = _method("argmin")
    argpartition = _method("argpartition")
    argsort = _method("argsort")
    choose = _method("choose")
    clip = _method("clip")
    conj = conjugate = _method("conjugate")
    cumprod = _method("cumprod")
    cumsum = _method("cumsum")
    diagonal = _method("diagonal")
    dot = quick(_method("dot"))
    max = quick(_method("max"))
    mean = quick(_method("mean"))
    min = quick(_method("min"))
    nonzero = _method("nonzero")
    prod = _method("prod")
    put = _method("put")
    ravel = _method("ravel")
    repeat = _method("repeat")
    round = _method("round")
    searchsorted = _method("searchsorted")
    squeeze = _method("squeeze")
    std = _method("std")
    sum = quick(_method("sum"))
    swapaxes = _method("swapaxes")
    take = _method("take")
    trace = _method("trace")
    var = _method("var")

    byteswap = lacking("ndarray.byteswap", numpy.ndarray.byteswap)
    dump = hosted(numpy.ndarray.dump)
    dumps = hosted(numpy.ndarray.dumps)
    tofile = hosted(numpy.ndarray.tofile)

    @_native_method
    def astype(self, dtype: DTypeLike, order: str = "K", casting: str = "unsafe", *, copy: bool = True) -> ndarray:
        if not numpy.can_cast(self.dtype, numpy.dtype(dtype), casting):
            raise TypeError(
                f"cannot cast the array from {self.dtype} to {numpy.dtype(dtype)} with the rule '{casting}'"
            )
        result = cast(self, dtype)
        return result if self._is_scalar or (result is self and not copy) else _core.copy(result)

    def view(self, dtype: DTypeLike = None) -> ndarray:
        """The same elements. Their bytes seen as another type are a read-only copy."""
        if dtype is None or dtype is ndarray or numpy.dtype(dtype) == self.dtype:
            return self[...]
        other: ndarray = lacking("ndarray.view", numpy.ndarray.view)(writeable(self), dtype)
        other.setflags(write=False)
        return other

    def copy(self, order: str = "C") -> ndarray:
        """A copy, which costs nothing until one of the two changes."""
        return self if self._is_scalar else _core.copy(self)

    @quick_as("ndarray.reshape")
    def reshape(self, *shape: Anything, order: str = "C", copy: bool | None = None) -> ndarray:
        return np.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)

    def transpose(self, *axes: Anything) -> ndarray:
        return np.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self, order: str = "C") -> ndarray:
        return _core.copy(np.ravel(self, order))

    def compress(self, condition: ArrayLike, axis: int | None = None, out: ndarray | None = None) -> ndarray:
        return np.compress(condition, self, axis, out=out)

    def fill(self, value: ArrayLike) -> None:
        self[...] = value

    def sort(self, axis: int = -1, kind: str | None = None, **options: object) -> None:
        self[...] = np.sort(self, axis, kind, **options)

    def partition(self, kth: ArrayLike, axis: int = -1) -> None:
        self[...] = np.partition(self, kth, axis)

    def setflags(self, write: bool | None = None) -> None:
        if write and self.base is not None and not self.base._is_writeable:
            raise ValueError("cannot make a view of a read-only array writeable")
        if write is not None:
            _core.set_writeable(self, bool(write))

    def to_device(self, device: str, /, *, stream: None = None) -> ndarray:
        return self if device == self.device else writeable(_core.to_device(self, device))

    def item(self, *position: Key) -> Anything:
        if len(position) == 1 and not isinstance(position[0], tuple):
            return _core.item(self.flat[position[0]])
        return _core.item(self[position[0] if len(position) == 1 else position] if position else self)

    def tolist(self) -> Anything:
        return numpy_view(self).tolist()

    def tobytes(self, order: str = "C") -> bytes:
        return bytes(numpy_view(self).tobytes(order))

    def __iter__(self) -> Iterator[ndarray]:
        return map(self.__getitem__, range(len(self)))

    def __reversed__(self) -> Iterator[ndarray]:
        return iter(self[::-1])

    def __contains__(self, value: ArrayLike) -> bool:
        return bool(np.any(self == value))

    def __hash__(self) -> int:
        if not self._is_scalar:
            raise TypeError("unhashable type: 'vgpu.numpy.ndarray'")
        return hash(_core.item(self))

    def __complex__(self) -> complex:
        return complex(_core.item(self) if self.size == 1 else float(self))

    def __round__(self, digits: int | None = None) -> int | ndarray:
        return round(self._real_number()) if digits is None else np.round(self, digits)

    def __trunc__(self) -> int:
        return int(self)

    def _real_number(self) -> float:
        return float(self) if self.dtype.kind in "fc" else int(self)

    @quick_as("matmul")
    def __matmul__(self, other: ArrayLike) -> ndarray:
        return np.matmul(self, other) if _is_plain(other) else _on_host(operator.matmul, self, other)

    def __rmatmul__(self, other: ArrayLike) -> ndarray:
        return np.matmul(other, self) if _is_plain(other) else _on_host(operator.matmul, other, self)

    def __imatmul__(self, other: ArrayLike) -> ndarray:
        return np.matmul(self, other, out=self)

    def __divmod__(self, other: ArrayLike) -> tuple[ndarray, ndarray]:
        return self // other, self % other

    def __rdivmod__(self, other: ArrayLike) -> tuple[ndarray, ndarray]:
        return other // self, other % self

    def __repr__(self) -> str:
        return repr(as_in_numpy(self))

    def __str__(self) -> str:
        return str(as_in_numpy(self))

    def __format__(self, specification: str) -> str:
        return format(as_in_numpy(self), specification)

    def __copy__(self) -> ndarray:
        return self.copy()

    def __deepcopy__(self, seen: object) -> ndarray:
        return self.copy()

    def __reduce__(self) -> tuple[Function, tuple[object, ...]]:
        return (self.dtype.type if self._is_scalar else np.asarray), (as_in_numpy(self),)

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> HostArray:
        if copy is False:
            return numpy.asarray(numpy_view(self), dtype, copy=False)
        return numpy.asarray(to_numpy(self), dtype)

    def __array_ufunc__(self, ufunc: Anything, method: str, *operands: ArrayLike, **options: Anything) -> Anything:
        """Sends NumPy's own ufuncs and operators to ours, unless the result belongs on the host."""
        ours = vars(np).get(ufunc.__name__) if getattr(numpy, ufunc.__name__, None) is ufunc else None
        targets = operands[:1] if method == "at" else options.get("out", ())
        if hasattr(ours, method) and _are(ndarray, targets) and set(map(_is_plain, operands)) == {True}:
            if len(targets) == 1 and method != "at":
                options["out"] = targets[0]
            return getattr(ours, method)(*operands, **options)
        return hosted(getattr(ufunc, method))(*operands, **options)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> types.ModuleType:
        numpy.empty(0).__array_namespace__(api_version=api_version)  # It raises for a version that NumPy lacks.
        return np

    def __dlpack__(
        self,
        /,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        # Before version 1, a capsule could not say that it is read-only.
        is_shared = copy is False or (copy is None and max_version is not None and max_version[0] >= 1)
        host = numpy_view(self) if is_shared else to_numpy(self)
        return host.__dlpack__(stream=stream, max_version=max_version, dl_device=dl_device)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CPU, 0


def _are(kind: type, values: tuple[object, ...]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _is_plain(value: object) -> bool:
    """A sparse matrix, a masked array or a data frame is not."""
    return type(value) is numpy.ndarray or getattr(value, "__array_priority__", 0) <= 0


def _on_host(operation: Function, *operands: object) -> ndarray:
    result: ndarray = lacking(operation.__name__, operation)(*operands)
    return result


class Flags:
    """How an array lies in its owner, and whether it can be written."""

    def __init__(self, array: ndarray) -> None:
        self._array = array
        self.c_contiguous = self.contiguous = _core.is_contiguous(array)
        self.f_contiguous = self.fortran = _core.is_contiguous(array.T)
        self.owndata = array.base is None
        self.aligned = True

    @property
    def writeable(self) -> bool:
        return self._array._is_writeable

    @writeable.setter
    def writeable(self, is_writeable: bool) -> None:
        self._array.setflags(write=is_writeable)

    def __getitem__(self, name: str) -> bool:
        return bool(getattr(self, _FLAG_LETTERS.get(name, name.lower())))

    def __setitem__(self, name: str, value: bool) -> None:
        setattr(self, _FLAG_LETTERS.get(name, name.lower()), value)


_FLAG_LETTERS = {"C": "c_contiguous", "F": "f_contiguous", "O": "owndata", "W": "writeable", "A": "aligned"}


class flatiter:
    """An array's elements in row-major order, to read and to write."""

    def __init__(self, base: ndarray) -> None:
        self.base = base
        self._next = 0

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> flatiter:
        return self

    def __next__(self) -> ndarray:
        if self._next == self.base.size:
            raise StopIteration
        self._next += 1
        return self[self._next - 1]

    def __getitem__(self, key: Key) -> ndarray:
        return self.base.reshape(-1)[key].copy()

    def __setitem__(self, key: Key, values: ArrayLike) -> None:
        elements, given = self.base.reshape(-1), as_array(values, self.base.dtype)
        elements[key] = given if given.ndim == 0 else np.resize(given, elements[key].shape)
        if not np.may_share_memory(elements, self.base):
            self.base[...] = elements.reshape(self.base.shape)

    def __array__(self, dtype: DTypeLike = None, copy: bool | None = None) -> HostArray:
        return self.copy().__array__(dtype)

    def copy(self) -> ndarray:
        return self.base.flatten()


_core.set_array_type(ndarray)
