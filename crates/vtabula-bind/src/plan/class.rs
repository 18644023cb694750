//! Declares a class that Rust reaches only by address.

use vtabula_abi::{Access, Extent};

use super::allocation::allocation;
use super::checks::assert_layout;
use super::draft::{Draft, Owner, documentation};
use super::hiding::obstacles;
use super::hierarchy::Structured;
use super::members::bind_members;
use super::model::{Base, Class, Data, Field, Member, Structure};
use super::names::{accessor_candidates, snake};
use crate::read::facts::{FunctionKind, RecordId};

/// In full if it is of the hierarchy, else as a value of its size.
pub fn declare_class(draft: &mut Draft<'_>, class: RecordId) -> Class {
    let cx = draft.cx;
    let (record, structured) = (&cx.facts[class], cx.hierarchy.get(class));
    let mut owner = draft.owner(class);
    assert_layout(draft, &owner);
    let rtti_name = structured.and_then(|_| rtti_name(draft, &owner));
    let allocation = allocation(draft, &owner);
    let structure = structured.map(|structured| structure(draft, &mut owner, structured));
    bind_members(draft, &mut owner);
    let mut members = owner.members.list;
    if let Some(structure) = &structure {
        members.extend(obstacles(cx, class, structure, &members).into_iter().map(Member::Obstacle));
    }
    let promise = cx.request.annotations.of_type(class);
    Class {
        docs: documentation(&record.declaration.name, record.spelling()),
        name: draft.types.name(class),
        cpp: record.spelling().to_owned(),
        rtti_name,
        extent: record.extent().unwrap_or(Extent { size: 1, align: 1 }),
        structure,
        is_send: promise.send,
        is_sync: promise.sync,
        is_single_thread: promise.single_thread,
        allocation,
        members,
    }
}

/// What the class's `type_info` holds, where the macro would derive something else from its name.
fn rtti_name(draft: &mut Draft<'_>, owner: &Owner) -> Option<String> {
    if draft.cx.is_msvc() {
        return None;
    }
    let name = &draft.cx.facts[owner.record].declaration.name;
    let mangled = draft.support.mangled(owner.record, &owner.cpp)?;
    let evident: String =
        name.scopes.iter().chain([&name.own]).map(|name| format!("{}{name}", name.len())).collect();
    (mangled != evident && mangled != format!("N{evident}E")).then_some(mangled)
}

fn structure(draft: &mut Draft<'_>, owner: &mut Owner, class: &Structured<'_>) -> Structure {
    let cx = draft.cx;
    let record = &cx.facts[class.record];
    let bases = record.bases.iter().map(|base| {
        let class = draft.types.name(base.record);
        let accessor = owner.members.scope.claim(&[snake(&format!("as {class}"))], "");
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
            let candidates = accessor_candidates(&field.name.own);
            let first = usize::from(methods.contains(&candidates[0]) || candidates[0] == "new");
            let name = owner.members.claim(&candidates[first..]);
            Some(Field { comment: field.name.comment.clone(), name, ty, is_public: true })
        });
        Data { field, offset: span.offset, extent: Extent { size: span.size, align: span.align } }
    });
    Structure {
        alignas: class.storage.alignas,
        pack: class.storage.pack,
        is_pod: class.storage.is_pod,
        is_final: class.model.is_final,
        lacks_rtti: class.layout.is_polymorphic && !cx.request.features.has_rtti,
        bases,
        data: data.collect(),
    }
}
