//! Default bodies. A proxy overrides each method, and so could not call the trait's default where its
//! object lacks the method. So the bodies move to a hidden subtrait, which both call.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::{AttrStyle, Attribute, ItemTrait, TraitItem, parse_quote};

use super::methods::{Interface, Method};
use crate::interface::arguments::{argument_name, typed_arguments};
use crate::interface::attributes::{allowed_lints, named};
use crate::interface::tokens::generated;

fn trait_name(interface: &Interface) -> Ident {
    format_ident!("__VtabulaDefaultsOf{}", interface.definition.ident, span = Span::call_site())
}

fn method_name(method: &Method) -> Ident {
    format_ident!("__default_{}", method.source.sig.ident, span = Span::call_site())
}

/// A call of the method's default body, on `self` and `arguments`.
pub(super) fn call(interface: &Interface, method: &Method, arguments: &[Ident]) -> TokenStream {
    let (subtrait, name) = (trait_name(interface), method_name(method));
    let this = method.source.sig.receiver().map(|receiver| receiver.self_token);
    quote!(<Self as #subtrait>::#name(#this, #(#arguments),*))
}

/// Replaces the default bodies in `definition` by calls, and gives the subtrait. There they know no
/// more and no less of `Self` than they did.
pub(super) fn move_out(interface: &Interface, definition: &mut ItemTrait) -> TokenStream {
    let mut bodies = Vec::new();
    for item in &mut definition.items {
        let TraitItem::Fn(item) = item else { continue };
        let in_table = interface.methods.iter().find(|it| it.source.sig.ident == item.sig.ident);
        let (Some(method), Some(body)) = (in_table, &item.default) else { continue };
        let (lints, tracking) = (allowed_lints(&item.attrs), named(&item.attrs, "track_caller"));
        let signature = syn::Signature { ident: method_name(method), ..item.sig.clone() };
        bodies.push(quote!(#lints #tracking #[inline] #signature #body));

        // rustdoc shows these names.
        let arguments = typed_arguments(&method.source.sig).enumerate();
        let names: Vec<_> =
            arguments.map(|(position, argument)| argument_name(argument, position)).collect();
        let call = call(interface, method, &names);
        (item.sig, item.default) = (method.declaration_with(&names), Some(parse_quote!({ #call })));
        // What was expected of the body no longer happens here.
        item.attrs.retain(|attribute| !attribute.path().is_ident("expect"));
        item.attrs.iter_mut().for_each(|attribute| attribute.style = AttrStyle::Outer);
        item.attrs.extend(Attribute::parse_outer.parse2(lints).into_iter().flatten());
    }
    if bodies.is_empty() {
        return quote!();
    }
    let (name, subtrait) = (generated(&definition.ident), trait_name(interface));
    let lints = super::lints(definition);
    quote! {
        #lints
        trait #subtrait: #name {
            #(#bodies)*
        }

        #lints
        impl<__Self: ?::core::marker::Sized + #name> #subtrait for __Self {}
    }
}
