//! The option `dyn = Name`: a dyn-compatible *twin* of a trait with async methods or `impl Trait`.
//!
//! Every implementor of the trait implements the twin, and `dyn Twin` implements the trait. The twin
//! is an ordinary interface. Its methods have hidden names, so that no call is ambiguous.

mod declaration;
mod implementation;
pub(crate) mod inheritance;
mod method;
pub(super) mod result;
pub(super) mod send;

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Ident, ItemTrait, TraitItem, Type, TypePath};

use super::object::{Object, is_self, needs_sized_self};
use super::options::{Options, TwinOptions};
use method::TwinMethod;

/// What the parts of the expansion share.
struct Twin<'a> {
    source: &'a ItemTrait,
    options: &'a Options,
    twin: &'a TwinOptions,
    /// Describes the source trait. The twin has its parameters and associated types.
    object: Object,
    methods: Vec<TwinMethod<'a>>,
}

impl<'a> Twin<'a> {
    fn new(source: &'a ItemTrait, options: &'a Options, twin: &'a TwinOptions) -> Self {
        let items = source.items.iter().zip(&options.items);
        let methods = items.filter_map(|(item, item_options)| match item {
            TraitItem::Fn(method) if method.sig.receiver().is_some() && !needs_sized_self(item) => {
                Some(TwinMethod::new(method, item_options, twin, &options.library))
            }
            _ => None,
        });
        Self {
            source,
            options,
            twin,
            object: Object::new(source, options),
            methods: methods.collect(),
        }
    }
}

/// `input` is the attribute's arguments in parentheses, and the trait's outline as it was written.
pub(super) fn expand(
    source: &ItemTrait,
    options: &Options,
    twin_options: &TwinOptions,
    input: TokenStream,
) -> TokenStream {
    let twin = Twin::new(source, options, twin_options);
    let (declaration, implementation) = (twin.declare(), twin.implement_at(&twin.own_site()));
    let supertraits = twin_options.supertrait_twins.iter().map(|parent| twin.inherit(parent));
    let exported = twin.export(input);
    quote!(#declaration #implementation #(#supertraits)* #exported)
}

/// Rewrites each `Self::Name` and `<Self as Trait>::Name` for which the function gives a type. It is
/// given the trait, if that is written, and the name.
struct Projections<F>(F);

impl<F: Fn(Option<&Ident>, &Ident) -> Option<Type>> VisitMut for Projections<F> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        let Type::Path(TypePath { qself, path, .. }) = ty else { return };
        let names: Vec<&Ident> = path.segments.iter().map(|segment| &segment.ident).collect();
        let replacement = match (qself, &names[..]) {
            (None, [subject, name]) if *subject == "Self" => self.0(None, name),
            (Some(qself), [.., of_trait, name]) if is_self(&qself.ty) => {
                self.0(Some(of_trait), name)
            }
            _ => None,
        };
        if let Some(replacement) = replacement {
            *ty = replacement;
        }
    }
}
