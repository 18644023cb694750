//! What the tables say of a function that a profile saw.

use vtabula_scan::Model;
use vtabula_scan::analysis::calls::{self, CallSite, SlotIndex};
use vtabula_scan::model::{FileAddress, Name, Slot};
use vtabula_scan::names::method_name;

use crate::Program;
use crate::run::SeenTarget;

/// The slots that hold a function, each after its offset from the address point.
pub fn slots_holding<'m>(
    model: &'m Model,
    slots: &SlotIndex<'_>,
    function: FileAddress,
) -> impl Iterator<Item = (u64, &'m Slot)> {
    slots.holding(function).filter_map(move |(id, offset)| {
        let table = &model.vtables[id];
        let mut candidates = table.address_points.iter().filter_map(|point| {
            table.slots_at(point).iter().find(|slot| slot.offset == point.offset + offset)
        });
        Some((offset, candidates.find(|slot| slot.target == Some(function.in_linked_image()))?))
    })
}

/// A target's name. Folded functions have several, and the slot tells which is meant.
pub fn name(
    program: Program<'_, '_>,
    slots: &SlotIndex<'_>,
    call: &CallSite,
    target: FileAddress,
) -> Option<Name> {
    let mut listed = call.targets.iter().flat_map(|targets| targets.iter());
    let listed = listed.find(|it| it.address == Some(target)).and_then(|it| it.name.clone());
    let in_slot = || {
        let held = slots_holding(program.model, slots, target);
        let here = held.filter(|&(offset, _)| call.slot_offset.is_none_or(|it| it == offset));
        let names = here.filter_map(|(_, slot)| slot.name.as_ref());
        names.min_by_key(|name| method_name(name) != call.method.as_deref()).cloned()
    };
    let own = || calls::function_at(program.image, target)?.name;
    listed.or_else(in_slot).or_else(own)
}

/// The plain name that all the targets have: `draw`.
pub fn common_name(targets: &[SeenTarget]) -> Option<Name> {
    let mut names = targets.iter().map(|target| method_name(target.name.as_deref()?));
    let first = names.next()??;
    names.all(|name| name == Some(first)).then(|| first.into())
}
