"""Random programs of views, aliases and writes run side by side in NumPy and in vgpu."""

import os
import random

import numpy
import pytest
from comparing import assert_same

import vgpu.numpy as np

PROGRAMS = int(os.environ.get("VGPU_TEST_PROGRAMS", "150"))


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.theirs, self.ours = {"np": numpy}, {"np": np}
        self.lines, self.names = [], []
        dtype = self.random.choice(["int32", "int32", "float32", "complex64"])
        for _ in range(2):
            shape = tuple(self.random.randint(1, 5) for _ in range(self.random.randint(1, 3)))
            self.define(f"np.arange({numpy.prod(shape)}).astype('{dtype}').reshape({shape}).copy()")

    def run(self, line):
        self.lines.append(line)
        exec(line, self.theirs)
        exec(line, self.ours)

    def define(self, expression):
        name = f"x{len(self.names)}"
        self.run(f"{name} = {expression}")
        self.names.append(name)

    def value(self, expression):
        return eval(expression, self.theirs)

    def subscript(self, extent):
        bound = lambda: self.random.choice(["", "", self.random.randint(-extent - 1, extent + 1)])  # noqa: E731
        if extent > 0 and self.random.random() < 0.3:
            return str(self.random.randrange(-extent, extent))
        return f"{bound()}:{bound()}:{self.random.choice([1, 1, 1, 2, -1, -2])}"

    def sliced(self, name):
        parts = [self.subscript(extent) for extent in self.value(name).shape]
        if len(parts) < 4 and self.random.random() < 0.2:
            parts.insert(self.random.randint(0, len(parts)), "None")
        return f"{name}[{', '.join([*parts, '...'])}]"

    def derived(self, name):
        a = self.value(name)
        forms = [name, f"{name}.T", f"{name}.copy()", f"{name}.reshape(-1)", f"{name}.ravel()", f"{name}.squeeze()"]
        forms += [self.sliced(name)] * 4 + [f"{name}.reshape({a.shape[::-1]})", f"{name}.real"]
        forms += [f"np.array({name} + 1, order='C')", f"np.asarray({name})"]
        if a.ndim > 1:
            forms += [f"np.moveaxis({name}, 0, -1)", f"np.rot90({name})", f"{name}.diagonal()"]
        if a.dtype.kind == "c":
            forms += [f"{name}.imag"] * 2
        return self.random.choice(forms)

    def source_for(self, target):
        """NumPy leaves the result open for some overlaps of an assignment, so those are copied."""
        wanted = self.value(target)
        for _ in range(30):
            source = self.derived(self.random.choice(self.names))
            given = self.value(source)
            if given.shape in (wanted.shape, wanted.shape[-1:]) and numpy.can_cast(given.dtype, wanted.dtype):
                return source
        return str(self.random.randint(1, 9))

    def write(self, name):
        a, target = self.value(name), self.sliced(name)
        source, number = self.source_for(target), self.random.randint(1, 9)
        forms = [f"{target} = +{source}", f"{target} += {source}", f"{name} -= {number}", f"{name}.fill({number})"]
        forms += [f"np.subtract({source}, {target}, out={target})", f"{name}[{name}.real > {number}] -= 3"]
        if a.ndim > 0 and a.size > 0:
            rows = [self.random.randrange(len(a)) for _ in range(3)]
            element = tuple(self.random.randrange(extent) for extent in a.shape)
            forms += [f"{name}[{rows}] = {number}", f"np.add.at({name}, {rows}, {number})"]
            forms += [f"{name}[{element}] += {number}", f"{name}.flat[::2] = {number}"]
            forms += [f"{name}[1:] = {name}[:-1]", f"{name}[...] = {name}[::-1]"]
        self.run(self.random.choice(forms))

    def step(self):
        name, kind = self.random.choice(self.names), self.random.random()
        assert self.ours[name].flags.writeable == self.theirs[name].flags.writeable
        if kind < 0.45 or not self.theirs[name].flags.writeable:
            self.define(self.derived(name))
        elif kind < 0.9:
            self.write(name)
        else:
            self.check(name)

    def check(self, name):
        assert_same(self.ours[name], self.theirs[name], "\n".join([*self.lines, name]))


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_a_random_program_leaves_the_same_arrays(seed):
    program = Program(seed)
    for _ in range(30):
        program.step()
    for name in program.names:
        program.check(name)
