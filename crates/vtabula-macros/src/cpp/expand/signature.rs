//! A function's types, as the module being expanded can write them.

use proc_macro2::{Span, TokenStream};
use quote::{IdentFragment, ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Ident, Lifetime, Type};
use vtabula_abi::rules::calls::{Argument, Lowering, MOST_BRIDGED_BYTES, ResultAddress};
use vtabula_abi::{Abi, Arch, ClassId};

use super::{API, PRIVATE, RESULT, number};
use crate::cpp::analysis::convention::Route;
use crate::cpp::analysis::doubt::Doubt;
use crate::cpp::program::Program;
use crate::cpp::syntax::{Function, Receiver};
use crate::cpp::types::{self, Passing, Scope, is_universal, map_lifetimes, unmarked};

/// A parameter or a result.
pub struct Value {
    pub name: Ident,
    pub ty: Type,
    pub passing: Passing,
    pub class: Option<ClassId>,
    /// The integer that stands for it in a call, if it is an enum from elsewhere.
    pub integer: Option<Type>,
}

impl Value {
    /// The type in which it crosses to or from C++.
    pub fn raw_type(&self, argument: Argument) -> Type {
        let ty = &self.ty;
        match argument {
            Argument::AsInC => self.integer.as_ref().unwrap_or(ty).clone(),
            Argument::Address => syn::parse_quote!(*mut #ty),
            Argument::Bytes => syn::parse_quote!(<#ty as #API::Class>::Storage),
        }
    }

    /// Converts `value`, which is passed as in C, to its raw type.
    pub fn to_raw(&self, value: impl ToTokens) -> TokenStream {
        match &self.integer {
            Some(integer) => quote!(::core::mem::transmute::<_, #integer>(#value)),
            None => value.into_token_stream(),
        }
    }

    /// The type in which an override or a closure gets it.
    pub fn received_type(&self) -> TokenStream {
        let ty = &self.ty;
        if self.passing == Passing::Object { quote!(&#ty) } else { quote!(#ty) }
    }

    /// Undoes [`to_raw`](Self::to_raw).
    pub fn to_declared(&self, value: impl ToTokens) -> TokenStream {
        let ty = &self.ty;
        match &self.integer {
            Some(integer) => quote!(::core::mem::transmute::<#integer, #ty>(#value)),
            None => value.into_token_stream(),
        }
    }
}

pub struct Signature<'a> {
    pub program: &'a Program,
    pub owner: Option<ClassId>,
    pub function: &'a Function,
    pub receiver: Receiver,
    pub parameters: Vec<Value>,
    pub result: Option<Value>,
}

impl<'a> Signature<'a> {
    pub fn new(program: &'a Program, owner: Option<ClassId>, function: &'a Function) -> Self {
        let receiver = function.receiver.clone();
        let mut signature =
            Self { program, owner, function, receiver, parameters: Vec::new(), result: None };
        let scope = program.scope(owner);
        let values = signature.declared().enumerate().map(|(index, (name, ty))| Value {
            name,
            ty: if scope.index == 0 { unmarked(ty).clone() } else { signature.aliased(index, ty) },
            passing: program.passing(scope, ty),
            class: scope.record(unmarked(ty)),
            integer: types::marked_integer(ty).cloned(),
        });
        signature.parameters = values.collect();
        signature.result = function.result.as_ref().and_then(|_| signature.parameters.pop());
        signature
    }

    /// The parameters and then the result, as written.
    fn declared(&self) -> impl Iterator<Item = (Ident, &'a Type)> + use<'a> {
        let parameters = self.function.parameters.iter().map(|(name, ty)| (name.clone(), ty));
        parameters.chain(self.function.result.iter().map(|ty| (super::local("result"), ty)))
    }

    /// The path of the declaring module.
    pub fn home(&self) -> &'a TokenStream {
        &self.program.sources[self.program.scope(self.owner).index].path
    }

    pub fn lower(&self, route: Route) -> Result<&'a Lowering, &'a str> {
        self.program.lower(self.owner, self.function, route)
    }

    /// A name in the declaring module for something that belongs to this function.
    pub fn hidden_name(&self, ending: impl IdentFragment) -> Ident {
        let owner = self.owner.map(|id| format_ident!("{}", self.program.record(id).name.ident));
        let owner = owner.to_token_stream().to_string();
        format_ident!(
            "__{}{owner}_{}_{}",
            owner.len(),
            self.function.name.ident,
            ending,
            span = Span::call_site()
        )
    }

    fn aliased(&self, index: usize, ty: &Type) -> Type {
        if is_universal(ty) {
            return ty.clone();
        }
        let mut lifetimes = Vec::new();
        map_lifetimes(ty, |lifetime| lifetimes.push(lifetime.clone()));
        let (home, alias) = (self.home(), self.hidden_name(index));
        syn::parse_quote!(#home #alias<#(#lifetimes),*>)
    }

    /// Names for the types, by which a module with a derived class can write them.
    pub fn aliases(&self) -> TokenStream {
        let types = self.declared().enumerate().filter(|(_, (_, ty))| !is_universal(ty));
        let aliases = types.map(|(index, (_, ty))| {
            let mut parameters = Vec::new();
            let ty = map_lifetimes(unmarked(ty), |lifetime| {
                *lifetime = Lifetime::new(&format!("'l{}", parameters.len()), Span::call_site());
                parameters.push(lifetime.clone());
            });
            let alias = self.hidden_name(index);
            quote!(#[doc(hidden)] pub type #alias<#(#parameters),*> = #ty;)
        });
        aliases.collect()
    }

    /// Has rustc confirm what the macro assumes of the function's types.
    pub fn assertions(&self) -> TokenStream {
        let scope = self.program.scope(self.owner);
        let assertions =
            self.declared().filter_map(|(_, ty)| scalar_assertion(self.program, scope, ty));
        assertions.chain(self.unseen_type_assertions()).chain(self.refusal()).collect()
    }

    /// Has rustc confirm what the call assumes of types whose layout the macro cannot see.
    fn unseen_type_assertions(&self) -> Vec<TokenStream> {
        let Self { program, function, .. } = *self;
        let is_direct = function.options.is_virtual || Route::of(function) == Route::Direct;
        let is_bridged = Route::of_slot(function) == Route::Bridge;
        let direct = if is_direct && !is_bridged { self.lower(Route::Direct).ok() } else { None };
        let is_shifted = program.target.arch() == Arch::Aarch64
            && direct.and_then(|it| it.result_address) == Some(ResultAddress::Trampoline);
        let is_unseen = |value: &Value| value.class.and_then(|id| program.try_layout(id)).is_none();

        let mut assertions = Vec::new();
        let mut require = |value: &Value, condition: TokenStream, message: &str| {
            assertions.push(quote_spanned! { value.ty.span()=>
                const _: () = ::core::assert!(#condition, #message);
            });
        };
        for value in self.parameters.iter().chain(&self.result).filter(|value| is_unseen(value)) {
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
        for value in self.parameters.iter().filter(|value| is_unseen(value)) {
            let ty = with_static_lifetimes(&value.ty, |_| true);
            match value.passing {
                // The trampolines shift registers by one, which would split a pair.
                Passing::Plain | Passing::Scalar if is_shifted && !is_universal(&ty) => require(
                    value,
                    quote!(::core::mem::align_of::<#ty>() < 16),
                    "beside a class result, declare a type so aligned in this module",
                ),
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

    /// For a result that is in doubt, a constant that is true if the call is right, and what to do if not.
    pub fn condition(&self, route: Route) -> Option<(TokenStream, String)> {
        let doubt = self.program.doubt(self.owner, self.function, route)?;
        let ty = with_static_lifetimes(&self.result.as_ref()?.ty, |_| true);
        let size = quote!(::core::mem::size_of::<#ty>());
        let condition = match doubt {
            Doubt::MayBeAggregate => quote!(!::core::matches!(#size, 1 | 2 | 4 | 8)),
            Doubt::MayBeEnum => quote!(#size != ::core::mem::align_of::<#ty>()),
        };
        Some((condition, doubt.explain()))
    }

    /// For a function that Rust may be unable to call rightly, a trait whose error gives the reason.
    fn refusal(&self) -> Option<TokenStream> {
        let routes = [Route::of(self.function), Route::of_slot(self.function)];
        let routes = if self.function.options.is_virtual { &routes[..] } else { &routes[..1] };
        let doubt = routes.iter().find_map(|&route| self.condition(route));
        let exemption = doubt.is_some().then(|| quote!(#PRIVATE::Verdict<true>));
        let reason =
            self.lower(routes[0]).err().map(str::to_owned).or(doubt.map(|(_, reason)| reason))?;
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
            let (home, name) = (self.home(), self.hidden_name("IsCallable"));
            // Without the lifetime, rustc would refuse the definition itself.
            let bound = syn::parse_quote!(for<'__call> &'__call #PRIVATE::Verdict<{ #verdict }>: #home #name);
            generics.make_where_clause().predicates.push(bound);
        }
        generics
    }

    pub fn safety(&self) -> Option<TokenStream> {
        (!self.function.is_safe).then(|| quote!(unsafe))
    }

    /// The receiver and a comma. `raw` is what a raw one points to.
    pub fn receiver(&self, raw: &TokenStream) -> TokenStream {
        match &self.receiver {
            Receiver::None => quote!(),
            Receiver::Shared(lifetime) => quote!(&#lifetime self,),
            Receiver::Exclusive(lifetime) => quote!(&#lifetime mut self,),
            Receiver::Raw => quote!(this: *mut #raw,),
        }
    }

    /// The type, in a `Result` if the function may throw.
    pub fn fallible(&self, ty: impl ToTokens) -> TokenStream {
        if self.function.throws { quote!(#RESULT<#ty, #API::Exception>) } else { quote!(#ty) }
    }

    /// The result of a function that returns no class.
    pub fn result_type(&self) -> TokenStream {
        self.result.as_ref().map_or(quote!(()), |result| result.ty.to_token_stream())
    }

    pub fn built_result(&self) -> Option<&Value> {
        self.result.as_ref().filter(|result| result.passing == Passing::Object)
    }

    /// The room that the arguments take on the 32-bit x86 stack.
    pub fn argument_bytes(&self, lowering: &Lowering) -> TokenStream {
        let sizes = self.parameters.iter().zip(&lowering.arguments).map(|(value, &argument)| {
            let ty = with_static_lifetimes(&value.raw_type(argument), |_| true);
            quote!(#PRIVATE::stack_bytes::<#ty>())
        });
        let receiver = 4 * usize::from(self.function.has_receiver());
        quote!(#receiver #(+ #sizes)*)
    }

    pub fn exceptions(&self) -> TokenStream {
        let home = self.home();
        quote!(#home __exceptions())
    }
}

/// Has rustc confirm that what the macro takes for a number or a pointer is one.
pub fn scalar_assertion(program: &Program, scope: Scope<'_>, ty: &Type) -> Option<TokenStream> {
    let (inner_scope, resolved) = scope.resolve(ty);
    let is_unknown = program.passing(scope, ty) == Passing::Scalar
        && inner_scope.index == 0
        && !scope.is_evident_scalar(ty);
    let ty = is_unknown.then(|| with_static_lifetimes(resolved, |_| true))?;
    Some(
        quote_spanned!(ty.span()=> const _: () = ::vtabula::__private::cpp::assert_scalar::<#ty>();),
    )
}

/// The `extern` of a function.
pub fn rust_abi(lowering: &Lowering, may_unwind: bool) -> TokenStream {
    let name = format!("{}{}", lowering.rust_abi, if may_unwind { "-unwind" } else { "" });
    quote!(extern #name)
}

pub fn with_static_lifetimes(ty: &Type, replaces: impl Fn(&Lifetime) -> bool) -> Type {
    map_lifetimes(ty, |lifetime| {
        if replaces(lifetime) {
            *lifetime = Lifetime::new("'static", lifetime.span());
        }
    })
}
