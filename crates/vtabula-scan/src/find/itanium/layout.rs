//! Tells what each entry of a group is for.

use super::heads::Head;
use super::{Group, GroupKind};
use crate::find::{Scanner, places};
use crate::model::{Abi, AddressPoint, Name, Slot, SlotKind, Vtable};

pub(super) fn table<'i>(
    scanner: &mut Scanner<'i, '_>,
    group: &Group<'i, '_>,
    heads: &[Head],
) -> Vtable {
    let (entries, start) = (group.entries, group.range.start);
    let class_name = group.class.map(|class| scanner.classes[class].name.clone());
    let mut table =
        Vtable::new(if entries.relative { Abi::ItaniumRelative } else { Abi::Itanium }, start);
    table.bytes = group.range.end - start;
    table.end_in_doubt = group.end_in_doubt;
    table.symbol = group.symbol.map(|symbol| symbol.name.into());
    table.exported = group.symbol.is_some_and(|symbol| symbol.exported);
    if let GroupKind::Construction { base, complete, complete_class } = &group.kind {
        table.construction = true;
        table.interface = class_name.clone().or_else(|| base.clone());
        table.type_name = complete.clone();
        table.class = *complete_class;
    } else {
        table.type_name = class_name.clone();
        table.class = group.class;
    }
    let rtti_name: Option<Name> = class_name.map(|name| format!("typeinfo for {name}").into());

    table.slots.reserve_exact((table.bytes / entries.width()) as usize);
    for (index, (head, &point)) in heads.iter().zip(&group.points).enumerate() {
        let number =
            |place, kind| Slot { value: entries.integer(place), ..Slot::new(place - start, kind) };
        let top = entries.before(point, 2);
        let offsets = places(head.start..top, entries.width()).map(|place| {
            let is_vbase = head.vbase_places.contains(&place);
            number(place, if is_vbase { SlotKind::VbaseOffset } else { head.other_kind })
        });
        table.slots.extend(offsets.chain([number(top, SlotKind::OffsetToTop)]));
        let mut rtti = Slot::new(entries.before(point, 1) - start, SlotKind::Rtti);
        if let Some(pointer) = entries.rtti(point) {
            rtti.target = pointer.address;
            rtti.name = rtti_name.clone();
            rtti.symbol = pointer.symbol.map(|symbol| symbol.name.into());
        }
        table.slots.push(rtti);

        let first = table.slots.len();
        let end = heads.get(index + 1).map_or(group.range.end, |next| next.start);
        for place in places(point..end, entries.width()) {
            table.slots.push(match entries.function(place, point) {
                Some(pointer) => scanner.functions.slot(place - start, SlotKind::Method, pointer),
                None if !entries.is_zero(place) => Slot::new(place - start, SlotKind::Method),
                // The relative ABI has no handler for pure and deleted functions.
                None if entries.relative => Slot::new(place - start, SlotKind::Pure),
                None => Slot::new(place - start, SlotKind::Vacant),
            });
        }
        table.address_points.push(AddressPoint {
            offset: point - start,
            object_offset: Some(head.object_offset),
            base: head.base.map(|base| scanner.classes[base].name.clone()),
            class: head.base,
            slots: first..table.slots.len(),
        });
    }
    table
}
