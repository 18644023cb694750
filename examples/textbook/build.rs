//! Compiles the C++ half of the example.

fn main() {
    println!("cargo::rerun-if-changed=cpp");
    cc::Build::new().cpp(true).std("c++17").file("cpp/textbook.cpp").compile("textbook");
}
