"""A small interface to vgpu: one object, whose methods record operations."""

from __future__ import annotations

import vgpu
import vgpu.numpy as np
from vgpu import _core
from vgpu._types import ArrayLike, Axes

__all__ = ["VGPUCache"]


class VGPUCache:
    """Its methods take NumPy's arrays, numbers and their own results, which are `vgpu.numpy` arrays.

    A result is computed when it is read. Its kernels are kept in memory and on disk.
    """

    def add(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        return np.add(a, b)

    def subtract(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        return np.subtract(a, b)

    def multiply(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        return np.multiply(a, b)

    def divide(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        return np.divide(a, b)

    def negative(self, a: ArrayLike) -> np.ndarray:
        return np.negative(a)

    def sin(self, a: ArrayLike) -> np.ndarray:
        return np.sin(a)

    def cos(self, a: ArrayLike) -> np.ndarray:
        return np.cos(a)

    def sqrt(self, a: ArrayLike) -> np.ndarray:
        return np.sqrt(a)

    def max(self, a: ArrayLike, axis: Axes = None, keepdims: bool = False) -> np.ndarray:
        return np.max(a, axis, keepdims=keepdims)

    def min(self, a: ArrayLike, axis: Axes = None, keepdims: bool = False) -> np.ndarray:
        return np.min(a, axis, keepdims=keepdims)

    def sum(self, a: ArrayLike, axis: Axes = None, keepdims: bool = False) -> np.ndarray:
        return np.sum(a, axis, keepdims=keepdims)

    def matmul(self, a: ArrayLike, b: ArrayLike) -> np.ndarray:
        return np.matmul(a, b)

    def relu(self, a: ArrayLike) -> np.ndarray:
        """`maximum(a, 0)`."""
        return _core.relu(np.asarray(a))

    def softmax(self, a: ArrayLike, axis: int = -1) -> np.ndarray:
        """`exp(a)`, scaled to sum to 1 along the axis."""
        values = np.asarray(a)
        return _core.softmax(values if values.dtype.kind == "f" else values.astype(float), axis)

    def report(self) -> str:
        """Prints what ran where and how often the cache had the kernel, and gives that text."""
        text = vgpu.report()
        print(text, end="")
        return text
