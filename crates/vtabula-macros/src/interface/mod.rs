//! `#[interface]`: parse, then check, then expand.
//!
//! The attribute hands the expansion on to two derive macros. rustc does not warn of deprecated items
//! in derived code, so that needs no `allow`, which a user's `forbid` would reject. Nor does it
//! suggest edits to derived code.

mod arguments;
mod attributes;
mod boxes;
mod check;
pub(crate) mod dyn_types;
pub(crate) mod expand;
mod fn_pointer;
mod forward;
mod inherited;
mod lifetimes;
mod method;
mod object;
mod options;
mod outlives;
mod receiver;
#[cfg(feature = "plugin")]
pub(crate) mod stable;
mod tokens;
pub(crate) mod twin;
mod view;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::{DeriveInput, Error, Item, ItemTrait, Result, Token, TraitItem, parenthesized};

use options::Options;

pub(crate) fn attribute(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut definition = match syn::parse2(item) {
        Ok(Item::Trait(definition)) => definition,
        Ok(other) => {
            let error = Error::new_spanned(&other, "`#[interface]` goes on a trait's definition");
            let error = error.into_compile_error();
            return quote!(#other #error);
        }
        Err(error) => return error.into_compile_error(),
    };
    let outline = without_bodies(definition.clone());
    let generated = match Options::take(arguments.clone(), &mut definition) {
        Ok(options) => expand_trait(&mut definition, &options, quote!((#arguments) #outline)),
        Err(error) => error.into_compile_error(),
    };
    // The trait stays even after an error, so that its uses raise no more.
    quote!(#definition #generated)
}

/// Changes the trait as its options ask, and gives the items that follow it. `input` is the attribute's
/// arguments in parentheses, and the trait without its bodies, for the macros that continue the work.
fn expand_trait(definition: &mut ItemTrait, options: &Options, input: TokenStream) -> TokenStream {
    let library = &options.library;
    let is_send = options.twin.as_ref().is_some_and(|twin| twin.is_send);
    if is_send {
        twin::send::add_bounds(definition);
    }
    let problems = check::problems(definition, options);
    let conditions = problems.iter().map(|problem| &problem.condition);
    let if_no_problem = quote!(#[cfg(not(any(#(#conditions),*)))]);
    let items = if let Some(twin) = &options.twin {
        let items = twin::expand(definition, options, twin, input);
        quote!(#if_no_problem #library::__private::items! { #items })
    } else {
        let lints = attributes::allowed_lints(&definition.attrs);
        #[cfg(feature = "plugin")]
        let stable =
            (options.stable && problems.is_empty()).then(|| stable::expand(definition, options));
        #[cfg(not(feature = "plugin"))]
        let stable = quote!();
        let carrier = options.boxes.then(|| boxes::add_carrier(definition, options));
        quote! {
            #carrier
            #stable
            #if_no_problem
            #lints
            const _: () = {
                #[derive(
                    #library::__private::name_inherited_types_with_inherits,
                    #library::__private::interface_methods,
                )]
                #[interface_input(unsafe #input)]
                struct __Interface;
            };
        }
    };
    if is_send {
        twin::send::desugar_methods(definition, library);
    }
    let pointers = forward::implement_for_pointers(definition, options);
    quote!(#(#problems)* #items #if_no_problem const _: () = { #pointers };)
}

fn without_bodies(mut definition: ItemTrait) -> ItemTrait {
    for item in &mut definition.items {
        if let TraitItem::Fn(method) = item {
            method.attrs.retain(|attribute| !attribute.path().is_ident("doc"));
            // A body's inner attributes hold for the whole method.
            method.attrs.iter_mut().for_each(|attribute| attribute.style = syn::AttrStyle::Outer);
            (method.default, method.semi_token) = (None, Some(Default::default()));
        }
    }
    definition
}

/// Runs one of the two expansions on what [`attribute`] passed on.
///
/// Each is sound only beside the other, for the same trait. So the input starts with `unsafe`, which
/// goes into the output, where `forbid(unsafe_code)` finds it if a user wrote it.
pub(crate) fn derive(
    input: TokenStream,
    expand: fn(&ItemTrait, &Options) -> TokenStream,
) -> TokenStream {
    let parse = |input: ParseStream| -> Result<(Token![unsafe], ItemTrait, Options)> {
        let promise: Token![unsafe] = input.parse()?;
        let arguments;
        parenthesized!(arguments in input);
        let (arguments, mut definition) = (arguments.parse()?, input.parse()?);
        let options = Options::take(arguments, &mut definition)?;
        Ok((promise, definition, options))
    };
    let parsed = syn::parse2(input).and_then(|input: DeriveInput| match &input.attrs[..] {
        [attribute] => attribute.parse_args_with(parse),
        _ => Err(Error::new_spanned(input, "only `#[interface]` uses this macro")),
    });
    match parsed {
        Ok((promise, definition, options)) => {
            let items = expand(&definition, &options);
            quote_spanned!(promise.span=> const _: () = {
                struct __Promise;
                unsafe impl ::core::marker::Send for __Promise {}
            }; #items)
        }
        Err(error) => error.into_compile_error(),
    }
}
