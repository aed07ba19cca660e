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
