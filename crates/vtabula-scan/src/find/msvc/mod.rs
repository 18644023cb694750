//! MSVC's vftables, found through the locator before them or, without RTTI, through their symbols.

mod rtti;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use self::rtti::{Descriptors, Locator};
use super::functions::is_function;
use super::{Scanner, classes, places};
use crate::demangle::msvc;
use crate::graph;
use crate::image::{Format, SectionKind, Symbol};
use crate::model::{Abi, Address, AddressPoint, Class, ClassId, SlotKind, Vtable};
use crate::names::class_of;

/// Identical tables without RTTI are folded, and then each class keeps its own entry.
const MOST_FOLDED: usize = 64;

#[derive(Default)]
struct Start<'i, 'a> {
    locator: Option<Locator>,
    symbols: Vec<&'i Symbol<'a>>,
}

pub(super) fn find(scanner: &mut Scanner<'_, '_>) {
    let (image, width) = (scanner.image, scanner.image.pointer_size());
    if image.format != Format::Pe {
        return;
    }
    let function_at =
        |place| image.pointer_at(place).filter(|&pointer| is_function(image, pointer));
    let mut starts = BTreeMap::<Address, Start>::new();
    let mut descriptors = Descriptors::default();
    for (place, pointer) in image.pointers_of(SectionKind::Constant) {
        if !is_function(image, pointer)
            && function_at(place + width).is_some()
            && let Some(locator) = descriptors.locator(scanner, place)
        {
            starts.entry(place + width).or_default().locator = Some(locator);
        }
    }
    for symbol in image.symbols().iter().filter(|symbol| msvc::is_vftable(symbol.name)) {
        if let Some(address) = symbol.address.filter(|&address| function_at(address).is_some()) {
            starts.entry(address).or_default().symbols.push(symbol);
        }
    }

    let first = scanner.vtables.len();
    let mut by_name = graph::by_name(&scanner.classes);
    for (&address, start) in &starts {
        let mut table = Vtable::new(Abi::Msvc, address);
        let room = image.boundary_after(address);
        let limit = room.min(scanner.references().start_after(address));
        let functions = places(address..limit, width).map_while(|at| Some((at, function_at(at)?)));
        for (place, pointer) in functions {
            table.slots.push(scanner.functions.slot(place - address, SlotKind::Method, pointer));
        }
        table.bytes = table.slots.len() as u64 * width;
        let end = address + table.bytes;
        table.end_in_doubt = end < room && function_at(end).is_some()
            || image.stripped && table.slots.len() > 1 && scanner.references().is_read(end - width);
        table.class = start.locator.as_ref().map(|locator| locator.class);
        let object_offset = start.locator.as_ref().map(|locator| locator.offset);
        table
            .address_points
            .push(AddressPoint { object_offset, ..AddressPoint::new(0, 0..table.slots.len()) });
        if start.symbols.is_empty() {
            scanner.vtables.push(table);
            continue;
        }
        let most = if start.locator.is_some() { 1 } else { MOST_FOLDED };
        for symbol in start.symbols.iter().take(most) {
            let mut table = table.clone();
            add_symbol(&mut table, symbol, &mut scanner.classes, &mut by_name);
            scanner.vtables.push(table);
        }
    }
    for table in &mut scanner.vtables[first..] {
        table.type_name = table.class.map(|class| scanner.classes[class].name.clone());
    }
    if image.stripped {
        doubt_function_constants(scanner, first);
    }
    mark_imported(scanner);
}

/// A constant pointer to a function may follow a table, and be kept although nothing refers to it.
/// The sign is that code takes the address of that function, as it does of no virtual one: a
/// pointer to a virtual member leads to a thunk. The two may be folded, though, so the slot stays.
fn doubt_function_constants(scanner: &mut Scanner<'_, '_>, first: usize) {
    let last_of = |table: &Vtable| table.slots.last().filter(|_| table.slots.len() > 1)?.target;
    let lasts = scanner.vtables[first..].iter().filter_map(last_of);
    let taken = lasts.filter(|last| scanner.references().taken_functions.contains(last));
    let mut slots: FxHashMap<Address, usize> = taken.map(|last| (last, 0)).collect();
    for target in
        scanner.vtables[first..].iter().flat_map(|table| &table.slots).filter_map(|it| it.target)
    {
        slots.entry(target).and_modify(|count| *count += 1);
    }
    for table in &mut scanner.vtables[first..] {
        table.end_in_doubt |= last_of(table).is_some_and(|last| slots.get(&last) == Some(&1));
    }
}

/// Each DLL has its own copy of the RTTI of the classes that it uses, and can have one of their
/// tables. What gives them away is that it imports their members.
fn mark_imported(scanner: &mut Scanner<'_, '_>) {
    if !scanner.image.is_linked() || scanner.classes.is_empty() {
        return;
    }
    let imports = scanner.image.symbols().iter().filter(|symbol| symbol.address.is_none());
    let members = imports.filter_map(|symbol| msvc::demangle(symbol.name));
    let foreign: FxHashSet<String> =
        members.filter_map(|name| Some(class_of(&name)?.into())).collect();
    let exported = scanner.vtables.iter().filter(|table| table.exported);
    let exported: FxHashSet<ClassId> = exported.filter_map(|table| table.class).collect();
    for (class, id) in scanner.classes.iter_mut().zip(0..) {
        class.imported |= foreign.contains(&*class.name) && !exported.contains(&ClassId(id));
    }
}

fn add_symbol(
    table: &mut Vtable,
    symbol: &Symbol<'_>,
    all: &mut Vec<Class>,
    by_name: &mut graph::ByName,
) {
    table.symbol = Some(symbol.name.into());
    table.exported = symbol.exported;
    let (name, base) = msvc::vftable(symbol.name).unwrap_or_else(|| (symbol.name.into(), None));
    table.interface = base.map(Into::into);
    table.class.get_or_insert_with(|| {
        // Only RTTI would tell `class` (`V`) from `struct` (`U`).
        let path = symbol.name[4..].split_inclusive("@6B").next().unwrap_or_default();
        let mangled = format!(".?AV{}", path.trim_end_matches("6B"));
        *by_name
            .entry(name.as_str().into())
            .or_insert_with(|| classes::add(all, &mangled, Some(name)))
    });
}
