//! The groups that have a symbol, which gives their extent.

use std::ops::Range;

use super::entries::Entries;
use super::rtti::{TypeInfos, add_class};
use super::{Group, GroupKind, ends};
use crate::demangle::itanium;
use crate::find::functions::is_function;
use crate::find::{Scanner, places};
use crate::image::{Image, Pointer, Symbol};
use crate::model::Address;

/// The defined symbols with one of these prefixes, one per address and in order, with their
/// extents.
pub(super) fn symbols<'i, 'a>(
    image: &'i Image<'a>,
    prefixes: &[&str],
) -> Vec<(&'i Symbol<'a>, Range<Address>)> {
    let wanted = image.symbols().iter().filter(|s| prefixes.iter().any(|p| s.name.starts_with(p)));
    let mut symbols: Vec<_> = wanted.filter_map(|s| s.address.map(|at| (s, at..at))).collect();
    symbols.sort_by_key(|(s, range)| (range.start, !s.exported, s.name.contains('.'), s.name));
    let mut limit = Address::MAX;
    for aliases in symbols.chunk_by_mut(|(_, a), (_, b)| a.start == b.start).rev() {
        let start = aliases[0].1.start;
        let stored = image.bytes_from(start).len() as u64;
        let end = match aliases.iter().map(|(symbol, _)| symbol.size).max() {
            Some(size @ 1..) => start + size.min(stored),
            _ => image.boundary_after(start),
        };
        aliases.iter_mut().for_each(|(_, range)| range.end = end.min(limit));
        limit = start;
    }
    // Tables without RTTI can be folded too, and then each class keeps its own entry.
    symbols.dedup_by_key(|(symbol, range)| (range.start, itanium::without_suffix(symbol.name)));
    symbols
}

pub(super) fn groups<'i, 'a>(
    scanner: &mut Scanner<'i, 'a>,
    types: &TypeInfos<'_>,
) -> Vec<Group<'i, 'a>> {
    const MOST_FOLDED: usize = 64;
    let image = scanner.image;
    let vtts = symbols(image, &["_ZTT"]).into_iter().map(|(_, range)| range);
    let mut vtts: Vec<_> = vtts.collect();
    vtts.dedup();
    let entries = vtts.into_iter().flat_map(|range| image.pointers_in(range));
    let mut vtt_targets: Vec<Address> = entries.filter_map(|(_, entry)| entry.address).collect();
    vtt_targets.sort_unstable();
    vtt_targets.dedup();

    let has_redzones = image.symbols().iter().any(|symbol| symbol.name.contains("__asan_"));
    let mut groups = Vec::new();
    let symbols = symbols(image, &["_ZTV", "_ZTC"]);
    let by_address = symbols.chunk_by(|(_, a), (_, b)| a.start == b.start);
    for (symbol, range) in by_address.flat_map(|aliases| aliases.iter().take(MOST_FOLDED)) {
        let range = &if symbol.size == 0 { before_other_data(image, range) } else { range.clone() };
        let entries = Entries { image, relative: is_relative(image, range) };
        let mut points = points_with_rtti(entries, types, range);
        let mut class = points.first().and_then(|&point| types.class(entries.rtti(point)?));
        let is_construction = symbol.name.starts_with("_ZTC");
        if points.is_empty() {
            let after = |address| vtt_targets.partition_point(|&target| target <= address);
            let known = &vtt_targets[after(range.start)..after(range.end)];
            points = points_without_rtti(scanner, entries, range, known, is_construction);
        }
        if points.is_empty() {
            scanner.problems.push(format!("the contents of {} are unreadable", symbol.name));
        }
        let kind = if is_construction {
            let (base, complete) = itanium::construction(symbol.name).unzip();
            let (base, complete) = (base.map(Into::into), complete.map(Into::into));
            GroupKind::Construction { base, complete, complete_class: None }
        } else {
            let mangled = itanium::without_suffix(&symbol.name[4..]);
            class.get_or_insert_with(|| add_class(&mut scanner.classes, mangled));
            GroupKind::Own
        };
        let mut group = Group {
            entries,
            range: range.clone(),
            symbol: Some(*symbol),
            points,
            class,
            kind,
            end_in_doubt: false,
        };
        if symbol.size == 0 && !group.points.is_empty() {
            ends::trim(scanner, &mut group);
            group.points.retain(|&point| point <= group.range.end);
        } else if has_redzones && ends_in_redzone(entries, range) {
            ends::trim_zeros(scanner, &mut group, range.end);
        }
        groups.push(group);
    }
    groups
}

/// A symbol without a size reaches to the next, past any data that has none. A group points only to
/// functions and to its one `type_info`, which comes before them.
fn before_other_data(image: &Image<'_>, range: &Range<Address>) -> Range<Address> {
    let mut pointers = image.pointers_in(range.clone()).peekable();
    let rtti = pointers.next_if(|&(_, pointer)| !is_function(image, pointer));
    let rtti = rtti.map(|(_, pointer)| identity(pointer));
    let is_foreign = |&(place, pointer): &(Address, Pointer<'_>)| {
        // A relative table has other relocations than pointers.
        image.pointer_at(place).is_some()
            && !is_function(image, pointer)
            && Some(identity(pointer)) != rtti
    };
    range.start..pointers.find(is_foreign).map_or(range.end, |(place, _)| place)
}

/// What a pointer points to: an address, or else an import.
fn identity(pointer: Pointer<'_>) -> (Option<Address>, Option<&str>) {
    (
        pointer.address,
        pointer.symbol.filter(|_| pointer.address.is_none()).map(|symbol| symbol.name),
    )
}

/// AddressSanitizer pads a constant with zeros to a multiple of 32 bytes, which clang counts in the
/// symbol's size.
fn ends_in_redzone(entries: Entries<'_, '_>, range: &Range<Address>) -> bool {
    const LEAST_BYTES: u64 = 16;
    let mut tail = places(range.end.saturating_sub(LEAST_BYTES)..range.end, entries.width());
    (range.end - range.start).is_multiple_of(32) && tail.all(|place| entries.is_zero(place))
}

/// A relative table has no pointers, yet has an entry that leads to RTTI or a function.
fn is_relative(image: &Image<'_>, range: &Range<Address>) -> bool {
    let entries = Entries { image, relative: true };
    let has_pointer = || places(range.clone(), 8).any(|place| image.pointer_at(place).is_some());
    let is_point = |point: Address| {
        entries.offset_to_top(point) == Some(0)
            && (entries.rtti(point).is_some()
                || entries.is_zero(point - 4) && entries.function(point, point).is_some())
    };
    image.pointer_size() == 8
        && !range.is_empty()
        && !has_pointer()
        && ((range.end - range.start) % 8 == 4
            || places(range.start + 8..range.end + 4, 4).any(is_point))
}

fn points_with_rtti(
    entries: Entries<'_, '_>,
    types: &TypeInfos<'_>,
    range: &Range<Address>,
) -> Vec<Address> {
    let width = entries.width();
    let candidates =
        places(range.start.saturating_add(2 * width)..range.end.saturating_add(width), width);
    let mut points = candidates.filter_map(|point| Some((point, entries.rtti(point)?)));
    let is_primary = |&(point, rtti): &_| {
        entries.offset_to_top(point) == Some(0)
            && (!entries.relative || types.class(rtti).is_some())
    };
    let Some((primary, rtti)) = points.find(is_primary) else { return Vec::new() };
    let is_secondary = |&(point, other): &_| {
        identity(other) == identity(rtti)
            && entries.offset_to_top(point).is_some_and(|top| top != 0)
    };
    [primary].into_iter().chain(points.filter(is_secondary).map(|(point, _)| point)).collect()
}

/// Without RTTI, a table's head is the end of a run of numbers: offset-to-top, then a zero. Null
/// slots look the same, so the `known` points, from VTTs, come first.
fn points_without_rtti<'i>(
    scanner: &Scanner<'i, '_>,
    entries: Entries<'i, '_>,
    range: &Range<Address>,
    known: &[Address],
    is_construction: bool,
) -> Vec<Address> {
    let width = entries.width();
    let first = range.start.saturating_add(2 * width);
    let is_aligned = |point: &Address| *point >= first && (*point - first).is_multiple_of(width);
    let mut points: Vec<Address> = known.iter().copied().filter(is_aligned).collect();
    if points.is_empty() && first <= range.end {
        let starts_table = |&point: &Address| entries.function(point, point).is_some();
        let first_function =
            places(first..range.end, width).find(starts_table).unwrap_or(range.end);
        let zeros = places(range.start..first_function, width).rev();
        let zeros = zeros.take_while(|&place| entries.is_zero(place)).count() as u64;
        let has_null_slots = entries.relative
            || is_construction
            || entries.has_pure_slot(&scanner.functions, range.clone());
        let null_slots =
            if has_null_slots || first_function == range.end { zeros.saturating_sub(2) } else { 0 };
        points.push(entries.before(first_function, null_slots));
    }
    let Some(&primary) = points.first() else { return points };
    let (mut current, mut head) = (primary, None);
    for place in places(primary..range.end + width, width) {
        let is_function = |point| entries.function(place, point).is_some();
        if place + width > range.end || is_function(head.unwrap_or(current)) {
            if let Some(point) = head.take().filter(|&point| point <= place) {
                points.push(point);
                current = point;
            }
        } else if !entries.is_zero(place) {
            // Only in a construction group can a vptr lie before the object that it is for.
            let is_offset_to_top =
                is_construction || entries.integer(place).is_some_and(|top| top < 0);
            head =
                (is_offset_to_top && entries.is_zero(place + width)).then_some(place + 2 * width);
        }
    }
    points.sort_unstable();
    points.dedup_by(|later, earlier| *later < *earlier + 2 * width);
    points
}
