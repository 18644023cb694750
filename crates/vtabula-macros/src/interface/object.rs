//! The trait's `dyn` type: its parameters, associated types and supertraits.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{
    GenericArgument, GenericParam, Generics, Ident, ItemTrait, PathArguments, TraitBound,
    TraitItem, TraitItemType, Type, TypeParam, TypeParamBound, WherePredicate, parse_quote,
};

use super::inherited::Inherited;
use super::options::{InheritedType, Options};
use super::tokens::{generated, generated_lifetime, mentions_self, rename_self, ungrouped};

pub(super) fn is_self(ty: &Type) -> bool {
    matches!(ungrouped(ty), Type::Path(ty) if ty.qself.is_none() && ty.path.is_ident("Self"))
}

/// A trait's name, without its path and arguments.
pub(super) fn last_name(bound: &TraitBound) -> &Ident {
    &bound.path.segments.last().expect("a path is not empty").ident
}

/// The traits in `where Self: ..`.
pub(super) fn bounds_on_self(generics: &Generics) -> impl Iterator<Item = &TraitBound> {
    predicates(generics).flat_map(|predicate| match predicate {
        WherePredicate::Type(on) if is_self(&on.bounded_ty) => traits(&on.bounds).collect(),
        _ => Vec::new(),
    })
}

/// Whether an item is plainly for sized implementors alone, so that no `dyn` type has it.
pub(super) fn needs_sized_self(item: &TraitItem) -> bool {
    let generics = match item {
        TraitItem::Fn(method) => &method.sig.generics,
        TraitItem::Type(ty) => &ty.generics,
        _ => return false,
    };
    bounds_on_self(generics)
        .any(|bound| ["Sized", "Clone", "Copy", "Default"].iter().any(|it| last_name(bound) == it))
}

/// Whether it is `?Sized`.
pub(super) fn is_relaxed(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Trait(it) if it.maybe.is_some())
}

pub(super) fn may_be_unsized(parameter: &TypeParam, generics: &Generics) -> bool {
    let is_parameter =
        |ty| matches!(ungrouped(ty), Type::Path(ty) if ty.path.is_ident(&parameter.ident));
    parameter.bounds.iter().any(is_relaxed)
        || predicates(generics).any(|predicate| match predicate {
            WherePredicate::Type(on) => {
                is_parameter(&on.bounded_ty) && on.bounds.iter().any(is_relaxed)
            }
            _ => false,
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
///
/// Generated code spells the `dyn` type as the alias `__Object`, whose first parameter is the
/// lifetime `'__object`. A type parameter, the *stand-in*, takes the place of each associated type.
pub(super) struct Object {
    /// The trait's parameters, without bounds.
    pub parameters: TokenStream,
    /// The same, with `?Sized` where the trait has it, so that they need no predicates.
    pub unbounded_parameters: TokenStream,
    /// The same, as arguments.
    pub arguments: TokenStream,
    /// The associated types that the `dyn` type must name.
    pub associated: Vec<Ident>,
    pub stand_ins: Vec<Ident>,
    /// The associated types of the implementor `__Self`, in the order of `stand_ins`.
    projections: Vec<TokenStream>,
    /// The trait's predicates that do not involve `Self`.
    pub predicates: TokenStream,
    /// All of its predicates.
    pub predicates_with_self: TokenStream,
    /// The same, for an impl that has the parameter `__Self`.
    pub implementor_predicates: TokenStream,
    /// `Trait<X>`
    pub name: TokenStream,
    /// `Trait<X, Out = __AssociatedOut>`
    pub bound: TokenStream,
    /// The supertraits whose methods may be batched, each as it stands after `dyn`.
    pub parents: Vec<TraitBound>,
}

impl Object {
    pub fn new(definition: &ItemTrait, options: &Options) -> Self {
        let (mut parameters, mut unbounded_parameters) = (TokenStream::new(), TokenStream::new());
        let mut arguments = TokenStream::new();
        let mut all_predicates: Vec<TokenStream> =
            predicates(&definition.generics).map(ToTokens::to_token_stream).collect();
        for parameter in &definition.generics.params {
            let (argument, kind, relaxed) = match parameter {
                GenericParam::Lifetime(syn::LifetimeParam { lifetime, bounds, .. }) => {
                    all_predicates.extend(bounds.iter().map(|bound| quote!(#lifetime: #bound)));
                    let lifetime = generated_lifetime(lifetime);
                    (quote!(#lifetime), quote!(#lifetime), None)
                }
                GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                    let ident = generated(ident);
                    (quote!(#ident), quote!(const #ident: #ty), None)
                }
                GenericParam::Type(ty @ TypeParam { ident, bounds, .. }) => {
                    all_predicates.extend(bounds.iter().map(|bound| quote!(#ident: #bound)));
                    let ident = generated(ident);
                    let relaxed = may_be_unsized(ty, &definition.generics)
                        .then(|| quote!(: ?::core::marker::Sized));
                    (quote!(#ident), quote!(#ident), relaxed)
                }
            };
            parameters.extend(quote!(#kind,));
            unbounded_parameters.extend(quote!(#kind #relaxed,));
            arguments.extend(quote!(#argument,));
        }
        let ident = generated(&definition.ident);
        let name = quote!(#ident<#arguments>);

        let mut associated: Vec<Ident> =
            own_associated_types(definition).map(|ty| generated(&ty.ident)).collect();
        let mut projections: Vec<_> =
            associated.iter().map(|own| quote!(<__Self as #name>::#own)).collect();
        let inherited = Inherited::new(definition, options);
        let mut open_types = inherited.unattributed.clone();
        let mut parents = Vec::new();
        for supertrait in supertraits(definition) {
            let mut parent = supertrait.clone();
            open_types.extend(bind_open_types(&mut parent, &inherited.attributed));
            let mut left_out =
                options.skipped_supertraits.iter().chain(&inherited.possible_declarers);
            let has_one_dyn_type = parent.lifetimes.is_none() && !mentions_self(&parent);
            if has_one_dyn_type && !left_out.any(|name| name == last_name(&parent)) {
                for segment in &mut parent.path.segments {
                    segment.ident = generated(&segment.ident);
                }
                parents.push(parent);
            }
        }
        for open in open_types.iter().map(generated) {
            if !associated.contains(&open) {
                projections.push(quote!(__Self::#open));
                associated.push(open);
            }
        }

        let stand_ins: Vec<Ident> = associated.iter().map(stand_in).collect();
        let without_self = all_predicates.iter().filter(|predicate| !mentions_self(predicate));
        Self {
            predicates: quote!(#(#without_self,)*),
            predicates_with_self: quote!(#(#all_predicates,)*),
            implementor_predicates: rename_self(quote!(#(#all_predicates,)*)),
            bound: quote!(#ident<#arguments #(#associated = #stand_ins,)*>),
            parameters,
            unbounded_parameters,
            arguments,
            associated,
            stand_ins,
            projections,
            name,
            parents,
        }
    }

    /// The declarations of the stand-ins.
    pub fn stand_in_parameters(&self) -> TokenStream {
        let stand_ins = &self.stand_ins;
        quote!(#(#stand_ins: ?::core::marker::Sized,)*)
    }

    /// The `dyn` type, with the stand-ins.
    pub fn ty(&self) -> TokenStream {
        let Self { arguments, stand_ins, .. } = self;
        quote!(__Object<'__object, #arguments #(#stand_ins,)*>)
    }

    /// The `dyn` type that the implementor `__Self` coerces to.
    pub fn ty_of_implementor(&self, lifetime: TokenStream) -> TokenStream {
        let Self { arguments, projections, .. } = self;
        quote!(__Object<#lifetime, #arguments #(#projections,)*>)
    }
}

/// The type parameter that stands for an associated type.
pub(super) fn stand_in(name: &Ident) -> Ident {
    format_ident!("__Associated{}", name, span = Span::call_site())
}

/// Those that a `dyn` type must name, which leaves out the ones with `where Self: Sized`.
pub(super) fn own_associated_types(definition: &ItemTrait) -> impl Iterator<Item = &TraitItemType> {
    definition.items.iter().filter_map(|item| match item {
        TraitItem::Type(ty) if bounds_on_self(&ty.generics).next().is_none() => Some(ty),
        _ => None,
    })
}

/// Binds the associated types that `parent` leaves open to their stand-ins, and gives their names.
/// They are those in `inherited`, and those that it only bounds, as in `Iterator<Item: Debug>`.
fn bind_open_types(parent: &mut TraitBound, inherited: &[InheritedType]) -> Vec<Ident> {
    let Some(last) = parent.path.segments.last_mut() else { return Vec::new() };
    let inherited = inherited.iter().filter(|ty| ty.supertrait == last.ident);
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
