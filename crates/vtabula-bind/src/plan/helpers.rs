//! What it takes to give a class of the standard library a helper: a function that its header does
//! not declare in that form.

use vtabula_abi::rules::names::IN_PLACE_SUFFIX;

use super::classify::holds_uncopyable;
use super::draft::{Draft, Owner};
use super::model::{Docs, Element, Function, Helper, Integer, Member, Parameter, Role, Ty, Value};
use super::spelling::CppType;
use super::support::Call;
use crate::read::facts::{Copier, Type};

pub fn size() -> Value {
    Value::direct(
        Ty::Integer(Integer { is_signed: false, bits: None }),
        CppType::builtin("std::size_t"),
    )
}

pub fn boolean() -> Value {
    Value::direct(Ty::Bool, CppType::builtin("bool"))
}

pub fn unchecked(name: &str, docs: Docs, parameters: &[(&str, Value)], result: Value) -> Function {
    let parameters = parameters
        .iter()
        .map(|(name, value)| Parameter { name: (*name).to_owned(), value: value.clone() });
    Function { parameters: parameters.collect(), result, ..Function::new(name, docs) }
}

/// A function that changes nothing and follows no pointer.
pub fn safe(
    name: &str,
    doc: &'static str,
    parameters: &[(&str, Value)],
    result: Value,
) -> Function {
    Function { is_safe: true, ..unchecked(name, Docs::Text(doc), parameters, result) }
}

/// A `&` may stand for a `const` container, or for one that C++ is walking.
pub fn changing(name: &str, doc: &'static str, parameters: &[(&str, Value)]) -> Function {
    unchecked(name, Docs::Changing(doc), parameters, Value::void())
}

/// Adds the helpers of one instance of a template.
pub struct Helpers<'d, 'a> {
    pub draft: &'d mut Draft<'a>,
    pub owner: &'d mut Owner,
}

impl Helpers<'_, '_> {
    /// Takes a name, unless a member of the class has it.
    pub fn claim(&mut self, name: &str) -> bool {
        let scope = &mut self.owner.members.scope;
        let is_free = scope.is_free(name, IN_PLACE_SUFFIX);
        scope.take(name, IN_PLACE_SUFFIX);
        is_free
    }

    /// Adds a function, and tells whether its name is free and C++ accepts it for this instance.
    pub fn function(&mut self, function: &Function, call: Call) -> bool {
        self.claim(&function.name)
            && self.owner.members.add_shim(&mut self.draft.support, function, call).is_ok()
    }

    pub fn method(&mut self, function: Function, call: Call) -> bool {
        let receiver = Some(self.owner.receiver(self.owner.is_plain));
        self.function(&Function { receiver, ..function }, call)
    }

    pub fn constructor(&mut self, function: Function) -> bool {
        let Ok(built) = self.owner.built.clone() else { return false };
        let function = self.owner.constructor(function, Role::Constructor { is_implicit: false });
        self.function(&function, Call::Construct(built))
    }

    pub fn helper(&mut self, helper: Helper) {
        self.owner.members.list.push(Member::Helper(helper));
    }

    /// Adds `len` and `is_empty`.
    pub fn len_and_is_empty(&mut self) {
        self.method(safe("len", "The number of elements.", &[], size()), Call::Standard("size"));
        let is_empty = safe("is_empty", "Whether it has no elements.", &[], boolean());
        self.method(is_empty, Call::Standard("empty"));
    }

    pub fn clear(&mut self) {
        self.method(changing("clear", "Removes all elements.", &[]), Call::Standard("clear"));
    }

    /// The result of a function that gives the address of an element.
    pub fn address(&mut self, element: &Type) -> Option<Value> {
        let stored = self.draft.types.stored(element)?;
        Some(Value::direct(stored.pointer(element.is_const), CppType::builtin("const void*")))
    }

    /// The element in Rust, if safe code may have a copy of it.
    pub fn cloned(&mut self, element: &Type) -> Option<Element> {
        let (cx, types) = (self.draft.cx, &mut self.draft.types);
        let ty =
            types.stored(element).filter(|ty| !matches!(ty, Ty::Existing(_) | Ty::Array(..)))?;
        let Some(class) = cx.hierarchy.opaque_class(element) else {
            return (!element.is_reference()).then_some(Element { ty, is_class: false });
        };
        let can_clone = types.can_own(class)
            && !holds_uncopyable(cx.facts, class)
            && cx.safety().is_safe_to_build(class, Copier::Copy);
        can_clone.then(|| Element { ty: Ty::Declared(types.defined(class)), is_class: true })
    }
}
