//! Places bases and table pointers.
//!
//! The non-virtual bases and the fields are placed first, as if there were no pointers. A new vbptr
//! and a new vfptr are then pushed in, each moving what follows it by a multiple of the alignment.

use super::ClassInfo;
use crate::engine::Context;
use crate::{Class, ClassId, Error, ErrorKind, Layout, Place, SubobjectId};

const VTORDISP_SIZE: u64 = 4;

/// Whether a class has something of no size at each end. Two such ends are kept apart.
#[derive(Clone, Copy, Default)]
pub(super) struct ZeroSizedEnds {
    pub leads_with_zero_sized_base: bool,
    pub ends_with_zero_sized_object: bool,
}

pub(super) struct RecordBuilder<'a> {
    pub cx: &'a Context<'a>,
    pub infos: &'a [ClassInfo],
    pub id: ClassId,
    pub class: &'a Class,
    layout: &'a Layout,
    pack: Option<u64>,
    pub size: u64,
    pub align: u64,
    pub required_align: Option<u64>,
    pub ends: ZeroSizedEnds,
    /// The base placed last.
    previous: Option<ClassId>,
    bases: Vec<(SubobjectId, u64)>,
}

/// Whether the class has a vfptr at offset 0, to whose table a derived class can add.
fn has_extendable_vfptr(layout: &Layout) -> bool {
    layout.has_own_vptr || layout.primary_base.is_some()
}

pub(super) fn place(
    cx: &mut Context<'_>,
    infos: &[ClassInfo],
    id: ClassId,
) -> Result<ClassInfo, Error> {
    let mut record = RecordBuilder::new(cx, infos, id);
    let (class, layout) = (record.class, record.layout);
    let direct = &layout.subobjects[0].bases;
    let own = |base: SubobjectId| &cx.layouts[layout.subobject(base).class];
    let non_virtual = || direct.iter().copied().filter(|&base| !layout.subobject(base).is_virtual);

    let primary_base = non_virtual().find(|&base| has_extendable_vfptr(own(base)));
    for wanted in [true, false] {
        for base in non_virtual().filter(|&base| has_extendable_vfptr(own(base)) == wanted) {
            record.place_base(base)?;
        }
    }
    let end_of_last_base = non_virtual()
        .next_back()
        .map_or(0, |last| record.offset_of(last) + own(last).non_virtual_size);
    let mut field_bit_offsets = record.place_fields()?;

    let pointer = cx.target.pointer_size();
    let pointer_align = record.packed(pointer);
    let vbptr_base = (class.bases.iter())
        .position(|base| !base.is_virtual && cx.layouts[base.class].vbptr_offset.is_some());
    let mut vbptr_offset = vbptr_base
        .and_then(|at| Some(record.offset_of(direct[at]) + own(direct[at]).vbptr_offset?));
    let has_own_vbptr = vbptr_base.is_none() && !layout.virtual_bases.is_empty();
    if has_own_vbptr {
        if primary_base.is_some() && end_of_last_base == 0 {
            // Clang puts the vbptr before the primary base, and then loses track of the vfptr.
            let message = format!(
                "the MSVC layout of `{}` is not known: under `empty_bases`, an empty base is last \
                 before its vbptr; list that base first",
                class.name
            );
            return Err(Error::new(id, Place::Class, ErrorKind::Unsupported, message));
        }
        let offset = end_of_last_base.next_multiple_of(pointer_align);
        record.make_room(end_of_last_base, offset + pointer, &mut field_bit_offsets);
        vbptr_offset = Some(offset);
    }
    let has_own_vptr = primary_base.is_none() && cx.virtuals[id].iter().any(|f| !f.overrides);
    if has_own_vptr {
        let moved = record.make_room(0, pointer, &mut field_bit_offsets);
        vbptr_offset = vbptr_offset.map(|offset| offset + moved);
    }
    if has_own_vptr || has_own_vbptr {
        record.align = record.align.max(pointer_align);
    }

    record.size = record.size.next_multiple_of(record.packed(record.align));
    let non_virtual_size = record.size;
    record.required_align = record.required_align.max(class.align);
    record.place_virtual_bases()?;
    record.finish();

    let RecordBuilder { size, align, required_align, ends, bases, .. } = record;
    let layout = &mut cx.layouts[id];
    (layout.size, layout.data_size, layout.non_virtual_size) = (size, size, non_virtual_size);
    (layout.align, layout.non_virtual_align) = (align, align);
    (layout.primary_base, layout.has_own_vptr) = (primary_base, has_own_vptr);
    (layout.vbptr_offset, layout.has_own_vbptr) = (vbptr_offset, has_own_vbptr);
    layout.field_bit_offsets = field_bit_offsets;
    for (base, offset) in bases {
        layout.subobjects[base.0].offset = offset;
    }
    cx.spread_offsets(id);
    Ok(ClassInfo { ends, required_align, vbptr_base, ..ClassInfo::default() })
}

impl<'a> RecordBuilder<'a> {
    fn new(cx: &'a Context<'a>, infos: &'a [ClassInfo], id: ClassId) -> Self {
        let (class, pointer) = (&cx.classes[id], cx.target.pointer_size());
        let pack =
            if class.is_packed { Some(1) } else { class.pack.filter(|&pack| pack <= pointer) };
        Self {
            cx,
            infos,
            id,
            class,
            layout: &cx.layouts[id],
            pack,
            size: 0,
            align: 1,
            // Without one, a 32-bit class is not padded after its virtual bases.
            required_align: (pointer == 8).then_some(1),
            ends: ZeroSizedEnds::default(),
            previous: None,
            bases: Vec::new(),
        }
    }

    pub fn packed(&self, align: u64) -> u64 {
        self.pack.map_or(align, |pack| align.min(pack))
    }

    fn full_align(&self) -> u64 {
        self.align.max(self.required_align.unwrap_or(1))
    }

    fn offset_of(&self, base: SubobjectId) -> u64 {
        self.bases.iter().find(|(placed, _)| *placed == base).map_or(0, |(_, offset)| *offset)
    }

    fn meets_empty_end(&self, base: ClassId) -> bool {
        !self.class.empty_bases
            && self.infos[base].ends.leads_with_zero_sized_base
            && self
                .previous
                .is_some_and(|previous| self.infos[previous].ends.ends_with_zero_sized_object)
    }

    fn place_base(&mut self, base: SubobjectId) -> Result<(), Error> {
        let class = self.layout.subobject(base).class;
        if self.previous.is_none() {
            self.ends.leads_with_zero_sized_base =
                self.infos[class].ends.leads_with_zero_sized_base;
        }
        self.size += u64::from(self.meets_empty_end(class));
        let own = &self.cx.layouts[class];
        self.append_base(base, self.class.empty_bases && own.is_empty && own.non_virtual_size == 0)
    }

    fn append_base(&mut self, base: SubobjectId, overlaps: bool) -> Result<(), Error> {
        let class = self.layout.subobject(base).class;
        let (own, infos) = (&self.cx.layouts[class], &self.infos[class]);
        let align = self.packed(own.align);
        self.align = self.align.max(align);
        self.required_align = self.required_align.max(infos.required_align);
        self.ends.ends_with_zero_sized_object = infos.ends.ends_with_zero_sized_object;
        self.previous = Some(class);
        if overlaps {
            self.bases.push((base, 0));
        } else {
            let offset = self.size.next_multiple_of(align.max(infos.required_align.unwrap_or(1)));
            self.bases.push((base, offset));
            self.size = offset + own.non_virtual_size;
        }
        self.cx.check_size(self.id, Place::Class, self.size)
    }

    /// Moves the fields, and the bases from `start` on, to `end` or beyond. Gives the distance.
    fn make_room(&mut self, start: u64, end: u64, field_bit_offsets: &mut [u64]) -> u64 {
        let moved = (end - start).next_multiple_of(self.full_align());
        self.size += moved;
        field_bit_offsets.iter_mut().for_each(|offset| *offset += moved * 8);
        for (_, offset) in self.bases.iter_mut().filter(|(_, offset)| *offset >= start) {
            *offset += moved;
        }
        moved
    }

    fn place_virtual_bases(&mut self) -> Result<(), Error> {
        let bases = &self.layout.virtual_bases;
        let required = bases.iter().map(|base| self.infos[base.class].required_align);
        self.required_align = required.fold(self.required_align, Option::max);
        let gap_align = self.packed(VTORDISP_SIZE).max(self.required_align.unwrap_or(1));
        self.previous = None;
        for base in bases {
            // Empty ends are parted by the same gap that holds a vtordisp.
            if base.has_vtordisp || self.meets_empty_end(base.class) {
                self.size = self.size.next_multiple_of(gap_align) + VTORDISP_SIZE;
                self.align = self.align.max(gap_align);
            }
            self.append_base(base.subobject, false)?;
        }
        Ok(())
    }

    fn finish(&mut self) {
        if let Some(required) = self.required_align {
            self.align = self.full_align();
            self.size = self.size.next_multiple_of(self.packed(self.align).max(required));
        }
        if self.size == 0 {
            if !(self.class.empty_bases && self.layout.is_empty) {
                self.ends = ZeroSizedEnds {
                    leads_with_zero_sized_base: true,
                    ends_with_zero_sized_object: true,
                };
            }
            self.size = if self.required_align.is_some() { self.align } else { 1 };
        }
    }
}
