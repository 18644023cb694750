//! Rust's tables. Their layout is no promise to anyone, so a change in one is never a break.

use std::collections::BTreeMap;

use super::{Change, Kind, Policy, Verdict};
use crate::analysis::words::count;
use crate::model::{Language, Model, Name, Slot, Vtable};
use crate::names::last_segment;

/// The tables of the types that have names, by type and trait.
pub(super) type Tables = BTreeMap<(Name, Option<Name>), Group>;

pub(super) struct Group {
    copies: usize,
    /// Size, alignment and methods of the largest copy. Closures can share a name.
    size: u64,
    align: u64,
    methods: Vec<Option<Name>>,
}

impl Group {
    fn of(table: &Vtable) -> Self {
        // The name of a function that was merged with others need not be the method's.
        let name = |slot: &Slot| slot.name.clone().filter(|_| slot.shared.is_none());
        let is_method = |slot: &&Slot| slot.kind.is_function() && !slot.kind.is_destructor();
        Self {
            copies: 1,
            size: table.size.unwrap_or_default(),
            align: table.align.unwrap_or_default(),
            methods: table.slots.iter().filter(is_method).map(name).collect(),
        }
    }

    fn shape(&self) -> (usize, u64, u64) {
        (self.methods.len(), self.size, self.align)
    }

    fn describe(&self) -> String {
        format!("{}, size {}", count(self.methods.len(), "method"), self.size)
    }

    fn differences(&self, new: &Self) -> Vec<String> {
        let numbers = [
            ("methods", self.methods.len() as u64, new.methods.len() as u64),
            ("size", self.size, new.size),
            ("align", self.align, new.align),
            ("copies", self.copies as u64, new.copies as u64),
        ];
        let changed = numbers.into_iter().filter(|(_, old, new)| old != new);
        let mut differences: Vec<String> =
            changed.map(|(what, old, new)| format!("{what} {old} -> {new}")).collect();
        let methods = self.methods.iter().zip(&new.methods).enumerate();
        differences.extend(methods.into_iter().find_map(|(index, (old, new))| {
            let (old, new) = (last_segment(old.as_ref()?), last_segment(new.as_ref()?));
            (old != new).then(|| format!("method {index} was `{old}` and is `{new}`"))
        }));
        differences
    }
}

pub(super) fn tables(model: &Model) -> Tables {
    let mut tables = Tables::new();
    for table in model.vtables.iter().filter(|table| table.language == Language::Rust) {
        let Some(type_name) = table.type_name.clone() else { continue };
        let key = (type_name, table.interface.clone());
        let mut group = Group::of(table);
        if let Some(other) = tables.remove(&key) {
            let copies = other.copies + 1;
            group = Group { copies, ..std::cmp::max_by_key(group, other, Group::shape) };
        }
        tables.insert(key, group);
    }
    tables
}

pub(super) fn compare(old: &Tables, new: &Tables, policy: &Policy) -> Vec<Change> {
    // A stripped file has no names: beside it, every table of the other would look new or gone.
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let known = old.iter().map(|(key, before)| match new.get(key) {
        Some(after) => (key, Kind::TableChanged, before.differences(after).join(", ")),
        None => (key, Kind::TableRemoved, format!("the table is gone ({})", before.describe())),
    });
    let added = new.iter().filter(|(key, _)| !old.contains_key(key));
    let added = added
        .map(|(key, after)| (key, Kind::TableAdded, format!("new table ({})", after.describe())));
    known
        .chain(added)
        .filter(|((type_name, _), _, message)| !message.is_empty() && !policy.ignores(type_name))
        .map(|((type_name, interface), kind, message)| Change {
            language: Language::Rust,
            interface: interface.clone(),
            ..Change::new(Verdict::Compatible, kind, type_name, message)
        })
        .collect()
}
