//! Groups that LLVM took apart. With control-flow integrity or whole-program vtables, each table of
//! a hidden group is a constant of its own, and the linker places it anywhere.

use rustc_hash::FxHashMap;

use super::{Group, GroupKind};
use crate::find::functions::names_of;
use crate::find::{Scanner, places};
use crate::model::{Address, AddressPoint, ClassId, Detached, Slot, Vtable};

/// Where a detached table starts, which is not before `floor`. Zeros there may be padding, so only
/// a virtual base's table takes any: it has an offset for each of its functions.
pub(super) fn start(scanner: &Scanner<'_, '_>, part: &Group<'_, '_>, floor: Address) -> Address {
    let (entries, point, top) = (part.entries, part.points[0], part.range.start);
    if part.class.is_none_or(|class| !scanner.classes[class].ancestry.has_virtual_bases) {
        return top;
    }
    let numbers: Vec<Address> = entries.offsets_before(top, floor).collect();
    let Some(last_sure) = numbers.iter().rposition(|&at| !entries.is_zero(at)) else { return top };

    // The two destructors share an offset. Without names, take it that they are there.
    let functions = places(point..part.range.end, entries.width());
    let functions: Vec<_> = functions.filter_map(|at| entries.function(at, point)).collect();
    let has_destructors = functions.iter().any(|&function| {
        names_of(scanner.image, function).next().is_none_or(|name| name.ends_with("D0Ev"))
    });
    let vcall_offsets = functions.len() - usize::from(has_destructors);
    numbers[vcall_offsets.clamp(last_sure + 1, numbers.len()) - 1]
}

/// Appends each detached table to the one group of its class.
pub(super) fn rejoin(
    tables: Vec<(&Group<'_, '_>, Vtable)>,
    problems: &mut Vec<String>,
) -> Vec<Vtable> {
    let (mut parts, mut wholes): (Vec<_>, Vec<_>) =
        tables.into_iter().partition(|(group, _)| group.kind == GroupKind::Detached);
    let mut by_class: FxHashMap<Option<ClassId>, Vec<usize>> = FxHashMap::default();
    for (index, (group, _)) in wholes.iter().enumerate().filter(|_| !parts.is_empty()) {
        by_class.entry(group.class).or_default().push(index);
    }
    parts.sort_by_key(|(_, part)| part.address_points[0].object_offset);

    let mut left_out = 0;
    for (group, part) in parts {
        // A part does not say whether it is of the class's own group or of a construction group.
        let candidates = by_class.get(&group.class).map_or(&[][..], Vec::as_slice);
        if let &[only] = candidates {
            append(&mut wholes[only].1, part);
        } else {
            left_out += 1;
            candidates.iter().take(MOST_MARKED).for_each(|&at| wholes[at].1.end_in_doubt = true);
        }
    }
    if left_out > 0 {
        problems.push(format!(
            "{left_out} secondary tables are left out: link-time optimization moved them, and the \
             file does not tell which group each is from"
        ));
    }
    wholes.into_iter().map(|(_, table)| table).collect()
}

/// The most groups of one class that a part of unknown origin puts in doubt.
const MOST_MARKED: usize = 1024;

fn append(table: &mut Vtable, part: Vtable) {
    let (offset, first) = (table.bytes, table.slots.len());
    table.detached.push(Detached { offset, location: part.location });
    table.bytes += part.bytes;
    table.end_in_doubt |= part.end_in_doubt;
    table
        .slots
        .extend(part.slots.into_iter().map(|slot| Slot { offset: offset + slot.offset, ..slot }));
    table.address_points.extend(part.address_points.into_iter().map(|point| AddressPoint {
        offset: offset + point.offset,
        slots: first + point.slots.start..first + point.slots.end,
        ..point
    }));
}
