//! Links clang's copy of libFuzzer, which saves compiling one.

use std::process::Command;

fn main() {
    let arch = std::env::var("CARGO_CFG_TARGET_ARCH").expect("cargo sets it");
    let query = format!("-print-file-name=libclang_rt.fuzzer-{arch}.a");
    let output = Command::new("clang-19").arg(query).output().expect("clang-19 is installed");
    println!("cargo::rustc-link-arg={}", String::from_utf8_lossy(&output.stdout).trim());
    println!("cargo::rustc-link-arg=-lstdc++");
    println!("cargo::rerun-if-changed=build.rs");
}
