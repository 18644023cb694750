//! What the macro can tell from the spelling of a type.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, GenericArgument, Ident, Lifetime, Lit, PathArguments, Type, TypeParamBound};
use vtabula_abi::rules::names;
use vtabula_abi::{self as abi, ClassId, Primitive};

use super::imports::Source;
use super::syntax::Definition;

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
fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(inner) => bare(&inner.elem),
        ty => ty,
    }
}

pub fn is_unit(ty: &Type) -> bool {
    matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty())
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
    let is_elided = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Lifetime(lifetime) if lifetime.ident == "_");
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

/// Whether a type means the same in every module.
pub fn is_universal(ty: &Type) -> bool {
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

/// What a name in a module stands for.
enum Meaning<'a> {
    Record(ClassId),
    Alias(Scope<'a>, &'a Type),
}

/// The names that one module sees.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub sources: &'a [Source],
    pub index: usize,
}

/// Deeper than this, aliases are taken to form a cycle, which rustc reports.
const MAX_ALIAS_DEPTH: usize = 32;

impl<'a> Scope<'a> {
    fn own_meaning(self, name: &Ident) -> Option<Meaning<'a>> {
        Some(match self.sources[self.index].module.types.get(name)? {
            Definition::Record(index) => {
                let earlier = self.sources[..self.index].iter().map(|s| s.module.records.len());
                Meaning::Record(ClassId(earlier.sum::<usize>() + index))
            }
            Definition::Alias(target) => Meaning::Alias(self, target),
        })
    }

    fn meaning(self, ty: &Type) -> Option<Meaning<'a>> {
        let Type::Path(path) = bare(ty) else { return None };
        let name = match path.path.segments.iter().collect::<Vec<_>>()[..] {
            [only] if path.path.leading_colon.is_none() => &only.ident,
            [first, only] if first.ident == "self" => &only.ident,
            _ => return None,
        };
        let source = &self.sources[self.index];
        let imports = source.imports.iter().zip(&source.module.imports);
        let mut imports = imports.filter(|(_, import)| import.brings(name));
        self.own_meaning(name)
            .or_else(|| imports.find_map(|(&index, _)| Self { index, ..self }.own_meaning(name)))
    }

    /// Sees through aliases, and through an enum to its integer.
    pub fn resolve<'t>(mut self, mut ty: &'t Type) -> (Self, &'t Type)
    where
        'a: 't,
    {
        for _ in 0..MAX_ALIAS_DEPTH {
            let Some(Meaning::Alias(scope, target)) = self.meaning(ty) else { break };
            (self, ty) = (scope, target);
        }
        (self, bare(marked_integer(ty).unwrap_or(ty)))
    }

    pub fn record(self, ty: &Type) -> Option<ClassId> {
        let (scope, ty) = self.resolve(ty);
        match scope.meaning(ty)? {
            Meaning::Record(id) => Some(id),
            Meaning::Alias(..) => None,
        }
    }

    /// Text in which a name is the same in two modules only if it means the same.
    pub fn spell(self, tokens: TokenStream) -> String {
        const UNIVERSAL: [&str; 9] =
            ["true", "false", "const", "mut", "c_void", "NonNull", "Option", "Own", "UniquePtr"];
        let spell = |token| match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                self.spell(group.stream())
            }
            TokenTree::Group(group) => {
                format!("{:?}({})", group.delimiter(), self.spell(group.stream()))
            }
            TokenTree::Ident(name) => {
                let ty = Type::Path(syn::TypePath {
                    attrs: Vec::new(),
                    qself: None,
                    path: name.clone().into(),
                });
                match self.meaning(&ty) {
                    Some(Meaning::Record(id)) => format!("#{} ", id.0),
                    Some(Meaning::Alias(home, _)) => format!("{}:{name} ", home.index),
                    None if primitive(&ty).is_some()
                        || UNIVERSAL.iter().any(|known| name == known) =>
                    {
                        format!("{name} ")
                    }
                    None => format!("{}:{name} ", self.index),
                }
            }
            other => other.to_string(),
        };
        tokens.into_iter().map(spell).collect()
    }

    /// The record that a pointer points to.
    pub fn pointee_record(self, ty: &Type) -> Option<ClassId> {
        let (scope, ty) = self.resolve(ty);
        scope.record(pointee(ty)?)
    }

    /// Whether the spelling alone shows that a type is one number or one thin pointer.
    pub fn is_evident_scalar(self, ty: &Type) -> bool {
        let (scope, ty) = self.resolve(ty);
        let is_sized = |ty| {
            let incomplete = &scope.sources[scope.index].module.incomplete;
            let is_opaque =
                |name: &Ident| name == "c_void" || incomplete.iter().any(|it| it.ident == *name);
            scope.record(ty).is_some()
                || scope.is_evident_scalar(ty)
                || last_name(ty).is_some_and(is_opaque)
        };
        match ty {
            Type::Ptr(pointer) => is_sized(&pointer.elem),
            Type::Reference(reference) => is_sized(&reference.elem),
            _ => scope.number(ty).is_some() || is_function_pointer(ty),
        }
    }

    /// The primitive that a number or an enum is.
    pub fn number(self, ty: &Type) -> Option<Primitive> {
        let (scope, ty) = self.resolve(ty);
        primitive(ty).filter(|_| scope.meaning(ty).is_none())
    }

    /// The type of a field as the layout engine takes it, if the macro can see it.
    pub fn field_type(self, ty: &Type, pointer_size: u64, depth: usize) -> Option<abi::Type> {
        let (scope, ty) = self.resolve(ty);
        let inner = |ty| scope.field_type(ty, pointer_size, depth + 1);
        let wrappers = ["Cell", "UnsafeCell", "MaybeUninit", "ManuallyDrop"];
        if depth > MAX_ALIAS_DEPTH {
            None
        } else if let Some(record) = scope.record(ty) {
            Some(record.into())
        } else if let Some(number) = scope.number(ty) {
            Some(number.into())
        } else if pointee(ty).is_some() || is_function_pointer(ty) {
            Some(Primitive::Pointer.into())
        } else if argument_of(ty, "UniquePtr").is_some() {
            Some(abi::Type::Opaque { size: pointer_size, align: pointer_size, is_pod: false })
        } else if let Some(held) = wrappers.iter().find_map(|wrapper| argument_of(ty, wrapper)) {
            inner(held)
        } else if let Type::Array(array) = ty {
            let Expr::Lit(syn::ExprLit { lit: Lit::Int(length), .. }) = &array.len else {
                return None;
            };
            Some(abi::Type::Array(Box::new(inner(&array.elem)?), length.base10_parse().ok()?))
        } else {
            None
        }
    }
}
