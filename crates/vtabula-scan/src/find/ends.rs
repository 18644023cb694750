//! A class has at least the slots of its primary base, whatever seemed to end its table sooner.

use super::functions::{Functions, is_function};
use super::places;
use crate::model::{Abi, Address, Class, Slot, SlotKind, Vtable};
use crate::{Image, graph};

/// Extends the tables whose end is in doubt. `classes` have each class after its bases.
pub(super) fn extend_to_bases<'i>(
    image: &'i Image<'_>,
    functions: &mut Functions<'i, '_>,
    classes: &[Class],
    vtables: &mut [Vtable],
) {
    let width = image.pointer_size();
    for class in classes {
        for &id in &class.vtables {
            let table = &vtables[id];
            let can_grow = table.end_in_doubt
                && table.abi != Abi::ItaniumRelative
                && table.detached.is_empty();
            let Some(point) = table.address_points.last().filter(|_| can_grow) else { continue };
            let Some((_, of_base)) = graph::base_at_vptr(class, point)
                .and_then(|base| graph::primary_table(&classes[base], vtables))
                .filter(|(table, _)| !table.end_in_doubt)
            else {
                continue;
            };
            let start = table.location + table.bytes;
            let missing = of_base.slots.len().saturating_sub(point.slots.len()) as u64;
            let next = vtables.get(id.0 + 1).map_or(Address::MAX, |next| next.location);

            let table = &mut vtables[id];
            for place in places(start..next.min(start + missing * width), width) {
                let slot = match image.pointer_at(place) {
                    Some(pointer) if is_function(image, pointer) => {
                        functions.slot(table.bytes, SlotKind::Method, pointer)
                    }
                    None if table.abi == Abi::Itanium && image.word_at(place) == Some(0) => {
                        Slot::new(table.bytes, SlotKind::Vacant)
                    }
                    _ => break,
                };
                table.slots.push(slot);
                table.bytes += width;
            }
            if let Some(point) = table.address_points.last_mut() {
                point.slots.end = table.slots.len();
            }
        }
    }
}
