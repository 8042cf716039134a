#!/usr/bin/env bash
# wheel.sh <python> <source folder> builds the wheel, installs it elsewhere, and runs the manual's first example with it.
set -euo pipefail

python=$1
source=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# Packaging does not depend on optimisation, which takes most of a build's time.
"$python" -m pip wheel --quiet --no-deps --no-build-isolation --no-index \
    --config-settings=cmake.define.CMAKE_CXX_FLAGS_RELEASE=-DNDEBUG "$source"
"$python" -m pip install --quiet --no-deps --no-index --root-user-action=ignore --target site vgpu-*.whl
[[ -f site/vgpu/_core.pyi && -f site/vgpu/py.typed && -f site/vgpu_cache/__init__.py ]]

awk '/^```python/ { inside = 1; next } inside && /^```/ { exit } inside' "$source/docs/python.md" >example.py
PYTHONPATH=site VGPU_DEVICE=cpu VGPU_CACHE_DIR=$folder/cache "$python" example.py | tee output
grep -q '^#version' output
tail -1 output | grep -qE '^0\.000397[0-9]* 0$'
