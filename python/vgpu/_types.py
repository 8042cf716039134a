"""Names for the kinds of argument that NumPy's calls take."""

from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeAlias

#: One of our arrays or of NumPy's, a number, or nested sequences of these.
ArrayLike: TypeAlias = Any
#: Anything that `numpy.dtype` takes.
DTypeLike: TypeAlias = Any
#: A `numpy.dtype`.
DType: TypeAlias = Any
#: One of NumPy's own arrays.
HostArray: TypeAlias = Any
#: What goes between square brackets.
Key: TypeAlias = Any
#: A value that is passed on unseen, or whose form depends on the arguments.
Anything: TypeAlias = Any

Function: TypeAlias = Callable[..., Any]
Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Axes: TypeAlias = int | Sequence[int] | None
