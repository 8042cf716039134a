#!/bin/sh
# Runs a command, then passes every shader that it used through Khronos's reference compiler.
# Drivers accept some GLSL that is not valid, and the next driver may not.
set -eu

VGPU_DUMP=$(mktemp -d)
export VGPU_DUMP
"$@"

if ! glslangValidator "$VGPU_DUMP"/*.comp >"$VGPU_DUMP/log"; then
    grep -B1 ERROR "$VGPU_DUMP/log"
    echo "The shaders are kept in $VGPU_DUMP"
    exit 1
fi
rm -r "$VGPU_DUMP"
