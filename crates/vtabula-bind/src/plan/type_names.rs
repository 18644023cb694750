//! The Rust names of classes and enums. The first type that asks for a name gets it.

use std::collections::HashMap;

use vtabula_abi::rules::names::TRAIT_SUFFIX;

use super::classify::standard;
use super::context::Context;
use super::names::{Scope, camel, declared_words, shortened};
use crate::read::facts::{RecordId, TypeId};

/// Names that the module's code relies on.
const RESERVED: [&str; 28] = [
    "Own",
    "UniquePtr",
    "Plain",
    "ByValue",
    "NonNull",
    "Result",
    "Option",
    "Some",
    "None",
    "Ok",
    "Err",
    "String",
    "Vec",
    "Box",
    "VaList",
    "AsRef",
    "Sized",
    "Send",
    "Sync",
    "Copy",
    "Clone",
    "Drop",
    "Default",
    "Into",
    "From",
    "Fn",
    "FnMut",
    "FnOnce",
];
/// The other types and traits of Rust's prelude, which a glob import of the module would hide.
const PRELUDE: [&str; 21] = [
    "AsMut",
    "AsyncFn",
    "AsyncFnMut",
    "AsyncFnOnce",
    "DoubleEndedIterator",
    "Eq",
    "ExactSizeIterator",
    "Extend",
    "FromIterator",
    "Future",
    "IntoFuture",
    "IntoIterator",
    "Iterator",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "ToOwned",
    "ToString",
    "TryFrom",
    "TryInto",
    "Unpin",
];

pub struct TypeNames<'a> {
    cx: &'a Context<'a>,
    names: HashMap<TypeId, String>,
    scope: Scope,
}

impl<'a> TypeNames<'a> {
    pub fn new(cx: &'a Context<'a>) -> Self {
        Self { cx, names: HashMap::new(), scope: Scope::with(&RESERVED) }
    }

    /// The Rust name of a class or enum.
    pub fn of(&mut self, ty: impl Into<TypeId>) -> String {
        let ty = ty.into();
        if !self.names.contains_key(&ty) {
            let own =
                self.candidates(ty).into_iter().filter(|name| !PRELUDE.contains(&name.as_str()));
            let rename = self.cx.request.annotations.of_type(ty).rename;
            let candidates: Vec<_> = rename.into_iter().chain(own.map(shortened)).collect();
            let name = self.scope.claim(&candidates, TRAIT_SUFFIX);
            self.names.insert(ty, name);
        }
        self.names[&ty].clone()
    }

    /// Takes a name for an alias, and tells whether it was free.
    pub fn take_for_alias(&mut self, name: &str) -> bool {
        let is_free = self.scope.is_free(name, "") && !PRELUDE.contains(&name);
        self.scope.take(name, "");
        is_free
    }

    /// What a class is called within the name of a method, where it can hide nothing of the prelude.
    pub fn within_method(&mut self, class: RecordId) -> String {
        let ([short, ..], name) = (self.candidates(class.into()), self.of(class));
        let is_renamed = self.cx.request.annotations.of_type(class).rename.is_some();
        if PRELUDE.contains(&short.as_str()) && !is_renamed { short } else { name }
    }

    /// The names that follow from a type's name in C++, best first.
    fn candidates(&self, ty: TypeId) -> [String; 3] {
        let Context { facts, request, .. } = *self.cx;
        let (is_instance, is_standard) = match ty {
            TypeId::Record(record) => {
                (facts[record].is_instance, standard(facts, record).is_some())
            }
            TypeId::Enum(_) => (false, false),
        };
        // An instance that was asked for through a typedef takes that name.
        let alias =
            request.name_of(ty).filter(|name| is_instance && !is_standard && !name.contains('<'));
        let own = alias
            .and_then(|name| name.rsplit("::").next())
            .map_or_else(|| declared_words(facts, ty), str::to_owned);
        let outer = std::iter::successors(facts[ty].outer, |&outer| facts[outer].declaration.outer);
        let short = outer.fold(own.clone(), |name, outer| {
            format!("{} {name}", declared_words(facts, outer.into()))
        });
        let long = format!("{} {own}", facts[ty].name.scopes.join(" "));
        let short = if is_standard { &long } else { &short };
        [camel(short), camel(&long), camel(&format!("Cpp {long}"))]
    }
}
