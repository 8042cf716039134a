#!/bin/sh
# Runs a command, then passes every shader that it used through Khronos's reference compiler.
# Drivers accept some GLSL that is not valid, and the next driver may not.
set -eu

VGPU_DUMP=$(mktemp -d)
export VGPU_DUMP
"$@"

# NVIDIA's compiler rounds the doubles of a private array to floats if a loop's counter indexes it.
has_no_counter_in_doubles() {
    awk '
        FNR == 1 { split("", arrays); split("", counters) }
        /^ *(double|dvec4) [a-z_0-9]+\[[0-9]+\];/ { sub(/\[.*/, "", $2); arrays[$2] }
        /^ *double\[[0-9]+\] / { sub(/;/, "", $2); arrays[$2] }
        $1 == "for" { counters[$3] }
        $1 == "const" { delete counters[$3] }
        {
            for (array in arrays) for (counter in counters) {
                if (index($0, array "[" counter "]")) { print FILENAME "\nERROR: a counter indexes doubles:" $0; found = 1 }
            }
        }
        END { exit found }' "$@"
}

if ! { glslangValidator "$VGPU_DUMP"/*.comp && has_no_counter_in_doubles "$VGPU_DUMP"/*.comp; } >"$VGPU_DUMP/log"; then
    grep -B1 ERROR "$VGPU_DUMP/log"
    echo "The shaders are kept in $VGPU_DUMP"
    exit 1
fi
rm -r "$VGPU_DUMP"
