//! The tables of interfaces, as their implementors show them.

use super::hierarchy::Hierarchy;
use super::{Entry, Method, Source, Table};
use crate::model::SlotKind;

/// Gives a base that has no table of its own what those of its subclasses have in common.
/// Compilers drop the table of an interface once its constructor is inlined.
///
/// `holders` says, for each class, which base each of its tables is for.
pub(super) fn borrow_table(
    hierarchy: &mut Hierarchy<'_>,
    holders: &[Vec<(usize, usize)>],
    methods: &[Method],
    class: usize,
) {
    let Hierarchy { classes, derived, declared, .. } = &*hierarchy;
    if !classes[class].tables.is_empty() || classes[class].imported || declared[class].is_some() {
        return;
    }
    let witnesses: Vec<(usize, &Table)> = (derived[class].iter())
        .filter_map(|&witness| {
            let &(_, table) = holders[witness].iter().find(|holder| holder.0 == class)?;
            Some((witness, classes[witness].tables.get(table)?))
        })
        .collect();
    let Some(&(first, table)) = witnesses.first() else { return };
    let text = |entry: &Entry| methods[entry.method].linked.as_ref().map(|s| &s.text);
    let mut entries = table.entries.clone();
    for (_, other) in &witnesses[1..] {
        let agree = |(a, b): &(&Entry, &Entry)| text(a).zip(text(b)).is_none_or(|(a, b)| a == b);
        entries.truncate(entries.iter().zip(&other.entries).take_while(agree).count());
        for (entry, other) in entries.iter_mut().zip(&other.entries) {
            if text(entry).is_none() {
                entry.method = other.method;
            }
        }
    }
    for entry in &mut entries {
        *entry = Entry { kind: SlotKind::Pure, method: entry.method, function: None, needs: None };
    }
    let source = Source::Implementors {
        names: witnesses.iter().map(|&(witness, _)| classes[witness].name.clone()).collect(),
        reliable: witnesses.len() > 1 || derived[first].is_empty() || table.offset != Some(0),
        exported: witnesses.iter().any(|&(witness, _)| classes[witness].public),
    };
    let table = Table { offset: Some(0), base: None, source, entries };
    hierarchy.classes[class].tables.push(table);
}
