//! What the runtime needs for casts: a class's name, its bases and the way to its vptr.

use std::ffi::CString;

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use vtabula_abi::{Abi, Platform, SubobjectId, Upcast};

use super::Class;
use crate::cpp::expand::{API, PRIVATE, adjustment, number};

fn c_string(text: String) -> Literal {
    Literal::c_string(&CString::new(text).expect("options hold no NUL"))
}

impl Class<'_> {
    /// What RTTI says of it.
    pub(super) fn description(&self) -> TokenStream {
        let &Self { program, id, name, .. } = self;
        let layout = program.layout(id);
        let rtti_name = |id| {
            // No cast can name such a class, so any name of its own will do.
            program.rtti_name(id).unwrap_or_else(|| program.unique_name(id))
        };
        let direct = layout.subobject(SubobjectId::COMPLETE).bases.iter().zip(&self.record.bases);
        let bases = direct.map(|(&subobject, base)| {
            let class = layout.subobject(subobject).class;
            let info = if program.record(class).options.standard.is_some() {
                let name = c_string(rtti_name(class));
                quote!(&#PRIVATE::ClassInfo { name: #name, type_info: ::core::ptr::null, bases: &[], virtual_bases: &[] })
            } else {
                let class = program.path(class);
                quote!(<#class as #PRIVATE::Described>::INFO)
            };
            let (upcast, is_public) = (layout.upcast(subobject), base.name.is_public());
            let is_virtual = base.is_virtual;
            let offset =
                upcast.virtual_base.map_or(upcast.offset as i64, |to_base| to_base.entry_offset) as isize;
            quote! {
                #PRIVATE::BaseInfo {
                    class: #info,
                    offset: #offset,
                    is_virtual: #is_virtual,
                    is_public: #is_public,
                }
            }
        });
        let virtual_bases = layout.virtual_bases.iter().map(|base| {
            let (name, offset) = (c_string(rtti_name(base.class)), number(base.offset));
            quote!((#name, #offset))
        });
        let type_info = self.type_info();
        let own_name = c_string(rtti_name(id));
        quote! {
            impl #PRIVATE::Described for #name {
                const INFO: &'static #PRIVATE::ClassInfo = &#PRIVATE::ClassInfo {
                    name: #own_name,
                    type_info: #type_info,
                    bases: &[#(#bases),*],
                    virtual_bases: &[#(#virtual_bases),*],
                };
            }
        }
    }

    /// A function that gives the compiler's `type_info`, or null. A constructor leaves that in the object,
    /// so only a class without one looks for its symbol.
    fn type_info(&self) -> TokenStream {
        let &Self { program, id, record, .. } = self;
        let is_symbol =
            |name: &String| name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        let is_needed = program.layout(id).is_polymorphic && !record.has_constructor();
        let Some(name) = program.rtti_name(id).filter(|name| is_needed && is_symbol(name)) else {
            return quote!(::core::ptr::null);
        };
        let symbol = format!("_ZTI{name}");
        match program.target.platform() {
            Platform::SystemV => quote!(|| ::vtabula::__vtabula_optional_symbol!(#symbol)),
            Platform::Apple => {
                let symbol = c_string(symbol);
                quote!(|| #PRIVATE::exported_type_info(#symbol))
            }
            _ => quote!(::core::ptr::null),
        }
    }

    pub(super) fn polymorphism(&self) -> TokenStream {
        let &Self { program, id, name, .. } = self;
        let layout = program.layout(id);
        if !layout.is_polymorphic {
            return quote!();
        }
        let to_vptr = match program.abi() {
            Abi::Itanium => Upcast::default(),
            // Only a class that brings a vfptr has one at its start.
            Abi::Msvc => {
                let mut subobjects = layout.subobjects.iter();
                let owner = subobjects.position(|base| program.layout(base.class).has_own_vptr);
                layout.upcast(SubobjectId(owner.expect("a polymorphic class has a vfptr")))
            }
        };
        let to_vptr = adjustment(to_vptr);
        let has_rtti = program.rtti_name(id).is_some() && !self.record.options.no_rtti;
        let rtti = has_rtti.then(|| quote!(unsafe impl #API::Rtti for #name {}));
        quote! {
            unsafe impl #API::Polymorphic for #name {
                const VPTR: #PRIVATE::Adjustment = #to_vptr;
            }
            #rtti
        }
    }
}
