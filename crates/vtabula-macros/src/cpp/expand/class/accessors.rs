//! The methods and conversions that reach a class's bases and fields.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use vtabula_abi::{Extent, SubobjectId};

use super::Class;
use crate::cpp::expand::{API, PRIVATE, adjustment, number};
use crate::cpp::syntax::Name;
use crate::cpp::types::{Passing, is_unit};

impl Class<'_> {
    pub(super) fn bases(&self) -> TokenStream {
        let &Self { program, id, name, .. } = self;
        let layout = program.layout(id);
        let mut output = quote!();
        for base in
            program.class_and_bases(id).into_iter().filter(|&id| !program.record(id).is_plain)
        {
            if let [only] = layout.subobjects_of(base).collect::<Vec<_>>()[..]
                && layout.subobject(only).is_public
            {
                let (base, to_base) = (program.path(base), adjustment(layout.upcast(only)));
                output.extend(quote! {
                    unsafe impl #API::Upcast<#base> for #name {
                        const TO_BASE: #PRIVATE::Adjustment = #to_base;
                    }
                });
            }
        }
        let direct = layout.subobject(SubobjectId::COMPLETE).bases.iter().zip(&self.record.bases);
        let mut first = None;
        for (&subobject, base) in direct.filter(|(_, base)| base.name.is_public()) {
            let (ty, to_base) = (&base.ty, adjustment(layout.upcast(subobject)));
            let address = quote!(unsafe { #to_base.apply(::core::ptr::from_ref(self) as *mut u8) } as *mut #ty);
            let is_class = !program.record(layout.subobject(subobject).class).is_plain;
            output.extend(self.accessor(&base.name, ty, &address, is_class.then(|| quote!(#ty))));
            if is_class {
                first.get_or_insert(base);
            }
        }
        if let Some(base) = first {
            let (ty, accessor) = (&base.ty, &base.name.ident);
            output.extend(quote! {
                impl ::core::ops::Deref for #name {
                    type Target = #ty;

                    #[inline]
                    fn deref(&self) -> &#ty {
                        self.#accessor()
                    }
                }
            });
        }
        output
    }

    /// A method that gives `address`, or a reference to the `borrowed` type there.
    fn accessor(
        &self,
        Name { attributes, visibility, ident }: &Name,
        ty: &syn::Type,
        address: &TokenStream,
        borrowed: Option<TokenStream>,
    ) -> TokenStream {
        let (name, result) =
            (self.name, borrowed.as_ref().map_or(quote!(*mut #ty), |ty| quote!(&#ty)));
        let value =
            if borrowed.is_some() { quote!(unsafe { &*address.cast() }) } else { quote!(address) };
        quote! {
            impl #name {
                #(#attributes)*
                #[inline]
                #visibility fn #ident(&self) -> #result {
                    let address = #address;
                    #value
                }
            }
        }
    }

    pub(super) fn fields(&self) -> TokenStream {
        let &Self { program, id, .. } = self;
        let mut output = quote!();
        for (field, bit_offset) in
            self.record.fields.iter().zip(&program.layout(id).field_bit_offsets)
        {
            if !field.name.is_public() || field.bits.is_some() || is_unit(&field.ty) {
                continue;
            }
            let (ty, offset) = (&field.ty, number(bit_offset / 8));
            let address =
                quote!((::core::ptr::from_ref(self) as *mut u8).wrapping_add(#offset) as *mut #ty);
            let is_class = program.passing(program.scope(id), ty) == Passing::Object;
            let borrowed = if is_class { quote!(#ty) } else { quote!(::core::cell::Cell<#ty>) };
            output.extend(self.accessor(
                &field.name,
                ty,
                &address,
                field.is_safe.then_some(borrowed),
            ));
            // rustc is asked only about a type whose layout the macro does not know.
            let known = program.scope(id).number(ty).map(|number| program.target.extent(number));
            if let Some((size, align)) = field.extent
                && known != Some(Extent { size, align })
            {
                let (size, align) = (number(size), number(align));
                output.extend(quote_spanned! { ty.span()=>
                    const _: () = ::core::assert!(
                        ::core::mem::size_of::<#ty>() <= #size && ::core::mem::align_of::<#ty>() <= #align,
                        "the type is larger, or more aligned, than the field is declared to be",
                    );
                });
            }
        }
        output
    }
}
