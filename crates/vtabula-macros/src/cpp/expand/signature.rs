//! A function's types, as the module being expanded can write them.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Lifetime, Type};
use vtabula_abi::{Abi, Arch, ClassId};

use super::{API, PRIVATE, RESULT};
use crate::cpp::program::Program;
use crate::cpp::syntax::{Function, Receiver};
use crate::cpp::types::{self, Passing, map_lifetimes, unmarked};

/// A parameter or a result.
pub struct Value {
    pub name: Ident,
    pub ty: Type,
    pub passing: Passing,
    pub class: Option<ClassId>,
}

impl Value {
    /// Whether C++ passes it by address.
    pub fn is_indirect(&self) -> bool {
        matches!(self.passing, Passing::Unique | Passing::Object)
    }

    /// The type in which it crosses to or from C++.
    pub fn raw_type(&self) -> Type {
        let ty = &self.ty;
        if self.is_indirect() { syn::parse_quote!(*mut #ty) } else { ty.clone() }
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

    fn alias(&self, index: usize) -> Ident {
        let owner = self.owner.map(|id| format_ident!("{}", self.program.record(id).name.ident));
        let owner = owner.to_token_stream().to_string();
        format_ident!(
            "__{}{owner}_{}_{index}",
            owner.len(),
            self.function.name.ident,
            span = Span::call_site()
        )
    }

    /// Whether a type means the same in every module.
    fn is_universal(ty: &Type) -> bool {
        let is_short = matches!(ty, Type::Path(path) if path.path.segments.len() == 1);
        is_short
            && types::primitive(ty).is_some()
            && types::last_name(ty).is_some_and(|name| !name.to_string().starts_with("c_"))
    }

    fn aliased(&self, index: usize, ty: &Type) -> Type {
        if Self::is_universal(ty) {
            return ty.clone();
        }
        let mut lifetimes = Vec::new();
        map_lifetimes(ty, |lifetime| lifetimes.push(lifetime.clone()));
        let (home, alias) = (self.home(), self.alias(index));
        syn::parse_quote!(#home #alias<#(#lifetimes),*>)
    }

    /// Names for the types, by which a module with a derived class can write them.
    pub fn aliases(&self) -> TokenStream {
        let types = self.declared().enumerate().filter(|(_, (_, ty))| !Self::is_universal(ty));
        let aliases = types.map(|(index, (_, ty))| {
            let mut parameters = Vec::new();
            let ty = map_lifetimes(unmarked(ty), |lifetime| {
                *lifetime = Lifetime::new(&format!("'l{}", parameters.len()), Span::call_site());
                parameters.push(lifetime.clone());
            });
            let alias = self.alias(index);
            quote!(#[doc(hidden)] pub type #alias<#(#parameters),*> = #ty;)
        });
        aliases.collect()
    }

    /// Has rustc confirm that what the macro takes for a number or a pointer is one.
    pub fn assertions(&self) -> TokenStream {
        let scope = self.program.scope(self.owner);
        let assertions = self.declared().filter_map(|(_, ty)| {
            let (inner_scope, resolved) = scope.resolve(ty);
            let is_unknown = self.program.passing(scope, ty) == Passing::Scalar
                && inner_scope.index == 0
                && !Self::is_universal(resolved)
                && !types::is_function_pointer(resolved);
            let ty = is_unknown.then(|| with_static_lifetimes(resolved, |_| true))?;
            Some(quote_spanned!(ty.span()=> const _: () = ::vtabula::__private::cpp::assert_scalar::<#ty>();))
        });
        assertions.chain(self.alignment_assertions()).collect()
    }

    /// AArch64's trampolines shift registers by one, which would split a pair.
    fn alignment_assertions(&self) -> impl Iterator<Item = TokenStream> {
        let Self { program, function, .. } = *self;
        let is_shifted = program.needs_trampoline()
            && program.target.arch() == Arch::Aarch64
            && self.has_result_address()
            && !function.is_constructor()
            && (function.options.is_virtual || function.options.shim.is_none());
        let unseen = self.parameters.iter().filter(move |value| {
            let layout = value.class.and_then(|id| program.try_layout(id));
            is_shifted && value.passing == Passing::Plain && layout.is_none()
        });
        unseen.map(|Value { ty, .. }| {
            let ty = with_static_lifetimes(ty, |_| true);
            quote_spanned! { ty.span()=>
                const _: () = ::core::assert!(
                    ::core::mem::align_of::<#ty>() < 16,
                    "beside a class result, declare a struct so aligned in this module",
                );
            }
        })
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

    /// Whether the C++ function is given the address at which to build its result.
    pub fn has_result_address(&self) -> bool {
        let is_msvc_method = self.program.abi() == Abi::Msvc && self.function.has_receiver();
        self.result.as_ref().is_some_and(|result| {
            result.is_indirect() || result.passing == Passing::Plain && is_msvc_method
        })
    }

    /// The `extern` of the C++ function.
    pub fn convention(&self, may_unwind: bool) -> TokenStream {
        let is_member = self.function.has_receiver() || self.function.is_constructor();
        convention(self.program, is_member, may_unwind)
    }

    /// The room that the arguments take on the 32-bit x86 stack.
    pub fn argument_bytes(&self) -> TokenStream {
        let types = self.parameters.iter().map(|p| with_static_lifetimes(&p.raw_type(), |_| true));
        let receiver = 4 * usize::from(self.function.has_receiver());
        let sizes = types.map(|ty| quote!(#PRIVATE::stack_bytes::<#ty>()));
        quote!(#receiver #(+ #sizes)*)
    }

    pub fn exceptions(&self) -> TokenStream {
        let home = self.home();
        quote!(#home __exceptions())
    }
}

pub fn convention(program: &Program, is_member: bool, may_unwind: bool) -> TokenStream {
    let is_thiscall = is_member && program.abi() == Abi::Msvc && program.target.arch() == Arch::X86;
    let name = if is_thiscall { "thiscall" } else { "C" };
    let name = if may_unwind { format!("{name}-unwind") } else { name.to_owned() };
    quote!(extern #name)
}

pub fn with_static_lifetimes(ty: &Type, replaces: impl Fn(&Lifetime) -> bool) -> Type {
    map_lifetimes(ty, |lifetime| {
        if replaces(lifetime) {
            *lifetime = Lifetime::new("'static", lifetime.span());
        }
    })
}
