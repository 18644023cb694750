//! The twin itself, and its impl for every implementor of the trait.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Ident, ItemImpl, ItemTrait, TraitItem, TypeParamBound, parse_quote};

use super::{Projections, Twin};
use crate::interface::attributes;
use crate::interface::inherited::Inherited;
use crate::interface::object::{Object, last_name, own_associated_types};
use crate::interface::options::InheritedType;
use crate::interface::tokens::generated;

impl Twin<'_> {
    pub(super) fn declare(&self) -> TokenStream {
        let (mut declaration, mut blanket) = (self.declaration(), self.blanket_impl());

        // The twin knows its associated types by their names, and not by the trait that has them.
        let mut unqualify = Projections(|of_trait: Option<&Ident>, name: &Ident| {
            let is_twinned = *of_trait? == self.source.ident || self.twin.of(of_trait?).is_some();
            is_twinned.then(|| parse_quote!(Self::#name))
        });
        unqualify.visit_item_trait_mut(&mut declaration);
        unqualify.visit_item_impl_mut(&mut blanket);

        let interface =
            crate::interface::attribute(self.arguments(), declaration.into_token_stream());
        quote!(#interface #blanket)
    }

    fn declaration(&self) -> ItemTrait {
        let source = self.source;
        let lints = attributes::allowed_lints(&source.attrs);
        let summary = format!(
            "[`{0}`] as a trait object. Every implementor of `{0}` implements this trait, and \
             `dyn {1}` implements `{0}`.",
            source.ident, self.twin.name
        );
        let safety = source.unsafety.map(|_| quote!(#[doc = "\n# Safety\nAs for that trait."]));
        let mut twin: ItemTrait = parse_quote!(#[doc = #summary] #safety #lints trait Twin: {});
        (twin.vis, twin.unsafety) = (source.vis.clone(), source.unsafety);
        (twin.ident, twin.generics) = (self.twin.name.clone(), source.generics.clone());
        twin.supertraits.extend(source.supertraits.iter().map(|bound| self.twin_bound(bound)));
        twin.items.extend(own_associated_types(source).cloned().map(TraitItem::Type));
        let methods = self.methods.iter().map(|method| method.declare(&source.generics));
        twin.items.extend(methods.map(TraitItem::Fn));
        twin
    }

    /// The supertrait, or its twin if it has one.
    fn twin_bound(&self, bound: &TypeParamBound) -> TypeParamBound {
        let mut bound = bound.clone();
        if let TypeParamBound::Trait(parent) = &mut bound
            && let Some(twin) = self.twin.of(last_name(parent))
        {
            let arguments = parent.path.segments.last().map(|last| &last.arguments);
            parent.path = parse_quote!(#twin #arguments);
        }
        bound
    }

    /// The options of the twin's own `#[interface]`.
    fn arguments(&self) -> TokenStream {
        let twin_name = |supertrait: &Ident| match self.twin.of(supertrait) {
            Some(twin) => twin.segments.last().map(|last| &last.ident).into_token_stream(),
            None => supertrait.into_token_stream(),
        };
        let inherited = Inherited::new(self.source, self.options).attributed;
        let inherited = inherited.iter().map(|InheritedType { supertrait, name }| {
            let supertrait = twin_name(supertrait);
            quote!(inherits(#supertrait::#name))
        });
        let skipped = self.options.skipped_supertraits.iter().map(twin_name);
        let (library, boxes) = (&self.options.library, self.options.boxes.then(|| quote!(boxes)));
        quote!(crate = #library, #(#inherited,)* #(skip(#skipped),)* #boxes)
    }

    fn blanket_impl(&self) -> ItemImpl {
        let source = self.source;
        let Object { parameters, arguments, implementor_predicates, name, .. } = &self.object;
        let (twin, unsafety) = (generated(&self.twin.name), source.unsafety);
        let lints = attributes::allowed_lints(&source.attrs);
        let types = own_associated_types(source).map(|ty| generated(&ty.ident));
        let methods = self.methods.iter();
        let methods = methods.map(|method| method.define_for_implementor(&source.generics, name));
        parse_quote! {
            #lints
            #unsafety impl<#parameters __Self: #name> #twin<#arguments> for __Self
            where #implementor_predicates
            {
                #(type #types = <__Self as #name>::#types;)*
                #(#methods)*
            }
        }
    }
}
