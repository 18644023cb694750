//! Compares the C++ classes of two surfaces.

mod align;
mod bases;
mod slots;
mod symbols;

use rustc_hash::FxHashMap;

use super::surface::{Class, Source, Surface};
use super::{Change, Diff, Kind, Policy, Verdict};
use crate::analysis::words::listed;
use crate::demangle::demangle;
use crate::model::{Abi, ClassId, Name};
use crate::names::is_standard_cpp;

/// One class in both versions.
struct Pair<'s> {
    before: &'s Surface,
    after: &'s Surface,
    old: &'s Class,
    new: &'s Class,
    /// Whether callers may have derived from it.
    derivable: bool,
}

/// A change, with what it is about. A derived class that shows a change about the same thing as
/// its base has inherited it.
struct Finding {
    change: Change,
    subject: String,
}

impl Pair<'_> {
    fn finding(&self, verdict: Verdict, kind: Kind, subject: &str, message: String) -> Finding {
        let change = Change::new(verdict, kind, &self.old.name, message);
        Finding { change, subject: subject.to_owned() }
    }

    /// The verdict on a change that harms only callers who derive from the class.
    fn if_derived(&self) -> Verdict {
        if self.derivable { Verdict::Break } else { Verdict::Compatible }
    }

    fn findings(&self, unknown_returns: &mut bool) -> Vec<Finding> {
        if let (Some(old), Some(new)) = (self.old.abi, self.new.abi)
            && old != new
        {
            let entries = |abi| if abi == Abi::ItaniumRelative { "offsets" } else { "pointers" };
            let message = format!("its tables held {} and hold {}", entries(old), entries(new));
            return vec![self.finding(Verdict::Break, Kind::TableChanged, "", message)];
        }
        let mut findings = bases::compare(self);
        let breaks =
            |findings: &[Finding]| findings.iter().any(|f| f.change.verdict == Verdict::Break);
        // Once bases have moved, tables in the same place are no longer the same tables.
        if !breaks(&findings) {
            findings.extend(slots::compare(self, unknown_returns));
        }
        let lost = self.old.needs.iter().find(|symbol| !self.after.exports.contains(symbol));
        if lost.is_some() {
            // The whole class is hidden now, so its functions need no mention.
            findings.retain(|finding| finding.change.kind != Kind::SymbolRemoved);
        }
        findings.dedup_by(|a, b| a.change.message == b.change.message);
        if let Some(symbol) = lost.filter(|_| !breaks(&findings)) {
            let message =
                format!("callers link to `{}`, which is no longer exported", readable(symbol));
            findings.push(self.finding(Verdict::Break, Kind::SymbolRemoved, symbol, message));
        }
        findings
    }
}

fn readable(symbol: &str) -> String {
    demangle(symbol).unwrap_or_else(|| symbol.to_owned())
}

fn by_name(surface: &Surface) -> FxHashMap<&Name, &Class> {
    let named = surface.classes.iter().filter(|class| !class.is_local());
    let mut classes: FxHashMap<&Name, &Class> = FxHashMap::default();
    for class in named {
        let known = classes.entry(&class.name).or_insert(class);
        *known = std::cmp::max_by_key(class, *known, |class| (class.public, class.tables.len()));
    }
    classes
}

/// Which classes callers can see: those that say so, and their bases.
fn visible(surface: &Surface, policy: &Policy) -> Vec<bool> {
    let mut visible = vec![false; surface.classes.len()];
    for (index, class) in surface.classes.iter().enumerate() {
        if (class.public || policy.is_public(&class.name)) && !class.is_local() {
            visible[index] = true;
            class.subobjects.iter().flatten().for_each(|base| visible[base.class] = true);
        }
    }
    visible
}

pub(super) fn classes(before: &Surface, after: &Surface, policy: &Policy, diff: &mut Diff) {
    let (old_classes, new_classes) = (by_name(before), by_name(after));
    let visible = visible(before, policy);
    let counts = |class: &Class| !class.tables.is_empty() && !policy.ignores(&class.name);
    // Where in `diff.changes` each class has a change about each subject.
    let mut reported: FxHashMap<ClassId, FxHashMap<(Kind, String), usize>> = FxHashMap::default();
    let (mut unknown_returns, mut compared) = (false, 0);

    let (first_change, mut kept) = (diff.changes.len(), Vec::new());
    for (index, old) in (0..).map(ClassId).zip(&before.classes) {
        if !counts(old)
            || !old_classes.get(&old.name).is_some_and(|&class| std::ptr::eq(class, old))
        {
            continue;
        }
        // A standard library that is linked in and hidden is not the library's to keep stable.
        if !visible[index] && is_standard_cpp(&old.name) {
            continue;
        }
        if !visible[index] && old.private {
            diff.private_classes += 1;
            continue;
        }
        compared += usize::from(visible[index]);
        let new = new_classes.get(&old.name).filter(|new| !new.tables.is_empty());
        let Some(&new) = new else {
            let is_unseen = !visible[index] && after.stripped && !before.stripped;
            let removal = removal(before, after, old, visible[index]);
            match removal {
                Some(change) if is_unseen && change.verdict == Verdict::CannotTell => diff.limit(
                    "classes that are not exported: the new file is stripped, and does not show them all".to_owned(),
                ),
                _ => diff.changes.extend(removal),
            }
            continue;
        };
        if visible[index] {
            kept.push(old);
        }
        let derivable = !old.sealed && !policy.is_final(&old.name);
        let pair = Pair { before, after, old, new, derivable };
        let findings = if visible[index] {
            pair.findings(&mut unknown_returns)
        } else {
            pair.findings(&mut false).into_iter().filter_map(|f| hidden(old, f)).collect()
        };
        for Finding { change, subject } in findings {
            let topic = match change.kind {
                Kind::SlotAppended => (Kind::SlotInserted, subject),
                kind => (kind, subject),
            };
            let inherited = (old.subobjects.iter().flatten())
                .filter_map(|base| reported.get(&base.class)?.get(&topic).copied())
                .find(|&earlier| diff.changes[earlier].verdict >= change.verdict);
            match inherited {
                Some(earlier) => {
                    let heirs = &mut diff.changes[earlier].inherited_by;
                    if heirs.last() != Some(&old.name) {
                        heirs.push(old.name.clone());
                    }
                }
                None => {
                    reported.entry(index).or_default().insert(topic, diff.changes.len());
                    diff.changes.push(change);
                }
            }
        }
    }

    let lost = symbols::compare(before, after, &kept, policy, &diff.changes[first_change..]);
    diff.changes.extend(lost);

    for (name, class) in &new_classes {
        let old = old_classes.get(name).copied();
        if old.is_none_or(|old| old.tables.is_empty()) && class.public && counts(class) {
            diff.changes.extend(addition(before, old, class));
        }
    }
    diff.classes += compared;
    limits(before, after, policy, unknown_returns, diff);
}

/// What is left of a finding about a class that callers may or may not know.
fn hidden(class: &Class, mut finding: Finding) -> Option<Finding> {
    let change = &mut finding.change;
    if change.verdict == Verdict::Compatible
        || change.kind == Kind::UnnamedSlots && !class.is_abstract()
    {
        return None;
    }
    if change.kind != Kind::UnnamedSlots {
        change.message.push_str("; the class is not exported, so callers may not know it");
    }
    change.verdict = Verdict::CannotTell;
    Some(finding)
}

/// The change for a public class whose table is new.
fn addition(before: &Surface, old: Option<&Class>, new: &Class) -> Option<Change> {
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

fn removal(before: &Surface, after: &Surface, old: &Class, visible: bool) -> Option<Change> {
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

fn limits(
    before: &Surface,
    after: &Surface,
    policy: &Policy,
    unknown_returns: bool,
    diff: &mut Diff,
) {
    let has_cpp = before.exports.has_cpp || before.classes.iter().any(|class| !class.imported);
    let lacking = match (before.described, after.described) {
        (true, true) => None,
        (true, false) => Some("the new file has"),
        (false, true) => Some("the old file has"),
        (false, false) => Some("the files have"),
    };
    if unknown_returns {
        let cause = match lacking {
            Some(lacking) => format!("{lacking} no debug information"),
            None => "the debug information leaves out some classes".to_owned(),
        };
        diff.limit(format!("return types: the symbols do not give them all, and {cause}"));
    }
    if let Some(lacking) = lacking.filter(|_| has_cpp) {
        diff.limit(format!(
            "interfaces that the library only calls: it holds no table for them, and {lacking} no \
             debug information"
        ));
    }
    let opaque: Vec<&str> =
        before.opaque.iter().map(|name| &**name).filter(|name| !policy.ignores(name)).collect();
    if !opaque.is_empty() {
        diff.limit(format!(
            "classes that exported functions take or return, but the debug information does not \
             describe: {}",
            listed(opaque)
        ));
    }
    if before.incomplete || after.incomplete {
        diff.limit("whatever is in the parts of the files that could not be read".to_owned());
    }
}
