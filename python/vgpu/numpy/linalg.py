"""NumPy's `linalg`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from vgpu import _core
from vgpu._types import Anything, ArrayLike, Axes, DTypeLike

from . import _algebra, _views
from ._algebra import matmul as matmul
from ._algebra import vecdot as vecdot
from ._array import ndarray
from ._conversion import as_array, as_indices, as_inexact, axes_in, in_common_type
from ._fallback import native
from ._host import Unsupported, numpy
from ._namespace import rest_of
from ._ufunc_names import conjugate
from ._views import expand_dims, moveaxis
from ._views import matrix_transpose as matrix_transpose

LinAlgError = numpy.linalg.LinAlgError


class EigResult(NamedTuple):
    eigenvalues: ndarray
    eigenvectors: ndarray


class QRResult(NamedTuple):
    Q: ndarray
    R: ndarray


class SlogdetResult(NamedTuple):
    sign: ndarray
    logabsdet: ndarray


class SVDResult(NamedTuple):
    U: ndarray
    S: ndarray
    Vh: ndarray


def _matrices(a: ArrayLike, are_square: bool = False) -> ndarray:
    array = as_inexact(a)
    if array.ndim < 2:
        raise LinAlgError(f"{array.ndim}-dimensional array given. Array must be at least two-dimensional")
    if are_square and array.shape[-1] != array.shape[-2]:
        raise LinAlgError("Last 2 dimensions of the array must be square")
    return array


def _checked(result: ndarray) -> ndarray:
    """A bad matrix shows when a value is read, and programs expect its exception from the call."""
    if result.size > 0 and not _core.is_tracing():
        _core.eval([result])
        result.item(0)
    return result


def _adjoint(a: ndarray) -> ndarray:
    return conjugate(a.mT)


@native
def solve(a: ArrayLike, b: ArrayLike) -> ndarray:
    return _checked(_core.solve(*in_common_type((_matrices(a, are_square=True), as_inexact(b)))))


@native
def inv(a: ArrayLike) -> ndarray:
    return _checked(_core.inv(_matrices(a, are_square=True)))


@native
def cholesky(a: ArrayLike, /, *, upper: bool = False) -> ndarray:
    matrices = _matrices(a, are_square=True)
    return _checked(_adjoint(_core.cholesky(_adjoint(matrices))) if upper else _core.cholesky(matrices))


@native
def det(a: ArrayLike) -> ndarray:
    return _core.det(_matrices(a, are_square=True))


@native
def slogdet(a: ArrayLike) -> SlogdetResult:
    return SlogdetResult(*_core.slogdet(_matrices(a, are_square=True)))


@native
def matrix_power(a: ArrayLike, n: int) -> ndarray:
    matrices = _matrices(a, are_square=True)
    return _checked(_core.matrix_power(matrices, n)) if n < 0 else _core.matrix_power(as_array(a), n)


@native
def qr(a: ArrayLike, mode: str = "reduced") -> Anything:
    if mode not in ("reduced", "complete", "r"):
        raise Unsupported(f"it lacks the mode {mode}")
    factors = QRResult(*_core.qr(_matrices(a), mode == "complete"))
    return factors.R if mode == "r" else factors


@native
def svd(a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Anything:
    return SVDResult(*_core.svd(_matrices(a), bool(full_matrices))) if compute_uv else _core.svdvals(_matrices(a))


@native
def svdvals(x: ArrayLike, /) -> ndarray:
    return _core.svdvals(_matrices(x))


def _lower(a: ArrayLike, triangle: str) -> ndarray:
    if triangle.upper() not in ("L", "U"):
        raise ValueError("UPLO argument must be 'L' or 'U'")
    matrices = _matrices(a, are_square=True)
    return matrices if triangle.upper() == "L" else _adjoint(matrices)


@native
def eigh(a: ArrayLike, UPLO: str = "L") -> EigResult:
    return EigResult(*_core.eigh(_lower(a, UPLO)))


@native
def eigvalsh(a: ArrayLike, UPLO: str = "L") -> ndarray:
    return _core.eigvalsh(_lower(a, UPLO))


@native
def eig(a: ArrayLike) -> EigResult:
    matrices = _matrices(a, are_square=True)
    values, vectors = _core.eig(matrices)
    # Up to version 2.4, NumPy drops imaginary parts that are all zero.
    may_be_real = matrices.dtype.kind != "c" and numpy.lib.NumpyVersion(numpy.__version__) < "2.5.0"
    return EigResult(values.real, vectors.real) if may_be_real and not values.imag.any() else EigResult(values, vectors)


@native
def eigvals(a: ArrayLike) -> ndarray:
    return eig(as_array(a)).eigenvalues


@native
def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    matrix, sides = in_common_type((_matrices(a), as_inexact(b)))
    if rcond is not None and rcond < 0:
        rcond = float(numpy.finfo(matrix.dtype).eps)
    x, residuals, rank, singular_values = _core.lstsq(matrix, sides, rcond)
    rows, columns = matrix.shape
    return x, residuals.reshape(-1)[: None if rows > columns == rank else 0], rank, singular_values


@native
def pinv(a: ArrayLike, rcond: ArrayLike = None, hermitian: bool = False, *, rtol: ArrayLike = 1e-15) -> ndarray:
    return _core.pinv(_matrices(a), rtol if rcond is None else rcond)


@native
def matrix_rank(A: ArrayLike, tol: ArrayLike = None, hermitian: bool = False, *, rtol: ArrayLike = None) -> ndarray:
    matrices = as_inexact(A)
    if matrices.ndim < 2:
        return as_indices(matrices.any())
    if tol is None:
        return as_indices(_core.matrix_rank(matrices, rtol))
    return (_core.svdvals(matrices) > as_array(tol)[..., None]).sum(-1)


@native
def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: Anything = "fro") -> ndarray:
    matrices = as_inexact(x)
    if ord in (2, -2, "nuc"):
        values = _core.svdvals(matrices)
        result = values.sum(-1) if ord == "nuc" else values.max(-1, initial=0) if ord == 2 else values.min(-1)
        return result[..., None, None] if keepdims else result
    if ord not in (None, "fro", "f", 1, -1, math.inf, -math.inf):
        raise ValueError("Invalid norm order for matrices.")
    return _core.norm(matrices, None if isinstance(ord, str) else ord, (-2, -1), keepdims)


@native
def vector_norm(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> ndarray:
    a = as_inexact(x)
    axes = axes_in(axis, a.ndim)
    if isinstance(ord, str):
        raise ValueError(f"Invalid norm order '{ord}' for vectors")
    if ord == 2 or len(axes) == 1:
        return _core.norm(a, None if ord == 2 else ord, axes, keepdims)
    vectors = moveaxis(a, axes, range(-len(axes), 0))
    kept = vectors.shape[: a.ndim - len(axes)]
    result = _core.norm(vectors.reshape(*kept, math.prod(vectors.shape[len(kept) :])), ord, -1, False)
    return expand_dims(result, axes) if keepdims else result


@native
def norm(x: ArrayLike, ord: Anything = None, axis: Axes = None, keepdims: bool = False) -> ndarray:
    a = as_inexact(x)
    if ord is None:
        return _core.norm(a, None, axis, keepdims)
    axes = axes_in(axis, a.ndim)
    if len(axes) == 1:
        return vector_norm(a, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise ValueError("Improper number of dimensions to norm.")
    result = matrix_norm(moveaxis(a, axes, (-2, -1)), ord=ord)
    return expand_dims(result, axes) if keepdims else result


@native
def cond(x: ArrayLike, p: Anything = None) -> ndarray:
    if p not in (None, 2):
        raise Unsupported("it takes the 2-norm")
    return _core.cond(_matrices(x))


@native
def multi_dot(arrays: Sequence[ArrayLike]) -> ndarray:
    first, *others = map(as_array, arrays)
    for factor in others:
        first = _algebra.dot(first, factor)
    return first


@native
def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    if _views.shape(x1)[axis] != 3 or _views.shape(x2)[axis] != 3:
        raise ValueError("Both input arrays must be (arrays of) 3-dimensional vectors")
    return _algebra.cross(x1, x2, axis=axis)


@native
def diagonal(x: ArrayLike, /, *, offset: int = 0) -> ndarray:
    return _views.diagonal(x, offset, -2, -1)


@native
def outer(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    if _views.ndim(x1) != 1 or _views.ndim(x2) != 1:
        raise ValueError("Input arrays must be one-dimensional")
    return _algebra.outer(x1, x2)


@native
def tensordot(x1: ArrayLike, x2: ArrayLike, /, *, axes: Anything = 2) -> ndarray:
    return _algebra.tensordot(x1, x2, axes)


@native
def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike = None) -> ndarray:
    return _algebra.trace(x, offset, -2, -1, dtype)


__getattr__ = rest_of("linalg", globals())
