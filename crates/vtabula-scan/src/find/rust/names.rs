//! Names each table's type, trait and slots: from debug information, or else from symbols.

use rustc_hash::FxHashMap;

use super::debug::{Described, Description};
use super::symbols::{SlotSymbols, TableSymbols};
use crate::Image;
use crate::find::functions::{Functions, share};
use crate::find::references::References;
use crate::model::{Address, Identity, Name, Shared, Slot, SlotKind, Vtable};
use crate::names::{agreed, method_name, unify, without_arguments};

/// `tables` are in order.
pub(super) fn name_tables(
    image: &Image<'_>,
    functions: &mut Functions<'_, '_>,
    references: &References,
    tables: &mut [Vtable],
    described: &Described,
) {
    let table_symbols = TableSymbols::gather(image, functions, references, tables);
    for (index, table) in tables.iter_mut().enumerate() {
        match described.get(&table.location) {
            Some(description) => name_from_debug_info(table, description),
            None => (table.type_name, table.interface) = table_symbols.type_and_trait(index),
        }
    }
    name_supertraits(tables, described);
    for (index, table) in tables.iter_mut().enumerate() {
        for (slot, symbols) in table.slots.iter_mut().zip(table_symbols.of(index)) {
            if slot.symbol.is_none() {
                let (type_name, interface) =
                    (table.type_name.as_deref(), table.interface.as_deref());
                name_slot(image, slot, symbols, type_name, interface);
            }
        }
    }
    drop_outvoted_names(tables);
}

/// A slot is for one method in all tables of a trait. A function that is named for another than
/// most of them took the place of one with the same code.
fn drop_outvoted_names(tables: &mut [Vtable]) {
    let method = |slot: &Slot| {
        let name = slot.name.as_deref().filter(|_| slot.kind == SlotKind::Method);
        name.and_then(method_name).map(Name::from)
    };
    let layout =
        |table: &Vtable| Some((without_arguments(table.interface.as_deref()?), table.bytes));
    // For each slot of each trait, how many tables name each method there.
    let mut votes = FxHashMap::<_, FxHashMap<u64, FxHashMap<Name, usize>>>::default();
    for table in tables.iter() {
        let Some(slots) = layout(table).map(|layout| votes.entry(layout).or_default()) else {
            continue;
        };
        for slot in table.slots.iter().filter(|slot| slot.shared.is_none()) {
            if let Some(method) = method(slot) {
                *slots.entry(slot.offset).or_default().entry(method).or_default() += 1;
            }
        }
    }
    for table in tables {
        let Some(slots) = layout(table).and_then(|layout| votes.get(&layout)) else { continue };
        for slot in &mut table.slots {
            let (Some(own), Some(votes)) = (method(slot), slots.get(&slot.offset)) else {
                continue;
            };
            let for_own = votes.get(&own).copied().unwrap_or(0);
            if votes.values().any(|&for_other| for_other > for_own) {
                let names = slot.name.take().into_iter().collect();
                slot.symbol = None;
                slot.shared.get_or_insert_with(|| Shared { count: 2, names }.into());
            }
        }
    }
}

fn name_from_debug_info(table: &mut Vtable, description: &Description) {
    let identities: &[Identity] = &description.identities;
    table.type_name = agreed(identities.iter().map(|identity| Some(identity.type_name.clone())));
    table.interface = agreed(identities.iter().map(|identity| identity.interface.clone()));
    if identities.len() > 1 {
        table.merged = identities.to_vec();
    }
}

/// A supertrait's table is for the same type as those that point to it, and names their slots.
fn name_supertraits(tables: &mut [Vtable], described: &Described) {
    let is_link = |slot: &Slot| slot.kind == SlotKind::Supertrait;
    let mut types = FxHashMap::<Address, Vec<Option<Name>>>::default();
    for table in tables.iter() {
        for target in table.slots.iter().filter(|slot| is_link(slot)).filter_map(|slot| slot.target)
        {
            types.entry(target).or_default().push(table.type_name.clone());
        }
    }
    let mut traits = FxHashMap::default();
    for table in tables.iter_mut() {
        let Some(types) = types.remove(&table.location) else { continue };
        if !described.contains_key(&table.location) {
            table.type_name = agreed(types.into_iter()).or(table.type_name.take());
        }
        traits.insert(Some(table.location), table.interface.clone());
    }
    for slot in tables.iter_mut().flat_map(|table| &mut table.slots).filter(|slot| is_link(slot)) {
        slot.name = traits.get(&slot.target).cloned().flatten();
    }
}

fn name_slot(
    image: &Image<'_>,
    slot: &mut Slot,
    symbols: &SlotSymbols,
    of_type: Option<&str>,
    of_trait: Option<&str>,
) {
    let fits = |said: &Option<String>, known: Option<&str>| {
        said.as_deref().zip(known).is_none_or(|(said, known)| unify(said, known))
    };
    match &symbols.names[..] {
        [] => {}
        [(function, evidence)] => {
            // Debug information and symbols spell closures and `impl` blocks differently.
            let comparable = of_type.filter(|name| !name.contains(['{', '(']));
            // Otherwise it took the place of the slot's own function, whose symbol is lost.
            let may_be_own = fits(&evidence.of_type, comparable) && !function.is_exported_c(image);
            if may_be_own {
                function.describe(slot);
            }
            if symbols.is_merged || !may_be_own {
                slot.shared = Some(share(2, [function]));
            }
        }
        several => {
            slot.shared = Some(share(several.len(), several.iter().map(|(function, _)| function)));
            let mut fitting: Vec<_> = several.iter().take(SlotSymbols::MOST_NAMES).collect();
            fitting.retain(|(_, said)| said.of_type.is_some() && fits(&said.of_type, of_type));
            if fitting.len() > 1 {
                fitting.retain(|(_, said)| fits(&said.of_trait, of_trait));
            }
            if let (Some(_), [(function, _)]) = (of_type, &fitting[..]) {
                function.describe(slot);
            }
        }
    }
}
