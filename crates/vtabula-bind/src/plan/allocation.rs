//! The functions by which Rust allocates and frees as `new` and `delete` would.

use super::allocators::{AllocatorChoice, choose_allocator, is_allocated_as_usual};
use super::draft::{Draft, Owner};
use super::model::Allocation;
use super::support::{AllocatorBody, Key, Piece};
use crate::read::facts::AllocationOperator;

pub fn allocation(draft: &mut Draft<'_>, owner: &Owner) -> Allocation {
    if is_allocated_as_usual(draft.cx.facts, owner.record) {
        return Allocation::Usual;
    }
    match add(draft, owner, AllocationOperator::Delete, owner.members.internal_symbol("delete")) {
        Some(delete) => Allocation::Own {
            new: add(draft, owner, AllocationOperator::New, owner.members.internal_symbol("new")),
            delete,
        },
        None => Allocation::NeverDeleted,
    }
}

/// Adds the shim `symbol` and gives it back, unless C++ forbids the operator.
fn add(
    draft: &mut Draft<'_>,
    owner: &Owner,
    operator: AllocationOperator,
    symbol: String,
) -> Option<String> {
    let piece = |body| Piece::Allocator { symbol: symbol.clone(), operator, body };
    match choose_allocator(draft.cx.facts, draft.support.findings, owner.record, operator) {
        AllocatorChoice::Forbidden => return None,
        AllocatorChoice::Global => draft.support.require(piece(AllocatorBody::Global)),
        AllocatorChoice::Own { extras, is_protected } => {
            let accessor = is_protected.then(|| format!("{symbol}_key"));
            let body =
                AllocatorBody::Own { class: owner.cpp.clone(), accessor, extras: extras.to_vec() };
            draft
                .support
                .add(Key::Allocator { class: owner.record, operator, is_protected }, piece(body))
                .ok()?;
        }
    }
    Some(symbol)
}
