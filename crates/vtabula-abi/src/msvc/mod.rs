//! The MSVC ABI. It has no specification; the rules here are those that Clang's dumps show.

mod fields;
mod pointers;
mod record;
mod vbtables;
mod vftables;
mod vtordisp;

use crate::engine::{Context, LayoutRules, per_class};
use crate::{Class, ClassId, Error};

/// What a class's bases and members must remember beyond their layouts.
#[derive(Default)]
struct ClassInfo {
    ends: record::ZeroSizedEnds,
    /// The alignment that `alignas` demands, somewhere inside. Packing does not lower it.
    required_align: Option<u64>,
    /// The direct base whose vbptr it uses, as an index into its bases.
    vbptr_base: Option<usize>,
    /// Its virtual bases, in the order of its vbtable.
    vbtable_order: Vec<ClassId>,
    /// For each virtual function it declares, where in the class the function wants `this`.
    this_offsets: Vec<u64>,
    /// For each of its vftables, the slots.
    slots: Vec<Vec<vftables::Introducer>>,
}

pub(crate) struct Msvc {
    infos: Vec<ClassInfo>,
}

impl Msvc {
    pub fn new(classes: &[Class]) -> Self {
        Self { infos: per_class(classes) }
    }
}

impl LayoutRules for Msvc {
    fn place(&mut self, cx: &mut Context<'_>, id: ClassId) -> Result<(), Error> {
        vtordisp::mark(cx, id);
        self.infos[id] = record::place(cx, &self.infos, id)?;
        self.infos[id].vbtable_order = vbtables::number(cx, &self.infos, id);
        Ok(())
    }

    fn fill_tables(&mut self, cx: &mut Context<'_>, id: ClassId) -> Result<(), Error> {
        if cx.is_dynamic(id) {
            let bases = pointers::Bases::of(cx, id);
            cx.layouts[id].vbtables = vbtables::fill(cx, &self.infos, id, &bases);
            self.infos[id].this_offsets = vftables::this_offsets(cx, id);
            self.infos[id].slots = vftables::fill(cx, &self.infos, id, &bases)?;
        }
        Ok(())
    }
}
