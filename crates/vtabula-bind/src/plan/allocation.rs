//! A class's own `operator new` and `operator delete`.

use super::draft::{Draft, Owner};
use super::model::Allocation;
use super::support::{AllocatorBody, Key, Piece};
use crate::read::facts::{Allocator, AllocatorExtra, Facts, Operator, RecordId};

/// The functions by which Rust allocates and frees as `new` and `delete` would, if the class has
/// operators of its own.
pub fn allocation(draft: &mut Draft<'_>, owner: &Owner) -> Option<Allocation> {
    let facts = draft.cx.facts;
    let declares = |operator| !overloads(facts, owner.record, operator).is_empty();
    // Memory that the global `operator delete` frees may come from the global `operator new`.
    let has_own_delete = declares(Operator::Delete);
    if !has_own_delete && !declares(Operator::New) {
        return None;
    }
    let mut add = |operator, word| {
        let symbol = owner.members.helper(word);
        if !add_own(draft, owner, operator, &symbol) {
            let body = if declares(operator) && has_own_delete {
                AllocatorBody::Forbidden(facts[owner.record].spelling().to_owned())
            } else {
                AllocatorBody::Global { is_overaligned: is_overaligned(facts, owner.record) }
            };
            draft.support.require(Piece::Allocator { symbol: symbol.clone(), operator, body });
        }
        symbol
    };
    Some(Allocation { new: add(Operator::New, "new"), delete: add(Operator::Delete, "delete") })
}

/// The overloads in the nearest class that has any.
fn overloads(facts: &Facts, class: RecordId, operator: Operator) -> Vec<&Allocator> {
    let own = |class: RecordId| -> Vec<_> {
        facts[class].allocators.iter().filter(|one| one.operator == operator).collect()
    };
    facts.ancestors(class).into_iter().map(own).find(|all| !all.is_empty()).unwrap_or_default()
}

fn is_overaligned(facts: &Facts, class: RecordId) -> bool {
    facts[class].extent().is_some_and(|extent| extent.align > 2 * facts.target.pointer_size())
}

/// Adds the shim for the class's own operator. Tells whether C++ would pick one, and it can be reached.
fn add_own(draft: &mut Draft<'_>, owner: &Owner, operator: Operator, symbol: &str) -> bool {
    let facts = draft.cx.facts;
    let forms =
        overloads(facts, owner.record, operator).into_iter().filter_map(|one| one.extras.as_ref());
    // C++ prefers the form that takes an alignment only for an over-aligned class.
    let is_misfit = |extras: &[AllocatorExtra]| {
        extras.contains(&AllocatorExtra::Alignment) != is_overaligned(facts, owner.record)
    };
    let Some(extras) = forms.min_by_key(|extras| (is_misfit(extras), extras.len())) else {
        return false;
    };
    [None, Some(format!("{symbol}_key"))].into_iter().any(|key| {
        let name = key.clone().unwrap_or(symbol.to_owned());
        let body = AllocatorBody::Own { class: owner.cpp.clone(), key, extras: extras.clone() };
        draft
            .support
            .add(Key::Name(name), Piece::Allocator { symbol: symbol.to_owned(), operator, body })
            .is_ok()
    })
}
