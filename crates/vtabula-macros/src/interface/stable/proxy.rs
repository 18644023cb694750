//! Implements a stable interface for `Handle`, the proxy for another library's object.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{FnArg, parse_quote};

use super::super::attributes::allowed_lints;
use super::super::tokens::generated;
use super::methods::{Interface, Method};

pub(super) fn expand(interface: &Interface) -> TokenStream {
    let (name, supertraits) =
        (generated(&interface.definition.ident), &interface.definition.supertraits);
    let defaults = interface.methods.iter().filter_map(copy_of_default);
    let methods = interface.methods.iter().map(method);
    quote! {
        // A method that overrides a default cannot call it, so the bodies are copied to here. They know
        // no more of `Self` than they did.
        trait __Defaults: #name {
            #(#defaults)*
        }

        impl<__Self: ?::core::marker::Sized + #name> __Defaults for __Self {}

        impl<__Dyn> #name for __plugin::Handle<__Dyn>
        where
            __Dyn: ?::core::marker::Sized + __plugin::StandsFor<Plain = dyn #name>,
            Self: #supertraits,
        {
            #(#methods)*
        }
    }
}

fn default_name(method: &Method) -> Ident {
    format_ident!("__default{}", method.slot)
}

fn copy_of_default(method: &Method) -> Option<TokenStream> {
    let (body, lints) = (method.source.default.as_ref()?, allowed_lints(&method.source.attrs));
    let signature = syn::Signature { ident: default_name(method), ..method.source.sig.clone() };
    Some(quote!(#lints #signature #body))
}

fn method(method: &Method) -> TokenStream {
    let Method { source, slot, takes_mut_self, signature } = method;
    let names = signature.argument_names();
    let mut declaration =
        syn::Signature { ident: generated(&source.sig.ident), ..source.sig.clone() };
    let arguments = declaration.inputs.iter_mut().filter_map(|input| match input {
        FnArg::Typed(argument) => Some(argument),
        FnArg::Receiver(_) => None,
    });
    for (argument, name) in arguments.zip(&names) {
        (argument.attrs, *argument.pat) = (Vec::new(), parse_quote!(#name));
    }
    let this = source.sig.receiver().map(|receiver| receiver.self_token);

    // The check at loading has shown that the object has every method without a default.
    let fallback = source.default.is_some().then(|| {
        let default = default_name(method);
        quote! {
            if !__plugin::has_method(#this, #slot) {
                return <Self as __Defaults>::#default(#this, #(#names),*);
            }
        }
    });
    let function = if *takes_mut_self { quote!(call_exclusive) } else { quote!(call_shared) };
    let call = signature.call(
        |arguments, result| quote!(__plugin::#function::<_, #arguments, #result>),
        quote!(#this, #slot,),
    );
    let lints = allowed_lints(&source.attrs);
    quote! {
        #lints
        #[inline]
        #declaration {
            #fallback
            #call
        }
    }
}
