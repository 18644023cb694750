//! The signs that the optimizer merged functions, so that a symbol may be another method's.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Image;
use crate::find::references::References;
use crate::find::{extent, index_at};
use crate::image::SectionKind;
use crate::model::{Address, SlotKind, Vtable};

/// The most slots that a closure's table has. Its methods are often one function.
const CLOSURE_SLOTS: usize = 6;

/// The functions that must stand for several. Each shows one of three signs:
///
/// - It is in tables for types of different size, alignment or need to be dropped.
/// - One table has it for two methods.
/// - It is local, and at one place in two tables of one length. One codegen unit would make only
///   one table for a type and trait.
pub(super) fn merged_functions(image: &Image<'_>, tables: &[Vtable]) -> FxHashSet<Address> {
    let (mut merged, mut layouts, mut positions) =
        (FxHashSet::default(), FxHashMap::default(), FxHashSet::default());
    for table in tables {
        let layout = (table.size, table.align, table.slots[0].target.is_some());
        let mut in_table = FxHashSet::default();
        let last = table.slots.last().and_then(|slot| slot.target);
        for slot in table.slots.iter().filter(|slot| slot.kind.is_function()) {
            let Some(target) = slot.target else { continue };
            // Tables for different traits share their drop glue, whatever their length.
            let position = (target, slot.offset, table.bytes, last.filter(|_| slot.offset == 0));
            let is_in_other_layout = *layouts.entry(target).or_insert(layout) != layout;
            let is_two_methods = !in_table.insert(target)
                && slot.kind == SlotKind::Method
                && table.slots.len() > CLOSURE_SLOTS;
            let is_in_like_table = !positions.insert(position) && is_local(image, target);
            if is_in_other_layout || is_two_methods || is_in_like_table {
                merged.insert(target);
            }
        }
    }
    merged
}

/// The named methods that are used outside `tables`, which are in order, and the local functions
/// that are in several slots. A supertrait's table repeats its subtrait's, and so does not count.
pub(super) fn used_elsewhere(
    image: &Image<'_>,
    references: &References,
    tables: &[Vtable],
) -> FxHashSet<Address> {
    let targets = |kind| {
        let slots = tables.iter().flat_map(|table| &table.slots);
        slots.filter(move |slot| slot.kind == kind).filter_map(|slot| slot.target)
    };
    let supertraits: FxHashSet<_> = targets(SlotKind::Supertrait).collect();
    let (mut seen, mut used) = (FxHashSet::default(), FxHashSet::default());
    let independent = tables.iter().filter(|table| !supertraits.contains(&table.location));
    let slots = independent.flat_map(|table| &table.slots).filter_map(|slot| slot.target);
    used.extend(slots.filter(|&target| !seen.insert(target) && is_local(image, target)));

    let is_named = |&method: &Address| image.symbols_at(method).next().is_some();
    let methods: FxHashSet<_> = targets(SlotKind::Method).filter(is_named).collect();
    used.extend(methods.intersection(&references.used_functions));
    let sections = image.sections().iter().filter(|section| section.kind != SectionKind::Metadata);
    for (place, pointer) in sections.flat_map(|section| image.pointers_in(section.range.clone())) {
        let method = pointer.address.filter(|target| methods.contains(target));
        used.extend(method.filter(|_| index_at(tables, place, extent).is_none()));
    }
    used
}

fn is_local(image: &Image<'_>, function: Address) -> bool {
    image.symbols_at(function).next().is_some_and(|symbol| symbol.local)
}

/// Whether the image has functions that the optimizer always inlines.
pub(super) fn has_unoptimized_code(image: &Image<'_>) -> bool {
    image.symbols().iter().any(|symbol| {
        let name = symbol.name;
        name.contains("8Argument") && name.contains("new_d")
            || name.contains("$LP$$RP$$u20$as$u20$std..process..Termination")
    })
}
