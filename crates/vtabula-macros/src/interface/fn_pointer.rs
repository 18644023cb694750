//! Restates a method's signature as the type of a function pointer.
//!
//! A real call of the method must coerce to the type, so a wrong type fails the build. Most of the care
//! taken here is so that every ordinary signature builds.
//!
//! One thing the coercion does not prove. A function may assume the bounds that its types imply, as
//! `K::Of<&'a &'b ()>` implies `'b: 'a`. Where the pointer's type binds such a lifetime and the caller's
//! `K` drops the type, rustc checks the bound nowhere. That takes a [generic](is_generic) type, in which
//! an alias may hide the projection. So the pointer binds no lifetime of a generic type, but for the
//! receiver's, which has a check of its own. One that a path hides, the view refuses.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{
    Generics, Lifetime, Token, TraitItemFn, Type, TypeParamBound, TypePath, TypeReference,
    WherePredicate, parse_quote,
};

use super::arguments::typed_arguments;
use super::lifetimes::{name_in_argument, name_in_result};
use super::object::predicates;
use super::outlives::implied_inside_projections;
use super::receiver::BorrowedSelf;
use super::tokens::{
    find_name, generated_lifetime, mentions_self, nested_pairs, rename_self, ungrouped,
};

pub(super) struct FnPointer {
    /// `(for<'s> fn(&'s __Self, (A, (B, ()))) -> (R,))`
    pub ty: TokenStream,
    /// The lifetimes that `ty` uses and does not bind. rustc checks the bounds that a type implies
    /// for these at each call, so all lifetimes are here that can be.
    pub lifetimes: Vec<Lifetime>,
    /// The bounds on those, each followed by a comma.
    pub predicates: TokenStream,
    /// The generic arguments and result, with `'__borrow` for the lifetimes that they elide. rustc
    /// checks their bounds at each call.
    pub generic_types: Vec<TokenStream>,
    pub has_generic_result: bool,
    /// As `ty`, with no result.
    pub ty_without_result: TokenStream,
    /// The positions and types of the generic arguments.
    pub generic_arguments: Vec<(usize, TokenStream)>,
    /// Whether the result or an argument is seen to borrow from the receiver.
    pub shows_borrow_of_receiver: bool,
}

impl FnPointer {
    pub fn new(
        method: &TraitItemFn,
        receiver: BorrowedSelf,
        result: Option<&Type>,
        of_trait: &Generics,
    ) -> Self {
        let is_generic = |ty: &Type| is_generic(ty, of_trait);
        let bounds = own_bounds(&method.sig.generics);
        let Lifetimes { bound, mut free, self_lifetime, shows_borrow_of_receiver } =
            Lifetimes::new(method, receiver, result, of_trait);

        let mut arguments: Vec<Type> =
            typed_arguments(&method.sig).map(|it| (*it.ty).clone()).collect();
        for ty in &mut arguments {
            let enters_dyn = is_generic(ty);
            name_in_argument(ty, &mut free, enters_dyn);
        }
        let mut scope = of_trait.clone();
        scope.params.extend(free.iter().map(|free| -> syn::GenericParam { parse_quote!(#free) }));
        let implied = implied_inside_projections(arguments.iter().chain(result), &scope);

        let generic_arguments = (arguments.iter().enumerate())
            .filter(|(_, ty)| is_generic(ty))
            .map(|(position, ty)| (position, rename_self(ty)))
            .collect();
        let generic_types = (arguments.iter().chain(result))
            .filter(|ty| is_generic(ty))
            .map(|ty| rename_self(result_for(&parse_quote!('__borrow), ty)))
            .collect();
        let has_generic_result = result.is_some_and(is_generic);
        let result = result.map_or(quote!(((),)), |ty| result_for(&self_lifetime, ty));
        let (arguments, mutability) = (nested_pairs(arguments), receiver.mutability);
        let without_result =
            quote!(for<#(#bound),*> fn(&#self_lifetime #mutability __Self, #arguments));
        Self {
            ty: rename_self(quote!((#without_result -> #result))),
            ty_without_result: rename_self(without_result),
            generic_types,
            has_generic_result,
            generic_arguments,
            lifetimes: free,
            predicates: rename_self(quote!(#(#bounds,)* #implied)),
            shows_borrow_of_receiver,
        }
    }
}

/// The result `ty` in a tuple, with `lifetime` for those that it elides. The function type names those
/// that a path hides. The others are written out, or Rust 1.88 would warn of them.
fn result_for(lifetime: &Lifetime, ty: &Type) -> TokenStream {
    let mut ty = ty.clone();
    name_in_result(lifetime).visit_type_mut(&mut ty);
    quote!(<fn(&#lifetime ()) -> (#ty,) as __library::Returns>::Output)
}

/// A method's bounds, from its `where` clause and its parameters.
fn own_bounds(generics: &Generics) -> Vec<WherePredicate> {
    let mut bounds: Vec<WherePredicate> = predicates(generics).cloned().collect();
    for syn::LifetimeParam { lifetime, bounds: outlived, .. } in generics.lifetimes() {
        bounds.extend(outlived.iter().map(|outlived| parse_quote!(#lifetime: #outlived)));
    }
    bounds
}

/// Whether `ty` could have a projection that only a caller can resolve. Those come from the trait's
/// bounds, so it has to mention `Self`, or something that they are on.
fn is_generic(ty: &Type, of_trait: &Generics) -> bool {
    let has_trait = |bounds: &Punctuated<TypeParamBound, Token![+]>| {
        bounds.iter().any(|bound| match bound {
            TypeParamBound::Trait(bound) => bound.maybe.is_none(),
            bound => !matches!(bound, TypeParamBound::Lifetime(_)),
        })
    };
    let mentions =
        |subject: &Ident| find_name(ty, |name| name.unraw() == subject.unraw()).is_some();
    let is_bounded_in_where_clause = predicates(of_trait).any(|predicate| match predicate {
        WherePredicate::Type(on) if has_trait(&on.bounds) => {
            // If the subject does not start with a parameter, any type could stand for it.
            let Type::Path(TypePath { qself: None, path, .. }) = ungrouped(&on.bounded_ty) else {
                return true;
            };
            let subject = &path.segments[0].ident;
            let is_parameter = path.leading_colon.is_none()
                && (subject == "Self" || of_trait.type_params().any(|it| it.ident == *subject));
            !is_parameter || mentions(subject)
        }
        _ => false,
    });
    mentions_self(ty)
        || is_bounded_in_where_clause
        || of_trait.type_params().any(|it| has_trait(&it.bounds) && mentions(&it.ident))
}

/// A method's named lifetimes and its receiver's, by whether the pointer's type binds them.
struct Lifetimes {
    bound: Vec<Lifetime>,
    free: Vec<Lifetime>,
    self_lifetime: Lifetime,
    shows_borrow_of_receiver: bool,
}

impl Lifetimes {
    fn new(
        method: &TraitItemFn,
        receiver: BorrowedSelf,
        result: Option<&Type>,
        of_trait: &Generics,
    ) -> Self {
        let generics = &method.sig.generics;
        let arguments = || typed_arguments(&method.sig).map(|argument| &*argument.ty);
        let (in_arguments, in_result) = (Uses::of(arguments()), Uses::of(result));
        let in_generic_types =
            Uses::of(arguments().chain(result).filter(|ty| is_generic(ty, of_trait)));
        let mut in_bounds = Uses::default();
        own_bounds(generics).iter().for_each(|bound| in_bounds.visit_where_predicate(bound));

        let named_receiver = receiver.named_lifetime;
        let (mut bound, mut free) = (Vec::new(), Vec::new());
        for lifetime in generics.lifetimes().map(|parameter| &parameter.lifetime) {
            // This is rustc's rule for a late-bound lifetime. In `dyn Label<'a>` the object's own
            // lifetime has another default if 'a is not late-bound, so there it has to stay so.
            let is_receivers = named_receiver == Some(lifetime);
            let is_late = !in_bounds.all.contains(lifetime)
                && (is_receivers
                    || in_arguments.outside_projections.contains(lifetime)
                    || !in_result.all.contains(lifetime));
            let is_in_dyn =
                in_arguments.in_dyn.contains(lifetime) || in_result.in_dyn.contains(lifetime);
            let is_as_if_elided = is_receivers && !in_arguments.all.contains(lifetime);
            let is_bound = is_late
                && (is_in_dyn || is_as_if_elided)
                && !in_generic_types.all.contains(lifetime);
            let list = if is_bound { &mut bound } else { &mut free };
            list.push(generated_lifetime(lifetime));
        }
        let shows_borrow_of_receiver = in_result.has_elided
            || named_receiver.is_some_and(|lifetime| {
                !bound.contains(lifetime)
                    || in_arguments.all.contains(lifetime)
                    || in_result.all.contains(lifetime)
            });
        let self_lifetime = named_receiver.map(generated_lifetime).unwrap_or_else(|| {
            bound.push(parse_quote!('__self));
            parse_quote!('__self)
        });
        Self { bound, free, self_lifetime, shows_borrow_of_receiver }
    }
}

/// Where lifetimes stand in some types.
#[derive(Default)]
struct Uses {
    all: Vec<Lifetime>,
    outside_projections: Vec<Lifetime>,
    /// Among the arguments of a `dyn` type's trait.
    in_dyn: Vec<Lifetime>,
    /// Whether a `&` or a `'_` takes its lifetime from the method's signature.
    has_elided: bool,
    inside: Inside,
}

#[derive(Clone, Copy, Default)]
struct Inside {
    projection: bool,
    dyn_trait: bool,
    /// A function's signature, which binds the lifetimes that it elides.
    function: bool,
}

impl Uses {
    fn of<'a>(types: impl IntoIterator<Item = &'a Type>) -> Self {
        let mut uses = Self::default();
        types.into_iter().for_each(|ty| uses.visit_type(ty));
        uses
    }

    fn within(&mut self, inside: Inside, visit: impl FnOnce(&mut Self)) {
        let outside = std::mem::replace(&mut self.inside, inside);
        visit(self);
        self.inside = outside;
    }
}

impl Visit<'_> for Uses {
    fn visit_lifetime(&mut self, lifetime: &Lifetime) {
        self.has_elided |= lifetime.ident == "_" && !self.inside.function;
        self.all.push(lifetime.clone());
        if !self.inside.projection {
            self.outside_projections.push(lifetime.clone());
        }
        if self.inside.dyn_trait {
            self.in_dyn.push(lifetime.clone());
        }
    }

    fn visit_type_reference(&mut self, ty: &TypeReference) {
        self.has_elided |= ty.lifetime.is_none() && !self.inside.function;
        visit::visit_type_reference(self, ty);
    }

    fn visit_type_path(&mut self, ty: &TypePath) {
        let projection = self.inside.projection || ty.qself.is_some();
        self.within(Inside { projection, ..self.inside }, |uses| visit::visit_type_path(uses, ty));
    }

    /// Only a lifetime that is itself an argument of the trait can be the object's default.
    fn visit_trait_bound(&mut self, bound: &syn::TraitBound) {
        for segment in &bound.path.segments {
            let syn::PathArguments::AngleBracketed(list) = &segment.arguments else {
                self.visit_path_arguments(&segment.arguments);
                continue;
            };
            for argument in &list.args {
                let dyn_trait = matches!(argument, syn::GenericArgument::Lifetime(_));
                self.within(Inside { dyn_trait, ..self.inside }, |uses| {
                    uses.visit_generic_argument(argument);
                });
            }
        }
    }

    fn visit_type_fn_ptr(&mut self, ty: &syn::TypeFnPtr) {
        let inside = Inside { function: true, ..self.inside };
        self.within(inside, |uses| visit::visit_type_fn_ptr(uses, ty));
    }

    fn visit_parenthesized_generic_arguments(&mut self, list: &syn::ParenthesizedGenericArguments) {
        let inside = Inside { function: true, ..self.inside };
        self.within(inside, |uses| visit::visit_parenthesized_generic_arguments(uses, list));
    }
}
