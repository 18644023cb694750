//! Assignment that the compiler writes, and setters for the fields of class type.
//!
//! None is safe: a `&T` may stand for a `const` object, or for one that something borrows from.

use vtabula_abi::Access;

use super::classify::{holds_uncopyable, undefined_target};
use super::containers::container;
use super::draft::{Draft, Owner};
use super::model::{Docs, Function, Parameter, Skip};
use super::names::snake;
use super::parts::direct_parts;
use super::safety::Position;
use super::support::{Call, Lvalue};
use crate::read::facts::{self, Copier, Facts, FunctionKind, RecordId, Shape, Type, breadth_first};

/// Binds `operator=` unless the class has one with a body, and reports one that is defaulted in vain.
pub fn bind_assignments(draft: &mut Draft<'_>, owner: &mut Owner) {
    let cx = draft.cx;
    let record = &cx.facts[owner.record];
    if owner.is_plain {
        return;
    }
    let methods = record.methods.iter().map(|&method| &cx.facts[method]);
    let declared: Vec<_> =
        methods.filter(|one| one.kind == FunctionKind::Assignment && !one.is_implicit).collect();
    let is_copied = can_copy_assign(cx.facts, owner.record);
    for copier in [Copier::Copy, Copier::Move] {
        let moves = |one: &facts::Function| {
            matches!(one.prototype.parameters[0].shape, Shape::RvalueReference(_))
        };
        let written = declared.iter().copied().find(|one| moves(one) == (copier == Copier::Move));
        let is_wanted = match written {
            Some(written) => {
                written.body.is_defaulted
                    && !written.body.is_deleted
                    && written.name.access != Access::Private
            }
            // Assigning to an abstract class would change only a part of an object.
            None if record.is_abstract || !declared.is_empty() => false,
            None if copier == Copier::Copy => is_copied,
            None => !is_copied && can_move_assign(cx.facts, owner.record),
        };
        if !is_wanted {
            continue;
        }
        let outcome = if cx.request.annotations.of_type(owner.record).skip {
            Err(Skip::Annotated)
        } else if written.is_some_and(|one| one.name.access == Access::Protected) {
            Err(Skip::ProtectedCopier)
        } else if copier == Copier::Copy && !is_copied {
            Err(Skip::HoldsUncopyable)
        } else {
            bind_assignment(draft, owner, copier, written)
        };
        if let (Err(reason), Some(written)) = (outcome, written) {
            owner.members.leave_out(&written.name, written.full_name(), reason);
        }
    }
}

fn bind_assignment(
    draft: &mut Draft<'_>,
    owner: &mut Owner,
    copier: Copier,
    written: Option<&facts::Function>,
) -> Result<(), Skip> {
    let (names, docs): (&[&str], _) = match copier {
        Copier::Copy => (&["op_assign", "op_assign_copy"], "Assigns a copy of `other`."),
        Copier::Move => (&["op_assign_move"], "Assigns `other`, and leaves it moved from."),
    };
    let names: Vec<_> = names.iter().map(|&name| name.to_owned()).collect();
    let function = Function {
        origin: written.map(|one| one.name.clone()),
        throws: draft.cx.request.annotations.of_type(owner.record).throws,
        receiver: Some(owner.receiver(false)),
        parameters: vec![owner.source_parameter(copier)],
        ..Function::new(owner.members.claim(&names), Docs::Changing(docs))
    };
    owner.members.add_shim(&mut draft.support, &function, Call::Write(Lvalue::Object))
}

/// Adds `set_NAME` for each public field that is a class, where C++ can assign to it.
pub fn bind_setters(draft: &mut Draft<'_>, owner: &mut Owner) {
    let facts = draft.cx.facts;
    let promise = draft.cx.request.annotations.of_type(owner.record);
    if owner.is_plain || promise.skip {
        return;
    }
    for field in &facts[owner.record].fields {
        let Some(class) = draft.cx.hierarchy.opaque_class(&field.ty) else {
            continue;
        };
        let is_named = !field.name.own.is_empty()
            && !field.name.is_reserved()
            && !facts[class].declaration.is_anonymous;
        let is_assignable =
            !field.ty.is_const && (can_copy_assign(facts, class) || can_move_assign(facts, class));
        if field.name.access != Access::Public || !is_named || !is_assignable {
            continue;
        }
        // The field's address is bound either way, so a failure here is no loss to report.
        _ = draft.attempt(|draft| {
            let value = draft.types.value(&field.ty, Position::Parameter, &[])?;
            let candidates =
                ["", " field"].map(|end| snake(&format!("set {}{end}", field.name.own)));
            let function = Function {
                throws: promise.throws,
                receiver: Some(owner.receiver(false)),
                parameters: vec![Parameter { name: "value".to_owned(), value }],
                ..Function::new(
                    owner.members.claim(&candidates),
                    Docs::Changing("Assigns to the field."),
                )
            };
            owner.members.add_shim(
                &mut draft.support,
                &function,
                Call::Write(Lvalue::Field(field.name.own.clone())),
            )
        });
    }
}

/// Whether nothing that a copy assignment would assign to forbids it.
fn can_copy_assign(facts: &Facts, class: RecordId) -> bool {
    // That of a container only passes the question on to its elements.
    let has_own_assignment = |class: RecordId| {
        facts[class].special.has_provided_copy_assignment && container(facts, class).is_none()
    };
    let parts = breadth_first(&*facts[class].declaration.ty, |ty| {
        match ty.record().and_then(|part| container(facts, part)) {
            Some(container) if container.is_keyed(facts) => Vec::new(),
            Some(container) => vec![container.element],
            None if ty.record().is_some_and(has_own_assignment) => Vec::new(),
            None => direct_parts(facts, ty),
        }
    });
    let forbids = |part: RecordId| {
        let record = &facts[part];
        !record.special.has_provided_copy_assignment
            && container(facts, part).is_none()
            && (record.special.forbids_copy_assignment
                || record.fields.iter().any(|field| field.ty.is_unassignable()))
    };
    (has_own_assignment(class) || !holds_uncopyable(facts, class))
        && !parts.into_iter().filter_map(Type::record).any(forbids)
}

/// Whether the class has a move assignment of its own that compiles.
fn can_move_assign(facts: &Facts, class: RecordId) -> bool {
    let special = &facts[class].special;
    // Assigning to a `unique_ptr` deletes its object, which takes the definition of that class.
    let owns_undefined = |part: RecordId| undefined_target(facts, part).is_some();
    let parts = breadth_first(&*facts[class].declaration.ty, |ty| {
        let container = ty.record().and_then(|part| container(facts, part));
        container.map_or_else(|| direct_parts(facts, ty), |container| container.arguments)
    });
    if parts.into_iter().filter_map(Type::record).any(owns_undefined) {
        return false;
    }
    special.has_move_assignment
        || special.copiers().all(|one| one.body.is_defaulted)
            && special.destructor.is_none_or(|one| one.body.is_defaulted)
}
