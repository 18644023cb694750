//! Compiles the C++ side of the tests.

fn main() {
    println!("cargo::rerun-if-changed=cpp");
    let files = std::fs::read_dir("cpp").unwrap().map(|entry| entry.unwrap().path());
    let sources = files.filter(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    cc::Build::new().cpp(true).std("c++17").warnings(false).files(sources).compile("fixtures");
}
