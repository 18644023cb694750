//! The classes that have a table in only one of the files.

use super::readable;
use crate::analysis::diff::surface::{Class, Source, Surface};
use crate::analysis::diff::{Change, Kind, Verdict};
use crate::model::Name;
use crate::names::is_standard_cpp;

/// The change for a public class whose table is new.
pub(super) fn addition(before: &Surface, old: Option<&Class>, new: &Class) -> Option<Change> {
    if !new.is_polymorphic() {
        return None;
    }
    let members: Vec<&Name> =
        new.mangled.iter().flat_map(|name| before.exports.members(name)).collect();
    let mut functions =
        new.tables.iter().flat_map(|table| &table.entries).flat_map(|entry| &entry.needs);
    let is_described = |class: &Class| {
        let mut bases = class.subobjects.iter().flatten();
        class.public && class.described && bases.all(|base| before.classes[base.class].described)
    };
    // Each of these would have come with a table, had the class been polymorphic.
    let was_plain = old.is_some_and(is_described)
        || new.mangled.as_ref().is_some_and(|name| before.exports.would_have_table(name))
        || functions.any(|symbol| members.contains(&symbol));
    let has_slots = new.tables.iter().any(|table| !table.entries.is_empty());
    let (verdict, kind, message) = if was_plain && has_slots {
        (
            Verdict::Break,
            Kind::TableAdded,
            "it gained a vptr, which callers do not expect in its objects",
        )
    } else if members.is_empty() {
        (Verdict::Compatible, Kind::ClassAdded, "new in this version")
    } else {
        (
            Verdict::CannotTell,
            Kind::TableAdded,
            "its table is new: either it gained a vptr, or the library just started using it",
        )
    };
    Some(Change::new(verdict, kind, &new.name, message.to_owned()))
}

pub(super) fn removal(
    before: &Surface,
    after: &Surface,
    old: &Class,
    visible: bool,
) -> Option<Change> {
    let functions =
        old.tables.iter().flat_map(|table| &table.entries).flat_map(|entry| &entry.needs);
    let members = old.mangled.iter().flat_map(|mangled| before.exports.members(mangled));
    let mut needed = old.needs.iter().chain(functions).chain(members);
    let (verdict, message) = match needed.find(|symbol| !after.exports.contains(symbol)) {
        Some(symbol) => {
            let lost = readable(symbol);
            (Verdict::Break, format!("its table is gone, and callers link to `{lost}`"))
        }
        None if matches!(old.tables[0].source, Source::Implementors { exported: true, .. }) => {
            return None;
        }
        None if !visible && !old.is_abstract() => return None,
        None if is_standard_cpp(&old.name) => {
            (Verdict::Compatible, "the library no longer uses this standard class".to_owned())
        }
        None => (
            Verdict::CannotTell,
            "its table is gone: either the class is, or the library just stopped using it"
                .to_owned(),
        ),
    };
    Some(Change::new(verdict, Kind::ClassRemoved, &old.name, message))
}
