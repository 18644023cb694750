fn main() {
    let builder = autocxx_build::Builder::new("src/main.rs", ["src"]);
    builder.build().unwrap().std("c++17").warnings(false).compile("visitor");
    println!("cargo::rustc-link-lib=tinyxml2");
}
