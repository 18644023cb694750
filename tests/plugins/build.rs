//! Plugins that are built with a sanitizer need the host to export its runtime.

fn main() {
    if std::env::var_os("CARGO_CFG_SANITIZE").is_some() {
        println!("cargo::rustc-link-arg-tests=-rdynamic");
    }
}
