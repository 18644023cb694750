//! The iterator over a class that C++'s range-based `for` takes.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Lifetime, LitStr, parse_quote};
use vtabula_abi::ClassId;

use super::assertions::scalar_assertion;
use super::{API, OPTION, PRIVATE};
use crate::cpp::program::Program;
use crate::cpp::syntax::{Name, Range};
use crate::cpp::types::{self, Passing, name_elided, unmarked};

/// The name of the range that a `for` over a reference to the class walks.
const DEFAULT_RANGE: &str = "iter";

pub fn iteration(program: &Program, id: ClassId, range: &Range) -> TokenStream {
    let Range { symbol, name: Name { attributes, visibility, ident: name }, is_safe, item } = range;
    let class = &program.record(id).name.ident;
    let (class_text, name_text) = (class.unraw().to_string(), name.unraw().to_string());
    let marker = format_ident!("__{}{class_text}_{name_text}_Range", class_text.len());

    let values = types::pair(item).map_or(vec![item], Vec::from);
    let assertions =
        values.into_iter().filter_map(|ty| scalar_assertion(program, program.scope(id), ty));
    let borrow: Lifetime = parse_quote!('a);
    let declared = name_elided(unmarked(item), &borrow);
    let (item, take, kind) = if types::pair(item).is_some() {
        (quote!(#declared), quote!(key_and_value), quote!(Other))
    } else if program.passing(program.scope(id), item) == Passing::Object {
        (quote!(#API::Own<#declared>), quote!(object), quote!(Other))
    } else if types::pointee(program.scope(id).resolve(item).1).is_some() {
        (quote!(#declared), quote!(value), quote!(Pointer))
    } else {
        (quote!(#declared), quote!(value), quote!(Value))
    };
    let [open, read, next, close] = ["open", "read", "next", "close"]
        .map(|step| LitStr::new(&format!("{}_{step}", symbol.value()), symbol.span()));
    let safety = (!is_safe).then(|| quote!(unsafe));
    let into_iterator = (*is_safe && name == DEFAULT_RANGE).then(|| {
        quote! {
            impl<#borrow> ::core::iter::IntoIterator for &#borrow #class {
                type Item = #item;
                type IntoIter = #API::Iter<#borrow, #marker>;

                #[inline]
                fn into_iter(self) -> Self::IntoIter {
                    self.#name()
                }
            }
        }
    });
    quote! {
        #[doc(hidden)]
        pub enum #marker {}

        unsafe impl #PRIVATE::Range for #marker {
            type Item<#borrow> = #item;

            const KIND: #PRIVATE::ItemKind = #PRIVATE::ItemKind::#kind;
            const SHIMS: #PRIVATE::RangeShims = {
                unsafe extern "C-unwind" {
                    #[link_name = #open]
                    fn open(room: *mut #PRIVATE::Room, range: *const (), span: *mut #PRIVATE::Span);
                    #[link_name = #read]
                    fn read(room: *mut #PRIVATE::Room, result: *mut ()) -> bool;
                    #[link_name = #next]
                    fn next(room: *mut #PRIVATE::Room, result: *mut ()) -> bool;
                    #[link_name = #close]
                    fn close(room: *mut #PRIVATE::Room);
                }
                #PRIVATE::RangeShims { open, read, next, close }
            };

            #[inline(always)]
            unsafe fn item<#borrow>(step: #PRIVATE::Step) -> #OPTION<Self::Item<#borrow>> {
                unsafe { step.#take() }
            }
        }

        impl #class {
            #(#attributes)*
            #[inline]
            #visibility #safety fn #name(&self) -> #API::Iter<'_, #marker> {
                unsafe { #PRIVATE::iter(self) }
            }
        }

        #into_iterator
        #(#assertions)*
    }
}
