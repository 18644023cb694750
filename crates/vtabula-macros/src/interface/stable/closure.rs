//! An argument that is a borrowed closure. No impl can cover them all, so both ends are spelled out.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Error, PathArguments, Result, Type, TypeParamBound};

use super::lifetimes::{Borrows, inferred_outside};
use super::signature::{Argument, Signature};
use super::value::ResultBorrows;
use crate::interface::object::last_name;
use crate::interface::tokens::ungrouped;

/// `&dyn Fn(..)` or `&mut dyn FnMut(..)`.
pub(super) struct Closure {
    is_exclusive: bool,
    /// `Send` and `Sync`, in that order, if it has them.
    auto_traits: Vec<&'static str>,
    pub signature: Signature,
    pub written: Type,
    /// The same type, in names that nothing can hide. Both ends coerce to it, which proves the rest.
    ty: TokenStream,
}

impl Closure {
    pub fn parse(ty: &Type) -> Option<Result<Self>> {
        let Type::Reference(reference) = ungrouped(ty) else { return None };
        let Type::TraitObject(object) = ungrouped(&reference.elem) else { return None };
        let traits = || {
            object.bounds.iter().filter_map(|bound| match bound {
                TypeParamBound::Trait(bound) => Some(bound),
                _ => None,
            })
        };
        let (binder, name, list) =
            traits().find_map(|bound| match &bound.path.segments.last()?.arguments {
                PathArguments::Parenthesized(list) => {
                    Some((bound.lifetimes.as_ref(), last_name(bound), list))
                }
                _ => None,
            })?;
        let is_exclusive = reference.mutability.is_some();
        let mut auto_traits = vec!["Send", "Sync"];
        auto_traits.retain(|wanted| traits().any(|bound| last_name(bound) == wanted));
        let is_static = reference.lifetime.as_ref().is_some_and(|it| it.ident == "static");
        let expected_name = if is_exclusive { "FnMut" } else { "Fn" };
        let has_other_traits = traits().count() != 1 + auto_traits.len();
        if name != expected_name || has_other_traits || is_static {
            let message = "a closure crosses to or from a plugin for one call, as `&dyn Fn(..)` or \
                           `&mut dyn FnMut(..)`, with `Send` and `Sync` if need be; one that is kept \
                           has to be an object of a stable interface";
            return Some(Err(Error::new_spanned(ty, message)));
        }
        let inputs = list.inputs.iter().map(|input| &input.ty);
        let signature =
            Signature::new(list.paren_token, inputs.clone(), &list.output, ResultBorrows::Nothing);
        let signature = match signature {
            Ok(signature) => signature,
            Err(error) => return Some(Err(error)),
        };
        let mutability = reference.mutability;
        let name = Ident::new(&name.to_string(), Span::call_site());
        let inputs = inputs.map(|ty| inferred_outside(binder, ty));
        let output = &signature.result.ty;
        let markers = auto_traits.iter().map(|name| Ident::new(name, Span::call_site()));
        let bound = quote!(#binder ::core::ops::#name(#(#inputs),*) -> (#output));
        let restated = quote!(&#mutability (dyn #bound #(+ ::core::marker::#markers)*));
        Some(Ok(Self { is_exclusive, auto_traits, signature, written: ty.clone(), ty: restated }))
    }

    /// Whether the library has an impl for it, as far as its arguments show.
    pub fn has_common_shape(&self) -> bool {
        let arguments = &self.signature.arguments;
        let is_owned =
            |ty: &Type| Borrows::of(ty).is_ok_and(|it| !it.has_static && it.others.is_empty());
        let fits = |argument: &Argument| match argument {
            Argument::Closure(_) => false,
            Argument::Value(value) => match ungrouped(&value.ty) {
                Type::Reference(reference) if !value.is_static => {
                    let most = if reference.mutability.is_some() { 1 } else { 2 };
                    arguments.len() <= most && is_owned(&reference.elem)
                }
                ty => is_owned(ty),
            },
        };
        self.auto_traits.is_empty() && arguments.len() <= 3 && arguments.iter().all(fits)
    }

    pub fn description(&self) -> TokenStream {
        let (reference, name) = if self.is_exclusive { ("&mut ", "FnMut") } else { ("&", "Fn") };
        let (open, close) = if self.auto_traits.is_empty() { ("", "") } else { ("(", ")") };
        let markers: String = self.auto_traits.iter().map(|name| format!(" + {name}")).collect();
        let (start, end) = (format!("{reference}{open}dyn {name}"), markers + close);
        let signature = self.signature.description(None);
        quote!(&[__plugin::Piece::Text(#start), #signature, __plugin::Piece::Text(#end)])
    }

    /// Statements that turn the closure in `name` into the library's `Closure`.
    pub fn send(&self, name: &Ident) -> TokenStream {
        let (ty, signature) = (&self.ty, &self.signature);
        let receiver = if self.is_exclusive { quote!(exclusive) } else { quote!(shared) };
        let body = signature.body(quote!((__call.#receiver())), None);
        let (arguments, result) = (signature.argument_types(), signature.result_type());
        quote! {
            let mut #name: #ty = #name;
            let #name = __plugin::Closure::new::<#ty, #arguments, #result, _>(&mut #name, #body);
        }
    }

    /// Statements that undo [`Self::send`], in the other library.
    pub fn receive(&self, name: &Ident) -> TokenStream {
        let (ty, mutability) = (&self.ty, self.is_exclusive.then(|| quote!(mut)));
        let function = |arguments, result| quote!(__plugin::Closure::call::<#arguments, #result>);
        let call = self.signature.call(function, quote!(&__closure,));
        let parameters = self.signature.argument_names();
        quote! {
            let __closure = #name;
            let #name: #ty = &#mutability |#(#parameters),*| #call;
        }
    }
}
