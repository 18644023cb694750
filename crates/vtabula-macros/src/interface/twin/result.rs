//! What a method returns, as far as that decides how its result gets through a vtable.

use syn::punctuated::Punctuated;
use syn::{
    GenericArgument, PathArguments, ReturnType, Signature, Token, TraitBound, Type, TypeImplTrait,
    TypeParamBound, parse_quote,
};

use crate::interface::object::last_name;
use crate::interface::tokens::ungrouped;

pub(super) type Bounds = Punctuated<TypeParamBound, Token![+]>;

pub(super) enum Outcome {
    /// A type that a vtable can return.
    Plain,
    /// A future that is built in the caller's, when that is first polled.
    Lazy { output: Type, is_send: bool },
    /// Any other `impl Trait`. It is made at once, and held as a trait object with these bounds.
    Held(Bounds),
}

impl Outcome {
    pub fn of(signature: &Signature, is_eager: bool) -> Self {
        if signature.asyncness.is_some() {
            let output = result_type(signature);
            return if is_eager {
                Self::Held(parse_quote!(::core::future::Future<Output = #output>))
            } else {
                Self::Lazy { output, is_send: false }
            };
        }
        let Some(TypeImplTrait { bounds, .. }) = opaque_result(signature) else {
            return Self::Plain;
        };
        // A lazy future holds all the arguments, so it can promise nothing but to be `Send`.
        let others: Vec<_> = bounds.iter().filter(|bound| !is_named(bound, "Send")).collect();
        if let [only] = others[..]
            && let Some(output) = future_output(only).filter(|_| !is_eager)
        {
            return Self::Lazy { output: output.clone(), is_send: bounds.len() > 1 };
        }
        // `check` reports a `use<..>`, which no `dyn` type can have.
        let is_allowed = |bound: &&_| !matches!(bound, TypeParamBound::PreciseCapture(_));
        Self::Held(bounds.iter().filter(is_allowed).cloned().collect())
    }
}

/// The type after `->`, or `()`.
pub(super) fn result_type(signature: &Signature) -> Type {
    match &signature.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) => (**ty).clone(),
    }
}

/// The `impl Trait` that is the whole result of a method that is not `async`.
pub fn opaque_result(signature: &Signature) -> Option<&TypeImplTrait> {
    match &signature.output {
        ReturnType::Type(_, ty) if signature.asyncness.is_none() => match ungrouped(ty) {
            Type::ImplTrait(opaque) => Some(opaque),
            _ => None,
        },
        _ => None,
    }
}

pub fn is_named(bound: &TypeParamBound, name: &str) -> bool {
    matches!(bound, TypeParamBound::Trait(bound) if last_name(bound) == name)
}

fn arguments(bound: &TypeParamBound) -> Option<&PathArguments> {
    let TypeParamBound::Trait(TraitBound { path, .. }) = bound else { return None };
    path.segments.last().map(|last| &last.arguments)
}

/// The `T` of `Future<Output = T>`.
pub(super) fn future_output(bound: &TypeParamBound) -> Option<&Type> {
    let PathArguments::AngleBracketed(list) = arguments(bound)? else { return None };
    match list.args.first()? {
        GenericArgument::AssocType(output) if is_named(bound, "Future") => Some(&output.ty),
        _ => None,
    }
}

/// How many arguments `Fn(..)` or `FnMut(..)` takes.
pub(super) fn closure_arity(bound: &TypeParamBound) -> Option<usize> {
    let PathArguments::Parenthesized(list) = arguments(bound)? else { return None };
    Some(list.inputs.len())
}
