//! Methods that pass their call on, and the option `forward`, which implements a trait for pointers.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{FnArg, Ident, ItemTrait, Path, Signature, TraitItem, TraitItemFn, parse_quote};

use super::arguments::argument_name;
use super::attributes;
use super::object::Object;
use super::options::Options;
use super::receiver::borrowed_receiver;
use super::tokens::generated;
use crate::signature::is_unsafe;

/// A copy of a method's signature, with a plain name for each argument.
pub(super) struct Forwarder {
    pub attributes: TokenStream,
    pub signature: Signature,
    /// The names as arguments of a call, each with its `cfg`.
    arguments: Vec<TokenStream>,
}

impl Forwarder {
    pub fn new(method: &TraitItemFn) -> Self {
        let (mut signature, mut arguments) = (method.sig.clone(), Vec::new());
        signature.ident = generated(&signature.ident);
        for (position, input) in signature.inputs.iter_mut().enumerate() {
            match input {
                FnArg::Receiver(receiver) => receiver.mutability = None,
                FnArg::Typed(argument) => {
                    let name = argument_name(argument, position);
                    let condition = attributes::condition(&argument.attrs).into_iter();
                    arguments.push(quote!(#(#[cfg(#condition)])* #name));
                    argument.pat = parse_quote!(#name);
                }
            }
        }
        let (common, track_caller) = (
            attributes::conditions_and_lints(&method.attrs),
            attributes::named(&method.attrs, "track_caller"),
        );
        let allowance = attributes::allow_if_deprecated(&method.attrs);
        Self { attributes: quote!(#common #track_caller #allowance), signature, arguments }
    }

    /// The signature's `self`, which one of generated code might not resolve to.
    pub fn receiver(&self) -> TokenStream {
        self.signature.receiver().map(|receiver| receiver.self_token).into_token_stream()
    }

    /// A call of `function`, with the method's arguments between `first` and `last`.
    pub fn call(
        &self,
        function: TokenStream,
        first: TokenStream,
        last: TokenStream,
    ) -> TokenStream {
        let arguments = &self.arguments;
        let call = quote!(#function(#first, #(#arguments,)* #last));
        // The caller is `unsafe` too, and has the same contract.
        if is_unsafe(&self.signature) { quote!(unsafe { #call }) } else { call }
    }
}

/// Implements the trait for each pointer that the option `forward` lists.
pub(super) fn implement_for_pointers(definition: &ItemTrait, options: &Options) -> TokenStream {
    let Object { parameters, implementor_predicates, name, .. } = &Object::new(definition, options);
    let lints = attributes::allowed_lints(&definition.attrs);
    let implement = |pointer: &Path| {
        let items = definition.items.iter().map(|item| forward_item(item, name));
        let has_room = pointer.segments.last().is_some_and(|last| is_inline_pointer(&last.ident));
        let (room_parameters, room_arguments) = if has_room {
            (quote!(const __ROOM: usize, __Align: 'static), quote!(__ROOM, __Align))
        } else {
            (quote!(), quote!())
        };
        quote! {
            #lints
            impl<#parameters __Self: ?::core::marker::Sized + #name, #room_parameters> #name
                for #pointer<__Self, #room_arguments>
            where #implementor_predicates
            {
                #(#items)*
            }
        }
    };
    options.forwarded_pointers.iter().map(implement).collect()
}

/// Whether it is one of the library's pointers that take a size and an alignment.
fn is_inline_pointer(name: &Ident) -> bool {
    name == "Small" || name == "Inline"
}

fn forward_item(item: &TraitItem, trait_name: &TokenStream) -> TokenStream {
    match item {
        TraitItem::Type(ty) => {
            let name = generated(&ty.ident);
            quote!(type #name = <__Self as #trait_name>::#name;)
        }
        TraitItem::Fn(method) if method.sig.receiver().is_some() => {
            forward_method(method, trait_name)
        }
        _ => quote!(),
    }
}

fn forward_method(method: &TraitItemFn, trait_name: &TokenStream) -> TokenStream {
    let forwarder = Forwarder::new(method);
    let Forwarder { attributes, signature, .. } = &forwarder;
    let (name, receiver) = (&signature.ident, forwarder.receiver());
    let is_exclusive = borrowed_receiver(signature).is_some_and(|it| it.mutability.is_some());
    let pointee = if is_exclusive { quote!(&mut **#receiver) } else { quote!(&**#receiver) };
    let call = forwarder.call(quote!(<__Self as #trait_name>::#name), pointee, quote!());
    let body = if signature.asyncness.is_some() { quote!((#call).await) } else { call };
    quote!(#attributes #[inline] #signature { #body })
}
