//! Generates the signatures, and compiles their C++ side.

mod generate;

use std::path::PathBuf;
use std::{env, fs};

/// The seeds of the signatures, as `FIRST..END`.
const SEEDS: &str = "CPP_SIGNATURE_SEEDS";
/// If set, the C++ side is written to this file and not compiled.
const SOURCE_ONLY: &str = "CPP_SIGNATURE_SOURCE";

fn main() {
    println!("cargo::rerun-if-env-changed={SEEDS}\ncargo::rerun-if-env-changed={SOURCE_ONLY}");
    let seeds = env::var(SEEDS).unwrap_or("0..64".into());
    let (first, end) = seeds.split_once("..").expect("a range such as 0..100");
    let target = env::var("TARGET").unwrap().parse().unwrap();
    // Only the C++ compiler lowers a call through a bridge, so there is no IR to compare.
    let has_bridges = env::var_os(SOURCE_ONLY).is_none();
    let (cpp, rust) =
        generate::sources(first.parse().unwrap()..end.parse().unwrap(), target, has_bridges);
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    fs::write(out.join("signatures.rs"), rust).unwrap();
    if let Some(path) = env::var_os(SOURCE_ONLY) {
        return fs::write(path, cpp).unwrap();
    }
    let file = out.join("signatures.cpp");
    fs::write(&file, cpp).unwrap();
    cc::Build::new().cpp(true).std("c++17").warnings(false).file(file).compile("signatures");
}
