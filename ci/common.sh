# Sourced by the scripts here, in the repository's root.
# shellcheck shell=bash disable=SC2034

build=${CLSEQ_BUILD:-build}
jobs=${CLSEQ_JOBS:-$(nproc)}

heading() {
    printf '\n== %s (at %d s)\n' "$1" "$SECONDS" >&2
}

# A folder that is configured already keeps its generator.
configure() {
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$build" --log-level=WARNING "$@" >&2
}

run_tests() {
    ctest --test-dir "$build" --parallel "$jobs" --output-on-failure --no-tests=error "$@"
}

# Usage: pip_install FOLDER NAME==VERSION...        makes a virtual environment there, unless it has those already
pip_install() {
    local folder=$1
    shift
    [[ -f $folder/installed && $(<"$folder/installed") == "$*" ]] && return
    python3 -m venv --clear "$folder" && "$folder/bin/pip" install --quiet "$@" >&2 && echo "$*" >"$folder/installed"
}

# As in clang-15. Only one libclc can be installed, which is Mesa's, and an older clang cannot read it.
llvm_suffix() {
    if [[ $(dpkg-query --show --showformat='${Depends}' mesa-opencl-icd 2>/dev/null) =~ libclc(-[0-9]+) ]]; then
        echo "${BASH_REMATCH[1]}"
    fi
}
