//! `#[cpp]`: parse, then check, then expand.

use proc_macro2::TokenStream;

pub(crate) fn attribute(_options: TokenStream, item: TokenStream) -> TokenStream {
    syn::Error::new_spanned(item, "`#[cpp]` is not implemented").into_compile_error()
}

pub(crate) fn continuation(input: TokenStream) -> TokenStream {
    attribute(TokenStream::new(), input)
}
