//! The C++ classes that RTTI and symbols tell of.

use std::ops::{Index, IndexMut, Range};

use rustc_hash::FxHashSet;

use crate::Image;
use crate::model::{Class, ClassId, Name, Rtti, Vtable};

/// A class with more bases than this, direct and indirect, is followed only so far.
pub(super) const MOST_BASES: usize = 1024;

#[derive(Default)]
pub(super) struct Classes(Vec<Class>);

impl Index<ClassId> for Classes {
    type Output = Class;

    fn index(&self, id: ClassId) -> &Class {
        &self.0[id.0]
    }
}

impl IndexMut<ClassId> for Classes {
    fn index_mut(&mut self, id: ClassId) -> &mut Class {
        &mut self.0[id.0]
    }
}

/// A class's ancestors.
pub(super) struct Lineage {
    /// The class, then its ancestors, each once, the nearest first.
    pub classes: Vec<ClassId>,
    /// Those that are virtual bases.
    pub virtual_bases: FxHashSet<ClassId>,
    /// Whether RTTI was there for all of them.
    pub complete: bool,
}

impl Classes {
    /// Adds a class that keeps its mangled name if it has no other.
    pub fn add(&mut self, mangled: &str, name: Option<String>) -> ClassId {
        self.0.push(Class {
            name: name.as_deref().unwrap_or(mangled).into(),
            mangled: mangled.into(),
            bases: None,
            rtti: None,
            imported: false,
            exported: false,
            vtables: Vec::new(),
        });
        ClassId(self.0.len() - 1)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn names(&self) -> impl Iterator<Item = (ClassId, &Name)> {
        self.0.iter().enumerate().map(|(index, class)| (ClassId(index), &class.name))
    }

    pub fn bases(&self, id: ClassId) -> &[crate::model::Base] {
        self[id].bases.as_deref().unwrap_or_default()
    }

    /// Counts `range` as part of a class's RTTI. The first part is the `type_info`.
    pub fn add_rtti(&mut self, image: &Image<'_>, id: ClassId, range: Range<u64>) {
        let first = Rtti { address: range.start, bytes: 0, relocations: Default::default() };
        let rtti = self[id].rtti.get_or_insert(first);
        rtti.bytes += range.end.saturating_sub(range.start);
        rtti.relocations += image.relocations_in(range);
    }

    pub fn lineage(&self, id: ClassId) -> Lineage {
        let mut lineage =
            Lineage { classes: vec![id], virtual_bases: FxHashSet::default(), complete: true };
        let (mut next, mut visits) = (0, 0);
        while let Some(&class) = lineage.classes.get(next) {
            visits += self.bases(class).len();
            lineage.complete &= self[class].bases.is_some() && visits <= MOST_BASES;
            if visits > MOST_BASES {
                break;
            }
            for base in self.bases(class) {
                if base.is_virtual {
                    lineage.virtual_bases.insert(base.class);
                }
                if !lineage.classes.contains(&base.class) {
                    lineage.classes.push(base.class);
                }
            }
            next += 1;
        }
        lineage
    }

    /// A class's virtual bases in inheritance graph order: depth first, from left to right.
    pub fn virtual_bases_in_order(&self, id: ClassId) -> Vec<ClassId> {
        let mut pending: Vec<_> = self.bases(id).iter().rev().collect();
        let (mut order, mut entered) = (Vec::new(), FxHashSet::default());
        for _ in 0..MOST_BASES {
            let Some(base) = pending.pop() else { break };
            if base.is_virtual && !order.contains(&base.class) {
                order.push(base.class);
            }
            if entered.insert(base.class) && pending.len() < MOST_BASES {
                pending.extend(self.bases(base.class).iter().rev());
            }
        }
        order
    }

    /// Orders the classes with each after its bases. To that end, it removes each base that would
    /// make a class its own ancestor, and reports that.
    pub fn bases_first(&mut self, problems: &mut Vec<String>) -> Vec<ClassId> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            New,
            Open,
            Done,
        }
        let mut states = vec![State::New; self.len()];
        let mut order = Vec::with_capacity(self.len());
        let mut stack: Vec<_> = (0..self.len()).rev().map(ClassId).collect();
        while let Some(&id) = stack.last() {
            if states[id.0] != State::New {
                stack.pop();
                if std::mem::replace(&mut states[id.0], State::Done) == State::Open {
                    order.push(id);
                }
                continue;
            }
            states[id.0] = State::Open;
            let class = &mut self[id];
            let Some(bases) = &mut class.bases else { continue };
            let count = bases.len();
            bases.retain(|base| states[base.class.0] != State::Open);
            if bases.len() < count {
                problems.push(format!("the RTTI of {} is cyclic: a base is left out", class.name));
            }
            stack.extend(bases.iter().map(|base| base.class).filter(|c| states[c.0] == State::New));
        }
        order
    }

    /// The classes that have a table or are a base of one, renumbered and tied to their tables.
    pub fn finish(mut self, vtables: &mut [Vtable]) -> Vec<Class> {
        let mut kept = vec![false; self.len()];
        let mut pending: Vec<_> = vtables.iter().filter_map(|table| table.class).collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut kept[id.0], true) {
                pending.extend(self.bases(id).iter().map(|base| base.class));
            }
        }
        let mut count = 0;
        let number = |&kept: &bool| {
            count += usize::from(kept);
            ClassId(count.saturating_sub(1))
        };
        let new_ids: Vec<_> = kept.iter().map(number).collect();
        for (index, table) in vtables.iter_mut().enumerate() {
            let Some(id) = &mut table.class else { continue };
            if !table.construction {
                self[*id].vtables.push(index);
                self[*id].exported |= table.exported;
            }
            *id = new_ids[id.0];
        }
        let mut classes: Vec<_> = self
            .0
            .into_iter()
            .zip(kept)
            .filter_map(|(class, kept)| kept.then_some(class))
            .collect();
        for base in classes.iter_mut().flat_map(|class| class.bases.iter_mut().flatten()) {
            base.class = new_ids[base.class.0];
        }
        classes
    }
}
