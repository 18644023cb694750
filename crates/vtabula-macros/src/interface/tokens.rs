//! Searching and rewriting syntax as tokens, which also reaches into macro calls.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Type};

/// Whether `Self` occurs anywhere in `syntax`.
pub(super) fn mentions_self(syntax: impl ToTokens) -> bool {
    syntax.into_token_stream().into_iter().any(|token| match token {
        TokenTree::Ident(name) => name == "Self",
        TokenTree::Group(group) => mentions_self(group.stream()),
        _ => false,
    })
}

/// `syntax` with `Self` renamed to `__Self`, the type parameter that stands for it in generated
/// impls. rustc then resolves `Self::Item` there as it does in the trait.
pub(super) fn rename_self(syntax: impl ToTokens) -> TokenStream {
    let rename = |token| match token {
        TokenTree::Ident(name) if name == "Self" => Ident::new("__Self", name.span()).into(),
        TokenTree::Group(group) => {
            let mut renamed = Group::new(group.delimiter(), rename_self(group.stream()));
            renamed.set_span(group.span());
            renamed.into()
        }
        other => other,
    };
    syntax.into_token_stream().into_iter().map(rename).collect()
}

/// `ty` without parentheses, or the invisible ones that `macro_rules!` puts around a `$ty`.
pub(super) fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(parenthesized) => ungrouped(&parenthesized.elem),
        other => other,
    }
}

/// Those of `attributes` that are named `name`.
pub(super) fn attributes_named(attributes: &[Attribute], name: &str) -> TokenStream {
    let named = attributes.iter().filter(|attribute| attribute.path().is_ident(name));
    quote!(#(#named)*)
}
