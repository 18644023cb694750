//! What the macro can tell from the spelling of a type.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, GenericArgument, Ident, Lifetime, Lit, PathArguments, Type, TypeParamBound};
use vtabula_abi::Primitive;
use vtabula_abi::rules::names;

/// How C++ passes a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    /// A number or a pointer.
    Scalar,
    /// A struct that is trivial for calls.
    Plain,
    /// `std::unique_ptr`: by address in C++, and movable in Rust.
    Unique,
    /// A class, by address and built in place.
    Object,
}

/// Without the invisible groups that `macro_rules!` adds, and without parentheses.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(inner) => bare(&inner.elem),
        ty => ty,
    }
}

pub fn is_unit(ty: &Type) -> bool {
    matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty())
}

/// Whether the spelling alone shows that the type has no size.
pub fn is_zero_sized(ty: &Type) -> bool {
    match bare(ty) {
        Type::Array(array) => array_length(array) == Some(0),
        ty => {
            is_unit(ty)
                || last_name(ty)
                    .is_some_and(|name| name == "PhantomData" || name == "PhantomPinned")
        }
    }
}

/// `None` unless it is a literal.
pub fn array_length(array: &syn::TypeArray) -> Option<u64> {
    let Expr::Lit(syn::ExprLit { lit: Lit::Int(length), .. }) = &array.len else { return None };
    length.base10_parse().ok()
}

pub fn last_name(ty: &Type) -> Option<&Ident> {
    let Type::Path(path) = bare(ty) else { return None };
    path.path.segments.last().map(|segment| &segment.ident)
}

/// The `T` and `U` of `wrapper<T, U>`.
fn arguments_of<'a>(
    ty: &'a Type,
    wrapper: &str,
) -> Option<impl Iterator<Item = &'a Type> + use<'a>> {
    let Type::Path(path) = bare(ty) else { return None };
    let segment = path.path.segments.last().filter(|segment| segment.ident == wrapper)?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    Some(arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(argument) => Some(argument),
        _ => None,
    }))
}

/// The `T` of `wrapper<T>`.
pub fn argument_of<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    arguments_of(ty, wrapper)?.next()
}

/// The `I` of `Enum<T, I>`.
pub fn marked_integer(ty: &Type) -> Option<&Type> {
    arguments_of(ty, "Enum")?.nth(1)
}

/// Without a marker that says how a type from elsewhere is passed.
pub fn unmarked(ty: &Type) -> &Type {
    let markers = ["Plain", "Aggregate", "NonAggregate", "ByValue", "Enum"];
    markers.iter().find_map(|marker| argument_of(ty, marker)).unwrap_or(ty)
}

fn without_option(ty: &Type) -> &Type {
    bare(argument_of(ty, "Option").unwrap_or(ty))
}

pub fn is_function_pointer(ty: &Type) -> bool {
    matches!(without_option(ty), Type::FnPtr(_))
}

pub fn function_pointer(ty: &Type) -> Option<&syn::TypeFnPtr> {
    match bare(ty) {
        Type::FnPtr(function) => Some(function),
        _ => None,
    }
}

/// The first argument of the trait in `impl Trait<..>`, if that has the name and at most `'_` follows.
fn argument_of_impl<'a>(ty: &'a Type, name: &str) -> Option<&'a GenericArgument> {
    let Type::ImplTrait(opaque) = bare(ty) else { return None };
    let mut bounds = opaque.bounds.iter();
    let TypeParamBound::Trait(first) = bounds.next()? else { return None };
    let segment = first.path.segments.last().filter(|segment| segment.ident == name)?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    let is_elided = |bound: &TypeParamBound| match bound {
        TypeParamBound::Lifetime(lifetime) => lifetime.ident == "_",
        _ => false,
    };
    arguments.args.first().filter(|_| bounds.all(is_elided))
}

/// The `T` of `impl Iterator<Item = T>`.
pub fn iterator_item(ty: &Type) -> Option<&Type> {
    match argument_of_impl(ty, "Iterator")? {
        GenericArgument::AssocType(item) if item.ident == "Item" => Some(&item.ty),
        _ => None,
    }
}

/// The `T` of `impl Init<T>`.
pub fn initialized(ty: &Type) -> Option<&Type> {
    match argument_of_impl(ty, "Init")? {
        GenericArgument::Type(class) => Some(class),
        _ => None,
    }
}

/// The `K` and `V` of `(K, V)`.
pub fn pair(ty: &Type) -> Option<[&Type; 2]> {
    let Type::Tuple(tuple) = bare(ty) else { return None };
    Vec::from_iter(&tuple.elems).try_into().ok()
}

/// Whether it points to a function with Rust's own calling convention.
pub fn is_rust_function_pointer(ty: &Type) -> bool {
    matches!(without_option(ty), Type::FnPtr(function) if function.abi.is_none())
}

/// What a pointer of any kind points to.
pub fn pointee(ty: &Type) -> Option<&Type> {
    match without_option(ty) {
        Type::Ptr(pointer) => Some(&pointer.elem),
        Type::Reference(reference) => Some(&reference.elem),
        ty => argument_of(ty, "Own").or_else(|| argument_of(ty, "NonNull")),
    }
}

/// The `T` of `&mut T`.
pub fn exclusively_borrowed(ty: &Type) -> Option<&Type> {
    match without_option(ty) {
        Type::Reference(reference) if reference.mutability.is_some() => Some(&reference.elem),
        _ => None,
    }
}

pub fn is_reference(ty: &Type) -> bool {
    matches!(without_option(ty), Type::Reference(_))
}

pub fn primitive(ty: &Type) -> Option<Primitive> {
    names::primitive(&last_name(ty)?.to_string())
}

/// Whether it is one of Rust's own numbers or `bool`, whose name means the same in every module.
pub fn is_builtin_number(ty: &Type) -> bool {
    let is_short = matches!(ty, Type::Path(path) if path.path.segments.len() == 1);
    is_short
        && primitive(ty).is_some()
        && last_name(ty).is_some_and(|name| !name.to_string().starts_with("c_"))
}

/// Calls `visit` on each lifetime that the surrounding function supplies, giving elided ones as `'_`.
pub fn map_lifetimes(ty: &Type, visit: impl FnMut(&mut Lifetime)) -> Type {
    struct Visitor<F>(F);

    impl<F: FnMut(&mut Lifetime)> VisitMut for Visitor<F> {
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime.get_or_insert_with(|| Lifetime::new("'_", reference.and_token.span));
            visit_mut::visit_type_reference_mut(self, reference);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            self.0(lifetime);
        }

        fn visit_type_fn_ptr_mut(&mut self, _: &mut syn::TypeFnPtr) {}
    }

    let mut ty = ty.clone();
    Visitor(visit).visit_type_mut(&mut ty);
    ty
}

/// The type with `name` for each elided lifetime.
pub fn name_elided(ty: &Type, name: &Lifetime) -> Type {
    map_lifetimes(ty, |lifetime| {
        if lifetime.ident == "_" {
            *lifetime = name.clone();
        }
    })
}

/// The type with `'static` for each lifetime that `replaces` accepts.
pub fn with_static_lifetimes(ty: &Type, replaces: impl Fn(&Lifetime) -> bool) -> Type {
    map_lifetimes(ty, |lifetime| {
        if replaces(lifetime) {
            *lifetime = Lifetime::new("'static", lifetime.span());
        }
    })
}
