//! Restates a method's signature as the type of a function pointer.
//!
//! Soundness does not rest on this file. A real call of the method must coerce to the type, so a
//! mistake here fails the build. The care taken here is so that every ordinary signature builds.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Generics, Lifetime, TraitItemFn, Type, TypePath, TypeReference, TypeTraitObject, parse_quote,
};

use super::method::{named_lifetime, typed_arguments};
use super::object::predicates;
use super::outlives::implied_inside_projections;
use super::tokens::{generated_lifetime, nested_pairs, rename_self};

pub(super) struct Pointer {
    /// `(for<'s> fn(&'s __Self, (A, (B, ()))) -> (R,))`
    pub ty: TokenStream,
    /// The lifetimes that `ty` uses and does not bind. rustc checks the bounds that a type implies
    /// for these at each call, so all lifetimes are here that can be.
    pub lifetimes: Vec<Lifetime>,
    /// The bounds on those, each followed by a comma.
    pub predicates: TokenStream,
    /// Whether the result or an argument is seen to borrow from the receiver.
    pub shows_borrow_of_receiver: bool,
}

impl Pointer {
    pub fn new(
        method: &TraitItemFn,
        receiver: &TypeReference,
        result: Option<&Type>,
        of_trait: &Generics,
    ) -> Self {
        let generics = &method.sig.generics;
        let (mut in_arguments, mut in_result, mut in_bounds) = <(Uses, Uses, Uses)>::default();
        typed_arguments(method).for_each(|argument| in_arguments.visit_type(&argument.ty));
        result.into_iter().for_each(|ty| in_result.visit_type(ty));
        let mut bounds: Vec<syn::WherePredicate> = predicates(generics).cloned().collect();
        for syn::LifetimeParam { lifetime, bounds: outlived, .. } in generics.lifetimes() {
            bounds.extend(outlived.iter().map(|outlived| parse_quote!(#lifetime: #outlived)));
        }
        bounds.iter().for_each(|bound| in_bounds.visit_where_predicate(bound));

        let named_receiver = named_lifetime(receiver);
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
            let list =
                if is_late && (is_in_dyn || is_as_if_elided) { &mut bound } else { &mut free };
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

        let mut namer = Namer(&mut free);
        let mut arguments: Vec<Type> = typed_arguments(method).map(|it| (*it.ty).clone()).collect();
        arguments.iter_mut().for_each(|ty| namer.visit_type_mut(ty));
        let mut scope = of_trait.clone();
        scope.params.extend(free.iter().map(|free| -> syn::GenericParam { parse_quote!(#free) }));
        let implied = implied_inside_projections(arguments.iter().chain(result), &scope);

        let (arguments, mutability) = (nested_pairs(arguments), receiver.mutability);
        let result = match result {
            None => quote!(((),)),
            Some(ty) => quote!(<fn(&#self_lifetime ()) -> (#ty,) as __batch::Returns>::Output),
        };
        Self {
            ty: rename_self(
                quote!((for<#(#bound),*> fn(&#self_lifetime #mutability __Self, #arguments) -> #result)),
            ),
            lifetimes: free,
            predicates: rename_self(quote!(#(#bounds,)* #implied)),
            shows_borrow_of_receiver,
        }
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

    fn visit_type_bare_fn(&mut self, ty: &syn::TypeBareFn) {
        let inside = Inside { function: true, ..self.inside };
        self.within(inside, |uses| visit::visit_type_bare_fn(uses, ty));
    }

    fn visit_parenthesized_generic_arguments(&mut self, list: &syn::ParenthesizedGenericArguments) {
        let inside = Inside { function: true, ..self.inside };
        self.within(inside, |uses| visit::visit_parenthesized_generic_arguments(uses, list));
    }
}

/// Gives a new name to each elided lifetime that it can see, and adds the name to a list.
struct Namer<'a>(&'a mut Vec<Lifetime>);

impl Namer<'_> {
    fn fresh(&mut self) -> Lifetime {
        let lifetime = Lifetime::new(&format!("'__elided{}", self.0.len()), Span::call_site());
        self.0.push(lifetime.clone());
        lifetime
    }
}

impl VisitMut for Namer<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.fresh();
        }
    }

    fn visit_type_reference_mut(&mut self, ty: &mut TypeReference) {
        if ty.lifetime.is_none() {
            ty.lifetime = Some(self.fresh());
        }
        visit_mut::visit_type_reference_mut(self, ty);
    }

    // A function binds those in its signature, and those in a `dyn` type have to stay late-bound.
    fn visit_type_bare_fn_mut(&mut self, _: &mut syn::TypeBareFn) {}
    fn visit_type_trait_object_mut(&mut self, _: &mut TypeTraitObject) {}
    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
}
