"""Products of arrays."""

from __future__ import annotations

import re

from vgpu import _core
from vgpu._types import Anything, ArrayLike, DTypeLike

from ._array import ndarray
from ._conversion import as_array, as_shape, cast, in_common_type, is_number
from ._fallback import native
from ._host import Unsupported
from ._shortcuts import quick
from ._ufunc_names import conjugate
from ._views import diagonal, diagonal_view, moveaxis


@quick
@native
def matmul(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    return _core.matmul(*in_common_type((x1, x2)))


@quick
@native
def dot(a: ArrayLike, b: ArrayLike) -> ndarray:
    return _core.dot(*in_common_type((a, b)))


@native
def inner(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    return _core.inner(*in_common_type((a, b)))


@native
def vdot(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    return _core.vdot(*in_common_type((a, b)))


@native
def kron(a: ArrayLike, b: ArrayLike) -> ndarray:
    return _core.kron(*in_common_type((a, b)))


@native
def outer(a: ArrayLike, b: ArrayLike) -> ndarray:
    return as_array(a).reshape(-1)[:, None] * as_array(b).reshape(-1)


@native
def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    a, b = (moveaxis(x, axis, -1) for x in in_common_type((x1, x2)))
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"vecdot: the lengths {a.shape[-1]} and {b.shape[-1]} differ")
    return cast(_core.sum((conjugate(a) if a.dtype.kind == "c" else a) * b, -1, False), a.dtype)


@native
def tensordot(a: ArrayLike, b: ArrayLike, axes: Anything = 2) -> ndarray:
    of_a, of_b = (range(-axes, 0), range(axes)) if is_number(axes) else map(as_shape, axes)
    return _core.tensordot(*in_common_type((a, b)), of_a, of_b)


@native
def einsum(subscripts: str, *operands: ArrayLike, optimize: object = False, dtype: DTypeLike = None) -> ndarray:
    if not isinstance(subscripts, str):
        raise Unsupported("it takes its subscripts as text")
    arrays = in_common_type(as_array(each, dtype) for each in operands)
    # These are views, which is a known way to write to a diagonal.
    given, _, wanted = subscripts.replace(" ", "").partition("->")
    if re.fullmatch(r"(\.\.\.)?(\w)\2", given) and wanted == given[:-1] and len(set(arrays[0].shape[-2:])) == 1:
        return diagonal_view(arrays[0], 0, -2, -1)
    if given.isalpha() and sorted(set(given)) == sorted(given) == sorted(wanted):
        return arrays[0].transpose([given.index(letter) for letter in wanted])
    return _core.einsum(subscripts, arrays)


@native
def cross(a: ArrayLike, b: ArrayLike, *, axis: int = -1) -> ndarray:
    first, second = (moveaxis(x, axis, -1) for x in in_common_type((a, b)))
    if 2 in (first.shape[-1], second.shape[-1]):
        raise Unsupported("it takes 3-vectors")
    return moveaxis(_core.cross(first, second), -1, axis)


@native
def trace(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike = None) -> ndarray:
    return diagonal(as_array(a), offset, axis1, axis2).sum(-1, dtype)
