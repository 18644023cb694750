//! Places bases and fields (ABI 2.4, steps II to IV).

use super::empty::{ClassAtOffset, Component, EmptySubobjectMap};
use super::{ClassInfo, bit_fields, primary};
use crate::engine::Context;
use crate::id_map::IdMap;
use crate::subobjects::direct_base_offset;
use crate::{Class, ClassId, Error, Extent, Field, Layout, Place, Platform, SubobjectId, Type};

pub(super) fn place(cx: &mut Context<'_>, infos: &[ClassInfo], id: ClassId) -> Result<(), Error> {
    let (class, layout) = (&cx.classes[id], &cx.layouts[id]);
    let claims = primary::claims(cx, id);
    let mut record = RecordBuilder {
        cx,
        infos,
        id,
        class,
        layout,
        claims: &claims,
        empty_subobjects: EmptySubobjectMap::new(cx, infos, id),
        offsets: Vec::new(),
        size: 0,
        data_bits: 0,
        padded_size: 0,
        align: class.align.unwrap_or(1),
    };

    let has_own_vptr = cx.is_dynamic(id) && layout.primary_base.is_none();
    if has_own_vptr {
        let size = cx.target.pointer_size();
        record.align = record.align.max(if class.is_packed { 1 } else { record.packed(size) });
        record.grow_data(size);
    }
    let others =
        layout.subobjects[0].bases.iter().copied().filter(|&base| {
            !layout.subobject(base).is_virtual && Some(base) != layout.primary_base
        });
    for base in layout.primary_base.into_iter().chain(others) {
        record.place_base(base)?;
    }
    let fields = (0..class.fields.len()).map(|index| record.place_field(index));
    let field_bit_offsets = fields.collect::<Result<_, _>>()?;
    let (non_virtual_size, non_virtual_align) = (record.size, record.align);
    for base in layout.subobject_ids() {
        if layout.subobject(base).is_virtual && !claims.contains_key(&base) {
            record.place_base(base)?;
        }
    }

    let RecordBuilder { offsets, align, data_bits, .. } = record;
    let least = u64::from(layout.is_empty);
    let size = record.size.max(record.padded_size).max(least).next_multiple_of(align);
    let keeps_tail_padding = infos[id].pod.keeps_tail_padding(cx.target);
    let layout = &mut cx.layouts[id];
    (layout.size, layout.align, layout.non_virtual_align) = (size, align, non_virtual_align);
    layout.data_size = if keeps_tail_padding { size } else { data_bits.div_ceil(8) };
    layout.non_virtual_size = if keeps_tail_padding { size } else { non_virtual_size };
    layout.field_bit_offsets = field_bit_offsets;
    layout.has_own_vptr = has_own_vptr;
    for (subobject, offset) in offsets {
        layout.subobjects[subobject.0].offset = offset;
    }
    cx.spread_offsets(id);
    Ok(())
}

struct RecordBuilder<'a> {
    cx: &'a Context<'a>,
    infos: &'a [ClassInfo],
    id: ClassId,
    class: &'a Class,
    layout: &'a Layout,
    claims: &'a IdMap<SubobjectId, SubobjectId>,
    empty_subobjects: EmptySubobjectMap<'a>,
    offsets: Vec<(SubobjectId, u64)>,
    size: u64,
    /// Where the data ends, in bits.
    data_bits: u64,
    /// Where the last member ends with its tail padding, which later ones may have used.
    padded_size: u64,
    align: u64,
}

impl RecordBuilder<'_> {
    fn packed(&self, align: u64) -> u64 {
        self.class.pack.map_or(align, |pack| align.min(pack))
    }

    fn data_size(&self) -> u64 {
        self.data_bits.div_ceil(8)
    }

    fn grow_data(&mut self, end: u64) {
        self.data_bits = self.data_bits.max(end * 8);
        self.size = self.size.max(end);
    }

    /// The first aligned offset past the data where nothing collides.
    fn first_free(&mut self, component: &Component<'_>, align: u64) -> Result<u64, Error> {
        let mut offset = self.data_size().next_multiple_of(align);
        while self.empty_subobjects.collides(component, offset)? {
            offset += align;
        }
        Ok(offset)
    }

    /// Adds a base and the subobjects that move with it, each with its offset.
    fn gather(&self, base: SubobjectId, offset: u64, into: &mut Vec<(SubobjectId, u64)>) {
        into.push((base, offset));
        let subobject = self.layout.subobject(base);
        for (index, &inner) in subobject.bases.iter().enumerate() {
            if !self.layout.subobject(inner).is_virtual {
                let within = direct_base_offset(&self.cx.layouts[subobject.class], index);
                self.gather(inner, offset + within, into);
            }
        }
        if !self.claims.is_empty()
            && let Some(primary) = primary::of(self.cx, self.id, base)
            && self.claims.get(&primary) == Some(&base)
        {
            self.gather(primary, offset, into);
        }
    }

    fn place_base(&mut self, base: SubobjectId) -> Result<(), Error> {
        let mut moving = Vec::new();
        self.gather(base, 0, &mut moving);
        let candidates =
            moving.iter().map(|&(id, offset)| (self.layout.subobject(id).class, offset));
        let candidates: Vec<ClassAtOffset> =
            candidates.filter(|&(class, _)| self.infos[class].largest_empty > 0).collect();
        let component = Component::Base(&candidates);

        let own = &self.cx.layouts[self.layout.subobject(base).class];
        let (offset, align) = if own.is_empty && !self.empty_subobjects.collides(&component, 0)? {
            (0, own.non_virtual_align)
        } else {
            let align = self.packed(own.non_virtual_align);
            (self.first_free(&component, align)?, align)
        };
        self.align = self.align.max(align);
        if own.is_empty {
            self.size = self.size.max(offset + own.size);
            self.empty_subobjects.take(&component, offset, 0..u64::MAX)?;
        } else {
            self.grow_data(offset + own.non_virtual_size);
            self.empty_subobjects.take(&component, offset, 0..self.empty_subobjects.reach)?;
        }
        self.offsets.extend(moving.into_iter().map(|(id, within)| (id, offset + within)));
        self.cx.check_size(self.id, Place::Class, self.size)
    }

    /// Gives the field's offset in bits.
    fn place_field(&mut self, index: usize) -> Result<u64, Error> {
        let field = &self.class.fields[index];
        let extent = self.cx.field_extent(self.id, index)?;
        let bit_offset = match field.bit_width {
            Some(width) => {
                let free = if self.class.is_union { 0 } else { self.data_bits };
                let placed =
                    bit_fields::place(self.cx.target, self.class, field, extent, width, free);
                self.align = self.align.max(placed.align);
                self.data_bits = self.data_bits.max(placed.bit_offset + width);
                self.size = self.size.max(self.data_size());
                placed.bit_offset
            }
            None => self.place_member(field, extent)? * 8,
        };
        self.cx.check_size(self.id, Place::Field(index), self.size)?;
        Ok(bit_offset)
    }

    fn place_member(&mut self, field: &Field, extent: Extent) -> Result<u64, Error> {
        let member = match field.ty {
            Type::Class(member) => Some(member),
            _ => None,
        };
        let natural = if self.packs(field) { 1 } else { extent.align };
        let align = self.packed(natural.max(field.align.unwrap_or(1)));
        self.align = self.align.max(align);
        // A bit-field's last byte is now closed to those that follow.
        self.data_bits = self.data_size() * 8;

        let overlapping = member.filter(|_| field.no_unique_address).map(|id| &self.cx.layouts[id]);
        let is_empty = overlapping.is_some_and(|member| member.is_empty);
        let component = Component::Field(&field.ty);
        let at_start =
            self.class.is_union || (is_empty && !self.empty_subobjects.collides(&component, 0)?);
        let offset = if at_start { 0 } else { self.first_free(&component, align)? };
        if is_empty {
            self.size = self.size.max(offset + extent.size);
        } else {
            let used = overlapping.map(|member| member.non_virtual_size.max(member.data_size));
            self.grow_data(offset + used.unwrap_or(extent.size));
            self.padded_size = self.padded_size.max(offset + extent.size);
        }
        if !self.class.is_union {
            self.empty_subobjects.take(&component, offset, 0..self.empty_subobjects.reach)?;
            if overlapping.is_some() {
                self.empty_subobjects.take(&component, offset, self.data_size()..u64::MAX)?;
            }
        }
        Ok(offset)
    }

    /// A packed class leaves a member that is no POD aligned, except on Apple's systems.
    fn packs(&self, field: &Field) -> bool {
        let is_packable = match field.ty {
            Type::Class(id) => self.infos[id].pod.is_pod || self.cx.classes[id].is_packed,
            Type::Opaque { is_pod, .. } => is_pod,
            Type::Primitive(_) | Type::Array(..) => true,
        };
        let packs_all = self.cx.target.platform() == Platform::Apple;
        field.is_packed || (self.class.is_packed && (is_packable || packs_all))
    }
}
