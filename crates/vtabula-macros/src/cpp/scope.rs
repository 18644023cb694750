//! What the name of a type means in one module, given that module's items and imports.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Ident, Type};
use vtabula_abi::{self as abi, ClassId, Primitive};

use super::imports::Source;
use super::syntax::Definition;
use super::types::{
    argument_of, array_length, bare, is_function_pointer, last_name, marked_integer, pointee,
    primitive,
};

/// What a name in a module stands for.
enum Meaning<'a> {
    Record(ClassId),
    Alias(Scope<'a>, &'a Type),
}

/// A token that equals one of another module only if both mean the same.
#[derive(PartialEq)]
pub enum ResolvedToken {
    Record(ClassId),
    /// A name whose meaning depends on the module with this index.
    InModule(usize, Ident),
    /// A name that means the same in every module.
    Global(Ident),
    Group(Delimiter, Vec<ResolvedToken>),
    Punct(char),
    Literal(String),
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

    /// The tokens with each name resolved, so that those of two modules can be compared.
    pub fn resolve_tokens(self, tokens: TokenStream) -> Vec<ResolvedToken> {
        let mut resolved = Vec::new();
        for token in tokens {
            match token {
                TokenTree::Group(group) => {
                    let inner = self.resolve_tokens(group.stream());
                    match group.delimiter() {
                        Delimiter::None => resolved.extend(inner),
                        delimiter => resolved.push(ResolvedToken::Group(delimiter, inner)),
                    }
                }
                TokenTree::Ident(name) => resolved.push(self.resolve_name(name)),
                TokenTree::Punct(punct) => resolved.push(ResolvedToken::Punct(punct.as_char())),
                TokenTree::Literal(literal) => {
                    resolved.push(ResolvedToken::Literal(literal.to_string()))
                }
            }
        }
        resolved
    }

    fn resolve_name(self, name: Ident) -> ResolvedToken {
        const GLOBAL_NAMES: [&str; 9] =
            ["true", "false", "const", "mut", "c_void", "NonNull", "Option", "Own", "UniquePtr"];
        let ty =
            Type::Path(syn::TypePath { attrs: Vec::new(), qself: None, path: name.clone().into() });
        let is_global =
            primitive(&ty).is_some() || GLOBAL_NAMES.iter().any(|global| name == global);
        match self.meaning(&ty) {
            Some(Meaning::Record(id)) => ResolvedToken::Record(id),
            Some(Meaning::Alias(scope, _)) => ResolvedToken::InModule(scope.index, name),
            None if is_global => ResolvedToken::Global(name),
            None => ResolvedToken::InModule(self.index, name),
        }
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
            Some(abi::Type::Array(Box::new(inner(&array.elem)?), array_length(array)?))
        } else {
            None
        }
    }
}
