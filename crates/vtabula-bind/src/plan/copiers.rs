//! Binds the copiers of a class: its copy and move constructors.

use vtabula_abi::Access;

use super::classify::{Vocabulary, holds_uncopyable, vocabulary};
use super::draft::{Draft, Owner};
use super::lifetime::is_implicit;
use super::model::{Docs, Function, Member, Role, Skip};
use super::names::{COPY, MOVED};
use super::support::{Call, Question};
use crate::read::facts::{self, Copier, Facts, FunctionKind, RecordId};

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
    if let Err(reason) = check_copyable_kind(facts, owner) {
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

/// Checks what rules out both the copy and the move, whatever the class holds.
fn check_copyable_kind(facts: &Facts, owner: &Owner) -> Result<(), Skip> {
    if owner.is_plain {
        return Err(Skip::PlainValue);
    }
    if owner.built.clone()? != owner.cpp {
        return Err(Skip::NoCompleteObject);
    }
    let mut declared = facts[owner.record].special.copiers().peekable();
    if declared.peek().is_some() && !declared.any(|one| one.is_usable()) {
        return Err(Skip::Deleted);
    }
    Ok(())
}

fn bind_copier(draft: &mut Draft<'_>, owner: &mut Owner, copier: Copier) -> Result<(), Skip> {
    let (cx, class) = (draft.cx, owner.record);
    let (name, docs) = match copier {
        Copier::Copy => (COPY, "The copy constructor."),
        Copier::Move => (MOVED, "The move constructor."),
    };
    let source = owner.source_parameter(copier);
    let promise = match vocabulary(cx.facts, class) {
        // What is said of a `std::function` is about its calls.
        Some(Vocabulary::Function(_)) => cx.request.annotations.of_named_copier(class, copier),
        _ => cx.request.annotations.of_copier(class, copier),
    };
    let throws = promise.throws
        && !draft
            .support
            .confirm(Question::BuildsWithoutThrowing(owner.cpp.clone(), source.value.cpp.clone()));
    let is_safe = cx.safety().is_copier_safe(class, copier, throws);

    let written = called_copier(cx.facts, class, copier).filter(|one| !one.is_implicit);
    let function = Function {
        origin: written.map(|one| one.name.clone()),
        throws,
        is_safe,
        // A safe move is for the macro alone, which moves only from an `Own`.
        is_public: copier == Copier::Copy || !is_safe,
        parameters: vec![source],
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
