"""Checks what one GPU's shader compiler makes of the kernels of the examples and the benchmark.

The GPU is absent, and executes nothing. So every example must also fail its own check.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "bench"))

import cases

MOST_SECONDS = 2
TINY_GRID = 64
BEYOND_A_BLOCK = {"difference": 2**25 + 1001, "heat": 5801, "column_sums": 5801}
# The host needs what the GPU computes for them: counts that give shapes, or a matrix for LAPACK.
NEED_RESULTS = {"even_rows", "uneven_rows", "solve64"}
# What each driver prints for a shader: the setting that asks for it, its registers, and its spills.
STATISTICS = {
    "pi": ("V3D_DEBUG=shaderdb", r"(\d+) max-temps", r"(\d+):\d+ spills"),
    "intel": ("INTEL_DEBUG=cs", r"^(SIMD\d+) shader", r"(\d+):\d+ spills"),
    "amd": ("AMD_DEBUG=cs,stats", r" VGPRS: (\d+)", r"Spilled VGPRs: (\d+)"),
}


@dataclass
class Kernel:
    program: str
    schedule: str
    seconds: float = 0
    registers: str = ""
    spills: int = 0

    def faults(self):
        return ["too slow"] * (self.seconds >= MOST_SECONDS) + ["spills"] * (self.spills > 0)


def on_driver(driver, *command, folder, **settings):
    return subprocess.run(
        [ROOT / "scripts/on-driver", driver, *map(str, command)],
        cwd=folder,
        env=os.environ | settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )


def programs(build):
    """The name and the command of each example and each workload, and whether it checks itself."""
    for source in sorted((ROOT / "examples").glob("*.cpp")):
        yield source.stem, [build / "examples" / source.stem], True
    # The CPU's sizes fit a storage block. The GPU's list adds other workloads, and tiny grids.
    covered = {(case.workload, case.style) for case in cases.CPU}
    others = [case for case in cases.GPU if (case.workload, case.style) not in covered or case.size <= TINY_GRID]
    for case in cases.CPU + others:
        if case.workload in NEED_RESULTS or case.style == "python":
            continue
        arguments = [case.workload, min(case.size, cases.M + 1), case.steps, case.style, "--untimed"]
        yield case.label.replace("`", ""), [build / "bench/bench_vgpu", *arguments], False
    for workload, size in BEYOND_A_BLOCK.items():
        yield f"{workload} in windows", [build / "bench/bench_vgpu", workload, size, "--untimed", "--explain"], False


def collect(driver, build, folder):
    """Runs the programs. Gives their kernels by file, and what went wrong."""
    kernels, faults = {}, []
    shaders = folder / "shaders"
    for name, command, checks_itself in programs(build):
        settings = {"VGPU_DEVICE": "gl", "VGPU_TUNE": "off", "VGPU_CACHE_DIR": folder / "cache", "VGPU_DUMP": shaders}
        settings |= {"VGPU_LOST_WORK": "ignore", "MESA_SHADER_CACHE_DIR": folder / "mesa"}
        run = on_driver(driver, *command, folder=folder, **settings)
        if checks_itself and run.returncode != 1:
            faults.append(f"{name} ends with status {run.returncode}, not with a failed check:\n{run.stdout[-500:]}")
        if not checks_itself and run.returncode != 0:
            faults.append(f"{name} does not run:\n{run.stdout[-500:]}")
        if name.endswith("in windows") and "fell back" in run.stdout:
            faults.append(f"{name} leaves the GPU:\n{run.stdout[-500:]}")
        for path in sorted(set(shaders.glob("*.comp")) - kernels.keys()):
            kernels[path] = Kernel(name, re.search(r"^// vgpu (.*) \w+$", path.read_text(), re.MULTILINE)[1])
    return kernels, faults


def check_lost_work(driver, build, folder):
    """The Raspberry Pi's driver reports no lost work, so vgpu itself must notice that nothing ran."""
    settings = {"VGPU_DEVICE": "gl", "VGPU_CACHE_DIR": folder / "cache"}
    run = on_driver(driver, build / "examples/von_mises", folder=folder, **settings)
    return [] if "did not run" in run.stdout else [f"lost work goes unnoticed:\n{run.stdout[-500:]}"]


def measure(driver, build, folder, kernels):
    setting, registers, spills = next(row for family, row in STATISTICS.items() if driver.startswith(family))
    command = ["env", setting, build / "tests/drivers/compile_shaders", *kernels]
    run = on_driver(driver, *command, folder=folder, MESA_SHADER_CACHE_DISABLE="true", VGPU_LOST_WORK="ignore")
    parts = re.split(r"^compiled (\S+) in (\S+) s$", run.stdout, flags=re.MULTILINE)
    reports = list(zip(parts[0:-1:3], parts[1::3], parts[2::3], strict=True))
    if not kernels or len(reports) != len(kernels):
        sys.exit(f"{driver}: {len(reports)} of {len(kernels)} kernels compiled:\n{run.stdout[-2000:]}")
    for report, path, seconds in reports:
        kernel = kernels[Path(path)]
        kernel.seconds = float(seconds)
        # A driver may try several times, and keeps the last.
        kernel.registers = re.findall(registers, report, re.MULTILINE)[-1]
        kernel.spills = int(re.findall(spills, report)[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver")
    parser.add_argument("build", type=Path)
    parser.add_argument("--all", action="store_true", help="list every kernel, not just the ten slowest to compile")
    options = parser.parse_args()
    driver, build = options.driver, options.build.resolve()

    with tempfile.TemporaryDirectory() as folder:
        kernels, faults = collect(driver, build, Path(folder))
        faults += check_lost_work(driver, build, Path(folder)) if driver.startswith("pi") else []
        measure(driver, build, Path(folder), kernels)
    slowest = sorted(kernels.values(), key=lambda kernel: -kernel.seconds)
    lines = [f"{driver}: {len(kernels)} kernels", f"  {'program':44}{'schedule':18}seconds  registers  spills"]
    for place, kernel in enumerate(slowest):
        if options.all or place < 10 or kernel.faults():
            figures = f"{kernel.seconds:7.2f}  {kernel.registers:>9}  {kernel.spills:6}"
            lines.append(f"  {kernel.program:44}{kernel.schedule:18}{figures}  {', '.join(kernel.faults())}".rstrip())
    print("\n".join(lines + faults), flush=True)
    sys.exit(1 if faults or any(kernel.faults() for kernel in slowest) else 0)


if __name__ == "__main__":
    main()
