"""Views with strides of the caller's choice."""

from __future__ import annotations

from collections.abc import Sequence

from vgpu import _core
from vgpu._types import ArrayLike, Axes, ShapeLike
from vgpu.numpy._array import ndarray
from vgpu.numpy._conversion import as_array, as_shape, axis_in
from vgpu.numpy._fallback import native
from vgpu.numpy._namespace import rest_of
from vgpu.numpy._views import read_only


@native
def as_strided(
    x: ArrayLike, shape: ShapeLike | None = None, strides: Sequence[int] | None = None, *, writeable: bool = True
) -> ndarray:
    a = as_array(x)
    extents, element = a.shape if shape is None else shape, (a if a.base is None else a.base).itemsize
    if strides is None:
        strides = a.strides if shape is None else _core.full(extents, False, a.dtype).strides
    if any(stride % element for stride in strides):
        raise ValueError(f"as_strided: each stride must be a multiple of an element's {element} bytes")
    view = _core.strided_view(a, extents, [stride // element for stride in strides])
    return view if writeable else read_only(view)


@native
def sliding_window_view(
    x: ArrayLike, window_shape: ShapeLike, axis: Axes = None, *, writeable: bool = False
) -> ndarray:
    a, window = as_array(x), as_shape(window_shape)
    axes = range(a.ndim) if axis is None else [axis_in(k, a.ndim) for k in as_shape(axis)]
    if len(axes) != len(window):
        raise ValueError(f"the window {window} must have a length for each of {len(axes)} axes")
    extents = list(a.shape)
    for k, length in zip(axes, window, strict=True):
        if not 0 <= length <= extents[k]:
            raise ValueError(f"the window {window} does not fit in the shape {a.shape}")
        extents[k] -= length - 1
    return as_strided(a, (*extents, *window), (*a.strides, *(a.strides[k] for k in axes)), writeable=writeable)


__getattr__ = rest_of("lib.stride_tricks", globals())
