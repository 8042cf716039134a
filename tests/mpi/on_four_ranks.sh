#!/bin/sh
# Usage: on_four_ranks.sh <mpirun> <program> <argument>...
# Runs a program on four ranks of this machine, in a folder of its own.
set -eu

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
mpirun=$1
cp "$2" "$folder/program"
shift 2
cd "$folder"

set -- "$mpirun" -n 4 --oversubscribe --timeout 300 --mca btl self,vader --mca oob_tcp_if_include lo ./program "$@"
# Open MPI is not meant to run as root, which the only user of a container often is.
if [ "$(id -u)" = 0 ]; then
    chown -R nobody .
    set -- setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
fi
HOME=$folder VGPU_CACHE_DIR=$folder/cache VGPU_THREADS=1 "$@"
