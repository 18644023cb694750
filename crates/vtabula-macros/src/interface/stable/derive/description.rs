//! A derived type's definition in a description.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Fields, GenericParam, Member, Type};

use super::{Derived, Variant, has_type_parameters};
use crate::interface::stable::key;
use crate::interface::stable::lifetimes::inferred;
use crate::interface::tokens::generated;

impl Derived<'_> {
    /// The item that holds the definition, if it can be a static, and the type's `TYPE`.
    pub(super) fn description(&self) -> (Option<TokenStream>, TokenStream) {
        let Self { input, .. } = self;
        let (ty, name) = (inferred(&self.ty), input.ident.unraw().to_string());
        let kind = if self.is_enum { quote!(Enum) } else { quote!(Struct) };
        let members =
            self.variants.iter().flat_map(|variant| variant.lines(&ty, self.has_fixed_layout));
        let definition = quote! {
            __plugin::Definition {
                kind: __plugin::Kind::#kind,
                name: #name,
                heading: __plugin::Layout::<#ty>::HEADING,
                members: &[#(#members),*],
            }
        };
        let arguments: Vec<_> = input.generics.params.iter().map(describe_argument).collect();
        let arguments = (!arguments.is_empty()).then(|| quote! {
            __plugin::Piece::Text("<"), __plugin::Piece::List(&[#(#arguments),*]), __plugin::Piece::Text(">"),
        });
        let key = key(input, quote!(#arguments));
        let (item, pointer) = if !has_type_parameters(input) {
            let item = quote!(static __DEFINITION: __plugin::Definition = #definition;);
            (Some(item), quote!(&raw const __DEFINITION))
        } else {
            (None, quote!(&const { #definition }))
        };
        (item, quote!(&[__plugin::Piece::Defined { key: #key, definition: #pointer }, #arguments]))
    }
}

impl Variant<'_> {
    /// Its lines in the definition of `ty`: one for a variant, or one for each field of a struct.
    fn lines(&self, ty: &Type, has_fixed_layout: bool) -> Vec<TokenStream> {
        let is_tuple_variant = self.name.is_some() && matches!(self.source, Fields::Unnamed(_));
        let fields = self.source.members().zip(&self.fields).map(|(member, field)| {
            let label = match member {
                Member::Named(name) => format!("{}: ", name.unraw()),
                Member::Unnamed(_) if is_tuple_variant => String::new(),
                Member::Unnamed(index) => format!("{}: ", index.index),
            };
            let description = field.with_inferred_lifetimes().constant("TYPE");
            quote!(&[__plugin::Piece::Text(#label), __plugin::Piece::Type(#description)])
        });
        let Some(name) = self.name else { return fields.collect() };
        let (start, end) = match self.source {
            Fields::Unit if has_fixed_layout => {
                let (start, name) = (format!("{} = ", name.unraw()), generated(name));
                let value = quote!(<#ty>::#name as ::core::primitive::i128);
                return vec![
                    quote!(&[__plugin::Piece::Text(#start), __plugin::Piece::Number(#value)]),
                ];
            }
            Fields::Unit => ("", ""),
            Fields::Unnamed(_) => ("(", ")"),
            Fields::Named(_) => (" { ", " }"),
        };
        let start = format!("{}{start}", name.unraw());
        vec![quote! {
            &[__plugin::Piece::Text(#start), __plugin::Piece::List(&[#(#fields),*]), __plugin::Piece::Text(#end)]
        }]
    }
}

fn describe_argument(parameter: &GenericParam) -> TokenStream {
    match parameter {
        GenericParam::Lifetime(_) => quote!(&[__plugin::Piece::Lifetime]),
        GenericParam::Type(syn::TypeParam { ident, .. }) => {
            quote!(<#ident as __plugin::Stable>::TYPE)
        }
        GenericParam::Const(syn::ConstParam { ident, .. }) => {
            quote!(&[__plugin::Piece::Number(#ident as ::core::primitive::i128)])
        }
    }
}
