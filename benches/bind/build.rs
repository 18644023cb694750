//! Compiles the C++ twins of the examples.

fn main() {
    println!("cargo::rerun-if-changed=twins");
    let files = ["twins/leveldb.cpp", "twins/text.cpp"];
    cc::Build::new().cpp(true).std("c++17").warnings(false).files(files).compile("twins");
    for library in ["leveldb", "tinyxml2", "xerces-c"] {
        println!("cargo::rustc-link-lib={library}");
    }
}
