"""The calls that trace a function: it is called once, with arrays that stand for its arguments."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import ParamSpec, TypeVar, cast

from . import _core
from ._types import Anything, Function
from .numpy import ndarray
from .numpy._conversion import as_array
from .numpy._host import is_ours, numpy

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_MOST_RECORDINGS = 64


def _leaves(tree: Anything) -> Iterator[Anything]:
    """A tree is an array, a number, or a tuple, list or dict of trees."""
    if isinstance(tree, tuple | list | dict):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _leaves(branch)
    else:
        yield tree


def _in_form_of(tree: Anything, leaves: Sequence[object]) -> Anything:
    rest = iter(leaves)

    def rebuilt(part: Anything) -> Anything:
        if isinstance(part, dict):
            return {name: rebuilt(branch) for name, branch in part.items()}
        if isinstance(part, tuple | list):
            return getattr(type(part), "_make", type(part))(map(rebuilt, part))
        return next(rest)

    return rebuilt(tree)


def _arrays(name: str, tree: Anything) -> list[ndarray]:
    if tree is None:
        raise TypeError(f"{name}: the function has no return, but must return arrays")
    return [as_array(leaf) for leaf in _leaves(tree)]


def iterate_indexed(steps: int, body: Function, *state: Anything) -> Anything:
    """Like `iterate`, but the body's first argument is the step's number, as an array."""

    def step(arrays: Sequence[ndarray]) -> list[ndarray]:
        return _arrays("iterate", body(arrays[0], *_in_form_of(state, arrays[1:])))

    last = _in_form_of(state, _core.iterate(steps, step, _arrays("iterate", state)))
    return last[0] if len(state) == 1 else last


def iterate(steps: int, body: Function, *state: Anything) -> Anything:
    """Repeats `state = body(*state)`, and gives the last state.

    The body is traced once, so what it captures is constant and it cannot read its arguments. They are copies, which it
    may change and return. They must keep their shapes and types.
    """
    return iterate_indexed(steps, lambda _, *now: body(*now), *state)


def value_and_grad(function: Function, parameters: Anything) -> tuple[ndarray, Anything]:
    """`function(parameters)`, which must be one float, and its gradient.

    The parameters are an array, or a tuple, list or dict of them. The gradient has the same form.
    """
    value, gradients = _core.value_and_grad(
        lambda watched: _arrays("value_and_grad", function(_in_form_of(parameters, watched))),
        _arrays("value_and_grad", parameters),
    )
    return value, _in_form_of(parameters, gradients)


def stop_gradient(a: ndarray) -> ndarray:
    """`a` as a constant."""
    return _core.stop_gradient(a)


def _is_array(leaf: object) -> bool:
    return is_ours(leaf) or type(leaf) is numpy.ndarray


class _Recording:
    """A function's operations, for one set of the arguments that are not arrays."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._recordings = _core.Recordings()
        self._result_forms: dict[object, Anything] = {}

    def __call__(self, arguments: tuple[Anything, dict[str, Anything]], leaves: Sequence[Anything]) -> Anything:
        arrays = [as_array(leaf) for leaf in leaves if _is_array(leaf)]
        kinds = tuple((a.shape, a.dtype) for a in arrays)

        def trace(stand_ins: Sequence[ndarray]) -> list[ndarray]:
            rest = iter(stand_ins)
            for a in stand_ins:
                a.setflags(write=False)
            positional, named = _in_form_of(arguments, [next(rest) if _is_array(leaf) else leaf for leaf in leaves])
            result = self._function(*positional, **named)
            results = _arrays("compile", result)
            self._result_forms[kinds] = _in_form_of(result, [None] * len(results))
            return results

        results = self._recordings.call(trace, arrays)
        return _in_form_of(self._result_forms[kinds], results)


def compile(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """A function that does the same, but records its operations only once for each set of shapes and types.

    It cannot read or change its arrays, and what it captures is constant. Each new value of an argument that is no
    array records it again, so pass a number that changes as an array.
    """
    recording_for = functools.lru_cache(_MOST_RECORDINGS)(lambda *_: _Recording(function))

    @functools.wraps(function)
    def call(*positional: object, **named: object) -> Anything:
        leaves = list(_leaves((positional, named)))
        form = repr(_in_form_of((positional, named), [None] * len(leaves)))
        constants = [None if _is_array(leaf) else (type(leaf), leaf) for leaf in leaves]
        return recording_for(form, *constants)((positional, named), leaves)

    return cast("Callable[Parameters, Result]", call)
