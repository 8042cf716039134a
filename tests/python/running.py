"""Runs Python in a process of its own."""

import subprocess
import sys
import textwrap


def python(*arguments, **options):
    result = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )
    assert result.returncode == 0, result.stderr
    return result


def output_of(program):
    return python("-c", "import vgpu, vgpu.numpy as np\n" + textwrap.dedent(program)).stdout.strip()
