//! Gives names to the lifetimes that a method leaves out, so that bounds can mention them.

use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};
use syn::{
    FnArg, Lifetime, ReceiverKind, Signature, Type, TypeReference, TypeTraitObject, parse_quote,
};

/// Names each elided lifetime among the inputs, and declares it. Gives the lifetime that an elided
/// one in the result stands for: the first among the inputs.
pub(super) fn name_inputs(signature: &mut Signature) -> Lifetime {
    let (mut added, mut first) = (Vec::new(), None);
    let mut namer = EachLifetime::new(|lifetime: &mut Lifetime| {
        if lifetime.ident == "_" {
            *lifetime = Lifetime::new(&format!("'__input{}", added.len()), Span::call_site());
            added.push(lifetime.clone());
        }
        first.get_or_insert_with(|| lifetime.clone());
    });
    for input in &mut signature.inputs {
        match input {
            FnArg::Receiver(receiver) => {
                if let ReceiverKind::Reference(_, lifetime @ None, _) = &mut receiver.kind {
                    *lifetime = Some(parse_quote!('_));
                }
                namer.visit_receiver_mut(receiver);
            }
            FnArg::Typed(argument) => namer.visit_type_mut(&mut argument.ty),
        }
    }
    for lifetime in added {
        signature.generics.params.push(parse_quote!(#lifetime));
    }
    first.unwrap_or_else(|| parse_quote!('static))
}

/// Gives a new name to each elided lifetime that an argument shows, and adds it to `names`. Without
/// `enters_dyn`, those in a `dyn` type stay late-bound.
pub(super) fn name_in_argument(ty: &mut Type, names: &mut Vec<Lifetime>, enters_dyn: bool) {
    let visit = |lifetime: &mut Lifetime| {
        if lifetime.ident == "_" {
            *lifetime = Lifetime::new(&format!("'__elided{}", names.len()), Span::call_site());
            names.push(lifetime.clone());
        }
    };
    EachLifetime { visit, enters_dyn }.visit_type_mut(ty);
}

/// A visitor that writes `elided` out in a result.
pub(super) fn name_in_result(elided: &Lifetime) -> impl VisitMut {
    EachLifetime::new(move |lifetime: &mut Lifetime| {
        if lifetime.ident == "_" {
            *lifetime = elided.clone();
        }
    })
}

/// Visits the lifetimes in a type. That of a plain `&` comes as `'_`.
struct EachLifetime<F> {
    visit: F,
    enters_dyn: bool,
}

impl<F: FnMut(&mut Lifetime)> EachLifetime<F> {
    fn new(visit: F) -> Self {
        Self { visit, enters_dyn: true }
    }
}

impl<F: FnMut(&mut Lifetime)> VisitMut for EachLifetime<F> {
    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        reference.lifetime.get_or_insert_with(|| parse_quote!('_));
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        (self.visit)(lifetime);
    }

    fn visit_type_trait_object_mut(&mut self, ty: &mut TypeTraitObject) {
        if self.enters_dyn {
            visit_mut::visit_type_trait_object_mut(self, ty);
        }
    }

    // A constant's lifetimes, as in an array's length, are not the method's.
    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}

    // A function's signature binds its own elided lifetimes.
    fn visit_type_fn_ptr_mut(&mut self, _: &mut syn::TypeFnPtr) {}
    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        _: &mut syn::ParenthesizedGenericArguments,
    ) {
    }
}
