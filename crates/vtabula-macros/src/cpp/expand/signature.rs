//! A function's types, as the module being expanded can write them.

use proc_macro2::{Span, TokenStream};
use quote::{IdentFragment, ToTokens, format_ident, quote};
use syn::{Ident, Lifetime, Type};
use vtabula_abi::ClassId;
use vtabula_abi::rules::calls::{Argument, Lowering};

use super::{API, PRIVATE, RESULT};
use crate::cpp::analysis::convention::Route;
use crate::cpp::program::Program;
use crate::cpp::syntax::{Function, Receiver};
use crate::cpp::types::{
    self, Passing, is_builtin_number, map_lifetimes, unmarked, with_static_lifetimes,
};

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
        if function.result.is_some() {
            signature.result = signature.parameters.pop();
        }
        signature
    }

    /// The parameters and then the result, as written.
    pub fn declared(&self) -> impl Iterator<Item = (Ident, &'a Type)> + use<'a> {
        let parameters = self.function.parameters.iter().map(|(name, ty)| (name.clone(), ty));
        parameters.chain(self.function.result.iter().map(|ty| (super::local("result"), ty)))
    }

    /// The path of the declaring module.
    pub fn module_path(&self) -> &'a TokenStream {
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
        if is_builtin_number(ty) {
            return ty.clone();
        }
        let mut lifetimes = Vec::new();
        map_lifetimes(ty, |lifetime| lifetimes.push(lifetime.clone()));
        let (module_path, alias) = (self.module_path(), self.hidden_name(index));
        syn::parse_quote!(#module_path #alias<#(#lifetimes),*>)
    }

    /// Names for the types, by which a module with a derived class can write them.
    pub fn aliases(&self) -> TokenStream {
        let types = self.declared().enumerate().filter(|(_, (_, ty))| !is_builtin_number(ty));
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
        let module_path = self.module_path();
        quote!(#module_path __exceptions())
    }
}

/// The `extern` of a function.
pub fn rust_abi(lowering: &Lowering, may_unwind: bool) -> TokenStream {
    let name = format!("{}{}", lowering.rust_abi, if may_unwind { "-unwind" } else { "" });
    quote!(extern #name)
}
