//! The JSON of `layout`.

use serde::Serialize;
use vtabula_abi::SubobjectId;
use vtabula_scan::model::{Name, Slot, Vtable};

use super::ClassLayout;
use super::object::{self, PartKind};
use super::tables::Tables;

#[derive(Serialize)]
pub struct Json<'h> {
    /// One entry per class and target.
    classes: Vec<Class<'h>>,
}

#[derive(Serialize)]
struct Class<'h> {
    name: &'h str,
    target: &'static str,
    size: u64,
    align: u64,
    r#abstract: bool,
    /// Direct and indirect.
    bases: Vec<Base<'h>>,
    parts: Vec<PartJson<'h>>,
    vtables: Vec<Table>,
    construction_vtables: Vec<ConstructionGroup>,
    vbtables: Vec<Vbtable<'h>>,
}

#[derive(Serialize)]
struct Base<'h> {
    name: &'h str,
    offset: u64,
    r#virtual: bool,
}

#[derive(Serialize)]
struct PartJson<'h> {
    kind: PartKind,
    offset: u128,
    bit_offset: u128,
    bits: u128,
    name: Option<&'h str>,
    r#type: Option<&'h str>,
    class: Option<&'h str>,
}

/// What one vptr reaches.
#[derive(Serialize)]
struct Table {
    /// Of the vptr in the object.
    offset: Option<i64>,
    base: Option<Name>,
    /// The entries before the address point.
    header: Vec<Slot>,
    slots: Vec<Slot>,
}

#[derive(Serialize)]
struct ConstructionGroup {
    base: Option<Name>,
    vtables: Vec<Table>,
}

#[derive(Serialize)]
struct Vbtable<'h> {
    offset: u64,
    entries: Vec<VbtableEntry<'h>>,
}

#[derive(Serialize)]
struct VbtableEntry<'h> {
    class: &'h str,
    offset: i64,
}

pub fn of<'a, 'h: 'a>(classes: impl Iterator<Item = &'a ClassLayout<'h>>) -> Json<'h> {
    Json { classes: classes.map(class).collect() }
}

fn class<'h>(class_layout: &ClassLayout<'h>) -> Class<'h> {
    let layout = class_layout.layout;
    let owner = |id: SubobjectId| class_layout.name_of(layout.subobject(id).class);
    let bases = layout.subobjects.iter().skip(1).map(|base| Base {
        name: class_layout.name_of(base.class),
        offset: base.offset,
        r#virtual: base.is_virtual,
    });
    let parts = object::parts(class_layout).into_iter().map(|part| PartJson {
        kind: part.kind,
        offset: part.bit_offset / 8,
        bit_offset: part.bit_offset,
        bits: part.bits,
        name: part.field.map(|(name, _)| name),
        r#type: part.field.map(|(_, ty)| ty),
        class: part.owner.map(owner),
    });
    let Tables { own, construction } = Tables::of(class_layout);
    let construction = construction.iter().map(|group| ConstructionGroup {
        base: group.interface.clone(),
        vtables: split(group).collect(),
    });
    let vbtables = layout.vbtables.iter().map(|table| Vbtable {
        offset: table.offset,
        entries: (table.entries.iter())
            .map(|entry| VbtableEntry {
                class: class_layout.name_of(entry.class),
                offset: entry.offset,
            })
            .collect(),
    });
    Class {
        name: &class_layout.class().name,
        target: class_layout.header.target.triple(),
        size: layout.size,
        align: layout.align,
        r#abstract: layout.is_abstract,
        bases: bases.collect(),
        parts: parts.collect(),
        vtables: by_vptr(&own),
        construction_vtables: construction.collect(),
        vbtables: vbtables.collect(),
    }
}

fn by_vptr(groups: &[Vtable]) -> Vec<Table> {
    let mut tables: Vec<Table> = groups.iter().flat_map(split).collect();
    tables.sort_by_key(|table| table.offset);
    tables
}

fn split(group: &Vtable) -> impl Iterator<Item = Table> {
    let mut header_start = 0;
    group.address_points.iter().map(move |point| {
        let header = group.slots[header_start..point.slots.start].to_vec();
        header_start = point.slots.end;
        Table {
            offset: point.object_offset,
            base: point.base.clone(),
            header,
            slots: group.slots_at(point).to_vec(),
        }
    })
}
