"""The benchmark's comparison must pass every workload, and fail ones that are plausibly wrong."""

import functools
import json
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "bench"))

import agreement
import python_peers
from loops import SINGLE_CALLS
from python_peers import SOLVERS
from solvers import RANDOM
from spectra import SPECTRA
from workloads import WORKLOADS

BENCH_VGPU = sys.argv.pop(1)
SIZE = 128


def our_samples(*arguments):
    command = [BENCH_VGPU, *map(str, arguments), "--untimed"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["samples"]


def disagreement(workload, form):
    ours = our_samples(workload, SIZE)
    outputs = form(np, *python_peers.inputs_of(workload, SIZE))
    return agreement.disagreement(ours, python_peers.samples_of(outputs, np.asarray))


def solved_by_numpy(name, size, steps):
    solver = SOLVERS[name](size, steps)
    state = python_peers.repeated(functools.partial(solver.step, np), steps)(*solver.start)
    return python_peers.samples_of(state[: len(state) - solver.constants], np.asarray)


class Agreement(unittest.TestCase):
    def test_every_form_of_every_workload_agrees(self):
        for workload, (_, forms) in WORKLOADS.items():
            for form in python_peers.forms_for(np, forms):
                with self.subTest(workload=workload, form=form.__name__):
                    self.assertEqual(disagreement(workload, form), "")

    def test_every_solver_agrees(self):
        for name in SOLVERS:
            sizes = {"multigrid": 33, "multigrid_red_black": 33, "option": 4096, "kmeans": 2000, "particles": 20_000,
                     "small_solves": 3}
            size = sizes.get(name, 36)
            compare = agreement.disagreement_in_distribution if name in RANDOM else agreement.disagreement
            with self.subTest(solver=name):
                libraries = SOLVERS[name](size, 1).libraries
                if libraries == ("cupy",):  # A sparse product, whose peer here would be SciPy.
                    continue
                once = name in SINGLE_CALLS or libraries == ("numpy",) or (name in SPECTRA and name != "spectral_flow")
                steps, style = (1, "once") if once else (5, "iterate")
                self.assertEqual(compare(our_samples(name, size, steps, style), solved_by_numpy(name, size, steps)), "")

    def test_other_distributions_disagree(self):
        ours = our_samples("option", 4096, 20, "iterate")
        theirs = solved_by_numpy("option", 4096, 2)
        self.assertIn("where vgpu has", agreement.disagreement_in_distribution(ours, theirs))

    def test_wrong_programs_disagree(self):
        wrong = {
            "transpose": lambda xp, a: (a,),
            "sort": lambda xp, a: (a,),
            "matmul": lambda xp, a, b: (b @ a,),
            "mlp": lambda xp, x, labels, *parameters: parameters,
            "cumsum": lambda xp, a: (xp.cumsum(a) - a,),
            "swarm": lambda xp, t, w: (WORKLOADS["swarm"][1][0](xp, t, w)[0], w),
        }
        for workload, form in wrong.items():
            with self.subTest(workload=workload):
                self.assertIn("where vgpu has", disagreement(workload, form))

    def test_each_layer_must_learn(self):
        learn = WORKLOADS["mlp"][1][0]
        for frozen in range(4):

            def partly(xp, *state, frozen=frozen):
                return [state[2 + k] if k == frozen else p for k, p in enumerate(learn(xp, *state))]

            self.assertIn(f"output {frozen} ", disagreement("mlp", partly))


if __name__ == "__main__":
    unittest.main()
