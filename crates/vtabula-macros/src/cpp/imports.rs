//! Fetching the declarations of other `#[cpp]` modules, through the macro that each one exports.
//!
//! The input grows by one module at each step: `"triple" ([path] identity (options) { body })*`.

use proc_macro2::{Group, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Ident, LitStr, Result};
use vtabula_abi::Target;

use super::parse;
use super::syntax::{Import, Module};

/// A module, and the way to it.
pub struct Source {
    /// From the module being expanded. Empty for that one, and otherwise ends in `::`.
    pub path: TokenStream,
    pub identity: Ident,
    /// Its options and body, as it exports them.
    pub tokens: TokenStream,
    pub module: Module,
    /// The modules that it imports, as indices.
    pub imports: Vec<usize>,
}

pub enum Gathered {
    /// A call of the macro of the next module to fetch.
    Pending(TokenStream),
    /// The first is the module being expanded.
    All(Target, Vec<Source>),
}

pub fn gather(tokens: TokenStream) -> Result<Gathered> {
    let parse = |input: ParseStream| {
        let triple: LitStr = input.parse()?;
        let target = triple.value().parse().map_err(|error| Error::new(triple.span(), error))?;
        let mut sources: Vec<Source> = Vec::new();
        // Each import is fetched once, in this order: its importer, and its place there.
        let mut wanted: Vec<(usize, usize)> = Vec::new();
        let mut fetched = 0;
        while !input.is_empty() {
            let (path, identity): (Group, Ident) = (input.parse()?, input.parse()?);
            let (options, body): (Group, Group) = (input.parse()?, input.parse()?);
            let known = sources.iter().position(|source| source.identity == identity);
            let index = known.unwrap_or(sources.len());
            if !sources.is_empty() {
                sources[wanted[fetched].0].imports.push(index);
                fetched += 1;
            }
            if known.is_none() {
                let module = parse::module(options.stream(), body.stream())?;
                wanted.extend((0..module.imports.len()).map(|import| (index, import)));
                let (path, tokens) = (path.stream(), quote!(#options #body));
                sources.push(Source { path, identity, tokens, module, imports: Vec::new() });
            }
        }
        let Some(&(importer, import)) = wanted.get(fetched) else {
            return Ok(Gathered::All(target, sources));
        };
        let path = if importer == 0 {
            sources[0].module.imports[import].path.clone()
        } else {
            let (module_path, name) = (&sources[importer].path, import_name(import));
            quote!(#module_path #name::)
        };
        Ok(Gathered::Pending(quote!(#path __declarations! { #tokens [#path] })))
    };
    parse.parse2(tokens.clone())
}

fn import_name(index: usize) -> Ident {
    format_ident!("__import{index}")
}

/// What lets another module import this one, and reach this one's imports.
pub fn exports(source: &Source) -> TokenStream {
    let Source { identity, tokens, module, .. } = source;
    let imports = module.imports.iter().enumerate().map(|(index, Import { path, .. })| {
        let (name, alias) = (import_name(index), format_ident!("__imported{index}"));
        quote! {
            #[allow(unused_imports)]
            use #path {self as #alias};
            #[doc(hidden)]
            #[allow(unused_imports)]
            pub mod #name {
                pub use super::#alias::*;
            }
        }
    });
    quote! {
        #(#imports)*
        #[doc(hidden)]
        #[macro_export]
        macro_rules! #identity {
            ($($gathered:tt)*) => {
                ::vtabula::__private::cpp_continue! { $($gathered)* #identity #tokens }
            };
        }
        #[doc(hidden)]
        #[allow(unused_imports)]
        pub use #identity as __declarations;
    }
}
