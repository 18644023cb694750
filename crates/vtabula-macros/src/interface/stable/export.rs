//! `#[export]`: a function that a host can find, with its description.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Error, Item, ItemFn, Path, Result, parse_quote};

use super::parse_library;
use super::signature::Signature;
use super::value::ResultBorrows;
use crate::interface::attributes::{allow_if_deprecated, allowed_lints};
use crate::interface::tokens::generated;

pub(crate) fn attribute(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let generated = syn::parse2(item.clone()).and_then(|item| match item {
        Item::Fn(function) if function.sig.receiver().is_none() => expand(arguments, &function),
        other => Err(Error::new_spanned(other, "`#[export]` goes on a free function")),
    });
    let generated = generated.unwrap_or_else(Error::into_compile_error);
    quote!(#item #generated)
}

fn expand(arguments: TokenStream, function: &ItemFn) -> Result<TokenStream> {
    let mut library: Path = parse_quote!(::vtabula);
    syn::meta::parser(|option| parse_library(option, &mut library)).parse2(arguments)?;
    let signature = Signature::of_function(&function.sig, ResultBorrows::Nothing)?;
    signature.check_for_export()?;
    let name = function.sig.ident.unraw().to_string();
    let (checks, description) = (signature.checks(), signature.description(None));
    let (arguments, result) = (signature.argument_types(), signature.result_type());
    let callee = generated(&function.sig.ident);
    let body = signature.body(quote!(#callee), None);
    let proof = signature.safety_proof(quote!(#callee), false);
    let lints = allowed_lints(&function.attrs);
    let deprecated = allow_if_deprecated(&function.attrs);
    Ok(quote! {
        #lints #deprecated
        const _: () = {
            use #library::__private::plugin as __plugin;

            #proof
            #checks
            const __SIGNATURE: __plugin::Type = &[#description];
            static __DESCRIPTION: [::core::primitive::u8; __plugin::length(#name, __SIGNATURE)] =
                __plugin::text(#name, __SIGNATURE);

            #[unsafe(export_name = __plugin::symbol!(#name))]
            static __EXPORT: __plugin::Export = unsafe {
                __plugin::Export::new(&__DESCRIPTION, __plugin::entry::<(), #arguments, #result, _>(#body))
            };
        };
    })
}
