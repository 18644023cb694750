//! A class's type, members and traits.

mod accessors;
mod ownership;
mod rtti;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use vtabula_abi::rules::calls::msvc_register_limit;
use vtabula_abi::{Abi, ClassId};

use super::signature::Signature;
use super::{API, call, number, opaque};
use crate::cpp::program::Program;
use crate::cpp::syntax::{FunctionKind, Record};

struct Class<'a> {
    program: &'a Program,
    id: ClassId,
    record: &'a Record,
    name: &'a syn::Ident,
}

pub fn record(program: &Program, id: ClassId) -> TokenStream {
    let record = program.record(id);
    let class = Class { program, id, record, name: &record.name.ident };
    let mut output = class.functions();
    if program.try_layout(id).is_some() {
        output.extend(class.description());
    }
    if record.is_plain {
        output.extend(class.plain_assertion());
    } else {
        output.extend([opaque(&record.name), class.class(), class.bases(), class.fields()]);
        output.extend([
            class.destruction(),
            class.deletion(),
            class.copying(),
            class.polymorphism(),
        ]);
    }
    output
}

impl Class<'_> {
    fn functions(&self) -> TokenStream {
        let (mut members, mut items) = (quote!(), quote!());
        let functions = self.record.functions.iter();
        for function in
            functions.filter(|f| !f.options.is_skipped && f.kind != FunctionKind::Destructor)
        {
            let signature = Signature::new(self.program, Some(self.id), function);
            members.extend(call::declared(&signature));
            items.extend(signature.assertions());
            if function.options.is_virtual {
                items.extend(signature.aliases());
            }
        }
        let name = self.name;
        quote!(impl #name { #members } #items)
    }

    fn plain_assertion(&self) -> Option<TokenStream> {
        let layout = self.program.try_layout(self.id).filter(|layout| !layout.is_empty)?;
        let (name, size, align) = (self.name, number(layout.size), number(layout.align));
        let message = format!("`{name}` has another layout in Rust than its fields give it in C++");
        Some(quote_spanned! { name.span()=>
            const _: () = ::core::assert!(
                ::core::mem::size_of::<#name>() == #size && ::core::mem::align_of::<#name>() == #align,
                #message,
            );
        })
    }

    fn class(&self) -> TokenStream {
        let &Self { program, id, name, .. } = self;
        let layout = program.layout(id);
        let (size, align, cpp_name) =
            (number(layout.size), number(layout.align), program.unique_name(id));
        let allocation = self.allocation();
        let may_use_registers = program.abi() == Abi::Msvc
            && layout.size <= msvc_register_limit(program.target.arch())
            && program.has_trivial_copy(id) != Some(false);
        let passing = may_use_registers.then(|| {
            quote!(
                const IS_PASSED_BY_ADDRESS: bool = false;
            )
        });
        let send = program.is_send(id).then(|| quote!(Send));
        let sync = program.is_sync(id).then(|| quote!(Sync));
        let markers = send.into_iter().chain(sync);
        quote! {
            const _: () = {
                #[repr(C, align(#align))]
                pub struct __Storage([::core::mem::MaybeUninit<u8>; #size]);

                unsafe impl #API::Class for #name {
                    const NAME: &'static str = #cpp_name;
                    type Storage = __Storage;
                    #passing
                    #allocation
                }
            };
            #(unsafe impl ::core::marker::#markers for #name {})*
        }
    }
}
