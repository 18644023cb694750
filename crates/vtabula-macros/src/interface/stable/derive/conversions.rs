//! A derived type's C form, and its conversions to and from that.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Member;

use super::{Derived, Variant};
use crate::interface::stable::value::Value;
use crate::interface::tokens::generated;

/// The two methods of `Stable` that give a form.
#[derive(Clone, Copy)]
pub(super) enum Sending {
    Lower,
    Lend,
}

impl<'a> Derived<'a> {
    /// The variants that have fields, with their positions.
    fn variants_with_fields(&self) -> impl Iterator<Item = (usize, &Variant<'a>)> {
        self.variants.iter().enumerate().filter(|(_, variant)| !variant.fields.is_empty())
    }

    /// The C form, and the items that it needs: a struct for each variant's fields, and their union.
    pub(super) fn form(&self) -> (TokenStream, TokenStream) {
        let derives = quote!(#[repr(C)] #[derive(::core::clone::Clone, ::core::marker::Copy)]);
        let (mut items, mut forms) = (TokenStream::new(), Vec::new());
        for (position, variant) in self.variants_with_fields() {
            let name = form_name(position);
            let parameters: Vec<_> =
                (0..variant.fields.len()).map(|at| format_ident!("__Field{at}")).collect();
            items.extend(quote!(#derives struct #name<#(#parameters),*>(#(#parameters),*);));
            let types = variant.fields.iter().map(Value::crossing_type);
            forms.push(quote!(#name<#(<#types as __plugin::Stable>::Abi),*>));
        }
        if !self.is_enum {
            return (items, forms.pop().unwrap_or_else(|| quote!(__plugin::Unit)));
        }
        let (members, parameters): (Vec<_>, Vec<_>) = (self.variants_with_fields())
            .map(|(position, _)| (union_member(position), format_ident!("__Variant{position}")))
            .unzip();
        items.extend(quote! {
            #derives
            union __Union<#(#parameters: ::core::marker::Copy),*> {
                none: __plugin::Unit,
                #(#members: #parameters,)*
            }
        });
        (items, quote!(__plugin::Tagged<__Union<#(#forms),*>>))
    }

    /// The body of `lower` or `lend`.
    pub(super) fn send(&self, sending: Sending) -> TokenStream {
        let (place, binding) = match sending {
            Sending::Lower => (quote!(self), quote!()),
            Sending::Lend => (quote!(*self), quote!(ref)),
        };
        let arms = self.variants.iter().enumerate().map(|(position, variant)| {
            let (path, members, names) = (variant.path(), variant.source.members(), variant.locals());
            let forms = variant.fields.iter().zip(&names).map(|(field, name)| {
                let ty = field.crossing_type();
                let (function, value) = match sending {
                    Sending::Lower => (quote!(lower), field.wrap(name)),
                    Sending::Lend => (quote!(lend), field.wrap_reference(name)),
                };
                quote!(unsafe { <#ty as __plugin::Stable>::#function(#value, __scope) })
            });
            let (member, mut form) = if variant.fields.is_empty() {
                (format_ident!("none"), quote!(__plugin::UNIT))
            } else {
                let name = form_name(position);
                (union_member(position), quote!(#name(#(#forms),*)))
            };
            if self.is_enum {
                let tag = position as u32;
                form = quote!(__plugin::Tagged { tag: #tag, fields: __Union { #member: #form } });
            }
            quote!(#path { #(#members: #binding #names),* } => __Abi(#form, ::core::marker::PhantomData),)
        });
        quote!(match #place { #(#arms)* })
    }

    /// The body of `lift`.
    pub(super) fn lift(&self) -> TokenStream {
        let values = self.variants.iter().enumerate().map(|(position, variant)| {
            let member = union_member(position);
            let form = if self.is_enum { quote!(__abi.0.fields.#member) } else { quote!(__abi.0) };
            let fields = variant.fields.iter().enumerate().map(|(index, field)| {
                let (ty, index) = (field.crossing_type(), Member::from(index));
                field.unwrap(quote!(<#ty as __plugin::Lift<'__scope>>::lift(#form.#index, __scope)))
            });
            let (path, members) = (variant.path(), variant.source.members());
            quote!(#path { #(#members: #fields),* })
        });
        if !self.is_enum {
            return values.collect();
        }
        let tags = 0..self.variants.len() as u32;
        quote!(match __abi.0.tag { #(#tags => #values,)* _ => __plugin::unknown_tag() })
    }
}

impl Variant<'_> {
    fn path(&self) -> TokenStream {
        let name = self.name.map(generated).into_iter();
        quote!(Self #(::#name)*)
    }

    fn locals(&self) -> Vec<Ident> {
        (0..self.fields.len()).map(|position| format_ident!("__field{position}")).collect()
    }
}

fn form_name(position: usize) -> Ident {
    format_ident!("__Fields{position}")
}

fn union_member(position: usize) -> Ident {
    format_ident!("variant{position}", span = Span::call_site())
}
