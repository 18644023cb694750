//! Helpers for `std::optional`, `std::pair` and the maps.

use super::classify::{Vocabulary, vocabulary};
use super::draft::{Draft, Owner};
use super::helpers::{Helpers, boolean, changing, safe};
use super::model::{Conversion, Convertible, Element, Function, Helper, Passing, Ty, Value};
use super::safety::Position;
use super::support::{Call, Lvalue};
use crate::read::facts::Type;

/// Adds the helpers, where no member of the class has their names. Gives what then builds the class.
pub fn bind_vocabulary(draft: &mut Draft<'_>, owner: &mut Owner) -> Option<Conversion> {
    if owner.is_plain {
        return None;
    }
    let kind = vocabulary(draft.cx.facts, owner.record)?;
    let mut helpers = Helpers { draft, owner };
    match kind {
        Vocabulary::Optional(value) => return helpers.optional(value),
        Vocabulary::Pair(both) => helpers.pair(both),
        Vocabulary::Map { key, value } => helpers.map(key, value),
        Vocabulary::Function(prototype) => helpers.closure(prototype),
    }
    None
}

impl<'a> Helpers<'_, 'a> {
    /// An element as an argument, from which the shim moves.
    fn argument(&mut self, element: &Type) -> Option<Value> {
        self.draft.types.value(element, Position::Result, &[]).ok()
    }

    fn optional(&mut self, element: &'a Type) -> Option<Conversion> {
        let has_none = self.constructor(safe("none", "One without a value.", &[], Value::void()));
        self.method(
            safe("is_some", "Whether it has a value.", &[], boolean()),
            Call::Standard("has_value"),
        );
        if let Some(address) = self.address(element)
            && self.method(safe("get", "The value, or null.", &[], address), Call::Contained)
            && let Some(element) = self.cloned(element)
        {
            self.helper(Helper::ToOption(element));
        }
        let value = self.argument(element)?;
        let is_class = value.passing != Passing::Direct && matches!(value.rust, Ty::Declared(_));
        let from = Convertible::Option(Element { ty: value.rust.unwrapped(), is_class });
        let is_safe = self.draft.cx.safety().is_safe_to_store(element);
        let some = safe("some", "One with this value.", &[("value", value)], Value::void());
        let has_some = self.constructor(Function { is_safe, ..some });
        if !(has_none && has_some && is_safe) {
            return None;
        }
        Some(Conversion { class: self.draft.types.names.of(self.owner.record), from })
    }

    fn pair(&mut self, both: [&'a Type; 2]) {
        // A pair that is named has these two already, as any class has for its fields.
        for (name, element) in ["first", "second"].into_iter().zip(both) {
            if let Some(address) = self.address(element).filter(|_| !element.is_reference()) {
                let call = Call::AddressOf(Lvalue::Field(name.to_owned()));
                self.method(safe(name, "The address of the field.", &[], address), call);
            }
        }
        if let [Some(first), Some(second)] = both.map(|element| self.cloned(element)) {
            self.helper(Helper::ToTuple([first, second]));
        }
        if let [Some(first), Some(second)] = both.map(|element| self.argument(element)) {
            let is_safe =
                both.iter().all(|element| self.draft.cx.safety().is_safe_to_store(element));
            let parts = [("first", first), ("second", second)];
            let function = safe("from_parts", "A pair of these.", &parts, Value::void());
            self.constructor(Function { is_safe, ..function });
        }
    }

    fn map(&mut self, key: &Type, value: &Type) {
        let (safety, map) = (self.draft.cx.safety(), self.owner.record);
        let empty = safe("new", "An empty one.", &[], Value::void());
        self.constructor(Function { is_safe: safety.trusts_policies(map), ..empty });
        self.len_and_is_empty();
        self.clear();
        let Some(owned_key) = self.argument(key) else { return };
        let sought = match owned_key.passing {
            Passing::InPlace { .. } => Value::direct(
                Ty::Reference(Box::new(owned_key.rust.clone())),
                owned_key.cpp.const_reference(),
            ),
            _ => owned_key.clone(),
        };
        let (by_key, is_safe) = ([("key", sought.clone())], safety.is_lookup_safe(map, key));
        let contains =
            safe("contains_key", "Whether it has a value for `key`.", &by_key, boolean());
        self.method(Function { is_safe, ..contains }, Call::Standard("count"));
        if let Some(address) = self.address(value) {
            let get = safe("get", "The value for `key`, or null.", &by_key, address);
            let has_get = self.method(Function { is_safe, ..get }, Call::Find);
            if has_get
                && let Some(value) = self.cloned(value)
                && is_safe
            {
                self.helper(Helper::GetClonedByKey(sought.rust.unwrapped(), value));
            }
        }
        let remove = changing("remove", "Removes `key`, and tells whether it was there.", &by_key);
        self.method(Function { result: boolean(), ..remove }, Call::Standard("erase"));
        if let Some(value) = self.argument(value) {
            let doc = "Sets the value for `key`, and tells whether the key is new.";
            let insert = changing("insert", doc, &[("key", owned_key), ("value", value)]);
            self.method(Function { result: boolean(), ..insert }, Call::Insert);
        }
    }
}
