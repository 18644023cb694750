//! Compiles the C++ side of the tests, and generates the random hierarchies.

mod generate;

use std::path::PathBuf;
use std::{env, fs};

/// The seeds of the random hierarchies, as `FIRST..END`.
const SEEDS: &str = "CPP_TEST_SEEDS";

const HEADERS: &str = "../../crates/vtabula-abi/include";

fn main() {
    println!("cargo::rerun-if-changed={HEADERS}");
    println!("cargo::rerun-if-changed=cpp\ncargo::rerun-if-env-changed={SEEDS}");
    let seeds = env::var(SEEDS).unwrap_or("0..16".into());
    let (first, end) = seeds.split_once("..").expect("a range such as 0..100");
    let target = env::var("TARGET").unwrap().parse().unwrap();
    let (cpp, rust) = generate::sources(first.parse().unwrap()..end.parse().unwrap(), target);
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    fs::write(out.join("hierarchies.cpp"), cpp).unwrap();
    fs::write(out.join("hierarchies.rs"), rust).unwrap();

    let files = ["cpp/everyday.cpp", "cpp/values.cpp", "cpp/zoo.cpp"];
    let mut build = cc::Build::new();
    // The other targets have no standard library here, or other sizes.
    println!("cargo::rustc-check-cfg=cfg(has_standard)");
    if target == vtabula_abi::Target::X86_64_LINUX || target == vtabula_abi::Target::AARCH64_LINUX {
        println!("cargo::rustc-cfg=has_standard");
        build.files(["cpp/standard.cpp", "cpp/standard_again.cpp"]);
    }
    build.include(HEADERS).file(out.join("hierarchies.cpp"));
    // Clang lets no class derive from one with a private virtual base that has a destructor.
    build.flag("-fno-access-control");
    build.cpp(true).std("c++17").warnings(false).include("cpp").files(files).compile("fixtures");
}
