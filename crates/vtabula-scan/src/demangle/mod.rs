//! Symbols as people write them.

pub(crate) mod itanium;
pub(crate) mod msvc;

/// The functions that runtimes put in pure slots.
pub(crate) const PURE_HANDLERS: [&str; 3] = ["__cxa_pure_virtual", "_purecall", "__purecall"];

/// The readable form of a Rust, Itanium or MSVC symbol; `None` if it is none of these.
///
/// Rust's hashes are left out, and so are MSVC's access, return type and calling convention.
///
/// ```
/// use vtabula_scan::demangle::demangle;
///
/// assert_eq!(demangle("_ZN3Dog5speakEv").as_deref(), Some("Dog::speak()"));
/// assert_eq!(demangle("?speak@Dog@@UEAAHXZ").as_deref(), Some("Dog::speak()"));
/// assert_eq!(demangle("main"), None);
/// ```
pub fn demangle(symbol: &str) -> Option<String> {
    rust(symbol).or_else(|| match symbol.as_bytes() {
        [b'_', b'Z', ..] => itanium::demangle(symbol),
        [b'?', ..] => msvc::demangle(symbol),
        _ => None,
    })
}

/// Whether rustc mangled this symbol. Its legacy scheme is Itanium's with a hash at the end.
pub(crate) fn is_rust(symbol: &str) -> bool {
    let has_hash = || {
        let path = symbol.rfind("17h").map_or(&[][..], |at| &symbol.as_bytes()[at + 3..]);
        path.get(16) == Some(&b'E') && path[..16].iter().all(u8::is_ascii_hexdigit)
    };
    match symbol.as_bytes() {
        [b'_', b'R', b'N' | b'I' | b'C' | b'M' | b'X' | b'Y', ..] => true,
        [b'_', b'Z', b'N', ..] => has_hash(),
        _ => false,
    }
}

/// Whether a symbol is of C++, in the Itanium ABI.
pub(crate) fn is_itanium(symbol: &str) -> bool {
    symbol.starts_with("_Z") && !is_rust(symbol)
}

/// Whether a symbol is of C++, in either ABI.
pub(crate) fn is_cpp(symbol: &str) -> bool {
    symbol.starts_with('?') || is_itanium(symbol)
}

fn rust(symbol: &str) -> Option<String> {
    if !is_rust(symbol) {
        return None;
    }
    let demangled = rustc_demangle::try_demangle(symbol).ok()?;
    let mut text = format!("{demangled:#}");
    // LLVM numbers the symbols that it renames, as in `….123`.
    if let Some((name, number)) = text.rsplit_once('.')
        && number.bytes().all(|byte| byte.is_ascii_digit())
    {
        text.truncate(name.len());
    }
    Some(text)
}
