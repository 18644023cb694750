//! Bounds on the number of slots of each class, also of one whose table is not in the file.

use super::{base_at_vptr, primary_table};
use crate::model::{Abi, AddressPoint, Class, ClassId, Slot, SlotKind, Vtable};
use crate::names::is_member_of;

/// How many slots a class's primary table has. Compilers drop the table of a class that is never
/// created alone, and then only its subclasses and its definition tell.
#[derive(Clone, Copy)]
pub(super) struct Length {
    pub least: usize,
    pub most: usize,
}

impl Length {
    pub const UNKNOWN: Self = Self { least: 0, most: usize::MAX };
    /// Every slot of a secondary table is a base's.
    pub const WHOLE_TABLE: Self = Self { least: usize::MAX, most: usize::MAX };

    pub fn exactly(slots: usize) -> Self {
        Self { least: slots, most: slots }
    }
}

/// A slot's name, if it is its function's own, rather than that of one that it was folded with.
pub(super) fn sure_name(slot: &Slot) -> Option<&str> {
    slot.name.as_deref().filter(|_| slot.kind == SlotKind::Method && slot.shared.is_none())
}

/// Whether a class's first table is known to start with no slot of a base.
pub(super) fn inherits_no_slots(classes: &[Class], class: &Class) -> bool {
    let mut sharers =
        class.known_bases().iter().filter(|base| base.offset.is_none_or(|at| at == 0));
    class.bases.is_some() && sharers.all(|base| classes[base.class].has_vptr == Some(false))
}

/// The length of each of `classes`, in which bases come first.
pub(super) fn lengths(classes: &[Class], vtables: &[Vtable]) -> Vec<Length> {
    let mut lengths = vec![Length::UNKNOWN; classes.len()];
    let lacks_table = |id: &ClassId| primary_table(&classes[*id], vtables).is_none();

    // A base has no more slots than any subclass.
    for (id, class) in classes.iter().enumerate().rev() {
        for table in class.vtables.iter().map(|&table| &vtables[table]) {
            for point in &table.address_points {
                let least = table.slots_at(point).len();
                let most = if table.end_in_doubt { usize::MAX } else { least };
                if point.object_offset == Some(0) {
                    lengths[id] = Length { least, most };
                }
                if let Some(base) = base_at_vptr(class, point).filter(lacks_table) {
                    let length = &mut lengths[base];
                    length.least = length.least.max(least_slots_of_base(class, table, point));
                    length.most = length.most.min(most);
                }
            }
        }
        if let Some(base) = class.primary_base.filter(lacks_table) {
            lengths[base].most = lengths[base].most.min(lengths[id].most);
        }
    }

    for id in (0..classes.len()).map(ClassId).filter(lacks_table) {
        let class = &classes[id];
        let of_base = match class.primary_base {
            Some(base) => lengths[base],
            None if inherits_no_slots(classes, class) => Length::exactly(0),
            None => Length::UNKNOWN,
        };
        narrow_by_definition(&mut lengths[id], class, of_base);
    }
    lengths
}

/// How many of the slots at `point` are certain to be those of the base that shares that vptr.
fn least_slots_of_base(class: &Class, table: &Vtable, point: &AddressPoint) -> usize {
    let slots = table.slots_at(point);
    // Only MSVC lets a class add slots to a secondary table.
    if table.abi != Abi::Msvc && point.object_offset != Some(0) && !table.end_in_doubt {
        return slots.len();
    }
    let is_inherited = |slot| sure_name(slot).is_some_and(|name| !is_member_of(name, &class.name));
    slots.iter().rposition(is_inherited).map_or(0, |last| last + 1)
}

/// A class has the slots of its primary base, and those that its definition declares.
fn narrow_by_definition(length: &mut Length, class: &Class, of_base: Length) {
    length.least = length.least.max(of_base.least);
    let Some(definition) = &class.definition else { return };
    // DWARF gives no slot for the destructor, so those are told by their kind.
    let declared = definition.methods.iter().filter_map(|it| it.slot?.checked_add(1)).max();
    length.least = length.least.max(declared.unwrap_or(0));
    if definition.is_whole() {
        length.most = length.most.min(of_base.most.max(length.least));
    }
}
