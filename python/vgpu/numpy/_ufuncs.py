"""Ufuncs. The extension takes a call with plain operands and no options, and the rest is here."""

from __future__ import annotations

import operator
from collections.abc import Sequence

import vgpu.numpy as np
from vgpu import _core
from vgpu._types import Anything, ArrayLike, Axes, DType, DTypeLike, Function, Key

from ._array import ndarray
from ._conversion import as_array, as_operand, as_target, cast, is_number, writeable
from ._fallback import fall_back, lacking, standing_for, write_out
from ._host import Unsupported, is_ours, numpy

_REDUCTIONS = {
    "add": "sum",
    "multiply": "prod",
    "maximum": "max",
    "minimum": "min",
    "fmax": "nanmax",
    "fmin": "nanmin",
    "logical_and": "all",
    "logical_or": "any",
}
_OPERATORS = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "floor_divide": "floordiv",
    "remainder": "mod",
    "power": "pow",
    "bitwise_and": "and",
    "bitwise_or": "or",
    "bitwise_xor": "xor",
    "left_shift": "lshift",
    "right_shift": "rshift",
    "equal": "eq",
    "not_equal": "ne",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
}


class ufunc(_core.Elementwise):
    """An elementwise function, with NumPy's options and methods."""

    __module__ = "vgpu.numpy"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._original = original = getattr(numpy, name)
        self.__name__, self.__doc__, self.__wrapped__ = name, original.__doc__, original
        self.nin, self.nout, self.identity = original.nin, original.nout, original.identity
        self.reduce = standing_for(f"{name}.reduce", original.reduce, self._reduce)
        self.accumulate = standing_for(f"{name}.accumulate", original.accumulate, self._accumulate)
        self.outer = standing_for(f"{name}.outer", original.outer, self._outer)
        self.at = standing_for(f"{name}.at", original.at, self._at)
        self.reduceat = lacking(f"{name}.reduceat", original.reduceat)

    def __repr__(self) -> str:
        return f"<ufunc '{self.__name__}'>"

    def __reduce__(self) -> str:
        return self.__name__

    def _call(self, *arguments: ArrayLike, **options: Anything) -> Anything:
        # Numbers alone give one of NumPy's scalars, which is a Python number too.
        if "out" not in options and all(map(is_number, arguments)):
            return self._original(*arguments, **options)
        try:
            return self._with_options(arguments, **options)
        except Unsupported as error:
            reason = str(error)
        return fall_back(self.__name__, reason, self._original, arguments, options)

    def _with_options(
        self,
        arguments: Sequence[ArrayLike],
        out: Anything = None,
        where: ArrayLike = True,
        dtype: DTypeLike = None,
        casting: str = "same_kind",
        order: str = "K",
        subok: bool = True,
        **others: object,
    ) -> ndarray:
        if others or not self.nin <= len(arguments) <= self.nin + 1:
            raise Unsupported("it does not take these arguments")
        operands = [as_operand(each) for each in arguments[: self.nin]]
        if dtype is not None or not any(map(is_ours, operands)):
            given = [type(each) if type(each) in (int, float, complex) else as_array(each).dtype for each in operands]
            wanted = (*[None] * self.nin, None if dtype is None else numpy.dtype(dtype))
            types = self._original.resolve_dtypes((*given, None), signature=wanted, casting=casting)
            operands = [as_array(each, needed) for each, needed in zip(operands, types, strict=False)]
        result = self._apply(operands[0], operands[-1])
        out = arguments[self.nin] if len(arguments) > self.nin else out
        (out,) = out if isinstance(out, tuple) else (out,)
        if out is None:
            return result
        if where is True:
            return write_out(out, result, casting)
        np.copyto(as_target(out), result, casting, where)
        return as_target(out)

    def _reduce(self, array: ArrayLike, axis: Axes = 0, dtype: DTypeLike = None, **options: object) -> ndarray:
        if self.__name__ not in _REDUCTIONS:
            raise Unsupported("vgpu has no such reduction")
        result: ndarray = getattr(np, _REDUCTIONS[self.__name__])(as_array(array, dtype), axis, **options)
        return result if dtype is None else cast(result, dtype)

    def _accumulate(self, array: ArrayLike, axis: int = 0, dtype: DTypeLike = None) -> ndarray:
        scans: dict[str, Function] = {
            "add": np.cumsum,
            "multiply": np.cumprod,
            "maximum": _core.cummax,
            "minimum": _core.cummin,
        }
        if self.__name__ not in scans:
            raise Unsupported("vgpu has no such scan")
        result: ndarray = scans[self.__name__](as_array(array, dtype), axis)
        return result if dtype is None else cast(result, dtype)

    def _outer(self, a: ArrayLike, b: ArrayLike, /, **options: object) -> ndarray:
        second = as_array(b)
        return self(as_array(a)[(..., *[None] * second.ndim)], second, **options)

    def _at(self, a: ArrayLike, indices: Key, b: ArrayLike, /) -> None:
        target, terms = as_target(a), writeable(as_array(b))
        if self.__name__ not in ("add", "subtract") or target.dtype.kind == "b":
            raise Unsupported("only sums and differences are scattered")
        if not numpy.can_cast(terms.dtype, target.dtype, "same_kind") and terms.dtype.kind not in "iu":
            raise Unsupported("the terms are of another kind than the array")
        terms = cast(terms, target.dtype)
        _core.add_at(target, indices, terms if self.__name__ == "add" else -terms)


class HostUfunc:
    """One of NumPy's ufuncs that vgpu lacks."""

    def __init__(self, original: Anything) -> None:
        self._original, self.__doc__ = original, original.__doc__

    def __call__(self, *arguments: object, **options: object) -> Anything:
        return lacking(self._original.__name__, self._original)(*arguments, **options)

    def __getattr__(self, name: str) -> Anything:
        member = getattr(self._original, name)
        return lacking(f"{self._original.__name__}.{name}", member) if callable(member) else member


def resolve_dtypes(name: str, operands: Sequence[DType | type]) -> tuple[DType, ...]:
    """The types that a ufunc converts its operands to, and then that of its result."""
    return tuple(getattr(numpy, name).resolve_dtypes((*operands, None)))


def check_output_type(name: str, result: DType, target: DType) -> None:
    if not numpy.can_cast(result, target, "same_kind"):
        raise TypeError(f"cannot cast the output of '{name}' from {result} to {target} with the rule 'same_kind'")


def _repeats_sequence(count: object, sequence: object) -> bool:
    return is_ours(count) and count._is_scalar and count.dtype.kind in "iu" and isinstance(sequence, list | tuple | str)


def apply_operator(name: str, a: Anything, b: Anything, out: ndarray | None) -> Anything:
    """An operator with an operand that is neither a number nor one of our arrays."""
    if any(getattr(type(each), "__array_ufunc__", True) is None for each in (a, b)):
        return NotImplemented
    if name == "multiply" and (_repeats_sequence(a, b) or _repeats_sequence(b, a)):
        return NotImplemented
    try:
        return getattr(np, name)._with_options((a, b), out)
    except Unsupported as error:
        reason = str(error)
    operation = getattr(operator, f"__{'' if out is None else 'i'}{_OPERATORS[name]}__")
    return fall_back(name, reason, operation, (a, b), {})
