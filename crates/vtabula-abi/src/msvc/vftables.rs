//! The tables of virtual functions.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::ClassInfo;
use super::pointers::{self, Bases, Pointer};
use crate::engine::{Context, distance};
use crate::id_map::IdMap;
use crate::overriders::{Declaration, SignatureId};
use crate::{
    ClassId, DynamicAdjustment, Error, ErrorKind, HeaderEntry, Layout, OffsetLookup, Place, Slot,
    SlotKind, SlotState, SubobjectId, ThisAdjustment, VirtualBase, VirtualCall, Vtable, covariance,
};

/// The declaration that brought a slot about.
pub(super) type Introducer = Declaration;

/// A function wants `this` at the first of the bases that introduce it. A destructor wants it at the
/// start of its own class, or of the virtual base.
pub(super) fn this_offsets(cx: &Context<'_>, id: ClassId) -> Vec<u64> {
    let (layout, own) = (&cx.layouts[id], cx.virtuals_by_key(id));
    let mut offsets: Vec<u64> =
        cx.virtuals[id].iter().map(|own| if own.overrides { u64::MAX } else { 0 }).collect();
    for (declaration, function) in cx.inherited(id).filter(|(_, function)| !function.overrides) {
        if let Some(&index) = own.get(&function.key) {
            let base = layout.subobject(declaration.subobject);
            let at = if function.key == SignatureId::DESTRUCTOR {
                layout.subobject(base.root)
            } else {
                base
            };
            offsets[index] = offsets[index].min(at.offset);
        }
    }
    offsets
}

/// Sets the class's vftables and virtual calls, and gives the origins of each table's slots.
pub(super) fn fill(
    cx: &mut Context<'_>,
    infos: &[ClassInfo],
    id: ClassId,
    bases: &Bases,
) -> Result<Vec<Vec<Introducer>>, Error> {
    fn tables(layout: &Layout) -> impl Iterator<Item = pointers::Table<'_>> {
        layout.vtables.iter().map(|table| (table.offset, table.subobject, &*table.name_path))
    }
    let layout = &cx.layouts[id];
    let main = (layout.has_own_vptr || layout.primary_base.is_some()).then_some(0);
    let builder =
        VftableBuilder { cx, infos, id, layout, own: cx.virtuals_by_key(id), ranks: ranks(cx, id) };
    let mut calls = vec![None; cx.virtuals[id].len()];
    let (mut vtables, mut origins) = (Vec::new(), Vec::new());
    for pointer in pointers::list(cx, id, bases, main, tables) {
        let mut slots = builder.inherit(&pointer, bases)?;
        // The tables come by offset, and a call goes through the first that has the function.
        for (index, slot) in builder.extend(&mut slots, pointer.subobject)? {
            calls[index].get_or_insert_with(|| VirtualCall {
                member: cx.virtuals[id][index].function.member,
                vptr: layout.upcast(pointer.subobject),
                slot,
                this_offset: infos[id].this_offsets[index],
            });
        }
        vtables.push(builder.table(pointer, &slots)?);
        origins.push(slots);
    }
    cx.layouts[id].vtables = vtables;
    cx.layouts[id].virtual_calls = calls.into_iter().flatten().collect();
    Ok(origins)
}

/// Sorts a class's virtual functions: by where each name first appears, and overloads backwards.
fn ranks(cx: &Context<'_>, id: ClassId) -> Vec<(usize, Reverse<usize>)> {
    let methods = &cx.classes[id].methods;
    let mut first: HashMap<&str, usize> = HashMap::with_capacity(methods.len());
    let groups: Vec<usize> =
        (methods.iter().enumerate()).map(|(at, m)| *first.entry(&m.name).or_insert(at)).collect();
    let ranks = cx.virtuals[id].iter().map(|function| match function.place {
        Place::Method(at) => (groups[at], Reverse(at)),
        _ => (methods.len(), Reverse(0)),
    });
    ranks.collect()
}

struct VftableBuilder<'a> {
    cx: &'a Context<'a>,
    infos: &'a [ClassInfo],
    id: ClassId,
    layout: &'a Layout,
    own: IdMap<SignatureId, usize>,
    ranks: Vec<(usize, Reverse<usize>)>,
}

impl VftableBuilder<'_> {
    /// Bases that share a table may each have added slots for covariant results. The longest version
    /// serves them all, if the others are beginnings of it.
    fn inherit(&self, pointer: &Pointer, bases: &Bases) -> Result<Vec<Introducer>, Error> {
        let versions = pointer.sources.iter().map(|&(base, table)| {
            let (class, embedding) = &bases.0[base];
            self.infos[*class].slots[table].iter().map(|origin| origin.within(embedding))
        });
        let longest = versions.clone().min_by_key(|slots| Reverse(slots.len()));
        let longest: Vec<Introducer> = longest.into_iter().flatten().collect();
        let function = |origin| self.cx.function(self.id, origin).function;
        for (other, &kept) in versions.flat_map(|slots| slots.zip(&longest)) {
            if function(other) != function(kept) {
                let name = &self.cx.classes[self.id].name;
                let [first, second] = [kept, other].map(|f| function(f).name(self.cx.classes));
                let message = format!(
                    "MSVC cannot lay out `{name}`: the covariant results of `{first}` and \
                     `{second}` need the same slot of a shared vftable"
                );
                return Err(Error::new(self.id, Place::Class, ErrorKind::Unsupported, message));
            }
        }
        Ok(longest)
    }

    /// Adds the slots that the class needs in this table. Gives the slot of each of its functions
    /// that is there.
    fn extend(
        &self,
        slots: &mut Vec<Introducer>,
        user: SubobjectId,
    ) -> Result<IdMap<usize, usize>, Error> {
        let functions = &self.cx.virtuals[self.id];
        let mut found: IdMap<usize, usize> = IdMap::default();
        for (slot, &origin) in slots.iter().enumerate() {
            if let Some(&index) = self.own.get(&self.cx.function(self.id, origin).key) {
                found.insert(index, slot);
            }
        }
        let mut added = Vec::new();
        for (&index, &slot) in &found {
            // Once one override has needed a slot of its own, every later one gets one too.
            let last = self.cx.function(self.id, slots[slot]);
            if last.overrides
                || !covariance::conversion(self.cx, &functions[index], last)?.is_identity()
            {
                added.push(index);
            }
        }
        if user == SubobjectId::COMPLETE {
            added.extend((0..functions.len()).filter(|&index| !functions[index].overrides));
        }
        added.sort_by_key(|&index| self.ranks[index]);
        found.extend(added.iter().copied().zip(slots.len()..));
        slots.extend(added.into_iter().map(Declaration::own));
        Ok(found)
    }

    fn virtual_base_around(&self, subobject: SubobjectId) -> Option<&VirtualBase> {
        let root = self.layout.subobject(self.layout.subobject(subobject).root);
        self.cx.virtual_base(self.id, root.class)
    }

    fn table(&self, pointer: Pointer, origins: &[Introducer]) -> Result<Vtable, Error> {
        let Pointer { offset, subobject, name_path, .. } = pointer;
        let displaced = self.virtual_base_around(subobject).filter(|base| base.has_vtordisp);
        let vtordisp_offset = displaced.map_or(0, |base| offset - base.offset + 4);
        let mut slots = Vec::with_capacity(origins.len());
        for &origin in origins {
            slots.push(self.slot(origin, offset, displaced, vtordisp_offset)?);
        }
        let header = vec![HeaderEntry::Locator { offset, vtordisp_offset }];
        Ok(Vtable { offset, subobject, address_point: 1, header, slots, name_path })
    }

    /// `displaced` is the virtual base around the vfptr, if it has a vtordisp.
    fn slot(
        &self,
        origin: Introducer,
        vfptr: u64,
        displaced: Option<&VirtualBase>,
        vtordisp_offset: u64,
    ) -> Result<Slot, Error> {
        let kind = match self.cx.function(self.id, origin).key {
            SignatureId::DESTRUCTOR => SlotKind::ScalarDeletingDestructor,
            _ => SlotKind::Method,
        };
        let (slot, overrider) = self.cx.slot(self.id, origin, kind)?;
        if slot.state != SlotState::Callable {
            return Ok(slot);
        }
        let holder = self.layout.subobject(overrider.subobject);
        let this = holder.offset + self.infos[holder.class].this_offsets[overrider.index];
        let mut this_adjustment = ThisAdjustment { fixed: distance(vfptr, this), dynamic: None };
        if displaced.is_some_and(|base| base.subobject != holder.root) {
            // An overrider in another virtual base is found through the vbtable.
            let virtual_base = self.virtual_base_around(overrider.subobject).map(|base| {
                this_adjustment.fixed = distance(base.offset, this);
                let pointer_offset = base.lookup.pointer_offset - distance(0, vfptr);
                OffsetLookup { pointer_offset, ..base.lookup }
            });
            let offset = distance(vtordisp_offset, 0);
            this_adjustment.dynamic = Some(DynamicAdjustment::Vtordisp { offset, virtual_base });
        }
        Ok(Slot { this_adjustment, ..slot })
    }
}
