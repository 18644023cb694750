//! Compiles the callers apart from the classes, so that no call is devirtualized.

const HEADERS: &str = "../../crates/vtabula-abi/include";

fn main() {
    println!("cargo::rerun-if-changed=cpp\ncargo::rerun-if-changed={HEADERS}");
    let files = ["cpp/callers.cpp", "cpp/classes.cpp", "cpp/everyday.cpp"];
    let mut build = cc::Build::new();
    // GCC would guess the class, and pay for guessing wrong.
    build.flag_if_supported("-fno-devirtualize-speculatively");
    build.cpp(true).std("c++17").include(HEADERS).files(files).compile("classes");
}
