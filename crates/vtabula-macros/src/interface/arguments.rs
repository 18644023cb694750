//! The arguments of a signature, other than `self`.

use quote::format_ident;
use syn::{FnArg, Ident, Pat, PatType, Signature};

use super::tokens::generated;

pub(super) fn typed_arguments(signature: &Signature) -> impl Iterator<Item = &PatType> {
    signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(argument) => Some(argument),
        FnArg::Receiver(_) => None,
    })
}

/// Its name in generated code: the user's, unless the argument is a pattern.
pub(super) fn argument_name(argument: &PatType, position: usize) -> Ident {
    match &*argument.pat {
        Pat::Ident(pattern) => generated(&pattern.ident),
        _ => format_ident!("__argument{position}"),
    }
}
