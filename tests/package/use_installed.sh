#!/usr/bin/env bash
# use_installed.sh <build folder> installs that build, moves it, and builds and runs programs against it.
set -euo pipefail
unset DISPLAY WAYLAND_DISPLAY
program=$(cd "$(dirname "$0")/program" && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

cmake --install "$1" --prefix "$scratch/first" >/dev/null
prefix=$scratch/moved
mv "$scratch/first" "$prefix"
libdir=$(dirname "$(find "$prefix" -name pkgconfig)")

echo "With find_package"
cmake -S "$program" -B "$scratch/build" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" --log-level=WARNING
cmake --build "$scratch/build" --parallel 1
ctest --test-dir "$scratch/build" --output-on-failure --no-tests=error

echo "With pkg-config"
# shellcheck disable=SC2046,SC2086 # These are lists of flags.
"${CXX:-c++}" ${CXXFLAGS:-} -std=c++20 "$program/heat.cpp" -o "$scratch/heat" \
    $(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --cflags --libs vgpu)
LD_LIBRARY_PATH=$libdir "$scratch/heat"

if [[ -e $1/bin/vgpu ]]; then
    echo "The command"
    "$prefix/bin/vgpu" --version | grep -F "$(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --modversion vgpu)"
fi

echo "Symbols that would meet those of a program's own glad, spdlog, stb or older JSON library"
symbols=$(nm --extern-only --demangle "$libdir"/libvgpu*)
grep -q 'vgpu::zeros' <<<"$symbols"
! grep -E ' [A-Za-z] (glad|GLAD|stbi)|\b(spdlog::|nlohmann::(basic_json|detail))' <<<"$symbols"
