//! The MSVC ABI. It has no specification; the rules here are those that Clang's dumps show.

mod fields;
mod pointers;
mod record;
mod vbtables;
mod vftables;
mod vtordisp;

use crate::engine::{Context, Rules, per_class};
use crate::{Class, ClassId, Error};

/// What a class's bases and members must remember beyond their layouts.
#[derive(Default)]
struct Notes {
    edges: record::Edges,
    /// The alignment that `alignas` demands, somewhere inside. Packing does not lower it.
    required_align: Option<u64>,
    /// The direct base whose vbptr it uses, as an index into its bases.
    vbptr_base: Option<usize>,
    /// Its virtual bases, in the order of its vbtable.
    vbtable_order: Vec<ClassId>,
    /// For each virtual function it declares, where in the class the function wants `this`.
    this_offsets: Vec<u64>,
    /// For each of its vftables, the slots.
    slots: Vec<Vec<vftables::Origin>>,
}

pub(crate) struct Msvc {
    notes: Vec<Notes>,
}

impl Msvc {
    pub fn new(classes: &[Class]) -> Self {
        Self { notes: per_class(classes) }
    }
}

impl Rules for Msvc {
    fn place(&mut self, cx: &mut Context<'_>, id: ClassId) -> Result<(), Error> {
        vtordisp::mark(cx, id);
        self.notes[id] = record::place(cx, &self.notes, id)?;
        self.notes[id].vbtable_order = vbtables::number(cx, &self.notes, id);
        Ok(())
    }

    fn fill_tables(&mut self, cx: &mut Context<'_>, id: ClassId) -> Result<(), Error> {
        if cx.is_dynamic(id) {
            let bases = pointers::Bases::of(cx, id);
            cx.layouts[id].vbtables = vbtables::fill(cx, &self.notes, id, &bases);
            self.notes[id].this_offsets = vftables::this_offsets(cx, id);
            self.notes[id].slots = vftables::fill(cx, &self.notes, id, &bases)?;
        }
        Ok(())
    }
}
