"""Runs a script whose own `import numpy` gets `vgpu.numpy`. Installed libraries keep the real one."""

from __future__ import annotations

import argparse
import builtins
import functools
import runpy
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType

import vgpu
from vgpu import _core


def redirect_imports(folder: Path) -> None:
    """For the files in this folder and below, unless they are installed there."""
    plain_import = builtins.__import__

    @functools.cache
    def is_own(file: str) -> bool:
        path = Path(file).resolve()
        return path.is_relative_to(folder) and not {"site-packages", "dist-packages"} & {
            *path.relative_to(folder).parts
        }

    def import_module(
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        module = plain_import(name, globals, locals, fromlist, level)
        top, *rest = name.split(".")
        file = globals.get("__file__") if top == "numpy" and level == 0 and globals else None
        if not isinstance(file, str) or not is_own(file) or any(part.startswith("_") for part in rest):
            return module
        return functools.reduce(getattr, rest if fromlist else [], vgpu.numpy)

    builtins.__import__ = import_module


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m vgpu", description=__doc__)
    parser.add_argument("--float32", action="store_true", help="use float32 for float64, which small GPUs lack")
    parser.add_argument("--report", action="store_true", help="say at the end what ran where")
    parser.add_argument("script", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for the script")
    options = parser.parse_args()
    if not options.script.is_file():
        parser.error(f"there is no file {options.script}")

    folder = options.script.resolve().parent
    sys.argv = [str(options.script), *options.arguments]
    sys.path.insert(0, str(folder))
    _core.set_narrowing(options.float32)
    redirect_imports(folder)
    try:
        runpy.run_path(str(options.script.absolute()), run_name="__main__")
    finally:
        if options.report:
            print(vgpu.report(), end="", file=sys.stderr)


if __name__ == "__main__":
    main()
