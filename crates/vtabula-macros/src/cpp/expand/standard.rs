//! Strings and vectors, whose code is in the runtime.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;
use vtabula_abi::ClassId;
use vtabula_abi::support::Library;

use super::{API, PRIVATE, number};
use crate::cpp::program::Program;
use crate::cpp::syntax::{Helper, HelperKind, Name, Standard};
use crate::signature::is_unsafe;

/// Names the runtime's type.
pub fn alias(program: &Program, id: ClassId, container: &Standard) -> TokenStream {
    let Name { attributes, visibility, ident } = &program.record(id).name;
    let (library, definition) = match program.shared_library(id) {
        Some(Library::Libstdcxx) => (quote!(#API::standard::Libstdcxx), None),
        Some(Library::Libcxx) => (quote!(#API::standard::Libcxx), None),
        Some(Library::Msvc) => (quote!(#API::standard::Msvc), None),
        None => {
            let name = format_ident!("__{}Library", ident);
            (quote!(#name), Some(own_library(program, id, container, &name)))
        }
    };
    let ty = match &container.element {
        None => quote!(#API::standard::StdStringOf<#library>),
        Some(element) => quote!(#API::standard::StdVectorOf<#element, #library>),
    };
    quote! {
        #definition
        #(#attributes)*
        #visibility type #ident = #ty;
    }
}

/// A library that provides this one container.
fn own_library(program: &Program, id: ClassId, container: &Standard, name: &Ident) -> TokenStream {
    let (layout, symbol) = (program.layout(id), &container.symbol);
    let (size, align) = (number(layout.size), number(layout.align));
    let held = container.element.as_ref().map_or(quote!(#PRIVATE::Characters), |ty| quote!(#ty));
    // Its allocator may be bound to a thread.
    let options = &program.record(id).options;
    let send = options.is_send.then(|| quote!(unsafe impl ::core::marker::Send for #name {}));
    let sync = options.is_sync.then(|| quote!(unsafe impl ::core::marker::Sync for #name {}));
    quote! {
        #[doc(hidden)]
        #[repr(C, align(#align))]
        pub struct #name([::core::mem::MaybeUninit<u8>; #size], #PRIVATE::Opaque);

        #send
        #sync

        unsafe impl #PRIVATE::Provides<#held> for #name {
            type Storage = Self;

            const FUNCTIONS: *const #PRIVATE::Functions = {
                unsafe extern "C" {
                    #[link_name = #symbol]
                    static TABLE: #PRIVATE::Functions;
                }
                &raw const TABLE
            };
        }
    }
}

/// A method of a vector of the module's own elements, in terms of the shims that it declares.
pub fn helper(class: &Ident, Helper { kind, name, is_safe, signature }: &Helper) -> TokenStream {
    // Only the declaration's own `self` token names its receiver.
    let this = signature.receiver().map(|receiver| receiver.self_token);
    let contents = quote!(#PRIVATE::contents(#this.data().cast(), #this.len()));
    let mut bound = None;
    let body = match kind {
        HelperKind::AsSlice => contents,
        HelperKind::ToVec => quote!(#contents.to_vec()),
        HelperKind::FromSlice(elements) => quote! {
            #API::Own::new(Self::from_range(#elements.as_ptr(), #elements.as_ptr_range().end))
        },
        HelperKind::GetCloned(index, element) => {
            // The bound fails where the element has no safe copy.
            bound = Some(quote!(where for<'a> &'a #element: #API::Init<#element>));
            quote!(#PRIVATE::cloned::<#element>(#this.get(#index)))
        }
    };
    let Name { attributes, visibility, .. } = name;
    let safety = (!is_safe && !is_unsafe(signature)).then(|| quote!(unsafe));
    quote! {
        impl #class {
            #(#attributes)*
            #[inline]
            #visibility #safety #signature #bound {
                unsafe { #body }
            }
        }
    }
}
