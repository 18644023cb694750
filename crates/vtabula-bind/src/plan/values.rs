//! Declares what Rust holds by value: plain structs and enums.

use vtabula_abi::Access;

use super::checks::{check_enum, check_layout};
use super::classify::is_aggregate;
use super::draft::{Draft, Owner, documentation};
use super::members::bind_members;
use super::model::{Constant, Docs, Enum, Field, Struct, Ty};
use super::names::{Scope, field_names};
use super::types::fixed_integer;
use crate::read::facts::EnumId;
use crate::text::identifier;

/// Its members go to `owner`.
pub fn declare_struct(draft: &mut Draft<'_>, owner: &mut Owner) -> Struct {
    let record = &draft.cx.facts[owner.record];
    check_layout(draft, owner);
    let fields = record.fields.iter().zip(field_names(record)).map(|(field, name)| {
        let ty = draft.types.sized(&field.ty).expect("a plain struct has plain fields");
        let extent = field.ty.extent.filter(|_| ty.any(|ty| matches!(ty, Ty::Existing(_))));
        let is_public = field.name.access == Access::Public;
        (Field { origin: field.name.clone(), name, ty, is_public }, extent)
    });
    let fields = fields.collect();
    bind_members(draft, owner);
    Struct {
        origin: record.declaration.name.clone(),
        docs: documentation(&record.declaration.name, record.spelling()),
        name: draft.types.names.of(owner.record),
        is_union: record.is_union,
        is_aggregate: draft.cx.is_msvc().then(|| is_aggregate(draft.cx.facts, owner.record)),
        fields,
        members: Vec::new(),
    }
}

pub fn declare_enum(draft: &mut Draft<'_>, id: EnumId) -> Enum {
    let enumeration = &draft.cx.facts[id];
    check_enum(draft, enumeration);
    let mut scope = Scope::default();
    let enumerators = enumeration.enumerators.iter().map(|enumerator| Constant {
        origin: enumerator.name.clone(),
        docs: Docs::Comment(enumerator.name.comment.clone()),
        name: scope.claim(&[identifier(&enumerator.name.own)], ""),
        value: enumerator.value,
    });
    Enum {
        origin: enumeration.declaration.name.clone(),
        docs: documentation(&enumeration.declaration.name, &enumeration.declaration.ty.bare),
        name: draft.types.names.of(id),
        integer: fixed_integer(&enumeration.integer),
        enumerators: enumerators.collect(),
    }
}
