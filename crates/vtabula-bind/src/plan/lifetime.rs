//! How objects of a class are built, copied and destroyed.

use std::collections::HashSet;

use vtabula_abi::rules::names::DESTRUCTOR;
use vtabula_abi::{Access, Member as Slotted, SlotState, Special, SpecialMembers};

use super::classify::{Vocabulary, holds_uncopyable, undefined_target, vocabulary};
use super::context::Context;
use super::draft::{Draft, Owner};
use super::model::{
    ByValue, Docs, Function, Member, Parameter, Passing, Receiver, ReceiverForm, Role, Skip, Ty,
    Value,
};
use super::names::{COPY, MOVED};
use super::spelling::CppType;
use super::support::{Call, Key, Piece, Question};
use crate::read::facts::{self, Copier, Facts, FunctionKind, RecordId};

/// Whether the compiler writes a special member, and that bears on layout: under MSVC.
fn is_implicit(cx: &Context<'_>, class: RecordId, member: fn(SpecialMembers) -> Special) -> bool {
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
        (SlotState::Pure, Slotted::Method(index)) => {
            facts.layouts.sources[slot.overrider.class.0].methods[index]
        }
        _ => None,
    });
    let mut seen = HashSet::new();
    let pure = pure
        .map(|method| &facts[method])
        .filter(|one| one.is_method() && seen.insert((&one.name.own, &one.signature)));
    let pure = pure.map(|method| speller.declarator(method)).collect();
    let name = owner.members.helper("derived");
    let piece = Piece::Derived { name: name.clone(), base: owner.cpp.clone(), pure };
    draft.support.add(Key::Name(name.clone()), piece)?;
    Ok(CppType::helper(&name))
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
            return owner.members.leave_out(
                name,
                format!("{}::{}()", name.qualified(), name.own),
                reason,
            );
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

/// Whether a class's copy and move constructors were bound.
pub struct Copiers {
    copy: Result<(), Skip>,
    moved: Result<(), Skip>,
}

impl Copiers {
    /// What became of one that the header declares.
    pub fn outcome(
        &self,
        facts: &Facts,
        declared: &facts::Function,
        copier: Copier,
    ) -> Result<(), Skip> {
        if declared.name.access == Access::Protected {
            return Err(Skip::ProtectedCopier);
        }
        match copier {
            Copier::Copy => self.copy.clone()?,
            Copier::Move => self.moved.clone()?,
        }
        let called = declared.class.and_then(|class| called_copier(facts, class, copier));
        if called.is_some_and(|called| std::ptr::eq(called, declared)) {
            Ok(())
        } else {
            Err(Skip::OtherCopier)
        }
    }
}

/// The declared constructor that takes a `const T&` for a copy, or a `T&&` for a move.
fn called_copier(facts: &Facts, class: RecordId, copier: Copier) -> Option<&facts::Function> {
    let fits = |one: &&facts::Function| {
        let from = one.prototype.parameters.first().and_then(|from| from.pointee());
        one.kind == FunctionKind::Copier(copier)
            && from.is_some_and(|from| from.is_const == (copier == Copier::Copy))
    };
    facts[class].methods.iter().map(|&method| &facts[method]).find(fits)
}

/// Binds the copy and move constructors, where C++ accepts a call of them.
pub fn bind_copiers(draft: &mut Draft<'_>, owner: &mut Owner) -> Copiers {
    let facts = draft.cx.facts;
    let special = &facts[owner.record].special;
    let declares_none = special.copiers().next().is_none();
    let obstacle = match &owner.built {
        _ if owner.is_plain => Some(Skip::PlainValue),
        Err(reason) => Some(reason.clone()),
        Ok(built) if *built != owner.cpp => Some(Skip::NoCompleteObject),
        Ok(_) if declares_none || special.copiers().any(|one| one.is_usable()) => None,
        Ok(_) => Some(Skip::Deleted),
    };
    if let Some(reason) = obstacle {
        return Copiers { copy: Err(reason.clone()), moved: Err(reason) };
    }
    let can_copy = !holds_uncopyable(facts, owner.record);
    let has_implicit_move =
        declares_none && special.destructor.is_none_or(|one| one.body.is_defaulted);
    // Without a move constructor, a move is a copy.
    let can_move = can_copy || has_implicit_move || !special.move_constructors.is_empty();
    let mut bind_if = |is_possible, copier| {
        if is_possible { bind_copier(draft, owner, copier) } else { Err(Skip::HoldsUncopyable) }
    };
    Copiers { copy: bind_if(can_copy, Copier::Copy), moved: bind_if(can_move, Copier::Move) }
}

fn bind_copier(draft: &mut Draft<'_>, owner: &mut Owner, copier: Copier) -> Result<(), Skip> {
    let (cx, class) = (draft.cx, owner.record);
    let (name, docs, cpp, passing) = match copier {
        Copier::Copy => {
            (COPY, "The copy constructor.", owner.cpp.const_reference(), Passing::Direct)
        }
        Copier::Move => {
            (MOVED, "The move constructor.", owner.cpp.rvalue_reference(), Passing::RvalueReference)
        }
    };
    let promise = match vocabulary(cx.facts, class) {
        // What is said of a `std::function` is about its calls.
        Some(Vocabulary::Function(_)) => cx.request.annotations.of_copier_alone(class, copier),
        _ => cx.request.annotations.of_copier(class, copier),
    };
    let throws = promise.throws
        && !draft.support.confirm(Question::BuildsWithoutThrowing(owner.cpp.clone(), cpp.clone()));
    let is_safe = cx.safety().is_copier_safe(class, copier, throws);
    let value = Value { rust: Ty::Reference(Box::new(Ty::SelfType)), cpp, passing };
    let written = called_copier(cx.facts, class, copier).filter(|one| !one.is_implicit);
    let function = Function {
        origin: written.map(|one| one.name.clone()),
        throws,
        is_safe,
        // A safe move is for the macro alone, which moves only from an `Own`.
        is_public: copier == Copier::Copy || !is_safe,
        parameters: vec![Parameter { name: "other".to_owned(), value }],
        ..Function::new(name, Docs::Text(docs))
    };
    let is_implicit = is_implicit(cx, class, |special| special.copy_constructor);
    // The macro uses a copier unasked, where no error can be returned.
    let role = if throws {
        Role::Constructor { is_implicit }
    } else {
        Role::Copier { copier, is_implicit }
    };
    let function = owner.constructor(function, role);
    let call = Call::Construct(owner.cpp.clone());
    if function.is_public || vocabulary(cx.facts, class).is_none() {
        return owner.members.add_shim(&mut draft.support, &function, call);
    }
    // Such a value is often a field or an argument, out of which only `unsafe` can move it.
    let role = Role::Constructor { is_implicit: false };
    let unchecked = Function { is_public: true, is_safe: false, role, ..function.clone() };
    owner.members.add_shim(&mut draft.support, &unchecked, call)?;
    let shim = Some(owner.members.shim_symbol(MOVED));
    let name = owner.members.claim(&["moved_from_own".to_owned()]);
    owner.members.list.push(Member::Function(Function { name, shim, origin: None, ..function }));
    Ok(())
}
