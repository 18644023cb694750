//! Struct results whose call under MSVC is right only for some sizes, where only rustc knows the size.

use vtabula_abi::{Abi, Arch, ClassId};

use super::convention::Route;
use crate::cpp::program::Program;
use crate::cpp::syntax::Function;
use crate::cpp::types::{Passing, argument_of, unmarked};

/// Why a result that the call takes through a hidden pointer might come in a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UncertainResult {
    /// It does so if it is an aggregate of 1, 2, 4 or 8 bytes.
    MayBeAggregate,
    /// Version 0.1.0 of the header reader wrote `Plain<T>` for an enum too. An enum's size is its alignment.
    MayBeEnum,
}

impl UncertainResult {
    /// The reason and the remedy.
    pub fn explain(self) -> String {
        let remedy = "generate the bindings again, or write `Enum<T, i32>` for an enum";
        match self {
            Self::MayBeAggregate => format!(
                "MSVC may return a type of this size in registers: {remedy}, `Aggregate<T>` or `aggregate` \
                 for a struct that it returns so, and `NonAggregate<T>` or `non_aggregate` for one with \
                 a constructor, a base, a private field, or on 32-bit x86 a field such as `char[3]`"
            ),
            Self::MayBeEnum => format!(
                "MSVC returns an enum unlike a struct, and this `Plain<T>` may be either: {remedy}, and \
                 `Aggregate<T>` or `NonAggregate<T>` for a struct"
            ),
        }
    }
}

impl Program {
    pub fn uncertain_result(
        &self,
        owner: Option<ClassId>,
        function: &Function,
        route: Route,
    ) -> Option<UncertainResult> {
        let scope = self.scope(owner);
        let ty = function.returned(route)?;
        if self.abi() != Abi::Msvc || route == Route::Bridge {
            return None;
        }
        let record = scope.record(unmarked(ty));
        if self.passing(scope, ty) != Passing::Plain
            || self.is_aggregate(scope, ty).is_some()
            || record.is_some_and(|id| self.try_layout(id).is_some())
        {
            return None;
        }
        if route == Route::Direct && function.has_receiver() {
            let is_generated = self.sources[scope.index].module.target.is_some();
            (is_generated && argument_of(ty, "Plain").is_some())
                .then_some(UncertainResult::MayBeEnum)
        } else {
            // On ARM64 the two ways differ at every size, so the call is refused outright.
            (self.target.arch() != Arch::Aarch64).then_some(UncertainResult::MayBeAggregate)
        }
    }
}
