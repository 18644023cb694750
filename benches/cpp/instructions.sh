#!/usr/bin/env bash
# Prints the instructions in one turn of each loop, the callee included, as callgrind counts them.
set -euo pipefail
cd "$(dirname "$0")/../.."
cargo build --release -p bench-cpp
program=${CARGO_TARGET_DIR:-target}/release/bench-cpp

count() {
  valgrind --tool=callgrind --toggle-collect='measured_*' --callgrind-out-file=/dev/null \
    "$program" "$@" 2>&1 | sed -n 's/.*Collected : //p'
}

for case in interface second-base constructor; do
  for way in cpp-calls-cpp cpp-calls-rust rust-calls-cpp create-cpp create-rust; do
    printf '%-12s %-15s %3d\n' $case $way $((($(count $case $way 2000) - $(count $case $way 1000)) / 1000))
  done
done
