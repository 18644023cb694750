//! Gives `iter` to each class over which C++'s range-for works.

use super::classify::{Standard, Vocabulary, may_be_unknown_range, standard, vocabulary};
use super::containers::has_constant_key;
use super::draft::{Draft, Owner};
use super::model::{Docs, Function, Member, Role, Skip, Ty, Value};
use super::safety::Position;
use super::spelling::CppType;
use super::support::Piece;
use crate::read::facts::{RecordId, Shape, Type};

const DOCS: &str = "Walks it as C++'s range-for does.";
const UNCHECKED_DOCS: &str = "Walks it as C++'s range-for does.

# Safety
Nothing changes or destroys the range or an item while the iterator or that item is in use. An item
that lies within C++'s iterator lasts only until the iterator steps, moves or is dropped. One that comes
by value and points into the range lasts only as long as the range. To vouch for every call, annotate
the class `safe_iter()`.";

/// What a step of a range-for finds.
enum Found<'a> {
    /// An object that outlasts the step.
    Object(&'a Type),
    Temporary(&'a Type),
    KeyAndValue([&'a Type; 2]),
}

pub fn bind_range(draft: &mut Draft<'_>, owner: &mut Owner) {
    let cx = draft.cx;
    let Some((found, is_const)) = find(draft, owner.record) else { return };
    let outcome = draft.attempt(|draft| {
        if cx.request.annotations.of_type(owner.record).skip {
            return Err(Skip::Annotated);
        }
        if owner.is_plain && !is_const {
            return Err(Skip::ChangingBegin);
        }
        let (rust, item) = item(draft, found)?;
        let symbol = owner.members.internal_symbol("range");
        let range = if is_const { owner.cpp.const_reference() } else { owner.cpp.reference() };
        draft.support.define(&symbol, Piece::Range { symbol: symbol.clone(), range, item })?;
        let is_safe = cx.safety().is_iteration_safe(owner.record);
        let name = owner.members.claim(&["iter", "iter_range"].map(str::to_owned));
        owner.members.list.push(Member::Function(Function {
            role: Role::Range(symbol),
            is_safe,
            receiver: Some(owner.receiver(is_const)),
            result: Value::direct(Ty::Iterator(Box::new(rust)), CppType::builtin("void")),
            ..Function::new(name, Docs::Text(if is_safe { DOCS } else { UNCHECKED_DOCS }))
        }));
        Ok(())
    });
    if let Err(reason) = outcome {
        let record = &cx.facts[owner.record];
        let name = format!("range-for over {}", record.spelling());
        owner.members.leave_out(&record.declaration.name, name, reason);
    }
}

/// What a range-for finds in the class, and whether it takes the object as `const`.
fn find<'a>(draft: &mut Draft<'a>, class: RecordId) -> Option<(Found<'a>, bool)> {
    let facts = draft.cx.facts;
    if let Some(Standard::Vector(element)) = standard(facts, class) {
        return Some((Found::Object(element), true));
    } else if let Some(Vocabulary::Map { key, value }) = vocabulary(facts, class) {
        return Some((Found::KeyAndValue([key, value]), true));
    } else if may_be_unknown_range(facts, class) {
        draft.types.inquiries.ranges.insert(facts[class].spelling().to_owned());
    }
    let range = facts.ranges.get(&class)?;
    let found = match &range.item.shape {
        Shape::Reference(to) => match to.record().and_then(|pair| vocabulary(facts, pair)) {
            Some(Vocabulary::Pair(both)) if has_constant_key(facts, to) => Found::KeyAndValue(both),
            _ => Found::Object(to),
        },
        Shape::RvalueReference(to) => Found::Temporary(to),
        Shape::Void => return None,
        _ => Found::Temporary(&range.item),
    };
    Some((found, range.is_const))
}

/// An item in Rust, and in C++ unless it is a key and a value.
fn item(draft: &mut Draft<'_>, found: Found<'_>) -> Result<(Ty, Option<CppType>), Skip> {
    let cx = draft.cx;
    let mut borrowed = |ty: &Type| {
        let stored = draft.types.stored(ty).ok_or_else(|| Skip::NoRustType(ty.written.clone()))?;
        Ok(Ty::Reference(Box::new(stored)))
    };
    // Rust copies a number or a plain struct, so that no reference to it has to stay unchanged.
    let is_copied = |ty: &Type| match ty.shape {
        Shape::Record(class) => cx.hierarchy.is_plain(class),
        _ => !matches!(ty.shape, Shape::Array(..)),
    };
    match found {
        Found::KeyAndValue([key, value]) => {
            Ok((Ty::Pair(Box::new([borrowed(key)?, borrowed(value)?])), None))
        }
        Found::Object(ty) if !is_copied(ty) => {
            Ok((borrowed(ty)?, Some(cx.speller.spell_bare(ty).const_reference())))
        }
        Found::Object(ty) | Found::Temporary(ty) => {
            let Value { rust, cpp, .. } = draft.types.value(ty, Position::Result, &[])?;
            match ty.record().filter(|_| matches!(rust, Ty::Declared(_)) && !is_copied(ty)) {
                Some(class) if !draft.types.can_own(class) => {
                    let owned = match standard(cx.facts, class) {
                        Some(Standard::UniquePtr(owned)) => owned,
                        _ => class,
                    };
                    Err(Skip::Unownable(cx.facts[owned].spelling().to_owned()))
                }
                _ => Ok((rust, Some(cpp))),
            }
        }
    }
}
