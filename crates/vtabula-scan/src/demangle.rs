//! Symbols as people write them.

/// The readable form of a Rust, Itanium or MSVC symbol; `None` if it is none of these.
pub fn demangle(symbol: &str) -> Option<String> {
    cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok()
}
