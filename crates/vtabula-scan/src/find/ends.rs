//! A class has at least the slots of its primary base, whatever seemed to end its table sooner.

use super::functions::{Functions, is_function};
use super::places;
use crate::model::{Abi, Address, Class, SlotKind, Vtable};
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
            let Some((_, of_base)) = graph::holder(class, point)
                .and_then(|base| graph::primary_table(&classes[base], vtables))
                .filter(|(table, _)| !table.end_in_doubt)
            else {
                continue;
            };
            let start = table.location + table.bytes;
            let missing = of_base.slots.len().saturating_sub(point.slots.len()) as u64;
            let next = vtables.get(id.0 + 1).map_or(Address::MAX, |next| next.location);
            let function_at = |place| image.pointer_at(place).filter(|&it| is_function(image, it));

            let table = &mut vtables[id];
            for pointer in
                places(start..next.min(start + missing * width), width).map_while(function_at)
            {
                table.slots.push(functions.slot(table.bytes, SlotKind::Method, pointer));
                table.bytes += width;
            }
            if let Some(point) = table.address_points.last_mut() {
                point.slots.end = table.slots.len();
            }
        }
    }
}
