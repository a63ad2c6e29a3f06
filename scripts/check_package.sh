#!/usr/bin/env bash
# usage: check_package.sh FILE.deb
# Unpacks the package outside the checkout, and uses it from there. It needs no root.

set -euo pipefail

package=$(realpath "$1")
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
scratch=$(mktemp -d)
readonly package source scratch
daemon=

clean_up() {
  if [[ -n $daemon ]] && kill "$daemon" 2>/dev/null; then wait "$daemon" || true; fi
  rm -rf "$scratch"
}
trap clean_up EXIT

say() { echo "package: $*" >&2; }

fail() {
  say "$@"
  [[ ! -s $scratch/log ]] || cat "$scratch/log" >&2
  exit 1
}

# With the packaged settings, but for the ports. Sets `address` and `site`.
start_daemon() {
  : >log
  timeout 600 usr/bin/posed --config etc/posed/posed.yaml --data-dir state --demo --threads 1 \
    --listen 127.0.0.1:0 --http 127.0.0.1:0 2>>log &
  daemon=$!
  until [[ $(<log) =~ listening\ on\ (127.0.0.1:[0-9]+) ]]; do
    kill -0 "$daemon" 2>/dev/null || fail "the daemon did not start"
    sleep 0.1
  done
  address=${BASH_REMATCH[1]}
  [[ $(<log) =~ viewer\ on\ (http://127.0.0.1:[0-9]+) ]] || fail "the daemon has no viewer"
  site=${BASH_REMATCH[1]}
}

check_control_files() {
  [[ $(dpkg-deb --field "$package" Depends) == *libgrpc* ]] || fail "it does not depend on gRPC"
  [[ $(<DEBIAN/conffiles) == "$(find etc -type f -printf '/%p\n')" ]] ||
    fail "its conffiles are not what it has in /etc"
}

check_unit() {
  local complaints
  sed "s|^ExecStart=posed|ExecStart=$scratch/usr/bin/posed|" usr/lib/systemd/system/posed.service \
    >posed.service
  # It only warns of an unknown key or a bad value.
  complaints=$(systemd-analyze verify --recursive-errors=no ./posed.service 2>&1) ||
    fail "systemd-analyze refuses the unit: $complaints"
  [[ $complaints != *posed.service* ]] || fail "systemd-analyze warns: $complaints"
}

# The daemon passes over a variable that it does not know, and nothing reads a comment.
check_settings() {
  local help flags flag
  help=$(usr/bin/posed --help)
  flags=$(
    grep -rhoP 'POSED_\K[A-Z_]+' "$source"/deploy/{Dockerfile,kubernetes} | tr 'A-Z_' 'a-z-'
    grep -oP '^#?\K[a-z-]+(?=: )' etc/posed/posed.yaml
  )
  for flag in $flags; do
    [[ $help =~ --${flag}[^a-z-] ]] || fail "deploy/ sets --$flag, which the daemon does not have"
  done
}

check_stream() {
  timeout 120 usr/bin/posectl --server "$address" watch demo --frames 3 --json | python3 -c '
import json, sys
summary = json.load(sys.stdin)
assert summary["frames"] >= 3 and summary["actors"] == 200 and summary["poses"] > 0, summary
' || fail "posectl did not get three frames of the demo's crowd"
}

check_viewer() {
  local file
  for file in index.html viewer.js; do
    curl --silent --show-error --fail --noproxy '*' --max-time 60 "$site/${file#index.html}" |
      cmp - "usr/share/posed/viewer/$file" || fail "the daemon does not serve the packaged $file"
  done
}

check_library() {
  cp -r "$source/client/examples/cpp" example
  cmake -S example -B example/build -G Ninja -DCMAKE_PREFIX_PATH="$scratch/usr" >/dev/null
  grep -q "^posed_DIR:PATH=$scratch/" example/build/CMakeCache.txt ||
    fail "CMake found another Posed"
  cmake --build example/build >&2
}

check_example() {
  [[ $(timeout 120 example/build/walk_and_jump "$address") == *"entered jump"* ]] ||
    fail "the C++ example did not jump"
}

cd "$scratch"
dpkg-deb --raw-extract "$package" .
check_control_files
check_unit
check_settings
check_library
start_daemon
check_stream
check_viewer
check_example
kill "$daemon"
wait "$daemon" || fail "the daemon exited with status $?"
daemon=
say "passed: $(basename "$package")"
