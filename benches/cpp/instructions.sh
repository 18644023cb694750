#!/usr/bin/env bash
# Prints the instructions in one turn of each loop, the callee included, as callgrind counts them.
set -euo pipefail
cd "$(dirname "$0")/../.."
cargo build --release -p cpp-bench
program=${CARGO_TARGET_DIR:-target}/release/cpp-bench

count() {
  valgrind --tool=callgrind --toggle-collect='measured_*' --callgrind-out-file=/dev/null \
    "$program" "$@" 2>&1 | sed -n 's/.*Collected : //p'
}

# per_turn CASE WAYS...
per_turn() {
  local way
  for way in "${@:2}"; do
    printf '%-12s %-17s %3d\n' "$1" "$way" $((($(count "$1" "$way" 2000) - $(count "$1" "$way" 1000)) / 1000))
  done
}

for case in interface second-base constructor; do
  per_turn $case cpp-calls-cpp cpp-calls-rust rust-calls-cpp create-cpp create-rust
done
per_turn closure lambda from-fn from-fn-elsewhere from-fn-scoped scoped-elsewhere
per_turn range cpp-for cpp-call-per-step rust-for
per_turn array cpp-visit rust-visit
per_turn bridge cpp-override rust-override
