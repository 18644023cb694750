//! Has the compiler of the support file confirm what the declarations assume. It may see other
//! macros than libclang did, and so other members.

use vtabula_abi::{Access, Member as VirtualMember};

use super::context::Context;
use super::draft::{Draft, Owner};
use super::hierarchy::HierarchyClass;
use super::model::{Docs, Function, Number, Ty, Value};
use super::spelling::CppType;
use super::support::{BaseOffset, Check, Key, Piece, SelfTest, VirtualBase};
use crate::read::facts::{Enum, Enumerator, Facts, Shape, Type};

/// Checks a class's extent and fields. One without a name goes without.
pub fn check_layout(draft: &mut Draft<'_>, owner: &Owner) {
    let record = &draft.cx.facts[owner.record];
    let Some(extent) = record.extent() else { return };
    let fields = record.fields.iter();
    let fields = fields.filter(|one| {
        one.name.access == Access::Public && one.bit_width.is_none() && !one.name.own.is_empty()
    });
    let facts = draft.cx.facts;
    for field in fields.clone().filter(|one| !one.name.is_reserved() && is_portable(facts, &one.ty))
    {
        let (class, ty) = (owner.cpp.clone(), draft.cx.speller.spell(&field.ty));
        draft.support.check(Check::FieldType { class, field: field.name.own.clone(), ty });
    }
    let offsets =
        fields.filter_map(|field| Some((field.name.own.clone(), field.bit_offset? / 8))).collect();
    let alias = owner.members.symbol.clone();
    _ = draft.support.define(
        &alias,
        Piece::Layout { alias: alias.clone(), class: owner.cpp.clone(), extent, offsets },
    );
}

/// Whether every compiler has the type under the name that libclang gives it.
fn is_portable(facts: &Facts, ty: &Type) -> bool {
    let ty = ty.element();
    match (ty.pointee(), ty.declared()) {
        (Some(to), _) => is_portable(facts, to),
        (_, Some(declared)) => !facts[declared].is_anonymous && !facts[declared].name.is_reserved(),
        _ => !matches!(ty.shape, Shape::Function(_) | Shape::Other),
    }
}

/// Checks the size of a named enum, and its enumerators.
pub fn check_enum(draft: &mut Draft<'_>, enumeration: &Enum) {
    let name = draft.cx.speller.spell_bare(&enumeration.declaration.ty);
    if let Some(extent) = enumeration.integer.extent {
        let value = Number::Integer(extent.size.into());
        draft.support.check(Check::Value { expression: format!("sizeof({name})"), value });
    }
    check_enumerators(draft, &name, &enumeration.enumerators);
}

/// Checks the value of each enumerator, as a member of `scope`.
pub fn check_enumerators(draft: &mut Draft<'_>, scope: &CppType, enumerators: &[Enumerator]) {
    for Enumerator { name, value } in enumerators {
        let expression = format!("{scope}::{}", name.own);
        draft.support.check(Check::Value { expression, value: Number::Integer(*value) });
    }
}

/// Checks the slot of each function that a class declares, and that no more slots follow. What C++
/// cannot name, as the destructor, has the slots that are left.
pub fn check_slots(draft: &mut Draft<'_>, owner: &Owner, class: &HierarchyClass<'_>) {
    let cx = draft.cx;
    let Context { facts, speller, .. } = cx;
    for call in &class.layout.virtual_calls {
        let VirtualMember::Method(index) = call.member else { continue };
        let Some(id) = facts.layouts.sources[class.id.0].methods[index] else { continue };
        if facts[id].is_method() && !facts[id].body.is_deleted && !cx.promise(id).skip {
            let function = speller.declarator(&facts[id]);
            let check = |is_picked_by_type| Check::Slot {
                class: owner.cpp.clone(),
                function: function.clone(),
                slot: call.slot,
                is_picked_by_type,
            };
            if !draft.support.check(check(true)) {
                draft.support.check(check(false));
            }
        }
    }
    let is_extended = class.layout.has_own_vptr || class.layout.primary_base.is_some();
    let first = class.layout.vtables.iter().find(|table| table.offset == 0);
    if let Some(table) = first.filter(|_| is_extended && !facts[class.record].is_final) {
        let name = facts[class.record].spelling().to_owned();
        draft.support.check(Check::SlotCount {
            class: owner.cpp.clone(),
            name,
            count: table.slots.len(),
        });
    }
}

/// Checks where a class's direct and virtual bases lie in a complete object.
pub fn check_bases(draft: &mut Draft<'_>, owner: &Owner, class: &HierarchyClass<'_>) {
    let (cx, layout) = (draft.cx, class.layout);
    let direct = layout.subobjects[0]
        .bases
        .iter()
        .map(|&base| layout.subobject(base))
        .filter(|base| !base.is_virtual);
    let virtuals = layout.virtual_bases.iter().map(|base| layout.subobject(base.subobject));
    let unambiguous =
        direct.chain(virtuals).filter(|base| layout.subobjects_of(base.class).count() == 1);
    let bases = unambiguous.map(|base| {
        let record = cx.facts.layouts.sources[base.class.0].record;
        BaseOffset {
            class: cx.cpp(record),
            name: cx.facts[record].spelling().to_owned(),
            offset: base.offset,
        }
    });
    let bases: Vec<_> = bases.collect();
    let complete =
        if layout.is_abstract { owner.built.clone().ok() } else { Some(owner.cpp.clone()) };
    if let Some(complete) = complete.filter(|_| !bases.is_empty()) {
        draft.support.check(Check::Bases {
            complete,
            name: cx.facts[class.record].spelling().to_owned(),
            bases,
        });
    }
}

/// Checks which entries of a table lead to a class's virtual bases.
pub fn check_entries(draft: &mut Draft<'_>, owner: &Owner, class: &HierarchyClass<'_>) {
    let (record, count) = (&draft.cx.facts[class.record], class.layout.virtual_bases.len());
    if !draft.cx.is_msvc() {
        for base in virtual_bases(draft.cx, class) {
            draft.support.check(Check::Entry(base));
        }
    } else if count > 0 && !record.is_final {
        let name = record.spelling().to_owned();
        draft.support.check(Check::EntryCount { class: owner.cpp.clone(), name, count });
    }
}

fn virtual_bases(cx: &Context<'_>, class: &HierarchyClass<'_>) -> Vec<VirtualBase> {
    let bases = class.layout.virtual_bases.iter().map(|base| {
        let record = cx.facts.layouts.sources[base.class.0].record;
        VirtualBase {
            class: cx.cpp(class.record),
            base: cx.cpp(record),
            name: format!(
                "{} : {}",
                cx.facts[class.record].spelling(),
                cx.facts[record].spelling()
            ),
            lookup: base.lookup,
        }
    });
    bases.collect()
}

/// Has the program check those entries again as it starts, since not every compiler shows them
/// while it builds. Gives the function that does so.
pub fn self_test(draft: &mut Draft<'_>) -> Function {
    let cx = draft.cx;
    let classes = cx.hierarchy.classes.iter();
    let mut virtual_bases = classes.flat_map(|class| virtual_bases(cx, class)).collect();
    // An ambiguous base cannot be checked.
    draft.support.keep_accepted(&mut virtual_bases, Key::VirtualBase);
    let symbol = format!("{}_first_layout_fault", cx.prefix);
    draft.support.file.self_test = SelfTest { symbol: symbol.clone(), virtual_bases };
    Function {
        is_public: false,
        is_safe: true,
        result: Value::direct(Ty::CChar.pointer(true), CppType::builtin("const char*")),
        shim: Some(symbol),
        ..Function::new("first_layout_fault", Docs::None)
    }
}
