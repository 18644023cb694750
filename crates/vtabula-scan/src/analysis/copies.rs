//! Tells copies of one Rust table from tables that merely share a name.

use std::collections::BTreeMap;

use crate::Model;
use crate::model::{Address, Language, Slot, SlotKind, Vtable};

/// The Rust tables whose type and trait are known, with the copies of each together.
///
/// Legacy symbols spell every `Wrapper<T>` and every closure of a function alike. For such names,
/// the methods must be the same too, by address or by mangled symbol.
pub(super) fn rust_copies(model: &Model) -> Vec<Vec<&Vtable>> {
    let mut copies: BTreeMap<_, Vec<&Vtable>> = BTreeMap::new();
    for table in model.vtables.iter().filter(|table| table.language == Language::Rust) {
        if let (Some(type_name), Some(interface)) = (&table.type_name, &table.interface) {
            let methods = table.slots.iter().filter(|slot| slot.kind == SlotKind::Method);
            let is_settled = !is_ambiguous(type_name) && !is_ambiguous(interface);
            let methods: Vec<_> =
                methods.map(|slot| (!is_settled).then(|| identity(slot))).collect();
            copies
                .entry((interface, type_name, table.size, table.align, methods))
                .or_default()
                .push(table);
        }
    }
    copies.into_values().collect()
}

/// Whether a name has a closure in it, or `_` for a part that is not known.
fn is_ambiguous(name: &str) -> bool {
    let mut words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
    name.contains("{{") || words.any(|word| word == "_")
}

/// A function's symbol without the suffix that LLVM gives a local copy, or else its address.
fn identity(slot: &Slot) -> (Option<&str>, Option<Address>) {
    let Some(symbol) = slot.symbol.as_deref() else { return (None, slot.target) };
    let is_suffix = |part: &str| part == "llvm" || part.bytes().all(|byte| byte.is_ascii_digit());
    let mut stem = symbol;
    while let Some((rest, _)) = stem.rsplit_once('.').filter(|(_, part)| is_suffix(part)) {
        stem = rest;
    }
    (Some(stem), None)
}
