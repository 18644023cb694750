//! Which overrides need an `unsafe impl`.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::ptr;

use syn::{Ident, Type};
use vtabula_abi::ClassId;
use vtabula_abi::rules::{Contents, holds_pointer};

use crate::cpp::program::Program;
use crate::cpp::syntax::Function;
use crate::cpp::types::{self, Passing, Scope, argument_of};

/// The types that a search has met, by their place in the syntax.
type Seen = HashSet<*const Type>;

/// A type where it is written. Two are equal if they are the same piece of syntax.
struct Written<'a>(Scope<'a>, &'a Type);

impl PartialEq for Written<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.1, other.1)
    }
}

impl Eq for Written<'_> {}

impl Hash for Written<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.1, state);
    }
}

impl Program {
    /// Whether C++ uses an object only on the thread that made it. A class that does not cross threads
    /// takes that from a base, if every base with virtual methods has it: C++ may call through each alone.
    pub fn is_single_thread(&self, id: ClassId) -> bool {
        let options = |id| &self.record(id).options;
        if options(id).is_single_thread {
            return true;
        }
        if self.lineage(id).iter().any(|&id| options(id).is_send || options(id).is_sync) {
            return false;
        }
        let bases = self.classes[id].bases.iter().map(|base| base.class);
        let (promised, others): (Vec<_>, Vec<_>) =
            bases.partition(|&base| self.is_single_thread(base));
        !promised.is_empty() && others.iter().all(|&base| !self.layout(base).is_polymorphic)
    }

    /// Whether overrides on two threads could race on the C++ parts of an object. Its members do not
    /// tell, as a `safe` function of any crate may take the class.
    pub fn base_may_race(&self, id: ClassId) -> bool {
        let lineage = || self.lineage(id).into_iter().map(|id| self.record(id));
        !self.is_single_thread(id)
            && !lineage().any(|record| record.options.is_sync)
            && lineage().any(|record| record.has_constructor())
    }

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
        let written = types::exclusively_borrowed(ty).or_else(|| argument_of(ty, "Cell"));
        match (written, ty, scope.record(ty)) {
            (Some(written), ..) => self.may_hold_pointer(scope, written),
            (_, Type::Array(array), _) => self.may_take_pointer(scope, &array.elem, seen),
            (_, _, Some(id)) if self.record(id).is_plain => {
                let mut fields = self.record(id).fields.iter();
                fields.any(|field| self.may_take_pointer(self.scope(id), &field.ty, seen))
            }
            _ => {
                let borrowed = types::pointee(ty).filter(|_| types::is_reference(ty));
                let held =
                    || ["MaybeUninit", "ManuallyDrop"].iter().find_map(|w| argument_of(ty, w));
                match borrowed.or_else(held) {
                    Some(inner) => self.may_take_pointer(scope, inner, seen),
                    None => !self.is_inert(scope, ty),
                }
            }
        }
    }

    /// Whether the type is known to give safe code nothing to store into.
    fn is_inert(&self, scope: Scope<'_>, ty: &Type) -> bool {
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
        holds_pointer(Written(scope, ty), |&Written(scope, ty)| {
            let (scope, ty) = scope.resolve(ty);
            let owns = argument_of(argument_of(ty, "Option").unwrap_or(ty), "Own").is_some();
            let is_class = matches!(self.passing(scope, ty), Passing::Object | Passing::Unique);
            if owns || is_class || scope.number(ty).is_some() {
                Contents::Inert
            } else if let Type::Array(array) = ty {
                Contents::Parts(vec![Written(scope, &array.elem)])
            } else if let Some(id) = scope.record(ty) {
                let fields = self.record(id).fields.iter();
                Contents::Parts(fields.map(|field| Written(self.scope(id), &field.ty)).collect())
            } else {
                Contents::Pointer
            }
        })
    }
}
