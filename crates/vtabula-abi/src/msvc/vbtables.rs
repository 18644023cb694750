//! The tables through which objects find their virtual bases.

use super::ClassInfo;
use super::pointers::{self, Bases};
use crate::engine::{Context, distance};
use crate::id_map::IdMap;
use crate::{ClassId, Layout, OffsetLookup, Vbtable, VbtableEntry};

const ENTRY_SIZE: i64 = 4;

/// Gives each virtual base its entry, after those of the base whose vbptr the class shares.
pub(super) fn number(cx: &mut Context<'_>, infos: &[ClassInfo], id: ClassId) -> Vec<ClassId> {
    let shared = infos[id].vbptr_base.map(|at| cx.classes[id].bases[at].class);
    let mut order = shared.map_or(Vec::new(), |base| infos[base].vbtable_order.clone());
    let mut entries: IdMap<ClassId, i64> = order.iter().copied().zip(1..).collect();
    let layout = &mut cx.layouts[id];
    let pointer_offset = distance(0, layout.vbptr_offset.unwrap_or(0));
    for base in &mut layout.virtual_bases {
        let entry = *entries.entry(base.class).or_insert_with(|| {
            order.push(base.class);
            order.len() as i64
        });
        base.lookup = OffsetLookup { pointer_offset, entry_offset: entry * ENTRY_SIZE };
    }
    order
}

pub(super) fn fill(
    cx: &Context<'_>,
    infos: &[ClassInfo],
    id: ClassId,
    bases: &Bases,
) -> Vec<Vbtable> {
    fn tables(layout: &Layout) -> impl Iterator<Item = pointers::Table<'_>> {
        layout.vbtables.iter().map(|table| (table.offset, table.subobject, &*table.name_path))
    }
    let layout = &cx.layouts[id];
    let pointers = pointers::list(cx, id, bases, layout.vbptr_offset, tables);
    let tables = pointers.into_iter().map(|pointer| {
        let class = layout.subobject(pointer.subobject).class;
        let first = match pointer.sources.first() {
            Some(&(base, table)) => cx.layouts[bases.0[base].0].vbtables[table].entries[0],
            None => VbtableEntry { class, offset: distance(pointer.offset, 0) },
        };
        let virtual_bases = infos[class].vbtable_order.iter().filter_map(|&class| {
            let offset = distance(pointer.offset, cx.virtual_base(id, class)?.offset);
            Some(VbtableEntry { class, offset })
        });
        Vbtable {
            offset: pointer.offset,
            subobject: pointer.subobject,
            entries: [first].into_iter().chain(virtual_bases).collect(),
            name_path: pointer.name_path,
        }
    });
    tables.collect()
}
