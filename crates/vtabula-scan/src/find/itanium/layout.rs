//! Tells what each entry of a group is for.

use super::rtti::TypeInfos;
use super::subobjects::Subobjects;
use super::{Group, GroupKind};
use crate::find::{Scanner, places};
use crate::model::{Abi, Address, AddressPoint, ClassId, Name, Slot, SlotKind, Vtable};

/// What precedes one address point.
struct Head {
    start: Address,
    vbase_places: Vec<Address>,
    /// The kind of the other offsets.
    other_kind: SlotKind,
    object_offset: i64,
    base: Option<ClassId>,
}

pub(super) fn table<'i>(
    scanner: &mut Scanner<'i, '_>,
    types: &TypeInfos<'_>,
    group: &Group<'i, '_>,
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

    let heads = heads(scanner, types, group);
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

fn heads<'i>(scanner: &Scanner<'i, '_>, types: &TypeInfos<'_>, group: &Group<'i, '_>) -> Vec<Head> {
    let (entries, width) = (group.entries, group.entries.width());
    let subobjects = Subobjects::of(scanner, types, group);
    let mut heads = Vec::with_capacity(group.points.len());
    let is_pure =
        |place| entries.function(place, place).is_some_and(|f| scanner.functions.is_pure(f));
    // GCC leaves out the destructors that cannot be called.
    let may_lack_destructors = group.points.len() > 1
        && !scanner.image.names_clang
        && (matches!(group.kind, GroupKind::Construction { .. })
            || places(group.range.clone(), width).any(is_pure));
    for (index, &point) in group.points.iter().enumerate() {
        let (owner, top) = (subobjects.owner(index), entries.before(point, 2));
        let vbase_places = subobjects.vbase_places(index);
        let start = match index.checked_sub(1).map(|previous| group.points[previous]) {
            None => group.range.start,
            Some(previous) => {
                // The numbers before the offset-to-top may start with the null slots of the table
                // before, or with vcall offsets that are zero.
                let is_number = |&place: &Address| entries.function(place, previous).is_none();
                let numbers = places(previous..top, width).rev().take_while(is_number);
                let first_number = numbers.last().unwrap_or(top);
                let is_offset =
                    |place: &Address| !entries.is_zero(*place) || vbase_places.contains(place);
                let first_sure = places(first_number..top, width).find(is_offset).unwrap_or(top);
                let has_vcalls = match owner {
                    Some(owner) if subobjects.complete => owner.is_virtual(),
                    _ => group.points[0] > group.range.start + 2 * width,
                };
                let is_slot = |&place: &Address| entries.function(place, point).is_some();
                let run = places(point..group.range.end, width)
                    .take_while(|place| is_slot(place) || entries.is_zero(*place));
                let (functions, last) =
                    run.filter(is_slot).fold((0, point), |(n, _), at| (n + 1, at));
                let functions = functions + usize::from(entries.has_null_pair(point..last));
                // A virtual base has a vcall offset for each function, and one for its destructors.
                let spare = ((top - first_number) / width) as usize;
                let spare = spare.saturating_sub(vbase_places.len() + functions.max(1));
                let has_null = entries.has_null_pair(previous..first_number);
                match (first_sure - first_number) / width {
                    _ if !has_vcalls => first_sure,
                    zeros @ 1.. if entries.relative => {
                        first_number + zeros.min(spare as u64) * width
                    }
                    2.. if may_lack_destructors && spare >= 2 && !has_null => {
                        first_number + 2 * width
                    }
                    _ => first_number,
                }
            }
        };
        heads.push(Head {
            start,
            vbase_places,
            other_kind: if subobjects.complete { SlotKind::VcallOffset } else { SlotKind::Offset },
            object_offset: subobjects.vptr_offsets[index],
            base: owner.map(|owner| owner.class),
        });
    }
    heads
}
