#!/bin/sh
# The C compiler for building Mesa. It optimises only the shader compiler, which halves the build.
case "$*" in
    *" -c ../source/src/broadcom/compiler/"* | *" -c ../source/src/compiler/nir/"* | *" -c ../source/src/util/"*)
        exec cc "$@" -O1 ;;
    *) exec cc "$@" ;;
esac
