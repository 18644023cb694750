//! Which vcall and vbase offsets come before a table's address point (ABI 2.5.2 and 2.5.3).

use super::{ClassInfo, primary};
use crate::engine::Context;
use crate::id_map::{IdMap, IdSet};
use crate::overriders::{Declaration, SignatureId};
use crate::subobjects::Embedding;
use crate::{ClassId, OffsetLookup, SubobjectId};

#[derive(Clone, Copy)]
pub(super) enum Offset {
    Vbase(SubobjectId),
    Vcall(Declaration),
}

/// The offsets in a class's primary table, by falling address.
#[derive(Default)]
pub(super) struct VcallAndVbaseOffsets {
    offsets: Vec<Offset>,
    /// Those past this many are there only where the class is a virtual base.
    without_vcalls: usize,
    /// Indices into `offsets`.
    vcalls: IdMap<SignatureId, usize>,
}

impl VcallAndVbaseOffsets {
    /// The primary base's offsets keep their places, and the class's further ones go beyond them.
    pub fn of(cx: &Context<'_>, infos: &[ClassInfo], id: ClassId) -> Self {
        let layout = &cx.layouts[id];
        let mut header = Self::default();
        let mut inherited = IdSet::default();
        if let Some(primary) = layout.primary_base.filter(|_| !layout.virtual_bases.is_empty()) {
            let base = layout.subobject(primary);
            let embedding = Embedding::new(&cx.layouts[base.class], layout, primary);
            for &offset in infos[base.class].header.offsets(base.is_virtual) {
                match offset {
                    Offset::Vbase(base) => {
                        inherited.insert(embedding.of(base));
                        header.offsets.push(Offset::Vbase(embedding.of(base)));
                    }
                    Offset::Vcall(function) => {
                        header.add_vcall(cx, id, function.within(&embedding))
                    }
                }
            }
        }
        let further = (layout.subobject_ids())
            .filter(|base| layout.subobject(*base).is_virtual && !inherited.contains(base));
        header.offsets.extend(further.map(Offset::Vbase));
        header.without_vcalls = header.offsets.len();
        if infos[id].is_virtual_base {
            header.add_vcalls(cx, id, SubobjectId::COMPLETE);
        }
        header
    }

    fn add_vcall(&mut self, cx: &Context<'_>, id: ClassId, declaration: Declaration) {
        self.vcalls.entry(cx.function(id, declaration).key).or_insert_with(|| {
            self.offsets.push(Offset::Vcall(declaration));
            self.offsets.len() - 1
        });
    }

    /// The primary base's functions, the subobject's own, then those of its other non-virtual bases.
    fn add_vcalls(&mut self, cx: &Context<'_>, id: ClassId, subobject: SubobjectId) {
        let layout = &cx.layouts[id];
        let is_non_virtual = |base: &SubobjectId| !layout.subobject(*base).is_virtual;
        let primary = primary::of(cx, id, subobject).filter(is_non_virtual);
        if let Some(primary) = primary {
            self.add_vcalls(cx, id, primary);
        }
        for index in 0..cx.virtuals[layout.subobject(subobject).class].len() {
            self.add_vcall(cx, id, Declaration { subobject, index });
        }
        for base in layout.subobject(subobject).bases.iter().copied().filter(is_non_virtual) {
            if Some(base) != primary {
                self.add_vcalls(cx, id, base);
            }
        }
    }

    pub fn offsets(&self, as_virtual_base: bool) -> &[Offset] {
        if as_virtual_base { &self.offsets } else { &self.offsets[..self.without_vcalls] }
    }

    /// Where a thunk finds the vcall offset of a function of this virtual base.
    pub fn vcall_lookup(&self, cx: &Context<'_>, key: SignatureId) -> OffsetLookup {
        lookup(cx, self.vcalls[&key])
    }

    /// Tells each virtual base of `id` where its offset is.
    pub fn set_lookups(&self, cx: &mut Context<'_>, id: ClassId) {
        let lookups: IdMap<SubobjectId, OffsetLookup> = (self.offsets.iter().enumerate())
            .filter_map(|(index, offset)| match offset {
                Offset::Vbase(base) => Some((*base, lookup(cx, index))),
                Offset::Vcall(_) => None,
            })
            .collect();
        for base in &mut cx.layouts[id].virtual_bases {
            base.lookup = lookups[&base.subobject];
        }
    }
}

fn lookup(cx: &Context<'_>, index: usize) -> OffsetLookup {
    // The type info and the offset to top come first.
    let words = index as i64 + 3;
    OffsetLookup { pointer_offset: 0, entry_offset: -words * cx.target.pointer_size() as i64 }
}
