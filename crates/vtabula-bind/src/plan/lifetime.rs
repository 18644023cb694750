//! Binds a class's destructor and implicit constructor, and settles what its constructors build.

use std::collections::HashSet;

use vtabula_abi::rules::names::DESTRUCTOR;
use vtabula_abi::{Access, Member as VirtualMember, SlotState, Special, SpecialMembers};

use super::classify::undefined_target;
use super::context::Context;
use super::draft::{Draft, Owner};
use super::model::{ByValue, Docs, Function, Receiver, ReceiverForm, Role, Skip};
use super::spelling::CppType;
use super::support::{Call, Key, Piece};
use crate::read::facts::{self, FunctionKind, RecordId};

/// Whether the compiler writes a special member, and that bears on layout: under MSVC.
pub fn is_implicit(
    cx: &Context<'_>,
    class: RecordId,
    member: fn(SpecialMembers) -> Special,
) -> bool {
    cx.is_msvc()
        && cx
            .hierarchy
            .get(class)
            .is_some_and(|it| member(cx.facts.layouts.classes[it.id].special) == Special::Implicit)
}

/// Settles what the constructors build, and gives the destructor.
pub fn destructor(draft: &mut Draft<'_>, owner: &mut Owner) -> Function {
    let (cx, class) = (draft.cx, owner.record);
    let (record, structured) = (&cx.facts[class], cx.hierarchy.get(class));
    let declared = record.special.destructor;
    let role = Role::Destructor {
        is_virtual: structured.is_some_and(|it| it.layout.has_virtual_destructor),
        is_pure: structured.is_some() && record.special.has_pure_destructor,
        is_protected: declared.is_some_and(|one| !one.is_usable()),
        is_implicit: is_implicit(cx, class, |special| special.destructor),
    };
    let receiver = Some(Receiver { form: ReceiverForm::Exclusive, cpp: CppType::builtin("void*") });
    let mut function =
        Function { role, receiver, is_public: false, ..Function::new(DESTRUCTOR, Docs::None) };

    // Only a derived class can build or destroy a complete object of these.
    let needs_derived =
        record.is_abstract || declared.is_some_and(|one| one.access == Access::Protected);
    let built = if needs_derived { derived_class(draft, owner) } else { Ok(owner.cpp.clone()) };
    let built = built.and_then(|built| {
        // Clang would say so too, but from within a template, which costs a further draft.
        if let Some(owned) = undefined_target(cx.facts, class) {
            return Err(Skip::ByValue(
                cx.facts[owned].spelling().to_owned(),
                ByValue::OnlyDeclared,
            ));
        }
        let symbol = format!("{}_{DESTRUCTOR}", owner.members.symbol);
        let call = Call::Destroy(built.clone());
        let shim =
            Piece::Shim { symbol: symbol.clone(), function: Box::new(function.clone()), call };
        draft.support.add(Key::Destructor(class), shim)?;
        function.shim = Some(symbol);
        Ok(built)
    });
    let is_callable = built.is_ok()
        || matches!(function.role, Role::Destructor { is_virtual: true, is_protected: false, .. });
    let mut methods = record.methods.iter().map(|&method| &cx.facts[method]);
    let written = methods.find(|one| one.kind == FunctionKind::Destructor && !one.is_implicit);
    function.origin = written.filter(|_| is_callable).map(|one| one.name.clone());
    owner.built = built.map_err(|reason| Skip::Indestructible(Box::new(reason)));
    function
}

/// Defines a class that adds nothing to `owner` but public constructors and bodies for its pure
/// functions, and gives its name.
pub fn derived_class(draft: &mut Draft<'_>, owner: &Owner) -> Result<CppType, Skip> {
    let Context { facts, hierarchy, speller, .. } = draft.cx;
    let structured = hierarchy.get(owner.record).ok_or(Skip::NeedsDerivedClass)?;
    let slots = structured.layout.vtables.iter().flat_map(|table| &table.slots);
    let pure = slots.filter_map(|slot| match (slot.state, slot.overrider.member) {
        (SlotState::Pure, VirtualMember::Method(index)) => {
            facts.layouts.sources[slot.overrider.class.0].methods[index]
        }
        _ => None,
    });
    let mut seen = HashSet::new();
    let pure = pure
        .map(|method| &facts[method])
        .filter(|one| one.is_method() && seen.insert((&one.name.own, &one.signature)));
    let pure = pure.map(|method| speller.declarator(method)).collect();
    let name = owner.members.internal_symbol("derived");
    let piece = Piece::Derived { name: name.clone(), base: owner.cpp.clone(), pure };
    draft.support.define(&name, piece)?;
    Ok(CppType::of_support_file(&name))
}

/// Binds the default constructor of a class that declares no constructor, if C++ gives it one.
pub fn bind_implicit_constructor(draft: &mut Draft<'_>, owner: &mut Owner) {
    let (cx, class) = (draft.cx, owner.record);
    let is_written = |one: &facts::Function| {
        one.is_constructor() && (one.parameters.is_empty() || !one.body.is_defaulted)
    };
    let promise = cx.request.annotations.of_constructors(class);
    if promise.skip || cx.facts[class].methods.iter().any(|&one| is_written(&cx.facts[one])) {
        return;
    }
    let built = match owner.built.clone() {
        Ok(built) => built,
        Err(reason) => {
            let name = &cx.facts[class].declaration.name;
            owner.members.leave_out(name, format!("{}::{}()", name.qualified(), name.own), reason);
            return;
        }
    };
    let name = owner.members.claim(&[promise.rename.unwrap_or("new".to_owned())]);
    let function = Function {
        is_safe: cx.safety().is_default_constructor_safe(class),
        throws: promise.throws,
        ..Function::new(name, Docs::Text("The implicit default constructor."))
    };
    let role = Role::Constructor {
        is_implicit: is_implicit(cx, class, |special| special.default_constructor),
    };
    let function = owner.constructor(function, role);
    // If clang rejects the call, C++ has deleted the constructor, or never declared it.
    _ = owner.members.add_shim(&mut draft.support, &function, Call::Construct(built));
}
