//! Compares the C++ classes of two surfaces.

mod align;
mod bases;
mod limits;
mod presence;
mod slots;
mod symbols;

use rustc_hash::FxHashMap;

use super::surface::{Class, Surface};
use super::{Change, Diff, Kind, Policy, Verdict};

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
            let message = no_longer_exported(symbol);
            findings.push(self.finding(Verdict::Break, Kind::SymbolRemoved, symbol, message));
        }
        findings
    }
}

fn readable(symbol: &str) -> String {
    demangle(symbol).unwrap_or_else(|| symbol.to_owned())
}

fn no_longer_exported(symbol: &str) -> String {
    format!("callers link to `{}`, which is no longer exported", readable(symbol))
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
    let is_compared = |class: &Class| !class.tables.is_empty() && !policy.ignores(&class.name);
    let mut reported = Reported::default();
    let (mut unknown_returns, mut compared) = (false, 0);

    let (first_change, mut kept) = (diff.changes.len(), Vec::new());
    for (index, old) in (0..).map(ClassId).zip(&before.classes) {
        if !is_compared(old)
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
            let removal = presence::removal(before, after, old, visible[index]);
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
            pair.findings(&mut false).into_iter().filter_map(|f| as_unexported(old, f)).collect()
        };
        for finding in findings {
            reported.add(index, old, finding, &mut diff.changes);
        }
    }
    let lost = symbols::compare(before, after, &kept, policy, &diff.changes[first_change..]);
    diff.changes.extend(lost);

    for (name, class) in &new_classes {
        let old = old_classes.get(name).copied();
        if old.is_none_or(|old| old.tables.is_empty()) && class.public && is_compared(class) {
            diff.changes.extend(presence::addition(before, old, class));
        }
    }
    diff.classes += compared;
    limits::add(before, after, policy, unknown_returns, diff);
}

/// Where in the list of changes each class has a change about each subject.
#[derive(Default)]
struct Reported(FxHashMap<ClassId, FxHashMap<(Kind, String), usize>>);

impl Reported {
    /// Adds a finding to `changes`. If a base has the same one, the class is only named there.
    fn add(&mut self, id: ClassId, class: &Class, finding: Finding, changes: &mut Vec<Change>) {
        let Finding { change, subject } = finding;
        // What a base appends is an insertion in the tables of its subclasses.
        let topic = match change.kind {
            Kind::SlotAppended => (Kind::SlotInserted, subject),
            kind => (kind, subject),
        };
        let inherited = (class.subobjects.iter().flatten())
            .filter_map(|base| self.0.get(&base.class)?.get(&topic).copied())
            .find(|&earlier| changes[earlier].verdict >= change.verdict);
        if let Some(earlier) = inherited {
            let subclasses = &mut changes[earlier].inherited_by;
            if subclasses.last() != Some(&class.name) {
                subclasses.push(class.name.clone());
            }
        } else {
            self.0.entry(id).or_default().insert(topic, changes.len());
            changes.push(change);
        }
    }
}

/// What is left of a finding about a class that callers may or may not know.
fn as_unexported(class: &Class, mut finding: Finding) -> Option<Finding> {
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
