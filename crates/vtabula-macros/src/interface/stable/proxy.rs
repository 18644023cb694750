//! Implements a stable interface for `Handle`, the proxy for another library's object.

use proc_macro2::TokenStream;
use quote::quote;

use super::defaults;
use super::methods::{Interface, Method};
use crate::interface::attributes::allowed_lints;
use crate::interface::tokens::generated;

pub(super) fn expand(interface: &Interface) -> TokenStream {
    let name = generated(&interface.definition.ident);
    let supertraits = &interface.definition.supertraits;
    let results = interface.methods.iter().map(|method| method.signature.result_description());
    let methods = interface.methods.iter().map(|method| forwarding(interface, method));
    quote! {
        const __LENDS_OBJECTS: ::core::primitive::bool =
            __plugin::borrows_objects(&[__plugin::Piece::List(&[#(#results),*])]);

        impl<__Dyn> #name for __plugin::Handle<__Dyn>
        where
            __Dyn: ?::core::marker::Sized + __plugin::StandsFor<Plain = dyn #name>,
            Self: #supertraits,
        {
            #(#methods)*
        }
    }
}

fn forwarding(interface: &Interface, method: &Method) -> TokenStream {
    let Method { source, slot, takes_mut_self, signature } = method;
    let names = signature.argument_names();
    let mut declaration = method.declaration_with(&names);
    declaration.ident = generated(&declaration.ident);
    let this = source.sig.receiver().map(|receiver| receiver.self_token);

    // The check at loading has shown that the object has every method without a default.
    let fallback = source.default.is_some().then(|| {
        let default = defaults::call(interface, method, &names);
        quote!(if !__plugin::has_method(#this, #slot) { return #default; })
    });
    let (function, leading) = if *takes_mut_self {
        (quote!(call_exclusive), quote!(#this, __LENDS_OBJECTS, #slot,))
    } else {
        (quote!(call_shared), quote!(#this, #slot,))
    };
    let function = |arguments, result| quote!(__plugin::#function::<_, #arguments, #result>);
    let (call, lints) = (signature.call(function, leading), allowed_lints(&source.attrs));
    quote! {
        #lints
        #[inline]
        #declaration {
            #fallback
            #call
        }
    }
}
