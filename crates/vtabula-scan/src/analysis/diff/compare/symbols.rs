//! The exported virtual functions that no slot points to: the destructors of an abstract class, the
//! one that subclasses call, and pure functions that have a body.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::diff::surface::{Class, Surface};
use crate::analysis::diff::{Change, Kind, Policy, Verdict};
use crate::demangle::{demangle, msvc};
use crate::model::Name;
use crate::names::{class_of, split_method};

/// A break for each class that lost such a function, unless `known` has one for it. `compared` are
/// the classes that callers see in both files.
pub(super) fn compare(
    before: &Surface,
    after: &Surface,
    compared: &[&Class],
    policy: &Policy,
    known: &[Change],
) -> Vec<Change> {
    let breaks = known.iter().filter(|change| change.verdict == Verdict::Break);
    let broken = breaks.flat_map(|it| it.inherited_by.iter().chain([&it.type_name]));
    let mut broken: FxHashSet<Name> = broken.cloned().collect();
    let compared: FxHashMap<&str, &Class> = compared.iter().map(|&it| (&*it.name, it)).collect();

    let mut changes = Vec::new();
    for symbol in before.exports.lost_in(&after.exports) {
        let Some(function) = demangle(symbol) else { continue };
        let Some(class) = class_of(&function).filter(|class| !policy.ignores(class)) else {
            continue;
        };
        let is_virtual = match compared.get(class) {
            _ if symbol.starts_with('?') => msvc::is_virtual(symbol),
            Some(class) => is_virtual(before, class, &function) && !class.never_calls(symbol),
            None => false,
        };
        if is_virtual && broken.insert(class.into()) {
            let message = format!("callers link to `{function}`, which is no longer exported");
            changes.push(Change::new(Verdict::Break, Kind::SymbolRemoved, &class.into(), message));
        }
    }
    changes
}

/// An Itanium symbol does not say, so it has to match a slot of its class.
fn is_virtual(surface: &Surface, class: &Class, function: &str) -> bool {
    let Some((_, wanted)) = split_method(function) else { return false };
    let entries = class.tables.iter().flat_map(|table| &table.entries);
    let methods = entries.map(|entry| &surface.methods[entry.method]);
    let mut signatures = methods.flat_map(|method| method.linked.iter().chain(&method.declared));
    signatures
        .any(|it| if wanted.starts_with('~') { it.is_destructor() } else { *it.text == *wanted })
}
