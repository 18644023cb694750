//! Declares a class that Rust reaches only by address.

use vtabula_abi::rules::names;
use vtabula_abi::{Abi, Access, Extent};

use super::allocation::allocation;
use super::checks::{check_bases, check_entries, check_layout, check_slots};
use super::draft::{Draft, Owner, documentation};
use super::hierarchy::HierarchyClass;
use super::members::bind_members;
use super::model::{Allocation, Base, Class, Data, Field, Structure};
use super::names::{accessor_candidates, snake};
use crate::read::facts::{FunctionKind, RecordId};

/// In full if it is of the hierarchy, else as a value of its size. Its members go to `owner`.
pub fn declare_class(draft: &mut Draft<'_>, owner: &mut Owner) -> Class {
    let (cx, class) = (draft.cx, owner.record);
    let structured = cx.hierarchy.get(class);
    check_layout(draft, owner);
    let rtti_name = if structured.is_some() { rtti_name(draft, owner) } else { None };
    let allocation = allocation(draft, owner);
    let structure = structured.map(|structured| structure(draft, owner, structured));
    bind_members(draft, owner);
    if let Some(structured) = structured {
        check_slots(draft, owner, structured);
        check_bases(draft, owner, structured);
        check_entries(draft, owner, structured);
    }
    Class { rtti_name, structure, allocation, ..bare_class(draft, class) }
}

/// The class as a value of its size, without members.
pub fn bare_class(draft: &mut Draft<'_>, class: RecordId) -> Class {
    let cx = draft.cx;
    let (record, promise) = (&cx.facts[class], cx.request.annotations.of_type(class));
    Class {
        origin: record.declaration.name.clone(),
        docs: documentation(&record.declaration.name, record.spelling()),
        name: draft.types.names.of(class),
        cpp: record.spelling().to_owned(),
        rtti_name: None,
        extent: record.extent().unwrap_or(Extent { size: 1, align: 1 }),
        structure: None,
        is_send: promise.send,
        is_sync: promise.sync,
        is_single_thread: promise.single_thread,
        has_trivial_copy: cx.hierarchy.classifier.has_trivial_copy(class).filter(|_| cx.is_msvc()),
        allocation: Allocation::Usual,
        runtime: None,
        members: Vec::new(),
    }
}

/// What the class's `type_info` holds, where the macro would derive something else from its name.
fn rtti_name(draft: &mut Draft<'_>, owner: &Owner) -> Option<String> {
    if draft.cx.is_msvc() {
        return None;
    }
    let derived = names::rtti_name(draft.cx.facts[owner.record].spelling(), Abi::Itanium);
    draft
        .support
        .mangled(owner.record, &owner.cpp)
        .filter(|mangled| Some(mangled) != derived.as_ref())
}

fn structure(draft: &mut Draft<'_>, owner: &mut Owner, class: &HierarchyClass<'_>) -> Structure {
    let cx = draft.cx;
    let record = &cx.facts[class.record];
    let bases = record.bases.iter().map(|base| {
        let class = draft.types.names.of(base.record);
        let accessor = snake(&format!("as {}", draft.types.names.within_method(base.record)));
        let accessor = owner.members.scope.claim(&[accessor], "");
        Base {
            accessor,
            class,
            is_virtual: base.is_virtual,
            is_public: base.access != Access::Private,
        }
    });
    let bases = bases.collect();
    let methods = record.methods.iter().map(|&method| &cx.facts[method]);
    let methods = methods.filter(|one| one.is_method() || one.kind == FunctionKind::Static);
    let methods: Vec<_> = methods.map(|method| snake(&method.name.own)).collect();
    let data = class.storage.spans.iter().map(|span| {
        let field = span.field.map(|index| &record.fields[index]).and_then(|field| {
            let ty = draft.types.stored(&field.ty)?;
            // A method keeps its name, since it is the more likely to be used.
            let candidates = accessor_candidates(&field.name);
            let is_method_name = methods.contains(&candidates[0]) || candidates[0] == "new";
            let name =
                owner.members.claim(if is_method_name { &candidates[1..] } else { &candidates });
            Some(Field { origin: field.name.clone(), name, ty, is_public: true })
        });
        Data { field, offset: span.offset, extent: Extent { size: span.size, align: span.align } }
    });
    Structure {
        alignas: class.storage.alignas,
        pack: class.storage.pack,
        is_pod: class.storage.is_pod,
        is_final: record.is_final,
        lacks_rtti: class.layout.is_polymorphic && !cx.request.features.has_rtti,
        bases,
        data: data.collect(),
    }
}
