//! A class's vtable group, its construction vtables, and the VTT that lists them (ABI 2.6.2).

use super::vtables::GroupBuilder;
use super::{ClassInfo, primary};
use crate::engine::Context;
use crate::id_map::IdMap;
use crate::{ClassId, ConstructionVtables, Error, SubobjectId, Vtable, VttEntry};

pub(super) fn fill(cx: &mut Context<'_>, infos: &[ClassInfo], id: ClassId) -> Result<(), Error> {
    let builder = GroupBuilder::new(cx, infos, id, SubobjectId::COMPLETE);
    let vtables = builder.group()?;
    let mut vtt = Vtt { cx, infos, id, groups: Vec::new(), entries: Vec::new() };
    if !builder.layout.virtual_bases.is_empty() {
        vtt.add_entries(&builder, None, by_offset(&vtables))?;
        for base in
            builder.layout.subobject_ids().filter(|&base| builder.layout.subobject(base).is_virtual)
        {
            vtt.add_base(base)?;
        }
    }
    let Vtt { groups, entries, .. } = vtt;
    let layout = &mut cx.layouts[id];
    (layout.vtables, layout.construction_vtables, layout.vtt) = (vtables, groups, entries);
    Ok(())
}

fn by_offset(tables: &[Vtable]) -> IdMap<u64, usize> {
    tables.iter().map(|table| table.offset).zip(0..).collect()
}

struct Vtt<'a> {
    cx: &'a Context<'a>,
    infos: &'a [ClassInfo],
    id: ClassId,
    groups: Vec<ConstructionVtables>,
    entries: Vec<VttEntry>,
}

impl Vtt<'_> {
    /// Adds the sub-VTT of a base, if it has virtual bases.
    fn add_base(&mut self, subobject: SubobjectId) -> Result<(), Error> {
        let class = self.cx.layouts[self.id].subobject(subobject).class;
        if self.cx.layouts[class].virtual_bases.is_empty() {
            return Ok(());
        }
        let builder = GroupBuilder::new(self.cx, self.infos, self.id, subobject);
        let vtables = builder.group()?;
        let tables = by_offset(&vtables);
        self.groups.push(ConstructionVtables { subobject, vtables });
        self.add_entries(&builder, Some(self.groups.len() - 1), tables)
    }

    /// The primary vptr, the sub-VTTs of the non-virtual bases, then the secondary vptrs.
    fn add_entries(
        &mut self,
        builder: &GroupBuilder<'_>,
        group: Option<usize>,
        tables: IdMap<u64, usize>,
    ) -> Result<(), Error> {
        let (cx, layout) = (self.cx, builder.layout);
        let entry = |subobject| VttEntry {
            subobject: builder.embedding.of(subobject),
            group,
            vtable: tables[&builder.offset(subobject)],
        };
        self.entries.push(entry(SubobjectId::COMPLETE));
        for &base in layout.subobjects[0].bases.iter().filter(|&&b| !layout.subobject(b).is_virtual)
        {
            self.add_base(builder.embedding.of(base))?;
        }
        let class = layout.subobjects[0].class;
        let secondary = layout.subobject_ids().skip(1).filter(|&base| {
            let subobject = layout.subobject(base);
            cx.is_dynamic(subobject.class)
                && builder.depends_on_virtual_bases(base)
                && subobject
                    .parent
                    .is_none_or(|parent| primary::of(cx, class, parent) != Some(base))
        });
        self.entries.extend(secondary.map(entry));
        Ok(())
    }
}
