//! The trait's `dyn` type: its parameters, associated types and supertraits.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{
    GenericArgument, GenericParam, Generics, Ident, ItemTrait, PathArguments, TraitBound,
    TraitItem, Type, TypeParamBound, WherePredicate, parse_quote,
};

use super::options::Options;
use super::tokens::{mentions_self, rename_self, ungrouped};

/// The traits in `where Self: ..`.
pub(super) fn bounds_on_self(generics: &Generics) -> impl Iterator<Item = &TraitBound> {
    let is_self = |ty| matches!(ungrouped(ty), Type::Path(ty) if ty.path.is_ident("Self"));
    predicates(generics).flat_map(move |predicate| match predicate {
        WherePredicate::Type(on) if is_self(&on.bounded_ty) => traits(&on.bounds).collect(),
        _ => Vec::new(),
    })
}

pub(super) fn predicates(generics: &Generics) -> impl Iterator<Item = &WherePredicate> {
    generics.where_clause.iter().flat_map(|clause| &clause.predicates)
}

pub(super) fn supertraits(definition: &ItemTrait) -> impl Iterator<Item = &TraitBound> {
    traits(&definition.supertraits).chain(bounds_on_self(&definition.generics))
}

fn traits<'a>(
    bounds: impl IntoIterator<Item = &'a TypeParamBound>,
) -> impl Iterator<Item = &'a TraitBound> {
    bounds.into_iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => Some(bound),
        _ => None,
    })
}

/// The pieces of an impl for every instance of a trait. Lists end in a comma.
pub(super) struct Object {
    /// The trait's parameters, then one per associated type.
    pub parameters: TokenStream,
    /// The trait's predicates that do not involve `Self`.
    pub predicates: TokenStream,
    /// All of its predicates, for an impl that has the parameter `__Self`.
    pub implementor_predicates: TokenStream,
    /// `Trait<X>`. Under this bound `__Self::Out` keeps the bounds that the trait gives it.
    pub name: TokenStream,
    /// `Trait<X, Out = __Out>`
    pub bound: TokenStream,
    /// The supertraits whose methods may be batched, each as it stands after `dyn`.
    pub parents: Vec<TraitBound>,
}

impl Object {
    pub fn new(definition: &ItemTrait, options: &Options) -> Self {
        let mut associated: Vec<Ident> = own_associated_types(definition).cloned().collect();
        let mut parents = Vec::new();
        for supertrait in supertraits(definition) {
            let mut parent = supertrait.clone();
            associated.extend(bind_open_types(&mut parent, options));
            let is_skipped =
                |name: &Ident| parent.path.segments.last().is_some_and(|s| s.ident == *name);
            let has_one_dyn_type = parent.lifetimes.is_none() && !mentions_self(&parent);
            if has_one_dyn_type && !options.skipped_supertraits.iter().any(is_skipped) {
                parents.push(parent);
            }
        }

        let mut parameters = TokenStream::new();
        let mut all_predicates: Vec<TokenStream> =
            predicates(&definition.generics).map(ToTokens::to_token_stream).collect();
        let mut arguments = Vec::new();
        for parameter in &definition.generics.params {
            let (declaration, argument) = match parameter {
                GenericParam::Lifetime(lifetime) => {
                    (quote!(#lifetime), lifetime.lifetime.to_token_stream())
                }
                GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                    (quote!(const #ident: #ty), quote!(#ident))
                }
                GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => {
                    all_predicates.extend(bounds.iter().map(|bound| quote!(#ident: #bound)));
                    (quote!(#ident), quote!(#ident))
                }
            };
            parameters.extend(quote!(#declaration,));
            arguments.push(argument);
        }
        let stand_ins: Vec<Ident> = associated.iter().map(stand_in).collect();
        parameters.extend(quote!(#(#stand_ins: ?::core::marker::Sized,)*));

        let ident = &definition.ident;
        let without_self = all_predicates.iter().filter(|predicate| !mentions_self(predicate));
        Self {
            parameters,
            predicates: quote!(#(#without_self,)*),
            implementor_predicates: rename_self(quote!(#(#all_predicates,)*)),
            name: quote!(#ident<#(#arguments,)*>),
            bound: quote!(#ident<#(#arguments,)* #(#associated = #stand_ins,)*>),
            parents,
        }
    }
}

/// The type parameter that stands for an associated type.
fn stand_in(name: &Ident) -> Ident {
    format_ident!("__Associated{}", name)
}

/// Those that a `dyn` type must name, which leaves out the ones with `where Self: Sized`.
fn own_associated_types(definition: &ItemTrait) -> impl Iterator<Item = &Ident> {
    definition.items.iter().filter_map(|item| match item {
        TraitItem::Type(ty) if bounds_on_self(&ty.generics).next().is_none() => Some(&ty.ident),
        _ => None,
    })
}

/// Binds the associated types that `parent` leaves open to their stand-ins, and gives their names.
/// They are those in `inherits(..)`, and those that it only bounds, as in `Iterator<Item: Debug>`.
fn bind_open_types(parent: &mut TraitBound, options: &Options) -> Vec<Ident> {
    let Some(last) = parent.path.segments.last_mut() else { return Vec::new() };
    let inherited = options.inherited_types.iter().filter(|ty| ty.supertrait == last.ident);
    let mut open: Vec<Ident> = inherited.map(|ty| ty.name.clone()).collect();
    let mut kept = Vec::new();
    match &last.arguments {
        PathArguments::Parenthesized(_) => return Vec::new(),
        PathArguments::None => {}
        PathArguments::AngleBracketed(arguments) => {
            for argument in &arguments.args {
                match argument {
                    GenericArgument::Constraint(on) if open.contains(&on.ident) => {}
                    GenericArgument::Constraint(on) => open.push(on.ident.clone()),
                    other => kept.push(other),
                }
            }
        }
    }
    if !open.is_empty() {
        let stand_ins = open.iter().map(stand_in);
        let arguments = parse_quote!(<#(#kept,)* #(#open = #stand_ins,)*>);
        last.arguments = PathArguments::AngleBracketed(arguments);
    }
    open
}
