import ast
import itertools
from pathlib import Path

import numpy
import pytest
from comparing import assert_same

import vgpu.numpy as np

LINES = [line for line in Path(__file__).with_name("calls.txt").read_text().splitlines() if line and line[0] != "#"]
TYPES = ["bool", "uint8", "int16", "int64", "uint64", "float16", "float32", "float64", "complex64"]
UFUNCS = sorted({each.__name__ for each in vars(np).values() if isinstance(each, np.ufunc)})


def inputs(module):
    rng = numpy.random.default_rng(7)
    a = rng.normal(size=(4, 6))
    arrays = {
        "a": a,
        "m": a > 0,
        "s": rng.normal(size=(4, 4)),
        "t": rng.normal(size=(2, 3, 4)),
        "v": rng.normal(size=6),
        "f": rng.normal(size=6).astype("f4"),
        "z": rng.normal(size=6) + 1j * rng.normal(size=6),
        "n": numpy.array([1, numpy.nan, 2, numpy.inf, -numpy.inf, numpy.nan]),
        "i": numpy.array([3, 1, 2, 0]),
        "u": numpy.array([1, 200, 3, 255], "u1"),
    }
    return {"np": module} | {name: module.array(values) for name, values in arrays.items()}


def run(line, module):
    *statements, last = ast.parse(line).body
    names = inputs(module)
    exec(compile(ast.Module(statements, []), "calls.txt", "exec"), names)
    return eval(ast.unparse(last), names) if isinstance(last, ast.Expr) else exec(ast.unparse(last), names)


def public_type(error):
    return next(kind for kind in type(error).__mro__ if not kind.__module__.startswith("numpy._"))


@pytest.mark.parametrize("line", LINES)
def test_a_line_does_what_it_does_in_numpy(line):
    try:
        expected = run(line, numpy)
    except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError) as error:
        assert "), " not in line or ";" in line or line.count("np.") <= 1, "a line of many calls must not raise"
        with pytest.raises(public_type(error)) as raised:
            run(line, np)
        assert not isinstance(raised.value, NotImplementedError)
        return
    assert expected is not None
    ours = run(line, np)
    if not isinstance(expected, tuple):
        ours, expected = (ours,), (expected,)
    for k, (part, wanted) in enumerate(zip(ours, expected, strict=True)):
        assert_same(part, wanted, f"part {k}")


@pytest.mark.parametrize("name", UFUNCS)
def test_a_ufunc_has_numpys_types(name, fallbacks):
    original, ufunc = getattr(numpy, name), getattr(np, name)
    arrays = [numpy.array([0, 1, 3, 2]).astype(each) for each in TYPES]
    others = [*(a[::-1] for a in arrays), True, 2, 1.5, 1j, numpy.float64(2), numpy.int8(2)]
    pairs = itertools.chain(itertools.product(arrays, others), itertools.product(others[len(arrays) :], arrays))
    for operands in pairs if ufunc.nin == 2 else zip(arrays):
        ours = [np.asarray(each) if isinstance(each, numpy.ndarray) else each for each in operands]
        try:
            with numpy.errstate(all="ignore"):
                expected = original(*operands)
        except TypeError:
            with pytest.raises(TypeError):
                ufunc(*ours)
            continue
        # A complex function of a pole may have NaN in its other part.
        is_kept = numpy.isfinite(expected) | (expected.dtype.kind != "c")
        assert_same(ufunc(*ours)[is_kept], expected[is_kept], f"{name}{operands}")
