//! The coercion, the views and the loops. `vtabula::batch` explains how they fit together.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ItemTrait;

use super::method::{Method, Methods};
use super::object::Object;
use super::options::Options;
use super::outlives::Implied;
use super::tokens::nested_pairs;
use super::{attributes, boxes, view};

pub(crate) fn expand(definition: &ItemTrait, options: &Options) -> TokenStream {
    let (object, library) = (Object::new(definition, options), &options.library);
    let Methods { batched, refused, implied } = Methods::new(definition, options);
    let coercion = coercion(&object);
    let carrier = options.boxes.then(|| boxes::implement_carrier(definition, &object, &implied));
    let views = view::views(&object, &batched, &refused, &definition.vis);
    let table = table(&object, &batched, &implied);
    quote! {
        #coercion
        #carrier
        #library::__private::if_alloc! {
            use __library::batch::{self as __batch, CopyThroughPointer as _};
            #views
            #table
        }
    }
}

fn coercion(object: &Object) -> TokenStream {
    let Object { parameters, implementor_predicates, name, .. } = object;
    let ty = object.ty_of_implementor(quote!('__object));
    quote! {
        unsafe impl<'__object, #parameters __Self: #name + '__object> __library::Coerce<__Self> for #ty
        where #implementor_predicates
        {
            #[inline(always)]
            fn coerce(__pointer: *mut __Self) -> *mut Self {
                __pointer
            }
        }
    }
}

/// Each method's loops, which are instantiated for an implementor only when something needs them.
fn table(object: &Object, methods: &[Method], implied: &Implied) -> TokenStream {
    let Object { parameters, implementor_predicates, name, .. } = object;
    let ty = object.ty_of_implementor(quote!('__object));
    let entries = methods.iter().map(|method| {
        let entry = loops(method, name);
        // A method that is compiled out keeps its place, so that the others keep their indices.
        match attributes::condition(&method.source.attrs) {
            None => entry,
            Some(condition) => quote!({
                #[cfg(#condition)]
                let __entry = #entry;
                #[cfg(not(#condition))]
                let __entry = __batch::Loops::ABSENT;
                __entry
            }),
        }
    });
    quote! {
        unsafe impl<'__object, #parameters __Self: ?::core::marker::Sized + #name>
            __batch::LoopsOf<__Self> for #ty
        where #implementor_predicates #implied
        {
            const LOOPS: &'static [__batch::Loops] = &[#(#entries),*];
        }
    }
}

/// The loops restate no type. rustc infers each from the call, so they are exactly the method's.
fn loops(method: &Method, trait_name: &TokenStream) -> TokenStream {
    let wrappers = method.arguments.iter().map(|argument| argument.passing.wrapper());
    let wrappers = nested_pairs(wrappers.map(|wrapper| quote!(#wrapper<_>)));
    let (parameters, call) = method.untyped_call(trait_name);
    let names = method.arguments.iter().map(|argument| &argument.local);
    let shared = nested_pairs(names.clone());
    let copies = nested_pairs(names.map(|name| quote!(#name.copy())));
    quote! {
        __batch::Loops::new(
            ::core::marker::PhantomData::<#wrappers>,
            #[inline(always)] |#parameters| #call,
            #[inline(always)] |#shared| #copies,
        )
    }
}
