//! Binds each fixture header, and builds the libraries behind them.

mod modules;

use std::error::Error;

use modules::BARE_FLAGS;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-check-cfg=cfg(fits_released, is_cross)");
    // Two fixtures are written for other targets, and do without the standard library.
    if std::env::var("TARGET")? != std::env::var("HOST")? {
        println!("cargo::rustc-cfg=is_cross");
        let is_msvc = std::env::var("CARGO_CFG_TARGET_ENV")? == "msvc";
        for builder in [modules::conventions(), modules::values()] {
            builder.flags(is_msvc.then_some("-Imsvc-include")).build()?;
        }
        return Ok(());
    }
    for (_, builder) in modules::all() {
        builder.build()?;
    }

    println!("cargo::rerun-if-changed=fixtures");
    println!("cargo::rerun-if-changed=released");
    let mut compiler = cc::Build::new();
    compiler.cpp(true).std("c++17").warnings(false);
    let folder = std::env::var("OUT_DIR")?;
    let mut shared = compiler.get_compiler().to_command();
    shared.args(BARE_FLAGS).args(["-fvisibility=hidden", "-fvisibility-inlines-hidden"]);
    // The test program has the sanitizer's runtime, if any, and a second one must not be linked in.
    shared.args(["-fno-sanitize=all", "-shared", "fixtures/bare.cpp", "-o"]);
    assert!(shared.arg(format!("{folder}/libbare.so")).status()?.success());
    println!("cargo::rustc-link-lib=bare");
    // The released files hold for one target and one standard library.
    let has_libcxx = std::env::var("CXXSTDLIB").is_ok_and(|library| library == "c++");
    if std::env::var("TARGET")? == "x86_64-unknown-linux-gnu" && !has_libcxx {
        println!("cargo::rustc-cfg=fits_released");
        compiler.file("released/shop.cpp");
    }
    Ok(compiler.file("fixtures/library.cpp").try_compile("library")?)
}
