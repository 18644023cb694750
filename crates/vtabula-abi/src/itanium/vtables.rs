//! Fills a vtable group, for a complete object or a base under construction (ABI 2.5 and 2.6.4).

use super::header::Offset;
use super::slots::SlotInfo;
use super::{ClassInfo, primary};
use crate::engine::{Context, distance};
use crate::subobjects::Embedding;
use crate::{
    ClassId, DynamicAdjustment, Error, HeaderEntry, Layout, Slot, SlotState, SubobjectId,
    ThisAdjustment, Upcast, Vtable,
};

/// Builds the tables of a class as it lies within a complete object. Subobject ids are those of its own layout.
pub(super) struct GroupBuilder<'a> {
    cx: &'a Context<'a>,
    infos: &'a [ClassInfo],
    id: ClassId,
    pub layout: &'a Layout,
    complete: &'a Layout,
    pub embedding: Embedding,
}

impl<'a> GroupBuilder<'a> {
    pub fn new(
        cx: &'a Context<'a>,
        infos: &'a [ClassInfo],
        complete: ClassId,
        at: SubobjectId,
    ) -> Self {
        let complete = &cx.layouts[complete];
        let id = complete.subobject(at).class;
        let layout = &cx.layouts[id];
        Self { cx, infos, id, layout, complete, embedding: Embedding::new(layout, complete, at) }
    }

    pub fn offset(&self, subobject: SubobjectId) -> u64 {
        self.complete.subobject(self.embedding.of(subobject)).offset
    }

    /// Whether a constructor must be told its vptr, because that depends on the complete object.
    pub fn depends_on_virtual_bases(&self, subobject: SubobjectId) -> bool {
        let subobject = self.layout.subobject(subobject);
        subobject.root != SubobjectId::COMPLETE
            || !self.cx.layouts[subobject.class].virtual_bases.is_empty()
    }

    pub fn group(&self) -> Result<Vec<Vtable>, Error> {
        let is_complete = self.embedding.of(SubobjectId::COMPLETE) == SubobjectId::COMPLETE;
        let mut has_table: Vec<bool> = (self.layout.subobject_ids())
            .map(|id| {
                self.cx.is_dynamic(self.layout.subobject(id).class)
                    && (is_complete || self.depends_on_virtual_bases(id))
            })
            .collect();
        for id in self.layout.subobject_ids() {
            let primary = primary::of(self.cx, self.id, id);
            if let Some(primary) = primary.filter(|&base| self.offset(base) == self.offset(id)) {
                has_table[primary.0] = false;
            }
        }
        // The non-virtual bases come first, then each virtual base with its own.
        let mut owners: Vec<_> = self.layout.subobject_ids().filter(|id| has_table[id.0]).collect();
        owners.sort_by_key(|&id| self.layout.subobject(id).root);

        let mut words = 0;
        let tables = owners.into_iter().map(|owner| {
            let table = self.table(owner, words)?;
            words = table.address_point + table.slots.len();
            Ok(table)
        });
        tables.collect()
    }

    fn table(&self, owner: SubobjectId, start: usize) -> Result<Vtable, Error> {
        let class = self.layout.subobject(owner).class;
        let inner = Embedding::new(&self.cx.layouts[class], self.layout, owner);
        let offset = self.offset(owner);
        let subobject = self.embedding.of(owner);

        let offsets =
            self.infos[class].header.offsets(self.complete.subobject(subobject).is_virtual);
        let offsets = offsets.iter().rev().map(|entry| match *entry {
            Offset::Vbase(base) => HeaderEntry::VbaseOffset {
                base: self.layout.subobject(inner.of(base)).class,
                offset: distance(offset, self.offset(inner.of(base))),
            },
            Offset::Vcall(function) => {
                let overrider = self.cx.overriders[self.id].of(function.within(&inner));
                HeaderEntry::VcallOffset(distance(offset, self.offset(overrider.subobject)))
            }
        });
        let to_top = HeaderEntry::OffsetToTop(distance(offset, self.offset(SubobjectId::COMPLETE)));
        let header: Vec<_> = offsets.chain([to_top, HeaderEntry::TypeInfo(self.id)]).collect();

        let mut slots = Vec::with_capacity(self.infos[class].slots.len());
        for origin in &self.infos[class].slots {
            slots.push(self.slot(origin, &inner, offset)?);
        }
        let address_point = start + header.len();
        Ok(Vtable { offset, subobject, address_point, header, slots, name_path: Vec::new() })
    }

    fn slot(&self, origin: &SlotInfo, inner: &Embedding, vptr: u64) -> Result<Slot, Error> {
        let (mut slot, overrider) =
            self.cx.slot(self.id, origin.introducer.within(inner), origin.kind)?;
        slot.overrider_subobject = self.embedding.of(overrider.subobject);
        if self.offset(inner.of(origin.declarer)) != vptr {
            return Ok(Slot {
                state: SlotState::Unused,
                return_adjustment: Upcast::default(),
                ..slot
            });
        }

        let user = inner.of(origin.user);
        let (from, to) = (self.offset(user), self.offset(overrider.subobject));
        // A thunk that adjusts the result takes the virtual way even where `this` is right already.
        if slot.state == SlotState::Callable
            && (from != to || !slot.return_adjustment.is_identity())
        {
            let root = self.layout.subobject(user).root;
            slot.this_adjustment = if root == self.layout.subobject(overrider.subobject).root {
                ThisAdjustment { fixed: distance(from, to), dynamic: None }
            } else {
                let header = &self.infos[self.layout.subobject(root).class].header;
                let lookup = header.vcall_lookup(self.cx, self.cx.function(self.id, overrider).key);
                let dynamic = Some(DynamicAdjustment::VcallOffset(lookup));
                ThisAdjustment { fixed: distance(from, self.offset(root)), dynamic }
            };
        }
        Ok(slot)
    }
}
