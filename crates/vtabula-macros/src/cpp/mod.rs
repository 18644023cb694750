//! `#[cpp]`: parse, then check, then expand.
//!
//! A procedural macro sees neither the target nor other modules. So the attribute hands the module to
//! a `macro_rules!` that adds the target, each imported module has one that adds its declarations,
//! and [`continuation`] does the work once it has them all.

mod analysis;
mod check;
mod exits;
mod expand;
mod imports;
mod invocation;
mod model;
mod options;
mod overrides;
mod parse;
mod program;
mod scope;
mod syntax;
mod types;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Ident, Result, Token, Visibility, braced};

use imports::Gathered;

pub(crate) fn attribute(options: TokenStream, item: TokenStream) -> TokenStream {
    let expand = |input: ParseStream| {
        let ahead = input.fork();
        ahead.call(Attribute::parse_outer)?;
        ahead.parse::<Option<Token![unsafe]>>()?;
        if ahead.peek(Token![impl]) {
            overrides::expand(&options, input.parse()?)
        } else {
            start_module(&options, input)
        }
    };
    expand.parse2(item).unwrap_or_else(Error::into_compile_error)
}

fn start_module(options: &TokenStream, input: ParseStream) -> Result<TokenStream> {
    let attributes = input.call(Attribute::parse_outer)?;
    let visibility: Visibility = input.parse()?;
    let promise: Option<Token![unsafe]> = input.parse()?;
    if !input.peek(Token![mod]) {
        return Err(input.error("`#[cpp]` goes on an `unsafe mod`, or on the `impl` of a subclass"));
    }
    let keyword: Token![mod] = input.parse()?;
    let name: Ident = input.parse()?;
    let content;
    braced!(content in input);
    let inner_attributes = content.call(Attribute::parse_inner)?;
    let body: TokenStream = content.parse()?;

    let message = "write `unsafe mod`: Rust cannot check that the declarations match the C++ code";
    let unsafety =
        promise.is_none().then(|| Error::new(keyword.span, message).into_compile_error());
    let identity = crate::unique::macro_name(&name, &body);
    Ok(quote! {
        #(#attributes)*
        #[allow(
            dead_code,
            missing_debug_implementations,
            clashing_extern_declarations,
            non_camel_case_types,
            non_local_definitions,
            non_snake_case,
            non_upper_case_globals,
            private_bounds,
            private_interfaces,
            clippy::crate_in_macro_def,
            clippy::missing_safety_doc,
            clippy::new_ret_no_self,
            clippy::not_unsafe_ptr_arg_deref,
            clippy::should_implement_trait,
            clippy::too_many_arguments,
            clippy::undocumented_unsafe_blocks,
            clippy::wrong_self_convention
        )]
        #visibility mod #name {
            #(#inner_attributes)*
            #unsafety
            ::vtabula::__vtabula_with_target! { [] #identity (#options) { #body } }
        }
    })
}

pub(crate) fn continuation(input: TokenStream) -> TokenStream {
    let expand = || match imports::gather(input)? {
        Gathered::Pending(callback) => Ok(callback),
        Gathered::All(..) if invocation::targets_arm64e() => Err(Error::new(
            Span::call_site(),
            "`#[cpp]` cannot call C++ on arm64e, which signs the pointers to and in each vtable",
        )),
        Gathered::All(target, modules) => {
            let program = program::Program::new(target, modules)?;
            check::check(&program)?;
            Ok(expand::module(&program))
        }
    };
    expand().unwrap_or_else(Error::into_compile_error)
}

/// Gathers errors, so that one build shows several mistakes.
#[derive(Default)]
struct Errors(Option<Error>);

impl Errors {
    fn add(&mut self, span: Span, message: impl std::fmt::Display) {
        self.push(Error::new(span, message));
    }

    fn push(&mut self, error: Error) {
        match &mut self.0 {
            Some(all) => all.combine(error),
            None => self.0 = Some(error),
        }
    }

    /// The value, or `None` with the error kept.
    fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    fn finish(self) -> Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}
