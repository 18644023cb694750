//! The C++ that `#[cpp]` declarations link to. A generator puts it in its support file; a file that is
//! written by hand includes it from this package's `include` folder, or from a copy that a build script
//! writes:
//!
//! ```no_run
//! let folder = std::path::Path::new(&std::env::var("OUT_DIR")?).join("vtabula");
//! std::fs::create_dir_all(&folder)?;
//! std::fs::write(folder.join("calls.h"), vtabula_abi::support::CALLS)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::rules::names::primitive;
use crate::{Primitive, Target};

/// `vtabula/calls.h`, which defines `VTABULA_BRIDGE`, `VTABULA_CLOSURE` and `VTABULA_RANGE`. It needs no
/// other header.
pub const CALLS: &str = include_str!("../include/vtabula/calls.h");

/// `vtabula/standard.h`, which defines `VTABULA_STRING` and `VTABULA_VECTOR`.
pub const STANDARD: &str = include_str!("../include/vtabula/standard.h");

/// How each [`shared_symbol`] starts. No other string or vector may have such a symbol.
#[doc(hidden)]
pub const SHARED_PREFIX: &str = "vtabula_1_";

/// A C++ standard library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Library {
    /// GCC's.
    Libstdcxx,
    /// LLVM's.
    Libcxx,
    /// Microsoft's.
    Msvc,
}

impl Library {
    /// Every library.
    pub const ALL: [Self; 3] = [Self::Libstdcxx, Self::Libcxx, Self::Msvc];
}

/// The symbol under which a string or vector is one Rust type in every module.
///
/// `element` is `None` for `std::string`. For a vector it is the name of a Rust number type, or `string`
/// for a string that has such a symbol. `size` is the container's `sizeof`. There is no symbol if that is
/// not the library's usual one, as in its debug mode.
///
/// ```
/// use vtabula_abi::Target;
/// use vtabula_abi::support::{Library, shared_symbol};
///
/// let symbol = |element, size| shared_symbol(Library::Libstdcxx, element, size, Target::X86_64_LINUX);
/// assert_eq!(symbol(None, 32).unwrap(), "vtabula_1_libstdcxx_string");
/// assert_eq!(symbol(Some("f32"), 24).unwrap(), "vtabula_1_libstdcxx_vector_f32");
/// assert_eq!(symbol(Some("u32"), 24).unwrap(), "vtabula_1_libstdcxx_vector_4");
/// assert_eq!(symbol(Some("f32"), 56), None);
/// ```
#[doc(hidden)]
pub fn shared_symbol(
    library: Library,
    element: Option<&str>,
    size: u64,
    target: Target,
) -> Option<String> {
    /// The characters that a string holds without the heap.
    const SHORT_STRING: u64 = 16;

    let pointer = target.pointer_size();
    let usual_size = match (element, library) {
        (None, Library::Libstdcxx | Library::Msvc) => 2 * pointer + SHORT_STRING,
        _ => 3 * pointer,
    };
    let container = match element {
        None => "string".to_owned(),
        Some("string") => "vector_string".to_owned(),
        // Integers are only ever copied, so those of one size share their code. That of floats cannot
        // serve them: a copy through an x87 register changes the bits of a signalling NaN.
        Some(name) => match primitive(name)? {
            Primitive::Bool => return None,
            Primitive::Float => "vector_f32".to_owned(),
            Primitive::Double => "vector_f64".to_owned(),
            integer => format!("vector_{}", target.extent(integer).size),
        },
    };
    let library = match library {
        Library::Libstdcxx => "libstdcxx",
        Library::Libcxx => "libcxx",
        Library::Msvc => "msvc",
    };
    (size == usual_size).then(|| format!("{SHARED_PREFIX}{library}_{container}"))
}
