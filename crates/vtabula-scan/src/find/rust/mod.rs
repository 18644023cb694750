//! rustc's vtables: drop, size and align, then methods and pointers to supertraits' tables.
//!
//! They have no symbols. A table is a constant with such a header whose address is taken, and it
//! ends where the next constant's is.

mod debug;
mod evidence;
mod merging;
mod names;
mod shape;
mod symbols;

use self::shape::{Entry, Header};
use super::{Scanner, extent, index_at};
use crate::demangle;
use crate::image::{Image, SectionKind};
use crate::model::{Abi, AddressPoint, Slot, SlotKind, Vtable};

pub(super) fn find(scanner: &mut Scanner<'_, '_>) {
    let image = scanner.image;
    let described = debug::described(image, &mut scanner.problems);
    let mut shapes = shape::find(image, scanner.references(), &described);
    shapes.retain(|(header, _)| index_at(&scanner.vtables, header.address, extent).is_none());
    let mut tables: Vec<_> = shapes.into_iter().map(|shape| table(scanner, shape)).collect();
    let references = scanner.references.take().unwrap_or_default();
    names::name_tables(image, &mut scanner.functions, &references, &mut tables, &described);
    scanner.vtables.append(&mut tables);
}

/// Whether rustc made any of the image. Other code has constants that look like its tables too.
pub(super) fn is_present(image: &Image<'_>) -> bool {
    // Panic messages name the standard library's source files.
    let names_library = |data: &[u8]| {
        memchr::memmem::find_iter(data, b"library").any(|at| {
            let rest = data.get(at + 8..).unwrap_or_default();
            let folders: [&[u8]; 4] = [b"core/src", b"std/src", b"core\\src", b"std\\src"];
            folders.iter().any(|folder| rest.starts_with(folder))
        })
    };
    image.made_by_rustc
        || image
            .symbols()
            .iter()
            .any(|s| demangle::is_rust(s.name) || s.name.ends_with("::vtable$"))
        || image.sections_of(SectionKind::Constant).any(|section| names_library(section.data))
}

fn table<'i>(
    scanner: &mut Scanner<'i, '_>,
    (header, entries): (Header<'i>, Vec<Entry<'i>>),
) -> Vtable {
    let width = scanner.image.pointer_size();
    let number =
        |offset, kind, value| Slot { value: Some(value as i64), ..Slot::new(offset, kind) };
    let mut slots = vec![
        match header.drop {
            Some(drop) => scanner.functions.slot(0, SlotKind::Drop, drop),
            None => Slot::new(0, SlotKind::Drop),
        },
        number(width, SlotKind::Size, header.size),
        number(2 * width, SlotKind::Align, header.align),
    ];
    for (entry, offset) in entries.into_iter().zip((3..).map(|index| index * width)) {
        slots.push(match entry {
            Entry::Method(pointer) => scanner.functions.slot(offset, SlotKind::Method, pointer),
            Entry::Supertrait(at) => {
                Slot { target: Some(at), ..Slot::new(offset, SlotKind::Supertrait) }
            }
            Entry::Vacant => Slot::new(offset, SlotKind::Vacant),
        });
    }
    let point = AddressPoint::new(0, 0..slots.len());
    Vtable {
        size: Some(header.size),
        align: Some(header.align),
        bytes: slots.len() as u64 * width,
        address_points: vec![point],
        slots,
        ..Vtable::new(Abi::Rust, header.address)
    }
}
