# shellcheck shell=bash
# What the scripts share: installing packages and building. Their messages go to standard error.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${VGPU_BUILD_DIR:-$root/build}

say() { printf '%s\n' "$@" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }
on_debian() { have dpkg-query && have apt-get; }

# is_present <package> [<kind> <name>] takes the columns of packages.txt.
is_present() {
    if on_debian; then
        [[ $(dpkg-query --show --showformat='${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]
        return
    fi
    case ${2:-} in
        command) have "$3" ;;
        header) printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$3" | c++ -x c++ -E - &>/dev/null ;;
        library) [[ $(c++ -print-file-name="$3" 2>/dev/null) == /* ]] ;;
        module) python3 -c "import $3" 2>/dev/null ;;
    esac
}

apt_install() {
    local as_root=()
    if [[ $(id -u) != 0 ]]; then
        have sudo || die "Packages are missing, and there is no sudo. As root, run:" "  apt-get install $*"
        as_root=(sudo)
    fi
    say "Installing${as_root[*]:+ with sudo}: $*"
    "${as_root[@]}" apt-get update -qq >&2 || say "Going on with the package lists that are here."
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >&2
}

# require <group>... makes sure of those groups of packages.txt.
require() {
    local group package kind name missing=() described=()
    while read -r group package kind name; do
        if [[ -n $group && " $* " == *" $group "* ]] && ! is_present "$package" "$kind" "$name"; then
            missing+=("$package")
            described+=("  the $kind $name (Debian calls it $package)")
        fi
    done <"$root/scripts/packages.txt"
    ((${#missing[@]} > 0)) || return 0
    on_debian || die "These are missing. Please install them with your system's package manager:" "${described[@]}"
    apt_install "${missing[@]}"
}

# A Python that comes earlier in PATH may not see the system's NumPy.
python_with_numpy() { if python3 -c 'import numpy' 2>/dev/null; then echo python3; else echo /usr/bin/python3; fi; }

# Gives a Python with what the package and its tests need, which distributions are too old for. It lives in build/.
python_for_package() {
    local folder=$root/build/python-env list=$root/tests/python/requirements.txt
    if ! cmp --silent "$list" "$folder/requirements.txt"; then
        say "Setting up Python in $folder"
        if have micromamba; then
            micromamba create --quiet --yes --prefix "$folder" --channel conda-forge python=3.12 pip \
                --file <(sed 's/^matplotlib/&-base/' "$list") >&2 || return
        else
            require venv
            python3 -m venv "$folder" && "$folder/bin/pip" install --quiet --requirement "$list" >&2 || return
        fi
        cp "$list" "$folder"
    fi
    echo "$folder/bin/python"
}

# One job per core, as far as memory allows: a Raspberry Pi may have four cores and 1 GB.
job_count() {
    local cores by_memory
    cores=$(nproc)
    by_memory=$(awk '/^MemAvailable/ { print 1 + int($2 / 900000) }' /proc/meminfo)
    echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((by_memory < cores ? by_memory : cores))}"
}

# configure <CMake option>... keeps the generator of a build folder that exists.
configure() {
    local generator=(-G Ninja)
    [[ ! -f $build/CMakeCache.txt ]] || generator=()
    cmake -S "$root" -B "$build" "${generator[@]}" --log-level=WARNING "$@" >/dev/null
}

# Options that compile each target as one file. Reading headers takes most of the time, so that is far quicker.
# shellcheck disable=SC2034
unity=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)

build_target() { cmake --build "$build" --parallel "$(job_count)" --target "$@" >&2; }
