//! Futures that are `Send`: the option `send`, and what such a future needs of `Self`.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit::{self, Visit};
use syn::{
    Block, FnArg, ItemTrait, Pat, ReturnType, Signature, TraitItem, TraitItemFn, Type,
    TypeParamBound, parse_quote,
};

use super::result::{future_output, is_named, opaque_result, result_type};
use crate::interface::attributes;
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
    pub fn needed_by(signature: &Signature) -> &'static [Self] {
        struct SharedReference(bool);
        impl Visit<'_> for SharedReference {
            fn visit_type_reference(&mut self, ty: &syn::TypeReference) {
                self.0 |= ty.mutability.is_none();
                visit::visit_type_reference(self, ty);
            }
        }
        let Some(receiver) = signature.receiver() else { return &[] };
        let mut finder = SharedReference(false);
        finder.visit_type(&receiver.ty);
        if finder.0 {
            &[Self::Sync]
        } else if find_name(&receiver.ty, |name| name == "Arc").is_some() {
            &[Self::Send, Self::Sync]
        } else {
            &[Self::Send]
        }
    }
}

/// Makes each of the trait's futures `Send`, and adds the supertraits that a spawned call needs.
pub fn promise_send_futures(definition: &mut ItemTrait) {
    let mut needed = BTreeSet::from([AutoTrait::Send]);
    for item in &mut definition.items {
        let TraitItem::Fn(method) = item else { continue };
        desugar(method);
        let Some(opaque) = opaque_result(&method.sig) else { continue };
        if opaque.bounds.iter().any(|bound| future_output(bound).is_some()) {
            let mut opaque = opaque.clone();
            if !opaque.bounds.iter().any(|bound| is_named(bound, "Send")) {
                opaque.bounds.push(AutoTrait::Send.bound());
            }
            method.sig.output = ReturnType::Type(Default::default(), Type::from(opaque).into());
            needed.extend(AutoTrait::needed_by(&method.sig));
        }
    }
    definition.colon_token.get_or_insert_default();
    definition.supertraits.extend(needed.into_iter().map(AutoTrait::bound));
}

/// Turns an `async fn` into one that returns `impl Future`.
fn desugar(method: &mut TraitItemFn) {
    if method.sig.asyncness.take().is_none() {
        return;
    }
    let output = result_type(&method.sig);
    method.sig.output = parse_quote!(-> impl ::core::future::Future<Output = #output>);
    let Some(Block { stmts, .. }) = &mut method.default else { return };
    let bindings = take_patterns(&mut method.sig);
    // An async block takes its type from its first `return`. With this one, the body's results coerce.
    let first_return = find_name(&output, |name| name == "impl").is_none().then(|| {
        quote! {
            if let ::core::option::Option::Some(__output) = ::core::option::Option::None::<#output> {
                return __output;
            }
        }
    });
    *stmts = parse_quote!(async move { #first_return #bindings #(#stmts)* });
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
