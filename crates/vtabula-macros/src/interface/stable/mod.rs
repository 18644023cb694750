//! What plugins need: the option `stable`, `#[export]` and `#[derive(Stable)]`.
//!
//! Generated code finds the library's hidden module under the name `__plugin`.

mod closure;
mod defaults;
pub(crate) mod derive;
pub(crate) mod export;
mod lifetimes;
mod methods;
mod proxy;
mod refusals;
mod signature;
mod value;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Error, ItemTrait, Result, parse_quote};

use super::attributes;
use super::method::Methods;
use super::options::Options;
use super::tokens::{generated, generated_visibility, nested_pairs, send_sync_combinations};
use methods::{Interface, Method};

/// Expands `stable`, and adds a hidden supertrait to `definition`. Its one method gives the table of an
/// object's type, as the hidden supertrait of `boxes` gives its loops.
pub(super) fn expand(definition: &mut ItemTrait, options: &Options) -> TokenStream {
    let written = &definition.clone();
    let interface = match Interface::new(written) {
        Ok(interface) => interface,
        Err(error) => return error.into_compile_error(),
    };
    let (name, visibility, library) =
        (generated(&written.ident), generated_visibility(&written.vis), &options.library);
    let carrier = format_ident!("__VtabulaTableOf{}", written.ident, span = Span::call_site());
    definition.colon_token.get_or_insert_default();
    definition.supertraits.push(parse_quote!(#carrier));

    let defaults = defaults::move_out(&interface, definition);

    let batched = Methods::new(written, options).batched;
    let is_batched =
        |method: &Method| batched.iter().any(|it| std::ptr::eq(it.source, method.source));
    let entries = interface.methods.iter().map(|it| entry(it, &name, is_batched(it)));
    let callers = interface.methods.iter().filter(|it| is_batched(it)).map(loop_caller);
    let checks = interface.methods.iter().map(|method| method.signature.checks());
    let proofs = interface.methods.iter().map(|method| {
        let method_name = generated(&method.source.sig.ident);
        method.signature.safety_proof(quote!(<__Self as #name>::#method_name), true)
    });
    let (description, proxy) = (describe(&interface), proxy::expand(&interface));
    let (key, lints) = (key(written, quote!()), lints(written));
    let auto_traits = send_sync_combinations();
    let count = interface.methods.len();
    quote! {
        /// Gives `vtabula` the table of an object's type.
        ///
        /// # Safety
        /// Only `#[interface(stable)]` implements it.
        #[doc(hidden)]
        #visibility unsafe trait #carrier {
            fn __vtabula_table(&self) -> ::core::ptr::NonNull<#library::__private::plugin::Table>;
        }

        #defaults

        #lints
        const _: () = {
            use #library::__private::plugin as __plugin;

            #(#checks)*
            #description
            #proxy

            unsafe impl<__Self: #name> #carrier for __Self {
                fn __vtabula_table(&self) -> ::core::ptr::NonNull<__plugin::Table> {
                    #(#proofs)*
                    __plugin::Table::<#count>::erase(&const {
                        unsafe { __plugin::Table::new::<dyn #name + '_, __Self>([#(#entries),*]) }
                    })
                }
            }

            unsafe impl __plugin::Exported for dyn #name + '_ {
                type Static = dyn #name;
                const DEFINITION: *const __plugin::Definition = &raw const __DEFINITION;
                const KEY: ::core::primitive::u128 = #key;
                const BATCHED: &'static [::core::option::Option<__plugin::Batched>] =
                    &[#(#callers),*];

                #[inline(always)]
                fn table(__object: &Self) -> ::core::ptr::NonNull<__plugin::Table> {
                    <Self as #carrier>::__vtabula_table(__object)
                }
            }

            #(unsafe impl __plugin::Pointee for dyn #name #auto_traits + '_ {
                type Kind = __plugin::Objects;
            })*
        };
    }
}

/// Allows the lints that the trait allows, and `deprecated` if the trait or a method is deprecated.
fn lints(definition: &ItemTrait) -> TokenStream {
    let of_methods = definition.items.iter().filter_map(|item| match item {
        syn::TraitItem::Fn(method) => Some(&method.attrs),
        _ => None,
    });
    let deprecated = of_methods
        .chain([&definition.attrs])
        .find_map(|list| attributes::allow_if_deprecated(list));
    let allowed = attributes::allowed_lints(&definition.attrs);
    quote!(#allowed #deprecated)
}

fn describe(interface: &Interface) -> TokenStream {
    let name = interface.definition.ident.unraw().to_string();
    let mut supertraits = vec!["'static", "Any", "Send", "Sync", "Unpin"];
    supertraits.retain(|name| interface.supertraits.iter().any(|it| it.name == *name));
    let heading = if supertraits.is_empty() {
        String::new()
    } else {
        format!(": {}", supertraits.join(" + "))
    };
    let members = interface.methods.iter().map(|method| {
        let default = if method.source.default.is_some() { "default " } else { "" };
        let start = format!("{default}fn {}", method.source.sig.ident.unraw());
        let receiver = if method.takes_mut_self { "&mut self" } else { "&self" };
        let signature = method.signature.description(Some(receiver));
        quote!(&[__plugin::Piece::Text(#start), #signature])
    });
    let proofs = interface.supertraits.iter().map(|supertrait| &supertrait.proof);
    quote! {
        #(#proofs)*
        static __DEFINITION: __plugin::Definition = __plugin::Definition {
            kind: __plugin::Kind::Interface,
            name: #name,
            heading: &[__plugin::Piece::Text(#heading)],
            members: &[#(#members),*],
        };
    }
}

/// The method's entry in the table of a `__Self`.
fn entry(method: &Method, trait_name: &syn::Ident, is_batched: bool) -> TokenStream {
    let name = generated(&method.source.sig.ident);
    let receiver = if method.takes_mut_self { quote!(exclusive) } else { quote!(shared) };
    let callee = quote!(<__Self as #trait_name>::#name);
    let body = method.signature.body(callee, Some(quote!(__call.#receiver())));
    let (arguments, result) = (method.signature.argument_types(), method.signature.result_type());
    quote!(__plugin::Method::new::<__Self, #arguments, #result, _, #is_batched>(#body))
}

/// The way from a batch call to the method's loop in another library.
fn loop_caller(method: &Method) -> TokenStream {
    let Method { slot, signature, .. } = method;
    if !signature.sends_arguments_as_they_are() {
        return quote!(::core::option::Option::None);
    }
    let (arguments, result, names) =
        (signature.argument_types(), signature.result_type(), signature.argument_names());
    let pairs = nested_pairs(&names);
    quote!(unsafe { __plugin::Batched::new::<_, #arguments, #result, _>(#slot, |#pairs| (#(#names,)*)) })
}

/// A constant that differs for each definition in a program, and for each of its `arguments`. It stays
/// in the compiler.
fn key(item: impl ToTokens, arguments: TokenStream) -> TokenStream {
    // One macro call can define two types with the same text, in the same module.
    static EXPANSIONS: AtomicU64 = AtomicU64::new(0);
    let mut hasher = DefaultHasher::new();
    (item.into_token_stream().to_string(), EXPANSIONS.fetch_add(1, Ordering::Relaxed))
        .hash(&mut hasher);
    let hash = i128::from(hasher.finish());
    quote! {
        __plugin::fingerprint(&[
            __plugin::Piece::Number(#hash),
            __plugin::Piece::Text(::core::concat!(
                ::core::module_path!(), " ", ::core::file!(), " ", ::core::line!(),
            )),
            __plugin::Piece::Text(match ::core::option_env!("CARGO_PKG_VERSION") {
                ::core::option::Option::Some(__version) => __version,
                ::core::option::Option::None => "",
            }),
            #arguments
        ])
    }
}

/// All the values, or all the errors.
fn all<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut errors) = (Vec::new(), Vec::<Error>::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => errors.push(error),
        }
    }
    let combine = |mut all: Error, next| {
        all.combine(next);
        all
    };
    errors.into_iter().reduce(combine).map_or(Ok(values), Err)
}

/// Parses the one option of `#[export]` and of the derive, into `library`.
fn parse_library(option: syn::meta::ParseNestedMeta, library: &mut syn::Path) -> Result<()> {
    if !option.path.is_ident("crate") {
        return Err(option.error("expected `crate = ..`"));
    }
    *library = option.value()?.parse()?;
    Ok(())
}
