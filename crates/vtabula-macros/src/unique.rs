//! Names for the macros that generated code exports, which all share the crate's root.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;

/// A name that no other item gets, for the one that is called `name` and has these tokens.
pub fn macro_name(name: &Ident, tokens: &TokenStream) -> Ident {
    let mut hasher = DefaultHasher::new();
    let package = ["CARGO_CRATE_NAME", "CARGO_PKG_VERSION"].map(std::env::var_os);
    (package, format!("{:?}", name.span()), tokens.to_string()).hash(&mut hasher);
    format_ident!("__vtabula_{:x}", hasher.finish())
}
