//! MSVC's vftables, found through the locator before them or, without RTTI, through their symbols.

mod rtti;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use self::rtti::{Descriptors, Locator};
use super::classes::{Classes, MOST_BASES};
use super::functions::is_function;
use super::{Findings, places};
use crate::demangle::msvc;
use crate::image::{Format, SectionKind, Symbol};
use crate::model::{Abi, AddressPoint, ClassId, Name, SlotKind, Vtable};

/// Identical tables without RTTI are folded, and then each class keeps its own entry.
const MOST_FOLDED: usize = 64;

#[derive(Default)]
struct Start<'i, 'a> {
    locator: Option<Locator>,
    symbols: Vec<&'i Symbol<'a>>,
}

pub(super) fn find(found: &mut Findings<'_, '_>) {
    let (image, width) = (found.image, found.image.pointer_size());
    if image.format != Format::Pe {
        return;
    }
    let function_at =
        |place| image.pointer_at(place).filter(|&pointer| is_function(image, pointer));
    let mut starts = BTreeMap::<u64, Start>::new();
    let mut descriptors = Descriptors::default();
    for (place, pointer) in image.pointers_of(SectionKind::Constant) {
        if !is_function(image, pointer)
            && function_at(place + width).is_some()
            && let Some(locator) = descriptors.locator(found, place)
        {
            starts.entry(place + width).or_default().locator = Some(locator);
        }
    }
    found.classes.bases_first(&mut found.problems);
    for symbol in image.symbols().iter().filter(|symbol| symbol.name.starts_with("??_7")) {
        if let Some(address) = symbol.address.filter(|&address| function_at(address).is_some()) {
            starts.entry(address).or_default().symbols.push(symbol);
        }
    }

    let first = found.vtables.len();
    let mut by_name: FxHashMap<Name, ClassId> =
        found.classes.names().map(|(id, name)| (name.clone(), id)).collect();
    for (&address, start) in &starts {
        let mut table = Vtable::new(Abi::Msvc, address);
        let limit = image.boundary_after(address).min(image.reference_after(address));
        let functions = places(address..limit, width).map_while(|at| Some((at, function_at(at)?)));
        for (place, pointer) in functions {
            table.slots.push(found.functions.slot(place - address, SlotKind::Method, pointer));
        }
        table.bytes = table.slots.len() as u64 * width;
        table.class = start.locator.as_ref().map(|locator| locator.class);
        let object_offset = start.locator.as_ref().map(|locator| locator.offset);
        let slots = 0..table.slots.len();
        table.address_points.push(AddressPoint { offset: 0, object_offset, base: None, slots });
        if start.symbols.is_empty() {
            found.vtables.push(table);
            continue;
        }
        let most = if start.locator.is_some() { 1 } else { MOST_FOLDED };
        for symbol in start.symbols.iter().take(most) {
            let mut table = table.clone();
            add_symbol(&mut table, symbol, &mut found.classes, &mut by_name);
            found.vtables.push(table);
        }
    }
    let tables = &mut found.vtables[first..];
    tables.sort_by_key(|table| (table.class, table.address_points[0].object_offset));
    for siblings in tables.chunk_by_mut(|a, b| a.class == b.class) {
        name_bases(&found.classes, siblings);
    }
}

fn add_symbol(
    table: &mut Vtable,
    symbol: &Symbol<'_>,
    classes: &mut Classes,
    by_name: &mut FxHashMap<Name, ClassId>,
) {
    (table.symbol, table.exported) = (Some(symbol.name.into()), symbol.exported);
    let (name, base) = msvc::vftable(symbol.name).unwrap_or_else(|| (symbol.name.into(), None));
    table.interface = base.map(Into::into);
    table.class.get_or_insert_with(|| {
        // Only RTTI would tell `class` (`V`) from `struct` (`U`).
        let path = symbol.name[4..].split_inclusive("@6B").next().unwrap_or_default();
        let mangled = format!(".?AV{}", path.trim_end_matches("6B"));
        *by_name.entry(name.as_str().into()).or_insert_with(|| classes.add(&mangled, Some(name)))
    });
}

/// Names the class of each of its `tables`, which are in order of offset, and the base it is for.
fn name_bases(classes: &Classes, tables: &mut [Vtable]) {
    let Some(class) = tables[0].class else { return };
    let name = |class: ClassId| classes[class].name.clone();
    let placed = non_virtual_bases(classes, class);
    let outermost_at = |table: &Vtable| {
        let offset = table.address_points[0].object_offset;
        placed.iter().find(|&&(_, at)| Some(at) == offset).map(|&(base, _)| base)
    };
    // RTTI does not place virtual bases, so it settles only the one table of a sole virtual base.
    let virtual_bases = classes.lineage(class).virtual_bases;
    let is_unplaced = |table: &&Vtable| {
        table.address_points[0].object_offset != Some(0) && outermost_at(table).is_none()
    };
    let is_settled = virtual_bases.len() == 1 && tables.iter().filter(is_unplaced).count() == 1;
    let has_several = tables.len() > 1;
    for table in tables {
        let is_first = table.address_points[0].object_offset == Some(0);
        let sole_virtual = virtual_bases.iter().next().filter(|_| is_settled && !is_first);
        let base = outermost_at(table).or(sole_virtual.copied()).map(name);
        table.type_name = Some(name(class));
        if has_several && table.interface.is_none() {
            table.interface = base.clone();
        }
        let base = if is_first { Some(name(class)) } else { base };
        table.address_points[0].base = base.or_else(|| table.interface.clone());
    }
}

/// The bases whose offset is fixed, the nearest first.
fn non_virtual_bases(classes: &Classes, class: ClassId) -> Vec<(ClassId, i64)> {
    let mut placed = vec![(class, 0_i64)];
    let mut next = 0;
    while let Some(&(class, offset)) = placed.get(next).filter(|_| placed.len() <= MOST_BASES) {
        let bases = classes.bases(class).iter();
        placed
            .extend(bases.filter_map(|base| Some((base.class, offset.wrapping_add(base.offset?)))));
        next += 1;
    }
    placed.split_off(1)
}
