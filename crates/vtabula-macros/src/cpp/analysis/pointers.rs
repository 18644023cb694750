//! Which overrides can hand C++ a pointer, and so need an `unsafe impl`.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::ptr;

use syn::{Ident, Type};
use vtabula_abi::ClassId;
use vtabula_abi::rules::{Contents, holds_pointer};

use crate::cpp::program::Program;
use crate::cpp::scope::Scope;
use crate::cpp::syntax::Function;
use crate::cpp::types::{self, Passing, argument_of};

/// The types that a search has met, by their place in the syntax.
type Seen = HashSet<*const Type>;

/// A type where it is written. Two are equal if they are the same piece of syntax.
struct ScopedType<'a>(Scope<'a>, &'a Type);

impl PartialEq for ScopedType<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.1, other.1)
    }
}

impl Eq for ScopedType<'_> {}

impl Hash for ScopedType<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.1, state);
    }
}

impl Program {
    /// Whether an override could hand C++ a pointer that nothing keeps valid.
    pub fn hands_out_pointers(&self, owner: ClassId, function: &Function) -> bool {
        let scope = self.scope(owner);

        // `safe` vouches for the lifetime of a reference, but not for the pointers behind it.
        let result = function.result.as_ref().map(|ty| {
            let (scope, ty) = scope.resolve(ty);
            let borrowed =
                types::pointee(ty).filter(|_| function.is_safe && types::is_reference(ty));
            (scope, borrowed.unwrap_or(ty))
        });
        result.is_some_and(|(scope, ty)| self.may_hold_pointer(scope, ty))
            || function
                .parameters
                .iter()
                .any(|(_, ty)| self.may_take_pointer(scope, ty, &mut HashSet::new()))
    }

    /// Whether safe code can store a pointer through a value of the type.
    fn may_take_pointer(&self, scope: Scope<'_>, ty: &Type, seen: &mut Seen) -> bool {
        let (scope, ty) = scope.resolve(ty);
        if !seen.insert(ty) {
            return false;
        }
        if let Some(writable) = types::exclusively_borrowed(ty).or_else(|| argument_of(ty, "Cell"))
        {
            return self.may_hold_pointer(scope, writable);
        }
        if let Type::Array(array) = ty {
            return self.may_take_pointer(scope, &array.elem, seen);
        }
        if let Some(id) = scope.record(ty)
            && self.record(id).is_plain
        {
            let mut fields = self.record(id).fields.iter();
            return fields.any(|field| self.may_take_pointer(self.scope(id), &field.ty, seen));
        }
        let borrowed = types::pointee(ty).filter(|_| types::is_reference(ty));
        let wrapped = || argument_of(ty, "MaybeUninit").or_else(|| argument_of(ty, "ManuallyDrop"));
        match borrowed.or_else(wrapped) {
            Some(inner) => self.may_take_pointer(scope, inner, seen),
            None => !self.has_nothing_writable(scope, ty),
        }
    }

    /// Whether the type is known to give safe code nothing to store into.
    fn has_nothing_writable(&self, scope: Scope<'_>, ty: &Type) -> bool {
        let mut incomplete = scope.sources.iter().flat_map(|source| &source.module.incomplete);
        let is_named =
            |name: &Ident| name == "PhantomData" || incomplete.any(|known| known.ident == *name);
        scope.number(ty).is_some()
            || types::pointee(ty).is_some()
            || types::is_function_pointer(ty)
            || types::is_unit(ty)
            || matches!(self.passing(scope, ty), Passing::Object | Passing::Unique)
            || types::last_name(ty).is_some_and(is_named)
    }

    fn may_hold_pointer(&self, scope: Scope<'_>, ty: &Type) -> bool {
        holds_pointer(ScopedType(scope, ty), |&ScopedType(scope, ty)| {
            let (scope, ty) = scope.resolve(ty);
            let owns = argument_of(argument_of(ty, "Option").unwrap_or(ty), "Own").is_some();
            let is_class = matches!(self.passing(scope, ty), Passing::Object | Passing::Unique);
            if owns || is_class || scope.number(ty).is_some() {
                Contents::Inert
            } else if let Type::Array(array) = ty {
                Contents::Parts(vec![ScopedType(scope, &array.elem)])
            } else if let Some(id) = scope.record(ty) {
                let fields = self.record(id).fields.iter();
                Contents::Parts(fields.map(|field| ScopedType(self.scope(id), &field.ty)).collect())
            } else {
                Contents::Pointer
            }
        })
    }
}
