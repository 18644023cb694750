# shellcheck shell=bash
# Sourced by the checks. Each `with_*` and `on_*` function runs a cargo command in one setting:
#
#   with_asan cargo test -p some-package
#
# Extra Rust toolchains and tools come from conda-forge on first use, and stay in $TOOLS.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/vtabula
HOST=x86_64-unknown-linux-gnu
TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
mkdir -p "$TOOLS"

# conda_prefix NAME PACKAGES...: prints the folder that holds these packages of conda-forge.
conda_prefix() {
  local prefix=$TOOLS/$1
  # Two checks may ask at once.
  flock "$TOOLS/conda.lock" bash -ec '[[ -e $0/complete ]] || { "$@"; touch "$0/complete"; }' "$prefix" \
    micromamba create -qy -p "$prefix" -c conda-forge "${@:2}" >&2 || return
  echo "$prefix"
}

# with_rust VERSION COMMAND...
with_rust() {
  local version=$1 prefix extras=()
  case $version in
    1.95) extras=(rust-src=1.95.0 rust-std-x86_64-pc-windows-msvc=1.95.0) ;;
    1.94) extras=(rust-std-aarch64-unknown-linux-gnu) ;;
  esac
  prefix=$(conda_prefix "rust-$version" "rust=$version.0" "${extras[@]}") || return
  PATH="$prefix/bin:$PATH" CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$TARGET_DIR/rust-$version} "${@:2}"
}

# AddressSanitizer and LeakSanitizer, over Rust and C++.
with_asan() {
  RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zsanitizer=address RUSTDOCFLAGS=-Zsanitizer=address \
    ASAN_SYMBOLIZER_PATH="$(llvm-config-19 --bindir)/llvm-symbolizer" \
    CXX=${CXX:-clang++-19} CXXFLAGS="-fsanitize=address ${CXXFLAGS:-}" \
    CARGO_BUILD_TARGET=$HOST CARGO_TARGET_DIR=$TARGET_DIR/asan "$@"
}

with_tsan() {
  RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zsanitizer=thread CXX=clang++-19 CXXFLAGS=-fsanitize=thread \
    CARGO_UNSTABLE_BUILD_STD=std CARGO_BUILD_TARGET=$HOST CARGO_TARGET_DIR=$TARGET_DIR/tsan \
    with_rust 1.95 "$@"
}

on_i686() {
  RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std CARGO_BUILD_TARGET=i686-unknown-linux-gnu \
    CARGO_TARGET_I686_UNKNOWN_LINUX_GNU_LINKER=i686-linux-gnu-gcc with_rust 1.95 "$@"
}

on_aarch64() {
  local libc
  libc=$(realpath "$(aarch64-linux-gnu-gcc -print-file-name=libc.so.6)")
  QEMU_LD_PREFIX=${libc%/lib/*} CARGO_BUILD_TARGET=aarch64-unknown-linux-gnu \
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=qemu-aarch64 \
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc with_rust 1.94 "$@"
}
