import subprocess
import sys
from pathlib import Path

import pytest
from running import python

SOLVERS = sorted(Path(__file__).with_name("solvers").glob("*.py"))


def numbers_in(result):
    return [float(word) for word in result.stdout.split()]


@pytest.mark.parametrize("script", SOLVERS, ids=lambda path: path.stem)
def test_a_solver_runs_unchanged_and_agrees_with_numpy(script):
    ours = python("-m", "vgpu", "--report", script)
    assert numbers_in(ours) == pytest.approx(numbers_in(python(script)), rel=1e-8, abs=1e-12)
    assert "Calls that ran in NumPy: none" in ours.stderr
    assert "dispatches: 0\n" not in ours.stderr


def test_only_the_scripts_own_files_get_vgpu(tmp_path):
    installed = tmp_path / "venv" / "site-packages"
    installed.mkdir(parents=True)
    (installed / "library.py").write_text("import numpy")
    (tmp_path / "helper.py").write_text("from numpy import *\nfrom numpy.linalg import norm")
    (tmp_path / "main.py").write_text(f"""
import sys
sys.path.append({str(installed)!r})
import numpy.fft, helper, library, numpy.typing as npt
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial import Polynomial
print(numpy.__name__, library.numpy.__name__, helper.zeros.__module__, helper.norm.__module__, helper.pi)
print(sliding_window_view.__module__, Polynomial([1, 2])(3), npt.NDArray.__name__, __name__, *sys.argv[1:])
""")
    assert python("-m", "vgpu", tmp_path / "main.py", "--report", "x").stdout.split() == [
        *("vgpu.numpy", "numpy", "vgpu.numpy", "vgpu.numpy.linalg", "3.141592653589793"),
        *("vgpu.numpy.lib.stride_tricks", "7.0", "NDArray", "__main__", "--report", "x"),
    ]


def test_float32_stands_for_float64_everywhere(tmp_path):
    (tmp_path / "main.py").write_text("""
import numpy as np
i = np.arange(4)
made = np.zeros(2), np.array([1.5]), i / 2, i.mean(), np.linspace(0, 1), np.sqrt(i), i.astype(np.float64), np.hanning(3)
made += np.ones(2) * np.float64(2), np.random.rand(2), np.random.default_rng(1).random(2)
made += np.fft.fft(i).real, i * np.ones(4)
print(*{str(a.dtype) for a in made}, (i * 1j).dtype, np.zeros(1, complex).dtype, i.dtype)
""")
    assert python("-m", "vgpu", "--float32", tmp_path / "main.py").stdout == "float32 complex64 complex64 int64\n"


def test_a_missing_script_and_an_exit_status_are_reported(tmp_path):
    def run(script):
        return subprocess.run([sys.executable, "-m", "vgpu", script], capture_output=True, text=True)

    assert "there is no file" in run(tmp_path / "none.py").stderr
    (tmp_path / "main.py").write_text("raise SystemExit(3)")
    assert run(tmp_path / "main.py").returncode == 3
