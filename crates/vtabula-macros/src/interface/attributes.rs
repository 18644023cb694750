//! Reads attributes, through any `cfg_attr` around them.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, MetaList, Token};

/// An attribute, and the predicates of the `cfg_attr`s that it stands in.
struct Conditional {
    predicates: Vec<TokenStream>,
    meta: Meta,
}

fn flatten<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> Vec<Conditional> {
    let mut flat = Vec::new();
    for attribute in attributes {
        flatten_into(&mut flat, &[], &attribute.meta);
    }
    flat
}

fn flatten_into(flat: &mut Vec<Conditional>, predicates: &[TokenStream], meta: &Meta) {
    let parse = |input: ParseStream| {
        let mut predicate = TokenStream::new();
        while !input.peek(Token![,]) {
            predicate.extend([input.parse::<proc_macro2::TokenTree>()?]);
        }
        input.parse::<Token![,]>()?;
        Ok((predicate, Punctuated::<Meta, Token![,]>::parse_terminated(input)?))
    };
    match meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => {
            // rustc reports one that is malformed.
            if let Ok((predicate, inner)) = list.parse_args_with(parse) {
                let predicates = [predicates, &[predicate]].concat();
                inner.iter().for_each(|meta| flatten_into(flat, &predicates, meta));
            }
        }
        _ => flat.push(Conditional { predicates: predicates.to_vec(), meta: meta.clone() }),
    }
}

/// The `cfg` predicate under which an item with these attributes is compiled, unless it always is.
pub(super) fn condition<'a>(
    attributes: impl IntoIterator<Item = &'a Attribute>,
) -> Option<TokenStream> {
    let mut conditions = Vec::new();
    for Conditional { predicates, meta } in flatten(attributes) {
        if let Meta::List(MetaList { path, tokens, .. }) = meta
            && path.is_ident("cfg")
        {
            conditions.push(quote!(any(not(all(#(#predicates),*)), all(#tokens))));
        }
    }
    (!conditions.is_empty()).then(|| quote!(all(#(#conditions),*)))
}

/// Copies of those attributes for which `copy` gives the text.
fn copies(attributes: &[Attribute], copy: impl Fn(&Meta) -> Option<TokenStream>) -> TokenStream {
    let copy = |Conditional { predicates, meta }| {
        copy(&meta).map(|meta| quote!(#[cfg_attr(all(#(#predicates),*), #meta)]))
    };
    flatten(attributes).into_iter().filter_map(copy).collect()
}

/// Copies of the attributes that are named `name`.
pub(super) fn named(attributes: &[Attribute], name: &str) -> TokenStream {
    copies(attributes, |meta| meta.path().is_ident(name).then(|| quote!(#meta)))
}

/// Whether one of the attributes is named `name`.
pub(super) fn has(attributes: &[Attribute], name: &str) -> bool {
    flatten(attributes).iter().any(|attribute| attribute.meta.path().is_ident(name))
}

/// Allows the lints that these attributes may lower. Generated code repeats the user's types, and
/// whatever a lint has to say of those, it says at the trait.
pub(super) fn allowed_lints(attributes: &[Attribute]) -> TokenStream {
    copies(attributes, |meta| {
        let MetaList { path, tokens, .. } = meta.require_list().ok()?;
        let lowers = ["allow", "expect", "warn"].iter().any(|level| path.is_ident(level));
        lowers.then(|| quote!(allow(#tokens)))
    })
}

/// The attributes that any copy of an item needs.
pub(super) fn conditions_and_lints(attributes: &[Attribute]) -> TokenStream {
    let (condition, lints) = (condition(attributes).into_iter(), allowed_lints(attributes));
    quote!(#(#[cfg(#condition)])* #lints)
}

/// Allows the use of deprecated items, if these attributes deprecate theirs.
pub(super) fn allow_if_deprecated(attributes: &[Attribute]) -> Option<TokenStream> {
    has(attributes, "deprecated").then(|| quote!(#[allow(deprecated)]))
}
