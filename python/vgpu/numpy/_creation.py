"""New arrays. They are always row-major, whatever `order` asks for."""

from __future__ import annotations

import operator
import weakref
from collections.abc import Sequence

from vgpu import _core
from vgpu._types import Anything, ArrayLike, DTypeLike, Function, ShapeLike

from ._array import ndarray
from ._conversion import as_array, as_operand, as_shape, cast, common_type, is_number, writeable
from ._fallback import native
from ._host import Unsupported, as_in_numpy, from_numpy, is_ours, numpy
from ._shortcuts import quick
from ._views import moveaxis


@native
def array(
    object: ArrayLike, dtype: DTypeLike = None, *, copy: bool | None = True, order: str | None = "K", ndmin: int = 0
) -> ndarray:
    is_foreign = hasattr(object, "__array__") and not is_ours(object) and not is_number(object)
    a = as_array(numpy.asarray(object, dtype) if is_foreign else object, dtype)
    if copy is False and a is not object:
        raise ValueError("unable to avoid a copy while creating an array as requested")
    a = _core.copy(a) if copy or a._is_scalar or (order == "C" and not _core.is_contiguous(a)) else a
    return a[(None,) * (ndmin - a.ndim)] if ndmin > 0 and ndmin > a.ndim else a


@native
def asarray(a: ArrayLike, dtype: DTypeLike = None, order: str | None = None, *, copy: bool | None = None) -> ndarray:
    if is_ours(a) and dtype is None and order is None and not copy:
        return writeable(a)
    return array(a, dtype, copy=copy, order=order)


@native
def asanyarray(a: ArrayLike, dtype: DTypeLike = None, order: str | None = None) -> ndarray:
    return writeable(as_array(a, dtype))


@native
def ascontiguousarray(a: ArrayLike, dtype: DTypeLike = None) -> ndarray:
    return array(a, dtype, copy=None, order="C", ndmin=1)


@native
def asfortranarray(a: ArrayLike, dtype: DTypeLike = None) -> ndarray:
    return ascontiguousarray(as_array(a).T, dtype).T


@native
def copy(a: ArrayLike, order: str = "K") -> ndarray:
    return array(a)


@native
def astype(x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True) -> ndarray:
    result: ndarray = as_array(x).astype(dtype, copy=copy)
    return result


@native
def from_dlpack(x: Anything, /, *, copy: bool | None = None) -> ndarray:
    if is_ours(x):
        return _core.copy(x) if copy else x[...]
    host = numpy.from_dlpack(x)
    is_as_stored = host.flags.c_contiguous and _core.narrowed(host.dtype) == host.dtype
    if copy or not is_as_stored or _core.default_device() != "cpu":
        if copy is False:
            raise BufferError(
                "from_dlpack: only contiguous elements of a type in use can be shared, and only on the CPU"
            )
        return from_numpy(host)
    loan = _core.Loan(host, host.dtype)
    borrowed = loan.array()
    weakref.finalize(borrowed, id, loan)  # The loan lasts as long as the array.
    return borrowed


@native
def full(shape: ShapeLike, fill_value: ArrayLike, dtype: DTypeLike = None, order: str = "C") -> ndarray:
    value = as_operand(fill_value)
    dtype = as_array(value).dtype if dtype is None else _core.narrowed(dtype)
    value = cast(value, dtype) if is_ours(value) else dtype.type(value)
    return writeable(_core.full(shape, value, dtype))


@quick
@native
def zeros(shape: ShapeLike, dtype: DTypeLike = float, order: str = "C") -> ndarray:
    return writeable(_core.full(shape, False, dtype))


@quick
@native
def ones(shape: ShapeLike, dtype: DTypeLike = float, order: str = "C") -> ndarray:
    return writeable(_core.full(shape, True, dtype))


@quick
@native
def empty(shape: ShapeLike, dtype: DTypeLike = float, order: str = "C") -> ndarray:
    return writeable(_core.full(shape, False, dtype))


def _known(dtype: DTypeLike) -> DTypeLike:
    return None if dtype is None else _core.narrowed(dtype)


@native
def full_like(
    a: ArrayLike, fill_value: ArrayLike, dtype: DTypeLike = None, order: str = "K", *, shape: ShapeLike | None = None
) -> ndarray:
    model = as_array(a)
    filled = full(model.shape if shape is None else shape, fill_value, model.dtype if dtype is None else _known(dtype))
    return filled.to_device(model.device)


@quick
@native
def zeros_like(a: ArrayLike, dtype: DTypeLike = None, order: str = "K", *, shape: ShapeLike | None = None) -> ndarray:
    return full_like(as_array(a), False, _known(dtype), shape=shape)


@quick
@native
def ones_like(a: ArrayLike, dtype: DTypeLike = None, order: str = "K", *, shape: ShapeLike | None = None) -> ndarray:
    return full_like(as_array(a), True, _known(dtype), shape=shape)


@quick
@native
def empty_like(
    prototype: ArrayLike, dtype: DTypeLike = None, order: str = "K", *, shape: ShapeLike | None = None
) -> ndarray:
    return zeros_like(as_array(prototype), _known(dtype), shape=shape)


def _number(value: ArrayLike) -> Anything:
    value = as_in_numpy(value)[()] if is_ours(value) else value
    if not is_number(value) or isinstance(value, complex | numpy.complexfloating):
        raise Unsupported("a range takes real numbers")
    return value


@native
def arange(start: ArrayLike = None, stop: ArrayLike = None, step: ArrayLike = None, dtype: DTypeLike = None) -> ndarray:
    if stop is None:
        start, stop = 0, start
    limits = _number(0 if start is None else start), _number(stop), _number(1 if step is None else step)
    if limits[2] == 0:
        raise ZeroDivisionError("arange: the step cannot be 0")
    natural = numpy.result_type(numpy.int64, *limits)
    if dtype is not None and numpy.dtype(dtype).kind in "iu" and any(limit % 1 for limit in limits):
        raise Unsupported("integers are counted in whole steps")
    return _core.arange(*limits, natural if dtype is None else dtype)


@native
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike = None,
    axis: int = 0,
) -> Anything:
    if operator.index(num) < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    first, last = as_operand(start), as_operand(stop)
    exact, intervals = common_type(first, last, 1.0), num - 1 if endpoint else num
    width = as_array(last, exact) - as_array(first, exact)
    if width.ndim == 0 and exact.kind == "f" and not _core.is_tracing():
        points = _core.linspace(first, last, intervals + 1, exact)
    else:
        shares = _core.linspace(0, 1, intervals + 1, numpy.finfo(exact).dtype)[(..., *[None] * width.ndim)]
        points = _core.where(shares == 1, last, first + shares * width)
    points = moveaxis(points[:num], 0, axis)
    points = _core.copy(as_array(points // 1 if numpy.dtype(dtype).kind in "iu" else points, dtype))
    return (points, width / intervals if intervals > 0 else numpy.nan) if retstep else points


@native
def logspace(
    start: ArrayLike, stop: ArrayLike, num: int = 50, endpoint: bool = True, base: float = 10.0, dtype: DTypeLike = None
) -> ndarray:
    return as_array(_number(base) ** linspace(start, stop, num, endpoint), dtype)


@native
def eye(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = float, order: str = "C") -> ndarray:
    columns = N if M is None else M
    return _core.eye(N, columns, max(-N, min(k, columns)), dtype)


@native
def identity(n: int, dtype: DTypeLike = float) -> ndarray:
    return _core.eye(n, n, 0, dtype)


@native
def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = float) -> ndarray:
    return _core.tril(_core.full((N, N if M is None else M), True, dtype), k)


def on_own_axes(vectors: Sequence[ndarray]) -> list[ndarray]:
    """Vector k lies along axis k, and has the extent 1 along the others."""
    axes = range(len(vectors))
    return [a.reshape([a.size if k == axis else 1 for k in axes]) for axis, a in enumerate(vectors)]


def filling_grid(parts: Sequence[ndarray]) -> list[ndarray]:
    shape = numpy.broadcast_shapes(*(a.shape for a in parts))
    return [_core.full(shape, a, a.dtype) for a in parts]


@native
def meshgrid(*xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: str = "xy") -> tuple[ndarray, ...]:
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    parts = on_own_axes([as_array(x) for x in xi])
    if indexing == "xy" and len(parts) > 1:
        parts = [a.swapaxes(0, 1) for a in parts]
    return tuple(map(_core.copy, parts) if sparse else filling_grid(parts))


@native
def indices(dimensions: Sequence[int], dtype: DTypeLike = int, sparse: bool = False) -> Anything:
    parts = on_own_axes([_core.arange(0, extent, 1, dtype) for extent in dimensions])
    if sparse:
        return tuple(parts)
    return _core.stack(filling_grid(parts), 0) if parts else zeros(0, dtype)


@native
def fromfunction(function: Function, shape: Sequence[int], *, dtype: DTypeLike = float, **options: object) -> Anything:
    return function(*filling_grid(indices(as_shape(shape), dtype, sparse=True)), **options)
