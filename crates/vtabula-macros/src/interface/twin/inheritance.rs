//! The option `twins(Parent = DynParent)`: the `dyn` twin of a subtrait must implement `Parent` too.
//!
//! The subtrait's expansion cannot see `Parent`'s methods. So each twin also names a macro that holds
//! its trait's outline, and the subtrait calls that with a [`ImplSite`].

use proc_macro2::{Group, Punct, Spacing, Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, GenericParam, ItemTrait, Lifetime, Result, Visibility};

use super::Twin;
use super::implementation::ImplSite;
use crate::interface::object::may_be_unsized;
use crate::interface::options::{Options, SupertraitTwin};
use crate::interface::tokens::{generated, replace_names};
use crate::unique;

impl Twin<'_> {
    /// The macro for subtraits. `input` is the attribute's arguments in parentheses, and the outline.
    pub(super) fn export(&self, input: TokenStream) -> TokenStream {
        let ItemTrait { vis, ident, .. } = self.source;
        let library = &self.options.library;
        let callback = quote!(#library::__private::interface_subtrait! { #input $($site)* });
        let (name, twin) = (unique::macro_name(ident, &callback), generated(&self.twin.name));
        let (export, callback) = match vis {
            Visibility::Public(_) => {
                (quote!(#[allow(non_local_definitions)] #[macro_export]), pin_crate(callback))
            }
            _ => (quote!(), callback),
        };
        quote! {
            #[doc(hidden)]
            #export
            macro_rules! #name { ($($site:tt)*) => { #callback }; }
            #[doc(hidden)]
            #vis use #name as #twin;
        }
    }

    /// Calls the macro of a supertrait. Its parameters may have the names of this trait's, so these
    /// get others.
    pub(super) fn inherit(&self, SupertraitTwin { source, twin }: &SupertraitTwin) -> TokenStream {
        let generics = &self.source.generics;
        let (mut lifetimes, mut types, mut arguments) = (quote!(), quote!(), quote!());
        for (position, parameter) in generics.params.iter().enumerate() {
            let name = format_ident!("__Subtrait{position}");
            match parameter {
                GenericParam::Lifetime(_) => {
                    let name = Lifetime::new(&format!("'__subtrait{position}"), Span::call_site());
                    lifetimes.extend(quote!(#name,));
                    arguments.extend(quote!(#name,));
                }
                GenericParam::Type(ty) => {
                    let relaxed =
                        may_be_unsized(ty, generics).then(|| quote!(?::core::marker::Sized));
                    types.extend(quote!(#name: #relaxed,));
                    arguments.extend(quote!(#name,));
                }
                GenericParam::Const(syn::ConstParam { ty, .. }) => {
                    types.extend(quote!(const #name: #ty,));
                    arguments.extend(quote!(#name,));
                }
            }
        }
        for associated in &self.object.associated {
            let name = format_ident!("__Subtrait{}", associated);
            types.extend(quote!(#name: ?::core::marker::Sized,));
            arguments.extend(quote!(#associated = #name,));
        }
        let own_twin = generated(&self.twin.name);
        quote!(#twin! { [#source] [#twin] [#lifetimes] [#types] [#own_twin<#arguments>] })
    }
}

/// Turns `crate` into `$crate`, which is still this crate where another one calls the macro.
fn pin_crate(body: TokenStream) -> TokenStream {
    let dollar = Punct::new('$', Spacing::Alone);
    replace_names(body, &|name| (name == "crate").then(|| quote!(#dollar #name)))
}

/// What the macro for subtraits expands to.
pub fn implement_for_subtrait(input: TokenStream) -> TokenStream {
    let expand = |input: ParseStream| -> Result<TokenStream> {
        let (arguments, mut definition): (Group, ItemTrait) = (input.parse()?, input.parse()?);
        let part = || input.parse().map(|group: Group| group.stream());
        let site = ImplSite {
            source: part()?,
            twin: part()?,
            lifetimes: part()?,
            types: part()?,
            target: part()?,
        };
        let options = Options::take(arguments.stream(), &mut definition)?;
        let twin = options.twin.as_ref().ok_or_else(|| input.error("the trait has no twin"))?;
        if twin.is_send {
            super::send::add_bounds(&mut definition);
        }
        Ok(Twin::new(&definition, &options, twin).implement_at(&site))
    };
    expand.parse2(input).unwrap_or_else(Error::into_compile_error)
}
