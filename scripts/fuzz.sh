#!/usr/bin/env bash
# usage: fuzz.sh TARGET [LIBFUZZER-ARG...]
# Runs one target of a fuzzer that `./dev fuzz` has built. Each run carries on from the last.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly target=$1
readonly corpus=build/fuzz/corpus/$target findings=build/fuzz/findings/$target
mkdir -p "$corpus" "$findings"

flags=(
  -max_len=16384 -timeout=60 -malloc_limit_mb=1024 -rss_limit_mb=3072
  -entropic_scale_per_exec_time=1 -mutate_depth=3 -print_final_stats=1 -print_funcs=0
)
[[ ! -f tests/fuzz/dictionaries/$target ]] || flags+=("-dict=tests/fuzz/dictionaries/$target")

export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}
# Noting a whole stack at each allocation is slow. An input that is run again by itself has them.
export ASAN_OPTIONS=${ASAN_OPTIONS:-malloc_context_size=2:quarantine_size_mb=32}
exec build/fuzz/bin/posed_fuzz --target="$target" --write-seeds="$corpus" "${flags[@]}" \
  -artifact_prefix="$findings/" "${@:2}" "$corpus"
