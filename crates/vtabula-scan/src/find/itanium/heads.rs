//! Where each table of a group starts.
//!
//! A table's *head* is the offsets and the RTTI entry before its address point. Zeros between two
//! tables can be null slots that end the first, or vcall offsets that start the second.

use std::ops::Range;

use super::rtti::TypeInfos;
use super::subobjects::Subobjects;
use super::{Group, GroupKind};
use crate::find::{Scanner, places};
use crate::model::{Address, ClassId, SlotKind};

/// What precedes one address point.
pub(super) struct Head {
    pub start: Address,
    /// The zeros that the group alone does not assign to either table. `start` is then a guess,
    /// among them or at their end.
    pub open_zeros: Range<Address>,
    pub vbase_places: Vec<Address>,
    /// The kind of the other offsets.
    pub other_kind: SlotKind,
    pub object_offset: i64,
    /// The most derived base that the table is for.
    pub base: Option<ClassId>,
    /// Whether that is known to be a virtual base.
    pub is_of_virtual_base: bool,
}

/// One head for each of the group's address points.
pub(super) fn find<'i>(
    scanner: &Scanner<'i, '_>,
    types: &TypeInfos<'_>,
    group: &Group<'i, '_>,
) -> Vec<Head> {
    let subobjects = Subobjects::of(scanner, types, group);
    // GCC leaves out the destructors that cannot be called.
    let may_lack_destructors = group.points.len() > 1
        && !scanner.image.made_by_clang
        && (matches!(group.kind, GroupKind::Construction { .. })
            || group.entries.has_pure_slot(&scanner.functions, group.range.clone()));
    let mut heads = Vec::with_capacity(group.points.len());
    for index in 0..group.points.len() {
        let owner = subobjects.owner(index);
        let known_owner = owner.filter(|_| subobjects.complete);
        let mut head = Head {
            start: group.range.start,
            open_zeros: Range::default(),
            vbase_places: subobjects.vbase_places(index),
            other_kind: if subobjects.complete { SlotKind::VcallOffset } else { SlotKind::Offset },
            object_offset: subobjects.vptr_offsets[index],
            base: owner.map(|owner| owner.class),
            is_of_virtual_base: known_owner.is_some_and(|owner| owner.is_virtual()),
        };
        if index > 0 {
            let zeros = zeros_before(group, index, &head.vbase_places);
            let may_have_vcall_offsets = match known_owner {
                Some(owner) => owner.is_virtual(),
                None => group.points[0] > group.range.start + 2 * group.entries.width(),
            };
            if may_have_vcall_offsets {
                head.open_zeros = zeros;
                head.start = guess_start(group, index, &head, may_lack_destructors);
            } else {
                head.start = zeros.end;
            }
        }
        heads.push(head);
    }
    heads
}

/// The zeros from the last function of the previous table to the first sure offset of this one.
fn zeros_before(group: &Group<'_, '_>, table: usize, vbase_places: &[Address]) -> Range<Address> {
    let (entries, width) = (group.entries, group.entries.width());
    let previous = group.points[table - 1];
    let offset_to_top = entries.before(group.points[table], 2);
    let is_number = |&place: &Address| entries.function(place, previous).is_none();
    let numbers = places(previous..offset_to_top, width).rev().take_while(is_number);
    let start = numbers.last().unwrap_or(offset_to_top);
    let is_offset = |place: &Address| !entries.is_zero(*place) || vbase_places.contains(place);
    start..places(start..offset_to_top, width).find(is_offset).unwrap_or(offset_to_top)
}

/// Gives the previous table those of the open zeros that this one has no use for as vcall offsets.
fn guess_start(
    group: &Group<'_, '_>,
    table: usize,
    head: &Head,
    may_lack_destructors: bool,
) -> Address {
    let (entries, width) = (group.entries, group.entries.width());
    let (previous, point) = (group.points[table - 1], group.points[table]);
    let first = head.open_zeros.start;
    let zeros = (head.open_zeros.end - first) / width;
    let numbers = (entries.before(point, 2) - first) / width;
    let needed = head.vbase_places.len() + expected_vcall_offsets(group, point);
    let spare = numbers.saturating_sub(needed as u64).min(zeros);
    let null_slots = if entries.relative {
        spare
    } else if may_lack_destructors && spare >= 2 && !entries.has_null_pair(previous..first) {
        2
    } else {
        0
    };
    first + null_slots * width
}

/// A virtual base has a vcall offset for each function, and one for its two destructors.
fn expected_vcall_offsets(group: &Group<'_, '_>, point: Address) -> usize {
    let entries = group.entries;
    let is_function = |&place: &Address| entries.function(place, point).is_some();
    let slots = places(point..group.range.end, entries.width())
        .take_while(|place| is_function(place) || entries.is_zero(*place));
    let functions: Vec<Address> = slots.filter(is_function).collect();
    let Some(&last) = functions.last() else { return 1 };
    functions.len() + usize::from(entries.has_null_pair(point..last))
}
