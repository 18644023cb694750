//! Has rustc check what the macro cannot see, and refuse each call that would be wrong.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Type};
use vtabula_abi::rules::calls::{MOST_BRIDGED_BYTES, ResultAddress};
use vtabula_abi::{Abi, Arch};

use super::signature::{Signature, Value};
use super::{API, PRIVATE, number};
use crate::cpp::analysis::convention::Route;
use crate::cpp::analysis::uncertain_result::UncertainResult;
use crate::cpp::program::Program;
use crate::cpp::scope::Scope;
use crate::cpp::types::{Passing, is_builtin_number, with_static_lifetimes};

impl Signature<'_> {
    /// Has rustc confirm what the macro assumes of the function's types.
    pub fn assertions(&self) -> TokenStream {
        let scope = self.program.scope(self.owner);
        let assertions =
            self.declared().filter_map(|(_, ty)| scalar_assertion(self.program, scope, ty));
        assertions.chain(self.unknown_layout_assertions()).chain(self.refusal()).collect()
    }

    /// Has rustc confirm what the call assumes of types whose layout the macro cannot see.
    fn unknown_layout_assertions(&self) -> Vec<TokenStream> {
        let Self { program, function, .. } = *self;
        let is_direct = function.options.is_virtual || Route::of(function) == Route::Direct;
        let is_bridged = Route::of_slot(function) == Route::Bridge;
        let direct = if is_direct && !is_bridged { self.lower(Route::Direct).ok() } else { None };
        let is_shifted = program.target.arch() == Arch::Aarch64
            && direct.and_then(|it| it.result_address) == Some(ResultAddress::Trampoline);
        let has_unknown_layout =
            |value: &Value| value.class.and_then(|id| program.try_layout(id)).is_none();

        let mut assertions = Vec::new();
        let mut require = |value: &Value, condition: TokenStream, message: &str| {
            assertions.push(quote_spanned! { value.ty.span()=>
                const _: () = ::core::assert!(#condition, #message);
            });
        };
        for value in
            self.parameters.iter().chain(&self.result).filter(|value| has_unknown_layout(value))
        {
            let ty = with_static_lifetimes(&value.ty, |_| true);
            if value.passing == Passing::Plain {
                let message = "Rust and C++ pass an empty struct differently";
                require(value, quote!(::core::mem::size_of::<#ty>() != 0), message);
            }
            let is_number =
                value.integer.is_some() || program.scope(self.owner).number(&ty).is_some();
            if is_bridged && value.passing == Passing::Scalar && !is_number {
                let (most, message) =
                    (number(MOST_BRIDGED_BYTES), "write this type as `i128`, or with a marker");
                require(value, quote!(::core::mem::size_of::<#ty>() <= #most), message);
            }
        }
        for value in self.parameters.iter().filter(|value| has_unknown_layout(value)) {
            let ty = with_static_lifetimes(&value.ty, |_| true);
            match value.passing {
                // The trampolines shift registers by one, which would split a pair.
                Passing::Plain | Passing::Scalar if is_shifted && !is_builtin_number(&ty) => {
                    require(
                        value,
                        quote!(::core::mem::align_of::<#ty>() < 16),
                        "beside a class result, declare a type so aligned in this module",
                    )
                }
                Passing::Object if direct.is_some() && program.abi() == Abi::Msvc => require(
                    value,
                    quote!(<#ty as #API::Class>::IS_PASSED_BY_ADDRESS),
                    "MSVC may pass this class in registers: import it with `#[cpp] use`",
                ),
                _ => {}
            }
        }
        assertions
    }

    /// For an uncertain result, a constant that is true if the call is right, and what to do if not.
    pub fn condition(&self, route: Route) -> Option<(TokenStream, String)> {
        let uncertainty = self.program.uncertain_result(self.owner, self.function, route)?;
        let ty = with_static_lifetimes(&self.result.as_ref()?.ty, |_| true);
        let size = quote!(::core::mem::size_of::<#ty>());
        let condition = match uncertainty {
            UncertainResult::MayBeAggregate => quote!(!::core::matches!(#size, 1 | 2 | 4 | 8)),
            UncertainResult::MayBeEnum => quote!(#size != ::core::mem::align_of::<#ty>()),
        };
        Some((condition, uncertainty.explain()))
    }

    /// For a function that Rust may be unable to call rightly, a trait whose error gives the reason.
    fn refusal(&self) -> Option<TokenStream> {
        let routes = [Route::of(self.function), Route::of_slot(self.function)];
        let routes = if self.function.options.is_virtual { &routes[..] } else { &routes[..1] };
        let uncertainty = routes.iter().find_map(|&route| self.condition(route));
        let exemption = uncertainty.is_some().then(|| quote!(#PRIVATE::Verdict<true>));
        let reason = self
            .lower(routes[0])
            .err()
            .map(str::to_owned)
            .or(uncertainty.map(|(_, reason)| reason))?;
        let (function, target) = (&self.function.name.ident, self.program.target);
        let message = format!("`{function}` cannot be called on {target}");
        let name = self.hidden_name("IsCallable");
        let exemption =
            exemption.map(|ty| quote!(#[diagnostic::do_not_recommend] impl #name for &#ty {}));
        Some(quote! {
            #[doc(hidden)]
            #[diagnostic::on_unimplemented(message = #message, label = #reason)]
            pub trait #name {}

            #exemption
        })
    }

    /// The function's generics, with a bound that a call meets only if it is right.
    pub fn guarded_generics(&self, route: Route) -> Generics {
        let mut generics = self.function.generics.clone();
        let verdict = match self.lower(route) {
            Ok(_) => self.condition(route).map(|(condition, _)| condition),
            Err(_) => Some(quote!(false)),
        };
        if let Some(verdict) = verdict {
            let (module_path, name) = (self.module_path(), self.hidden_name("IsCallable"));
            // Without the lifetime, rustc would refuse the definition itself.
            let bound = syn::parse_quote!(for<'__call> &'__call #PRIVATE::Verdict<{ #verdict }>: #module_path #name);
            generics.make_where_clause().predicates.push(bound);
        }
        generics
    }
}

/// Has rustc confirm that what the macro takes for a number or a pointer is one.
pub fn scalar_assertion(program: &Program, scope: Scope<'_>, ty: &Type) -> Option<TokenStream> {
    let (inner_scope, resolved) = scope.resolve(ty);
    let is_unknown = program.passing(scope, ty) == Passing::Scalar
        && inner_scope.index == 0
        && !scope.is_evident_scalar(ty);
    if !is_unknown {
        return None;
    }
    let ty = with_static_lifetimes(resolved, |_| true);
    Some(
        quote_spanned!(ty.span()=> const _: () = ::vtabula::__private::cpp::assert_scalar::<#ty>();),
    )
}
