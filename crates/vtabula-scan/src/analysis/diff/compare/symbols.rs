//! The exported virtual functions that no slot points to: the destructors of an abstract class, the
//! one that subclasses call, and pure functions that have a body.

use rustc_hash::{FxHashMap, FxHashSet};

use super::no_longer_exported;
use crate::analysis::diff::surface::{Class, Surface};
use crate::analysis::diff::{Change, Kind, Policy, Verdict};
use crate::demangle::{demangle, msvc};
use crate::model::{Name, SlotKind};
use crate::names::{class_of, constructed_class, has_parameters, split_method};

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
            _ if symbol.starts_with('?') => Some(msvc::is_virtual(symbol)),
            Some(class) if !class.never_calls(symbol) => is_virtual(before, class, &function),
            _ => Some(false),
        };
        let (verdict, message) = match is_virtual {
            Some(true) if broken.insert(class.into()) => {
                (Verdict::Break, no_longer_exported(symbol))
            }
            None => (
                Verdict::CannotTell,
                format!("`{function}` is no longer exported, and may be a pure function's body"),
            ),
            _ => continue,
        };
        changes.push(Change::new(verdict, Kind::SymbolRemoved, &class.into(), message));
    }
    changes
}

/// An Itanium symbol does not say, so it has to match a slot of its class. `None` if it matches
/// none, and a pure slot has no name.
fn is_virtual(surface: &Surface, class: &Class, function: &str) -> Option<bool> {
    let Some((_, wanted)) = split_method(function) else { return Some(false) };
    let is_destructor = wanted.starts_with('~');
    let mut has_unnamed_pure = false;
    for entry in class.tables.iter().flat_map(|table| &table.entries) {
        let method = &surface.methods[entry.method];
        let mut signatures = method.linked.iter().chain(&method.declared).peekable();
        has_unnamed_pure |= entry.kind == SlotKind::Pure && signatures.peek().is_none();
        if signatures.any(|it| if is_destructor { it.is_destructor() } else { *it.text == *wanted })
        {
            return Some(true);
        }
    }
    let is_constructor = !is_destructor && constructed_class(function).is_some();
    if has_unnamed_pure && !is_constructor && has_parameters(function) { None } else { Some(false) }
}
