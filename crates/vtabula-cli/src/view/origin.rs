//! Which slots of a class's table the class overrides.

use std::collections::HashSet;

use vtabula_scan::Model;
use vtabula_scan::model::{Abi, AddressPoint, Class, Slot, SlotKind, Vtable};

/// How a function came to be in a class's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The class added the slot.
    New,
    /// The class put its own function in a base's slot.
    Override,
    /// A base's function is still there.
    Inherited,
}

/// The origin of each of `table`'s slots, where the file tells it.
pub fn origins(model: &Model, table: &Vtable) -> Vec<Option<Origin>> {
    let mut origins = vec![None; table.slots.len()];
    let Some(class) = table.class.filter(|_| !table.construction).map(|id| model.class(id)) else {
        return origins;
    };
    for point in &table.address_points {
        let from_base = BaseSlots::of(model, class, table, point);
        let mut names = HashSet::new();
        for (index, slot) in table.slots_at(point).iter().enumerate() {
            // For a covariant result, MSVC adds a second slot even to a base's table.
            let may_be_added = table.abi == Abi::Msvc
                && slot.name.as_ref().is_some_and(|name| !names.insert(name));
            let origin = from_base.origin(class, index, slot);
            origins[point.slots.start + index] =
                origin.filter(|&origin| !(may_be_added && origin == Origin::Override));
        }
    }
    origins
}

/// The slots that a class takes over from a base at one address point.
enum BaseSlots<'m> {
    /// Every slot: this is a secondary table.
    All,
    /// Just these, as the direct base fills them.
    Exactly(&'m [Slot]),
    /// At least this many: the direct base's table is not in the file.
    AtLeast(usize),
}

impl<'m> BaseSlots<'m> {
    fn of(model: &'m Model, class: &'m Class, table: &Vtable, point: &AddressPoint) -> Self {
        match point.object_offset {
            Some(0) => {}
            Some(_) => return Self::All,
            None => return Self::AtLeast(0),
        }
        if class.bases.as_ref().is_some_and(Vec::is_empty) {
            return Self::Exactly(&[]);
        }
        // With one vptr in all, even a virtual base that has a table must share it.
        let one_vptr = table.address_points.len() == 1 && class.vtables.len() == 1;
        let at_start = |class: &'m Class| {
            let bases = class.bases.iter().flatten();
            let bases = bases.filter(|base| base.offset.map_or(one_vptr, |offset| offset == 0));
            // Empty bases lie at offset 0 too.
            bases.map(|base| model.class(base.class)).min_by_key(|base| base.vtables.is_empty())
        };
        std::iter::successors(at_start(class), |&base| at_start(base))
            .enumerate()
            .find_map(|(depth, base)| {
                let slots = primary_slots(model, base)?;
                Some(if depth == 0 { Self::Exactly(slots) } else { Self::AtLeast(slots.len()) })
            })
            .unwrap_or(Self::AtLeast(0))
    }

    fn origin(&self, class: &Class, index: usize, slot: &Slot) -> Option<Origin> {
        if slot.kind != SlotKind::Method && !slot.kind.is_destructor() {
            return None;
        }
        let is_own = match (&slot.name, self) {
            (_, Self::Exactly(slots)) if index >= slots.len() => return Some(Origin::New),
            // A class always has a destructor of its own, though it may be an alias of its base's.
            _ if slot.kind.is_destructor() => true,
            (Some(name), _) => {
                name.strip_prefix(&*class.name).is_some_and(|rest| rest.starts_with("::"))
            }
            (None, Self::Exactly(slots)) if slots[index].kind != SlotKind::Vacant => {
                slots[index].target != slot.target
            }
            (None, _) => return None,
        };
        match self {
            _ if !is_own => Some(Origin::Inherited),
            Self::AtLeast(count) if index >= *count => None,
            _ => Some(Origin::Override),
        }
    }
}

fn primary_slots<'m>(model: &'m Model, class: &Class) -> Option<&'m [Slot]> {
    class.vtables.iter().map(|&index| &model.vtables[index]).find_map(|table| {
        let point = table.address_points.iter().find(|point| point.object_offset == Some(0))?;
        Some(table.slots_at(point))
    })
}
