//! What a method returns, as far as that decides how its result gets through a vtable.

use syn::punctuated::Punctuated;
use syn::{
    Path, PathArguments, ReturnType, Signature, Token, Type, TypeImplTrait, TypeParamBound,
    parse_quote,
};

use crate::interface::object::last_name;
use crate::interface::tokens::ungrouped;

pub(super) type Bounds = Punctuated<TypeParamBound, Token![+]>;

pub(super) enum ResultKind {
    /// A type that a vtable can return.
    Plain,
    /// The future of an `async fn`, with this output. It is built in the caller's, at the first poll.
    AsyncFn(Box<Type>),
    /// An `impl Trait`. It is made at once, and held as a trait object with these bounds.
    ImplTrait(Bounds),
}

impl ResultKind {
    pub fn of(signature: &Signature) -> Self {
        if signature.asyncness.is_some() {
            return Self::AsyncFn(Box::new(result_type(signature)));
        }
        let Some(opaque) = opaque_result(signature) else { return Self::Plain };
        // `check` reports a `use<..>`, which no `dyn` type can have.
        let is_allowed = |bound: &&_| !matches!(bound, TypeParamBound::PreciseCapture(_));
        Self::ImplTrait(opaque.bounds.iter().filter(is_allowed).cloned().collect())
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

pub(super) fn is_future(bounds: &Bounds) -> bool {
    bounds.iter().any(|bound| is_named(bound, "Future"))
}

/// How many arguments it takes, if it is an `Fn(..)` or an `FnMut(..)`.
pub(super) fn closure_arity(bounds: &Bounds) -> Option<usize> {
    bounds.iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        let PathArguments::Parenthesized(list) = &bound.path.segments.last()?.arguments else {
            return None;
        };
        Some(list.inputs.len())
    })
}

/// `ty`, or a way to write it outside a function's signature if it is `!`.
pub(super) fn nameable(ty: &Type, library: &Path) -> Type {
    match ty {
        Type::Never(_) => parse_quote!(<fn(()) -> ! as #library::__private::Returns>::Output),
        _ => ty.clone(),
    }
}
