//! Helpers for the standard library's types. Each goes through a shim, so none depends on how
//! libstdc++ or libc++ lays a type out.

use vtabula_abi::rules::names::IN_PLACE_SUFFIX;

use super::classify::{Standard, standard};
use super::draft::{Draft, Members, Owner};
use super::helpers::{Helpers, changing, safe, size, unchecked};
use super::model::{Conversion, Convertible, Docs, Function, Helper, Integer, Member, Ty, Value};
use super::names::{Scope, first_free, snake, type_words};
use super::safety::Position;
use super::spelling::CppType;
use super::support::{Call, Lvalue};
use crate::annotation::Pointer;
use crate::read::facts::{RecordId, Type};

fn characters() -> Value {
    Value::direct(Ty::CChar.pointer(true), CppType::builtin("const char*"))
}

pub fn bind_helpers(draft: &mut Draft<'_>, owner: &mut Owner) {
    let facts = draft.cx.facts;
    let Some(kind) = standard(facts, owner.record) else { return };
    let allocates = matches!(kind, Standard::String | Standard::Vector(_));
    let is_safe = !allocates || draft.cx.safety().trusts_policies(owner.record);
    let mut helpers = Helpers { draft, owner };
    helpers.constructor(Function { is_safe, ..safe("new", "An empty one.", &[], Value::void()) });
    if !matches!(kind, Standard::SharedPtr(_) | Standard::UniquePtr(_)) {
        helpers.len_and_is_empty();
    }
    if allocates {
        helpers.clear();
    }
    match kind {
        // A string comes here only if `vtabula` cannot supply its helpers.
        Standard::String | Standard::StringView => helpers.characters(),
        Standard::Vector(element) => helpers.vector(element),
        Standard::UniquePtr(target) => helpers.pointer(&facts[target].declaration.ty),
        Standard::SharedPtr(target) => helpers.shared_pointer(target),
    }
}

impl<'a> Helpers<'_, 'a> {
    fn characters(&mut self) {
        let range = [("data", characters()), ("length", size())];
        let docs = Docs::Text("The `length` bytes at `data`.");
        self.constructor(unchecked("from_raw_parts", docs, &range, Value::void()));
        self.method(safe("data", "The first byte.", &[], characters()), Call::Standard("data"));
        self.helper(Helper::AsBytes);
        if self.owner.is_plain {
            self.helper(Helper::StringViewFromBytes);
        }
    }

    fn vector(&mut self, element: &'a Type) {
        let cx = self.draft.cx;
        if let Ok(value) = self.draft.types.value(element, Position::Result, &[]) {
            self.method(
                changing("push", "Appends an element.", &[("element", value)]),
                Call::Standard("push_back"),
            );
        }
        let Some(stored) = self.draft.types.stored(element) else { return };
        let cpp = cx.speller.spell(element);
        let pointer = Value::direct(stored.clone().pointer(false), cpp.pointer());
        let has_data = self.method(
            safe("data", "The first element.", &[], pointer.clone()),
            Call::Standard("data"),
        );
        let doc = "The element at `index`, or null. It moves when the vector changes.";
        let has_get = self.method(safe("get", doc, &[("index", size())], pointer), Call::Element);
        if has_get && self.cloned(element).is_some_and(|element| element.is_class) {
            self.helper(Helper::GetCloned(stored.clone()));
        }
        if has_data && cx.hierarchy.opaque_class(element).is_none() {
            self.helper(Helper::AsSlice(stored.clone()));
            if !matches!(stored, Ty::Existing(_)) {
                self.helper(Helper::ToVec(stored.clone()));
            }
            let bound = Value::direct(stored.clone().pointer(true), cpp.const_elements());
            let range = [("start", bound.clone()), ("end", bound)];
            let docs = Docs::Text("A copy of a range.");
            if self.constructor(unchecked("from_range", docs, &range, Value::void()))
                && cx.safety().trusts_policies(self.owner.record)
            {
                let is_safe = cx.safety().is_safe_to_fill_vector(element);
                self.helper(Helper::FromSlice { element: stored, is_safe });
            }
        }
    }

    fn pointer(&mut self, target: &Type) {
        let stored = self.draft.types.stored(target).unwrap_or(Ty::CVoid);
        let pointer = Value::direct(stored.pointer(false), CppType::builtin("const void*"));
        self.method(safe("get", "The object, or null.", &[], pointer), Call::Standard("get"));
    }

    fn shared_pointer(&mut self, target: &Type) {
        self.pointer(target);
        self.method(
            safe("use_count", "The number of owners.", &[], size()),
            Call::Standard("use_count"),
        );
        let owned = [Pointer::Owned, Pointer::NonNull];
        if let Ok(own) = self.draft.types.described_pointer(target, Position::Parameter, &owned) {
            let own = Value::direct(own, self.draft.cx.speller.spell(target).pointer());
            self.constructor(safe(
                "from_own",
                "Shares `object`.",
                &[("object", own)],
                Value::void(),
            ));
        }
    }
}

/// Lets a `shared_ptr` convert to each of `others` that points to a base of its class, or to the same
/// class as `const`.
pub fn bind_upcasts(
    draft: &mut Draft<'_>,
    owner: &mut Owner,
    others: &[RecordId],
) -> Vec<Conversion> {
    let facts = draft.cx.facts;
    let target = |pointer: RecordId| match standard(facts, pointer)? {
        Standard::SharedPtr(target) => Some((target, target.record()?)),
        _ => None,
    };
    let Some((from, class)) = target(owner.record) else { return Vec::new() };
    let (bases, own_name) = (facts.ancestors(class), draft.types.names.of(owner.record));
    let mut conversions = Vec::new();
    for &other in others {
        let converts = |&(to, base): &(&Type, RecordId)| {
            other != owner.record && bases.contains(&base) && (to.is_const || !from.is_const)
        };
        let Some((to, _)) = target(other).filter(converts) else { continue };
        let Ok(result) = draft.types.value(&facts[other].declaration.ty, Position::Result, &[])
        else {
            continue;
        };
        let constness = if to.is_const { "const" } else { "" };
        let method = snake(&format!("to {constness} {}", type_words(facts, to)));
        let method =
            first_free(&[method], |name| owner.members.scope.is_free(name, IN_PLACE_SUFFIX));
        let function =
            safe(&method, "One more owner, which knows the object as that class.", &[], result);
        if (Helpers { draft, owner }).method(function, Call::Read(Lvalue::Object)) {
            let from = Convertible::Own { class: own_name.clone(), method };
            conversions.push(Conversion { class: draft.types.names.of(other), from });
        }
    }
    conversions
}

/// The members of `VaList`, by which it is formatted.
pub fn va_list_members(draft: &mut Draft<'_>) -> Vec<Member> {
    let mut members = Members::new(format!("{}_6VaList", draft.cx.prefix), Scope::default());
    let parameters = [
        ("buffer", Value::direct(Ty::CChar.pointer(false), CppType::builtin("char*"))),
        ("size", size()),
        ("format", characters()),
        ("list", Value::direct(Ty::VaList, CppType::va_list())),
    ];
    let length = Value::direct(
        Ty::Integer(Integer { is_signed: true, bits: Some(32) }),
        CppType::builtin("int"),
    );
    let print =
        unchecked("print", Docs::Text("`vsnprintf`, on a copy of the list."), &parameters, length);
    if members.add_shim(&mut draft.support, &print, Call::PrintVaList).is_ok() {
        members.list.push(Member::Helper(Helper::FormatVaList));
    }
    members.list
}
