//! Compiles the Boost contender, in the optimized builds that can run the benchmark.

fn main() {
    println!("cargo::rerun-if-changed=boost.cpp");
    if std::env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        let mut build = cc::Build::new();
        build.cpp(true).std("c++17").opt_level(3).flag("-march=native").define("NDEBUG", None);
        build.pic(false).flag("-fPIE").file("boost.cpp").compile("boost_contender");
    }
}
