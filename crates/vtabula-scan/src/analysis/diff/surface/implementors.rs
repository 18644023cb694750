//! The tables of interfaces, as their implementors show them.

use super::{Class, Entry, Method, Source, Table};
use crate::model::{ClassId, SlotKind};

/// Gives a base that has no table of its own what those of its subclasses have in common.
/// Compilers drop the table of an interface once its constructor is inlined.
///
/// `tables_for_bases` says, for each class, which base each of its tables is for, and `derived`
/// gives its direct subclasses.
pub(super) fn infer_table(
    classes: &mut [Class],
    derived: &[Vec<ClassId>],
    tables_for_bases: &[Vec<(ClassId, usize)>],
    methods: &[Method],
    class: ClassId,
) {
    if !classes[class].tables.is_empty() || classes[class].imported || classes[class].described {
        return;
    }
    let implementors: Vec<(ClassId, &Table)> = (derived[class].iter())
        .filter_map(|&implementor| {
            let &(_, table) =
                tables_for_bases[implementor].iter().find(|&&(base, _)| base == class)?;
            Some((implementor, classes[implementor].tables.get(table)?))
        })
        .collect();
    let Some(&(first, table)) = implementors.first() else { return };
    let text = |entry: &Entry| methods[entry.method].linked.as_ref().map(|s| &s.text);
    let mut entries = table.entries.clone();
    for (_, other) in &implementors[1..] {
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
        names: implementors
            .iter()
            .map(|&(implementor, _)| classes[implementor].name.clone())
            .collect(),
        reliable: implementors.len() > 1 || derived[first].is_empty() || table.offset != Some(0),
        exported: implementors.iter().any(|&(implementor, _)| classes[implementor].public),
    };
    let end_in_doubt = implementors.iter().any(|(_, table)| table.end_in_doubt);
    let table = Table { offset: Some(0), base: None, source, end_in_doubt, entries };
    classes[class].tables.push(table);
}
