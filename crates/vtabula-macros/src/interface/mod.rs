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
            // A problem under `cfg` may be compiled out, and then the rest is needed.
            let is_fatal = problems.iter().any(check::Problem::is_unconditional);
            let expansion = (!is_fatal).then(|| expand::expand(&definition, &options));
            quote!(#(#problems)* #expansion)
        }
        Err(error) => error.into_compile_error(),
    };
    // The trait stays even after an error, so that its uses raise no more.
    quote!(#definition #generated)
}
