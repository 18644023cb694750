//! Compiles the callers apart from the classes, so that no call is devirtualized.

fn main() {
    println!("cargo::rerun-if-changed=cpp");
    let files = ["cpp/callers.cpp", "cpp/classes.cpp"];
    cc::Build::new().cpp(true).std("c++17").files(files).compile("classes");
}
