//! Futures that are `Send`: the option `send`, and what such a future needs of `Self`.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit::{self, Visit};
use syn::{
    FnArg, ItemTrait, Pat, Path, Signature, TraitItem, TraitItemFn, Type, TypeParamBound,
    parse_quote,
};

use super::result::{is_future, is_named, nameable, opaque_result, result_type};
use crate::interface::attributes;
use crate::interface::receiver::receiver_type;
use crate::interface::tokens::{find_name, ungrouped};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum AutoTrait {
    Send,
    Sync,
}

impl AutoTrait {
    pub fn bound(self) -> TypeParamBound {
        match self {
            Self::Send => parse_quote!(::core::marker::Send),
            Self::Sync => parse_quote!(::core::marker::Sync),
        }
    }

    /// The type behind any references, and what it must be for `ty` to have this trait.
    pub fn behind_references(self, ty: &Type) -> (&Type, Self) {
        match ungrouped(ty) {
            Type::Reference(it) if it.mutability.is_some() => self.behind_references(&it.elem),
            Type::Reference(it) => Self::Sync.behind_references(&it.elem),
            other => (other, self),
        }
    }

    /// What `Self` must be for the method's receiver to be `Send`.
    fn needed_by(signature: &Signature) -> &'static [Self] {
        struct SharedReference(bool);
        impl Visit<'_> for SharedReference {
            fn visit_type_reference(&mut self, ty: &syn::TypeReference) {
                self.0 |= ty.mutability.is_none();
                visit::visit_type_reference(self, ty);
            }
        }
        let Some(receiver) = signature.receiver().map(receiver_type) else { return &[] };
        let mut finder = SharedReference(false);
        finder.visit_type(&receiver);
        if finder.0 {
            &[Self::Sync]
        } else if find_name(&receiver, |name| name == "Arc").is_some() {
            &[Self::Send, Self::Sync]
        } else {
            &[Self::Send]
        }
    }
}

/// Makes each written `impl Future` `Send`, and adds the supertraits that a spawned call needs.
pub fn add_bounds(definition: &mut ItemTrait) {
    let mut needed = BTreeSet::from([AutoTrait::Send]);
    for signature in methods(definition).map(|method| &mut method.sig) {
        let future = opaque_result(signature).filter(|opaque| is_future(&opaque.bounds)).cloned();
        if signature.asyncness.is_some() || future.is_some() {
            needed.extend(AutoTrait::needed_by(signature));
        }
        if let Some(future) =
            future.filter(|it| !it.bounds.iter().any(|bound| is_named(bound, "Send")))
        {
            let bounds = future.bounds.iter();
            signature.output = parse_quote!(-> impl #(#bounds +)* ::core::marker::Send);
        }
    }
    definition.colon_token.get_or_insert_default();
    definition.supertraits.extend(needed.into_iter().map(AutoTrait::bound));
}

/// Turns each `async fn` into one that returns `impl Future + Send`.
pub fn desugar_methods(definition: &mut ItemTrait, library: &Path) {
    for method in methods(definition).filter(|method| method.sig.asyncness.is_some()) {
        desugar(method, library);
    }
}

fn methods(definition: &mut ItemTrait) -> impl Iterator<Item = &mut TraitItemFn> {
    definition.items.iter_mut().filter_map(|item| match item {
        TraitItem::Fn(method) => Some(method),
        _ => None,
    })
}

fn desugar(method: &mut TraitItemFn, library: &Path) {
    let written = result_type(&method.sig);
    let output = nameable(&written, library);
    method.sig.asyncness = None;
    method.sig.output =
        parse_quote!(-> impl ::core::future::Future<Output = #output> + ::core::marker::Send);
    let Some(body) = &mut method.default else { return };
    let bindings = take_patterns(&mut method.sig);
    // An async block takes its type from its first `return`. With this one, the body's results coerce.
    let can_coerce =
        !matches!(written, Type::Never(_)) && find_name(&output, |name| name == "impl").is_none();
    let first_return = can_coerce.then(|| {
        quote! {
            if let ::core::option::Option::Some(__output) = ::core::option::Option::None::<#output> {
                return __output;
            }
        }
    });
    // The body keeps its own braces, whose edition says when its temporaries are dropped. The label
    // keeps a lint from calling them unused.
    body.stmts = parse_quote!(async move { #first_return #bindings '__body: #body });
}

/// Gives each argument a plain name, and returns statements that bind its pattern. As in an
/// `async fn`, the future then owns every argument, and drops them in the same order.
fn take_patterns(signature: &mut Signature) -> TokenStream {
    let mut bindings = TokenStream::new();
    for (position, input) in signature.inputs.iter_mut().enumerate() {
        match input {
            FnArg::Receiver(syn::Receiver { self_token, .. }) => {
                bindings.extend(quote!(let _ = &#self_token;));
            }
            FnArg::Typed(argument) => {
                let (pattern, local) = (&argument.pat, format_ident!("__argument{position}"));
                let name = match &**pattern {
                    Pat::Ident(pattern) => pattern.ident.clone(),
                    _ => local.clone(),
                };
                let attributes = attributes::conditions_and_lints(&argument.attrs);
                bindings.extend(quote! {
                    #attributes let mut #local = #name;
                    #attributes let #pattern = #local;
                });
                argument.pat = parse_quote!(#name);
            }
        }
    }
    bindings
}
