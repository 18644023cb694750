//! Compiles the Boost contender.

fn main() {
    println!("cargo::rerun-if-changed=boost.cpp");
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").flag("-march=native").define("NDEBUG", None);
    build.pic(false).flag("-fPIE").file("boost.cpp").compile("boost_contender");
}
