//! Helpers for the standard library's types. Each goes through a shim, so none depends on how
//! libstdc++ or libc++ lays a type out.

use super::classify::{Standard, standard};
use super::draft::{Draft, Members, Owner};
use super::model::{Docs, Function, Helper, Integer, Member, Parameter, Role, Ty, Value};
use super::names::Scope;
use super::safety::Position;
use super::spelling::CppType;
use super::support::Call;
use crate::annotation::Pointer;
use crate::read::facts::{Copier, Type};

fn size() -> Value {
    Value::direct(
        Ty::Integer(Integer { is_signed: false, bits: None }),
        CppType::builtin("std::size_t"),
    )
}

fn characters() -> Value {
    Value::direct(Ty::CChar.pointer(true), CppType::builtin("const char*"))
}

fn unchecked(name: &str, docs: Docs, parameters: &[(&str, Value)], result: Value) -> Function {
    let parameters = parameters
        .iter()
        .map(|(name, value)| Parameter { name: (*name).to_owned(), value: value.clone() });
    Function { parameters: parameters.collect(), result, ..Function::new(name, docs) }
}

/// A function that changes nothing and follows no pointer.
fn safe(name: &str, doc: &'static str, parameters: &[(&str, Value)], result: Value) -> Function {
    Function { is_safe: true, ..unchecked(name, Docs::Text(doc), parameters, result) }
}

/// A `&` may stand for a `const` container, or for one that C++ is walking.
fn changing(name: &str, doc: &'static str, parameters: &[(&str, Value)]) -> Function {
    unchecked(name, Docs::Changing(doc), parameters, Value::void())
}

/// Adds the helpers of one instance of a template.
struct Instance<'d, 'a> {
    draft: &'d mut Draft<'a>,
    owner: &'d mut Owner,
}

pub fn bind_helpers(draft: &mut Draft<'_>, owner: &mut Owner) {
    let facts = draft.cx.facts;
    let Some(kind) = standard(facts, owner.record) else { return };
    let mut instance = Instance { draft, owner };
    instance.constructor(safe("new", "An empty one.", &[], Value::void()));
    if !matches!(kind, Standard::SharedPtr(_) | Standard::UniquePtr(_)) {
        instance
            .method(safe("len", "The number of elements.", &[], size()), Call::Standard("size"));
        let truth = Value::direct(Ty::Bool, CppType::builtin("bool"));
        instance.method(
            safe("is_empty", "Whether it has no elements.", &[], truth),
            Call::Standard("empty"),
        );
    }
    if matches!(kind, Standard::String | Standard::Vector(_)) {
        instance.method(changing("clear", "Removes all elements.", &[]), Call::Standard("clear"));
    }
    match kind {
        Standard::String | Standard::StringView => instance.text(kind),
        Standard::Vector(element) => instance.vector(element),
        Standard::UniquePtr(target) => instance.pointer(&facts[target].declaration.ty),
        Standard::SharedPtr(target) => instance.shared_pointer(target),
    }
}

impl<'a> Instance<'_, 'a> {
    /// Adds a method, and tells whether C++ accepts it for this instance.
    fn method(&mut self, function: Function, call: Call) -> bool {
        let function =
            Function { receiver: Some(self.owner.receiver(self.owner.is_plain)), ..function };
        self.owner.members.add_shim(&mut self.draft.support, &function, call).is_ok()
    }

    fn constructor(&mut self, function: Function) -> bool {
        let Ok(built) = self.owner.built.clone() else { return false };
        let function = self.owner.constructor(function, Role::Constructor { is_implicit: false });
        self.owner
            .members
            .add_shim(&mut self.draft.support, &function, Call::Construct(built))
            .is_ok()
    }

    fn helper(&mut self, helper: Helper) {
        self.owner.members.list.push(Member::Helper(helper));
    }

    fn text(&mut self, kind: Standard<'_>) {
        let range = [("data", characters()), ("length", size())];
        let docs = Docs::Text("The `length` bytes at `data`.");
        let is_buildable =
            self.constructor(unchecked("from_raw_parts", docs, &range, Value::void()));
        self.method(safe("data", "The first byte.", &[], characters()), Call::Standard("data"));
        self.helper(Helper::AsBytes);
        if kind == Standard::String {
            self.method(
                changing("append", "Appends the `length` bytes at `data`.", &range),
                Call::Standard("append"),
            );
            if is_buildable {
                self.helper(Helper::StringConversions);
            }
        } else if self.owner.is_plain {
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
        if let Some(class) = element.record()
            && has_get
            && self.draft.types.can_own(class)
            && cx.safety().is_safe_to_build(class, Copier::Copy)
        {
            self.draft.types.defined(class);
            self.helper(Helper::GetCloned(stored.clone()));
        }
        if has_data && element.record().is_none_or(|class| cx.hierarchy.is_plain(class)) {
            self.helper(Helper::AsSlice(stored.clone()));
            if !matches!(stored, Ty::Existing(_)) {
                self.helper(Helper::ToVec(stored.clone()));
            }
            let bound = Value::direct(stored.clone().pointer(true), cpp.const_elements());
            let range = [("start", bound.clone()), ("end", bound)];
            if self.constructor(unchecked(
                "from_range",
                Docs::Text("A copy of a range."),
                &range,
                Value::void(),
            )) {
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
