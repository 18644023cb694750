//! `#[interface]`: parse, then check, then expand.

mod check;
mod expand;
mod method;
mod object;
mod options;
mod outlives;
mod tokens;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Item};

use options::Options;

pub(crate) fn attribute(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut definition = match syn::parse2(item) {
        Ok(Item::Trait(definition)) => definition,
        Ok(other) => {
            let error = Error::new_spanned(&other, "`#[interface]` goes on a trait's definition");
            let error = error.into_compile_error();
            return quote!(#other #error);
        }
        Err(error) => return error.into_compile_error(),
    };
    let generated = match Options::take(options, &mut definition) {
        Ok(options) => {
            let problems = check::problems(&definition);
            let conditions = problems.iter().map(|problem| &problem.condition);
            let expansion = expand::expand(&definition, &options);
            quote!(#(#problems)* #[cfg(not(any(#(#conditions),*)))] #expansion)
        }
        Err(error) => error.into_compile_error(),
    };
    let marker = expand::marker(&definition);
    // The trait stays even after an error, so that its uses raise no more.
    quote!(#definition #marker #generated)
}
