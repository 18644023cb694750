//! The constructors of a class that holds a closure, such as a `std::function`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use vtabula_abi::rules::names::SCOPED_SUFFIX;
use vtabula_abi::{ClassId, Upcast};

use super::entry::Entry;
use super::signature::{Signature, Value};
use super::{API, PRIVATE, local, symbol, thread_bound};
use crate::cpp::program::Program;
use crate::cpp::syntax::{Closure, Name};

pub fn constructors(program: &Program, id: ClassId, closure: &Closure) -> TokenStream {
    let Closure { call, .. } = closure;
    let signature = Signature::new(program, Some(id), call);
    let Name { attributes, visibility, ident: name } = &call.name;
    let class = &program.record(id).name.ident;

    // A closure that returns a class gives its constructor, of the type `__I`.
    let built = signature.built_result().map(|result| &result.ty);
    let init = built.map(|_| quote!(__I));
    let init_bound = built.map(|ty| quote!(__I: #API::Init<#ty>));
    let result = signature.fallible(init.clone().unwrap_or_else(|| signature.result_type()));
    let parameters = signature.parameters.iter().map(Value::received_type);
    let lifetimes = &call.generics.params;
    let callable = quote!(for<#lifetimes> ::core::ops::Fn(#(#parameters),*) -> #result);
    let threads = thread_bound(program, id);

    let entry = Entry::new(&signature, Upcast::default());
    let (this, function) = (local("this"), local("function"));
    let forward = entry.forward(|arguments| quote!(#function(#arguments)));
    let body = entry.guard(&quote!(__H::with(#this.cast(), |#function| #forward)));
    let entry_name = signature.hidden_name("entry");
    let entry = entry.define(
        &quote!(#entry_name<__H: #PRIVATE::Holder<Closure: #callable>, #init_bound>),
        &body,
    );
    let constructor = symbol(&closure.symbol);
    let constructor = quote!(::core::mem::transmute(#constructor));

    let hands_out_pointers = program.hands_out_pointers(id, call);
    let safety = (!closure.is_safe || hands_out_pointers).then(|| quote!(unsafe));
    let promise = hands_out_pointers.then(|| {
        let text = "\n\n# Safety\nEach pointer that the closure hands C++ is valid for as long as C++ uses it.";
        quote!(#[doc = #text])
    });
    let scoped = format_ident!("{}{SCOPED_SUFFIX}", name, span = name.span());
    let about_scoped = format!(
        "As `{name}`, for a closure that borrows: the object is lent to `scope`. A copy that C++ keeps \
         must not be called after that, or the process aborts."
    );
    let assertions = signature.assertions();
    quote! {
        #entry
        #assertions

        impl #class {
            #(#attributes)*
            #promise
            #[inline]
            #visibility #safety fn #name<__F, #init_bound>(closure: __F) -> impl #API::Init<Self>
            where
                __F: #callable,
                __F: 'static #threads,
            {
                let call = #entry_name::<#PRIVATE::Owned<__F>, #init> as *const ();
                #[allow(clippy::all)]
                unsafe { #PRIVATE::closure(closure, call, #constructor) }
            }

            #[doc = #about_scoped]
            #promise
            #[inline]
            #visibility #safety fn #scoped<__F, __R, #init_bound>(
                closure: __F,
                scope: impl ::core::ops::FnOnce(&Self) -> __R,
            ) -> __R
            where
                __F: #callable,
                __F: ::core::marker::Sized #threads,
            {
                let call = #entry_name::<#PRIVATE::Lent<__F>, #init> as *const ();
                #[allow(clippy::all)]
                unsafe { #PRIVATE::closure_scoped(closure, call, #constructor, scope) }
            }
        }
    }
}
