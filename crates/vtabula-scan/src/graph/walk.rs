//! The walks over a class's bases.

use rustc_hash::FxHashSet;

use crate::model::{Ancestry, Class, ClassId, Subobject};

/// A class with more bases than this, direct and indirect, is followed only so far.
pub(crate) const MOST_BASES: usize = 1024;
/// Each diamond doubles the number of subobjects.
const MOST_SUBOBJECTS: usize = 4 * MOST_BASES;

/// See [`Model::ancestors`](crate::Model::ancestors).
pub(crate) fn ancestors(classes: &[Class], id: ClassId) -> Vec<ClassId> {
    let (mut found, mut seen) = (vec![id], FxHashSet::default());
    let (mut next, mut visits) = (0, 0);
    while next < found.len() && found.len() <= MOST_BASES && visits <= MOST_SUBOBJECTS {
        let bases = classes[found[next]].known_bases();
        found.extend(bases.iter().map(|base| base.class).filter(|&base| seen.insert(base)));
        next += 1;
        visits += bases.len();
    }
    found.split_off(1)
}

/// See [`Model::subobjects`](crate::Model::subobjects).
pub(crate) fn subobjects(classes: &[Class], id: ClassId) -> Option<Vec<Subobject>> {
    let mut pending = vec![Subobject { class: id, within: None, offset: 0, is_public: true }];
    let (mut all, mut virtual_bases, mut visits) = (Vec::new(), FxHashSet::default(), 0);
    while let Some(outer) = pending.pop() {
        if outer.is_virtual() && !virtual_bases.insert(outer.class) {
            continue;
        }
        let bases = classes[outer.class].known_bases();
        visits += bases.len();
        if visits > MOST_SUBOBJECTS {
            return None;
        }
        pending.extend(bases.iter().rev().map(|base| Subobject {
            class: base.class,
            within: if base.is_virtual { Some(base.class) } else { outer.within },
            offset: base.offset.map_or(0, |offset| offset.wrapping_add(outer.offset)),
            is_public: outer.is_public && base.is_public,
        }));
        all.push(outer);
    }
    Some(all)
}

/// Orders the classes with each after its bases, and fills in their [`Ancestry`]. To that end, it
/// removes each base that would make a class its own ancestor, and reports that.
pub(crate) fn bases_first(classes: &mut [Class], problems: &mut Vec<String>) -> Vec<ClassId> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        Open,
        Done,
    }
    let mut states = vec![State::New; classes.len()];
    let mut order = Vec::with_capacity(classes.len());
    let mut stack: Vec<_> = (0..classes.len()).rev().map(ClassId).collect();
    while let Some(&id) = stack.last() {
        if states[id] != State::New {
            stack.pop();
            if std::mem::replace(&mut states[id], State::Done) == State::Open {
                classes[id].ancestry = ancestry(classes, id);
                order.push(id);
            }
            continue;
        }
        states[id] = State::Open;
        let class = &mut classes[id];
        let Some(bases) = &mut class.bases else { continue };
        let count = bases.len();
        bases.retain(|base| states[base.class] != State::Open);
        if bases.len() < count {
            problems.push(format!("the hierarchy of {} is cyclic: a base is left out", class.name));
        }
        stack
            .extend(bases.iter().map(|base| base.class).filter(|&base| states[base] == State::New));
    }
    order
}

fn ancestry(classes: &[Class], id: ClassId) -> Ancestry {
    let mut ancestry = Ancestry { is_complete: classes[id].bases.is_some(), ..Ancestry::default() };
    for base in classes[id].known_bases() {
        let inherited = classes[base.class].ancestry;
        ancestry.is_complete &= inherited.is_complete;
        ancestry.has_virtual_bases |= base.is_virtual || inherited.has_virtual_bases;
        ancestry.depth = ancestry.depth.max(inherited.depth + 1);
    }
    ancestry
}
