"""Runs each workload with vgpu and its peers, checks that they agree, and prints the figures in Markdown."""

import argparse
import importlib.util
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import agreement
import cases
import chart
import python_peers
import solvers

# By workload and peer, where the order of a sum shows.
TOLERANCES = {
    # They add millions of float32 terms in sequence.
    **dict.fromkeys([("cumsum", "NumPy"), ("sum", "Eigen"), ("sum", "xtensor")], 0.02),
    # Residuals cancel, so float32 leaves any library 3e-4 off, and a compiler reorders their terms.
    **{(cycle, peer): 1e-3 for cycle in ("multigrid", "multigrid_red_black") for peer in ("JAX", "torch.compile")},
}
# These rivals are vgpu itself, with the loop in another style.
OWN_RIVALS = {"step by step": "eval", "C++": "for"}


def run(*command, **environment):
    done = subprocess.run(list(map(str, command)), env=os.environ | environment, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def duration(seconds):
    value, unit = (seconds * 1e3, "ms") if seconds >= 5e-5 else (seconds * 1e6, "µs")
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f} {unit}"


class Bench:
    def __init__(self, programs, alone):
        self.programs, self.alone = programs, alone
        self.host = run(programs / "bench_overhead")[0]
        self.on_gpu = self.host["device"] != "cpu"
        self.agreed = True
        # The most that any contestant reaches on a workload that is bound by nothing else.
        self.peak = {"bytes": 0, "flops": 0}

    def ours(self, case, style=None, **environment):
        if (style or case.style) == "python":
            return python_peers.measure(case.workload, case.size, case.steps, self.on_gpu, from_python=True)[0]
        command = (self.programs / "bench_vgpu", case.workload, case.size, case.steps, style or case.style)
        result = run(*command, **environment)[0]
        return result | {"seconds": result["first_call"]} if case.first_call else result

    def peers(self, case):
        """The result of each peer in its fastest form, fastest first."""
        if case.rival in OWN_RIVALS:
            return [self.ours(case, OWN_RIVALS[case.rival]) | {"peer": case.rival}]
        if self.alone:
            return []
        results = list(python_peers.measure(case.workload, case.size, case.steps, self.on_gpu))
        if not self.on_gpu:
            results += run(self.programs / "bench_peers", case.workload, case.size, case.steps)
        return sorted(results, key=lambda result: result["seconds"])

    def measure(self, case):
        print(case.label, file=sys.stderr, flush=True)
        ours, peers = self.ours(case), self.peers(case)
        for peer in peers:
            if fault := disagreement(case, ours, peer):
                print(f"  {peer['peer']}: {fault}", file=sys.stderr)
                self.agreed = False
        print("  " + " | ".join(self.row(case, ours, peers)[1:3]), *(peer["peer"] for peer in peers[:1]), file=sys.stderr)
        if case.steps == 1:
            best = min(result["seconds"] for result in (ours, *peers))
            self.peak["bytes"] = max(self.peak["bytes"], 4 * case.floats / best)
            self.peak["flops"] = max(self.peak["flops"], case.flops / best)
        return case, ours, peers

    def row(self, case, ours, peers):
        seconds = ours["seconds"] / case.steps
        work, kind = (case.flops, "flops") if case.flops else (4 * case.floats, "bytes")
        share = f"{work / seconds / self.peak[kind]:.0%}" if work and self.peak[kind] else ""
        rival = rival_of(case, peers)
        ratio = rival["seconds"] / ours["seconds"] if rival else 0
        target = f"{case.target:g}{' (missed)' if 0 < ratio < case.target else ''}" if case.target else ""
        others = ", ".join(f"{peer['peer']} {duration(peer['seconds'] / case.steps)}" for peer in ordered(peers, rival))
        memory = f"{ours['peak_bytes'] / 2**20:.1f}" if "peak_bytes" in ours else ""
        return [case.label, duration(seconds), f"{ratio:.2f}" if rival else "", target, share, memory, others]

    def start_up(self):
        with tempfile.TemporaryDirectory() as cache:
            folders = {"VGPU_CACHE_DIR": cache, "MESA_SHADER_CACHE_DIR": cache, "__GL_SHADER_DISK_CACHE_PATH": cache}
            return [self.ours(cases.Case("", "mises", 10_000), **folders) for _ in ("cold", "warm")]

    def report(self, results):
        print(f"{self.host['description']}\n")
        print("| Workload | vgpu | Ratio | Target | Of peak | MiB | Peers |\n|---|---|---|---|---|---|---|")
        for result in results:
            print("| " + " | ".join(self.row(*result)) + " |")
        arithmetic = f" and {self.peak['flops'] / 1e12:.1f} TFLOP/s" if self.peak["flops"] else ""
        print(f"\n- Peak: {self.peak['bytes'] / 1e9:.0f} GB/s{arithmetic}." if self.peak["bytes"] else "")
        for state, times in zip(("cold", "warm"), self.start_up()):
            opening, first = duration(times["start_up"]), duration(times["first_call"])
            print(f"- Start-up with a {state} cache: {opening} to open the device, and {first} for the first result.")
        print(f"- Recording an operation: {self.host['record'] * 1e9:.0f} ns.")
        print(f"- A cached evaluation of ten operations, without their recording: {duration(self.host['evaluate'])}.")
        plans = ", ".join(f"{duration(seconds)} for {int(nodes):,}" for nodes, seconds in self.host["plan"].items())
        print(f"- Planning, preparing and running a new graph: {plans} nodes.")


def disagreement(case, ours, peer):
    if case.workload in solvers.RANDOM:
        return agreement.disagreement_in_distribution(ours["samples"], peer["samples"])
    tolerance = TOLERANCES.get((case.workload, peer["peer"]), agreement.TOLERANCE)
    return agreement.disagreement(ours["samples"], peer["samples"], tolerance)


def rival_of(case, peers):
    return next((peer for peer in peers if case.rival in ("", peer["peer"])), None)


def ordered(peers, rival):
    return sorted(peers, key=lambda peer: peer is not rival)


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__ + " VGPU_DEVICE picks the device.")
    parser.add_argument("programs", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--only", default="", metavar="TEXT", help="run the workloads whose label has this text")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the headline ratios as SVG")
    parser.add_argument("--alone", action="store_true", help="leave out the peers, which take most of the time")
    options = parser.parse_args()

    bench = Bench(options.programs, options.alone)
    chosen = [case for case in (cases.GPU if bench.on_gpu else cases.CPU) if options.only in case.label]
    if not importlib.util.find_spec("vgpu"):
        print("The rows from Python are left out, since vgpu's package is not installed.", file=sys.stderr)
        chosen = [case for case in chosen if case.style != "python"]
    if not chosen:
        parser.error(f"no workload has '{options.only}' in its label")
    results = [bench.measure(case) for case in chosen]
    bench.report(results)
    if options.chart:
        rivals = [(case, ours, rival_of(case, peers)) for case, ours, peers in results if case.headline or not bench.on_gpu]
        bars = [(case.label, rival["seconds"] / ours["seconds"], rival["peer"]) for case, ours, rival in rivals if rival]
        options.chart.write_text(chart.draw(f"Speed over the peer: {bench.host['description'].split(',')[0]}", bars))
    sys.exit(0 if bench.agreed else "Some results differ: see above.")


if __name__ == "__main__":
    main()
