# shellcheck shell=bash
# Sourced by the other scripts: finding or installing what gridlens needs. Everything that it says goes to stderr.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
private_toolkit=$root/build/toolkit
usual_toolkits=(/usr/local/cuda /opt/cuda "$private_toolkit" "${XDG_DATA_HOME:-${HOME:-}/.local/share}/gridlens/toolkit")

# shellcheck disable=SC2034 # the other scripts read these
{
    build=${GRIDLENS_BUILD:-$root/build}
    # GLEW needs libopengl-dev, which Ubuntu 22.04 does not install with it.
    build_packages=(gcc g++ make cmake ninja-build pkg-config libglfw3-dev libglew-dev libegl-dev libgl-dev
        libopengl-dev libgl1-mesa-dri libglib2.0-dev libdw-dev libzstd-dev liblz4-dev libstb-dev libexif-dev
        libjansson-dev fonts-dejavu-core)
    test_packages=(libcmocka-dev python3-pytest python3-numpy python3-pil python3-venv python3-dev xvfb xauth xdotool
        groff-base dpkg-dev file patch)
}

say() {
    printf 'gridlens: %s\n' "$*" >&2
}

have() {
    command -v "$1" >/dev/null
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif have sudo; then
        sudo "$@"
    else
        say "there is no sudo here. As root, run: $*"
        exit 2
    fi
}

missing_packages() {
    local package
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) =~ ^installed ]] || echo "$package"
    done
}

install_packages() {
    have apt-get || return 0 # elsewhere, CMake names whatever is missing
    local missing
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    if ((EUID == 0)) || have sudo; then
        as_root apt-get update -qq >&2 || say "some package lists could not be updated; going on with the rest"
    fi
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# Whether this is an nvcc that gridlens can use. Ubuntu 22.04 and Debian 12 package CUDA 11, which is too old.
is_recent() {
    [[ -x $1 && $("$1" --version 2>/dev/null) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12))
}

# Puts the first recent nvcc ahead of any other on PATH, where CMake, gridlens and the tests look for it.
find_toolkit() {
    local nvcc folder candidates
    mapfile -t candidates < <(type -aP nvcc)
    for folder in "${CUDAToolkit_ROOT:-}" "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${usual_toolkits[@]}"; do
        [[ $folder ]] && candidates+=("$folder/bin/nvcc")
    done
    for nvcc in "${candidates[@]}"; do
        is_recent "$nvcc" || continue
        [[ $nvcc == "$(type -P nvcc)" ]] || export PATH=${nvcc%/*}:$PATH
        return
    done
    return 1
}

# The distributions' own toolkit is never installed. It brings the Linux driver's libraries, which can clash with an
# installed driver, and which hide the one that Windows provides under WSL2.
fetch_toolkit() {
    install_packages python3-venv
    local fetch=(/usr/bin/python3 "$root/scripts/fetch_toolkit.py") compiler
    compiler=$("${fetch[@]}" --compiler) && install_packages "$compiler" && "${fetch[@]}" "$private_toolkit" >&2
}

need_toolkit() {
    find_toolkit && return
    have nvcc && say "passing over $(type -P nvcc), since it is not from CUDA 12 or later"
    fetch_toolkit && find_toolkit && return
    say "nvcc from CUDA 12 or 13 is needed, even with no GPU. Run this again to try fetching it once more, or set
CUDA_HOME to a toolkit that you have installed by NVIDIA's \"CUDA Installation Guide for Linux\"."
    exit 2
}

# configure FOLDER [CMAKE OPTION]...
configure() {
    local folder=$1 options=() cached progress
    shift
    need_toolkit
    # The folder remembers its toolkit, which may be too old or gone.
    cached=$(sed -n 's/^CUDAToolkit_NVCC_EXECUTABLE:[A-Z]*=//p' "$folder/CMakeCache.txt" 2>/dev/null) || true
    is_recent "$cached" || options=(-U 'CUDA*')
    have ninja && export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} # which only a new folder heeds
    # Only CMake's progress lines name a missing library, so they are shown if it fails.
    progress=$(cmake -S "$root" -B "$folder" "${options[@]}" "$@") && return
    echo "$progress" >&2
    return 1
}
