"""Questions about types. NumPy answers them, and needs no elements for that."""

from __future__ import annotations

from vgpu import _core
from vgpu._types import Anything, ArrayLike, DType, DTypeLike

from ._conversion import as_array
from ._fallback import native
from ._host import MAX_AXES, is_ours, numpy


def _type_of(value: ArrayLike) -> DTypeLike:
    return value.dtype if is_ours(value) else value


@native
def result_type(*arrays_and_dtypes: ArrayLike) -> DType:
    return numpy.result_type(*map(_type_of, arrays_and_dtypes))


@native
def can_cast(from_: ArrayLike, to: DTypeLike, casting: str = "safe") -> bool:
    return bool(numpy.can_cast(_type_of(from_), to, casting))


@native
def iscomplexobj(x: ArrayLike) -> bool:
    return bool((x if hasattr(x, "dtype") else as_array(x)).dtype.kind == "c")


@native
def isrealobj(x: ArrayLike) -> bool:
    return not iscomplexobj(x)


@native
def isscalar(element: object) -> bool:
    return element._is_scalar if is_ours(element) else bool(numpy.isscalar(element))


@native
def iterable(y: object) -> bool:
    return bool(numpy.iterable(y))


class __array_namespace_info__:
    """What the Array API standard lets a program ask of a library."""

    def capabilities(self) -> dict[str, bool | int]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MAX_AXES}

    def default_device(self) -> str:
        return _core.default_device()

    def devices(self) -> tuple[str, ...]:
        return tuple(_core.devices())

    def default_dtypes(self, *, device: str | None = None) -> dict[str, DType]:
        return {
            kind: _core.narrowed(dtype) for kind, dtype in numpy.__array_namespace_info__().default_dtypes().items()
        }

    def dtypes(self, *, device: str | None = None, kind: Anything = None) -> dict[str, DType]:
        every = numpy.__array_namespace_info__().dtypes(kind=kind)
        return {name: dtype for name, dtype in every.items() if _core.narrowed(dtype) == dtype}
