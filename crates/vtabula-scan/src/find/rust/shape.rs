//! Finds the constants that have the shape of a table.

use super::debug::Described;
use crate::demangle;
use crate::find::functions::{is_function, names_of};
use crate::find::places;
use crate::find::references::References;
use crate::image::{Image, Pointer, SectionKind};
use crate::model::Address;

/// The greatest alignment that `repr(align)` allows.
const GREATEST_ALIGN: u64 = 1 << 29;
/// A type this large would overflow a thread's stack as it is built.
const HUGE_SIZE: u64 = 1 << 24;

#[derive(Clone, Copy)]
pub(super) struct Header<'i> {
    pub address: Address,
    pub drop: Option<Pointer<'i>>,
    pub size: u64,
    pub align: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Entry<'i> {
    Method(Pointer<'i>),
    Supertrait(Address),
    Vacant,
}

impl<'i> Header<'i> {
    fn at(image: &'i Image<'_>, address: Address) -> Option<Self> {
        let width = image.pointer_size();
        if !address.is_multiple_of(width) || (image.bytes_from(address).len() as u64) < 3 * width {
            return None;
        }
        let align = image.integer_at(address + 2 * width)?;
        let size = image.integer_at(address + width)?;
        let greatest_size = if width == 4 { 1 << 31 } else { 1 << 47 };
        if !align.is_power_of_two()
            || align > GREATEST_ALIGN
            || size % align != 0
            || size >= greatest_size
        {
            return None;
        }
        let drop = image.pointer_at(address);
        let is_drop_or_null = match drop {
            Some(pointer) => is_function(image, pointer),
            None => image.integer_at(address) == Some(0),
        };
        if !is_drop_or_null {
            return None;
        }
        Some(Self { address, drop, size, align })
    }

    fn describes_same_type(&self, other: &Self) -> bool {
        (self.size, self.align, self.drop.is_some())
            == (other.size, other.align, other.drop.is_some())
    }

    /// The entries that follow, up to `limit`.
    fn entries(&self, image: &'i Image<'_>, limit: Address) -> Vec<Entry<'i>> {
        let entry = |place| match image.pointer_at(place) {
            Some(pointer) if is_function(image, pointer) => Some(Entry::Method(pointer)),
            Some(pointer) => {
                let other = Self::at(image, pointer.address?)?;
                self.describes_same_type(&other).then_some(Entry::Supertrait(other.address))
            }
            None => (image.integer_at(place)? == 0).then_some(Entry::Vacant),
        };
        let width = image.pointer_size();
        places(self.address + 3 * width..limit, width).map_while(entry).collect()
    }
}

/// Every table, in order.
pub(super) fn find<'i>(
    image: &'i Image<'_>,
    references: &References,
    described: &Described,
) -> Vec<(Header<'i>, Vec<Entry<'i>>)> {
    let mut starts = references.starts.clone();
    starts.extend(described.keys().filter(|&&address| image.is_in(SectionKind::Constant, address)));
    add_switch_targets(image, &references.starts, &mut starts);
    starts.sort_unstable();
    starts.dedup();

    let width = image.pointer_size();
    let mut tables = Vec::new();
    let mut end = Address::NULL;
    for (index, &address) in starts.iter().enumerate() {
        let Some(header) = Header::at(image, address).filter(|_| address >= end) else { continue };
        let next = starts.get(index + 1).copied().unwrap_or(Address::MAX);
        let limit = next.min(image.boundary_after(address));
        let known_bytes = described.get(&address).and_then(|description| description.bytes);
        let mut entries =
            header.entries(image, known_bytes.map_or(limit, |n| address.saturating_add(n)));
        let run_end = address + (3 + entries.len() as u64) * width;
        // Zeros at the end are vacant slots only if what follows needs no padding.
        if known_bytes.is_none() && (run_end != next || next.is_multiple_of(2 * width)) {
            while entries.pop_if(|entry| matches!(entry, Entry::Vacant)).is_some() {}
        }
        // A constant that code reads where it lies ends the one before it too.
        let mut after = places(address + 3 * width..run_end + width, width);
        let limit = limit.min(after.find(|&place| references.is_read(place)).unwrap_or(limit));
        if described.contains_key(&address)
            || is_plausible(image, &header, &entries, run_end, limit)
        {
            end = address + (3 + entries.len() as u64) * width;
            tables.push((header, entries));
        }
    }
    tables
}

/// `run_end` is where the possible entries end, and `limit` where the next constant starts.
fn is_plausible(
    image: &Image<'_>,
    header: &Header<'_>,
    entries: &[Entry<'_>],
    run_end: Address,
    limit: Address,
) -> bool {
    let methods = entries.iter().filter_map(|entry| match entry {
        Entry::Method(pointer) => Some(*pointer),
        _ => None,
    });
    let has_methods = methods.clone().next().is_some();
    // A PDB has qualified names in place of symbols.
    let is_rust = |name: &str| demangle::is_rust(name) || name.contains("::");
    let mut names =
        header.drop.into_iter().chain(methods).flat_map(|p| names_of(image, p)).peekable();
    let is_foreign = names.peek().is_some() && !image.stripped && !names.any(is_rust);
    let is_named = image.symbols_at(header.address).any(|symbol| {
        let is_constant = |prefix| symbol.name.starts_with(prefix);
        symbol.size > 0 && !["anon.", "alloc_", "vtable."].into_iter().any(is_constant)
    });
    // Three numbers alone say little, so they must be the whole constant, and of a likely type.
    limit >= header.address + 3 * image.pointer_size()
        && !is_foreign
        && !is_named
        && (has_methods || run_end >= limit && (header.drop.is_some() || header.size < HUGE_SIZE))
}

/// LLVM turns a `match` that picks a constant into an array of distances from the array's start.
fn add_switch_targets(image: &Image<'_>, references: &[Address], starts: &mut Vec<Address>) {
    for (index, &array) in references.iter().enumerate().filter(|(_, at)| at.is_multiple_of(4)) {
        let limit = references.get(index + 1).copied().unwrap_or(Address::MAX);
        let has_function = |header: &Header<'_>| {
            let first = header.address + 3 * image.pointer_size();
            header.drop.is_some() || image.pointer_at(first).is_some_and(|p| is_function(image, p))
        };
        let targets = places(array..limit, 4).map_while(|place| {
            let target = image.relative_at(place, array).filter(|_| image.is_linked())?.address?;
            Header::at(image, target).filter(has_function).map(|header| header.address)
        });
        starts.extend(targets);
    }
}
