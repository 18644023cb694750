//! An argument, a result or a field that is no closure.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Lifetime, Result, ReturnType, Type, parse_quote};

use super::lifetimes::{Borrows, inferred};
use super::refusals::refuse_by_syntax;

/// What a result may borrow from.
#[derive(Clone, Copy)]
pub(super) enum ResultBorrows<'a> {
    /// The receiver, whose lifetime may have a name.
    FromSelf(Option<&'a Lifetime>),
    Nothing,
}

/// A type that the library's traits cover.
pub(super) struct Value {
    pub ty: Type,
    /// Whether its borrows are described as `'static`.
    pub is_static: bool,
}

impl Value {
    /// An argument or a field. Its lifetimes stay as they are.
    pub fn new(ty: &Type) -> Result<Self> {
        refuse_by_syntax(ty)?;
        Ok(Self { ty: ty.clone(), is_static: Borrows::of(ty)?.has_static })
    }

    pub fn result(output: &ReturnType, allowed: ResultBorrows) -> Result<Self> {
        let ReturnType::Type(_, ty) = output else { return Self::new(&parse_quote!(())) };
        let value = Self::new(ty)?.with_inferred_lifetimes();
        let mut borrows = Borrows::of(ty)?.others.into_iter();
        let (refused, lender) = match allowed {
            ResultBorrows::FromSelf(own) => {
                (borrows.find(|it| it.ident != "_" && Some(it) != own), "borrow only from `self`")
            }
            ResultBorrows::Nothing => (borrows.next(), "have only `'static` borrows"),
        };
        if refused.is_some() {
            let message = format!(
                "this result crosses to or from a plugin, so it can {lender}; return an owned value"
            );
            return Err(Error::new_spanned(ty, message));
        }
        Ok(Self {
            is_static: value.is_static || matches!(allowed, ResultBorrows::Nothing),
            ..value
        })
    }

    pub fn with_inferred_lifetimes(&self) -> Self {
        Self { ty: inferred(&self.ty), ..*self }
    }

    /// The type that is lowered and lifted.
    pub fn crossing_type(&self) -> TokenStream {
        let ty = &self.ty;
        if self.is_static { quote_spanned!(ty.span()=> __plugin::Static<#ty>) } else { quote!(#ty) }
    }

    /// `value` as the crossing type. In a pattern, it undoes that.
    pub fn wrap(&self, value: impl ToTokens) -> TokenStream {
        if self.is_static { quote!(__plugin::Static(#value)) } else { quote!(#value) }
    }

    /// As [`Self::wrap`], for a reference.
    pub fn wrap_reference(&self, value: impl ToTokens) -> TokenStream {
        if self.is_static { quote!(__plugin::Static::from_ref(#value)) } else { quote!(#value) }
    }

    /// Undoes [`Self::wrap`] in an expression.
    pub fn unwrap(&self, value: TokenStream) -> TokenStream {
        if self.is_static { quote!(#value.0) } else { value }
    }

    /// One of the constants of its `Stable`.
    pub fn constant(&self, name: &str) -> TokenStream {
        let (ty, name) = (self.crossing_type(), Ident::new(name, Span::call_site()));
        quote!(<#ty as __plugin::Stable>::#name)
    }

    /// An item that fails at this type if the library's function `check` finds a reason to.
    pub fn check(&self, check: TokenStream) -> TokenStream {
        let description = self.constant("TYPE");
        let panic = quote_spanned!(self.ty.span()=> ::core::panic!("{}", __problem));
        let problem = Ident::new("__problem", self.ty.span());
        quote!(const _: () = if let ::core::option::Option::Some(#problem) = __plugin::#check(#description) { #panic };)
    }
}
