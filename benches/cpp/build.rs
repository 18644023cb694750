//! Compiles the callers apart from the classes, so that no call is devirtualized.

fn main() {
    println!("cargo::rerun-if-changed=cpp");
    let files = ["cpp/callers.cpp", "cpp/classes.cpp"];
    let mut build = cc::Build::new();
    // GCC would guess the class, and pay for guessing wrong.
    build.flag_if_supported("-fno-devirtualize-speculatively");
    build.cpp(true).std("c++17").files(files).compile("classes");
}
