//! Rust dispatch that the file's own implementors do not need.

use std::collections::{BTreeMap, BTreeSet};

use super::finding::{CheckReport, Finding, Rule};
use crate::Model;
use crate::analysis::copies::rust_copies;
use crate::analysis::words::{count, listed};
use crate::model::{Language, Slot, SlotKind, Vtable};
use crate::names::{implemented_trait, is_standard_rust, last_segment, without_arguments};

pub(super) fn check(model: &Model, report: &mut CheckReport) {
    let mut implementors: BTreeMap<&str, Vec<&Vtable>> = BTreeMap::new();
    for table in rust_copies(model).into_iter().map(|copies| copies[0]) {
        implementors.entry(table.interface.as_deref().unwrap_or_default()).or_default().push(table);
    }
    let types_by_trait = types_by_trait(model);
    let unnamed: Vec<&Vtable> =
        rust_tables(model).filter(|table| table.interface.is_none()).collect();
    let unnamed_lengths: BTreeSet<usize> = unnamed.iter().map(|table| table.slots.len()).collect();

    for (interface, tables) in implementors {
        let types: BTreeSet<_> = tables.iter().map(|table| table.type_name.as_deref()).collect();
        let has_other_implementors =
            !types_by_trait[&without_arguments(interface)].is_subset(&types);
        if is_standard_rust(interface) || has_other_implementors {
            continue;
        }
        let finding = match tables[..] {
            [only] => single_implementor(interface, only),
            _ => shared_slots(interface, &tables),
        };
        let Some(mut finding) = finding else { continue };
        if unnamed_lengths.contains(&tables[0].slots.len()) {
            finding.evidence.push(
                "a table of the same length has no named trait, and could be one more implementor"
                    .into(),
            );
        }
        report.findings.push(finding);
    }
    if !unnamed.is_empty() {
        report.limits.push(format!(
            "The file does not name the trait of {}, which no rule covers.",
            count(unnamed.len(), "Rust table")
        ));
    }
}

fn rust_tables(model: &Model) -> impl Iterator<Item = &Vtable> {
    model.vtables.iter().filter(|table| table.language == Language::Rust)
}

/// For each trait, without its arguments, the types that any table shows to implement it. The
/// tables of subtraits count, and so do unnamed types.
fn types_by_trait(model: &Model) -> BTreeMap<String, BTreeSet<Option<&str>>> {
    let mut types: BTreeMap<String, BTreeSet<Option<&str>>> = BTreeMap::new();
    let mut add = |interface: &str, type_name| {
        types.entry(without_arguments(interface)).or_default().insert(type_name);
    };
    for table in rust_tables(model) {
        let of_methods = methods(table).filter_map(|slot| implemented_trait(slot.name.as_deref()?));
        for interface in of_methods.chain(table.interface.as_deref()) {
            add(interface, table.type_name.as_deref());
        }
        for identity in &table.merged {
            if let Some(interface) = &identity.interface {
                add(interface, Some(&*identity.type_name));
            }
        }
    }
    types
}

fn methods(table: &Vtable) -> impl Iterator<Item = &Slot> {
    table.slots.iter().filter(|slot| slot.kind == SlotKind::Method)
}

fn single_implementor(interface: &str, table: &Vtable) -> Option<Finding> {
    let (implementor, methods) = (table.type_name.as_deref()?, methods(table).count());
    Some(Finding {
        message: format!(
            "`{implementor}` is the only type in this file that is used as `dyn {interface}`"
        ),
        evidence: vec![format!(
            "its table, at {:#x}, has {}",
            table.address,
            count(methods, "method")
        )],
        fix: format!(
            "Unless `dyn` is there for other builds, tests or compile times, use `{implementor}` \
             or a generic parameter."
        ),
        ..Finding::new(Rule::SingleImplementor, Some(interface), methods)
    })
}

/// Whether the slot holds the trait's default body, which is compiled anew for each type. Symbols
/// of the v0 scheme mark it with a `Y` path, and legacy ones name the trait alone.
fn is_default_method(slot: &Slot, interface: &str) -> bool {
    let by_v0 = slot.symbol.as_deref().is_some_and(|symbol| symbol.starts_with("_RNvY"));
    let by_legacy = slot.name.as_deref().is_some_and(|name| {
        name.strip_suffix(last_segment(name)).and_then(|path| path.strip_suffix("::"))
            == Some(&without_arguments(interface))
    });
    (by_v0 || by_legacy) && slot.shared.is_none()
}

/// The trait of a method, without its arguments, if its name is `<Type as Trait>::method`.
fn declaring_trait(function: &str) -> Option<String> {
    implemented_trait(function).map(without_arguments)
}

fn shared_slots(interface: &str, tables: &[&Vtable]) -> Option<Finding> {
    let path = without_arguments(interface);
    // Merged functions bear one of their names, which may be that of an unrelated method.
    let names_at = |index: usize| {
        let slots = tables.iter().filter_map(move |table| table.slots.get(index));
        slots.filter(|slot| slot.shared.is_none()).filter_map(|slot| slot.name.as_deref())
    };
    // The slots of supertraits come first. They are not this trait's to change.
    let is_inherited = |&index: &usize| {
        let traits: Vec<String> = names_at(index).filter_map(declaring_trait).collect();
        match tables[0].slots[index].kind {
            SlotKind::Method => !traits.is_empty() && !traits.contains(&path),
            kind => kind == SlotKind::Supertrait,
        }
    };
    let first_own = (0..tables[0].slots.len()).rfind(is_inherited).map_or(0, |last| last + 1);

    let mut shared = Vec::new();
    let own = tables[0].slots.iter().enumerate().skip(first_own);
    for (index, first) in own.filter(|(_, slot)| slot.kind == SlotKind::Method) {
        let all = |holds: &dyn Fn(&Slot) -> bool| {
            tables.iter().all(|table| table.slots.get(index).is_some_and(holds))
        };
        let own_name = names_at(index).find(|name| name.contains(&path));
        let method = own_name.map_or_else(
            || format!("the method at offset {}", first.offset),
            |name| format!("`{}`", last_segment(name)),
        );
        if all(&|slot| slot.target.is_some() && slot.target == first.target) {
            shared.push(format!("{method} is one function for all"));
        } else if all(&|slot| is_default_method(slot, interface)) {
            shared.push(format!("{method} is a copy of the default body for each"));
        }
    }
    let slots = shared.len();
    shared.push(format!(
        "implementors: {}",
        listed(tables.iter().filter_map(|table| table.type_name.as_deref()))
    ));
    (slots > 0).then(|| Finding {
        message: format!("all {} types that this file uses as `dyn {interface}` have the same method in {}", tables.len(), count(slots, "slot")),
        evidence: shared,
        fix: format!("Unless other builds override them, move them to `impl dyn {interface}`, which compiles each once and calls it directly."),
        ..Finding::new(Rule::SharedSlot, Some(interface), slots * tables.len())
    })
}
