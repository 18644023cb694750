//! Compares a class's tables, slot by slot.

use super::align::align;
use super::{Finding, Pair, no_longer_exported};
use crate::analysis::diff::surface::{Entry, Signature, Source, Surface, Table};
use crate::analysis::diff::{Kind, SlotChange, Verdict};
use crate::analysis::words::count;
use crate::model::{Name, SlotKind};

pub(super) fn compare(pair: &Pair<'_>, unknown_returns: &mut bool) -> Vec<Finding> {
    let (old, new) = (&pair.old.tables, &pair.new.tables);
    let mut findings = Vec::new();
    let describe = |table: &Table| match &table.base {
        Some(base) => format!("the vptr for `{base}`"),
        None => "a vptr".to_owned(),
    };
    for (old, new) in old.iter().zip(new) {
        match (old.offset, new.offset) {
            (Some(before), Some(after)) if before != after => {
                let message = format!("{} moved from offset {before} to {after}", describe(old));
                findings.push(pair.finding(Verdict::Break, Kind::TableChanged, "", message));
            }
            _ if [old, new].iter().all(|table| is_covered(table)) => {}
            _ => findings.extend(Tables::new(pair, old, new).compare(unknown_returns)),
        }
    }
    // Of a class whose tables are not in the file, only the first is known.
    if old[0].source == Source::Emitted && new[0].source == Source::Emitted {
        for table in old.iter().skip(new.len()) {
            let message = format!("{} is gone", describe(table));
            findings.push(pair.finding(
                Verdict::Break,
                Kind::TableRemoved,
                &describe(table),
                message,
            ));
        }
        for table in new.iter().skip(old.len()) {
            let message =
                format!("{} is new, and old subclasses have no table for it", describe(table));
            findings.push(pair.finding(
                pair.if_derived(),
                Kind::TableAdded,
                &describe(table),
                message,
            ));
        }
    }
    findings
}

/// Whether all that is known of a table comes from a class that is compared itself.
fn is_covered(table: &Table) -> bool {
    matches!(table.source, Source::Implementors { exported: true, .. })
}

/// One version of a table.
struct Side<'s> {
    surface: &'s Surface,
    table: &'s Table,
    signatures: Vec<Option<&'s Signature>>,
}

impl<'s> Side<'s> {
    fn new(surface: &'s Surface, table: &'s Table, declared: bool) -> Self {
        let methods = table.entries.iter().map(|entry| &surface.methods[entry.method]);
        let signatures =
            methods.map(|m| if declared { m.declared.as_ref() } else { m.linked.as_ref() });
        Self { surface, table, signatures: signatures.collect() }
    }

    fn is_inferred(&self) -> bool {
        matches!(self.table.source, Source::Implementors { .. })
    }

    fn name(&self, slot: usize) -> String {
        match self.signatures[slot] {
            Some(signature) if signature.is_destructor() => format!("the {}", signature.text),
            Some(signature) => format!("`{}`", signature.text),
            None => "a function without a name".to_owned(),
        }
    }
}

struct Tables<'p, 's> {
    pair: &'p Pair<'s>,
    old: Side<'s>,
    new: Side<'s>,
    findings: Vec<Finding>,
}

impl<'p, 's> Tables<'p, 's> {
    fn new(pair: &'p Pair<'s>, old: &'s Table, new: &'s Table) -> Self {
        // Both sides must be spelled one way.
        let declared = [(pair.before, old), (pair.after, new)].iter().all(|(surface, table)| {
            table.entries.iter().all(|entry| surface.methods[entry.method].declared.is_some())
        });
        let (old, new) =
            (Side::new(pair.before, old, declared), Side::new(pair.after, new, declared));
        Self { pair, old, new, findings: Vec::new() }
    }

    fn slot(&self, old: Option<usize>, new: Option<usize>) -> SlotChange {
        let signature = (old.and_then(|slot| self.old.signatures[slot]))
            .or(new.and_then(|slot| self.new.signatures[slot]));
        SlotChange { name: signature.map(|signature| signature.text.clone()), old, new }
    }

    fn report(
        &mut self,
        mut verdict: Verdict,
        kind: Kind,
        slots: Vec<SlotChange>,
        mut message: String,
    ) {
        let shorter = self.old.signatures.len().min(self.new.signatures.len());
        let is_past_end =
            |slot: &SlotChange| slot.old.xor(slot.new).is_some_and(|at| at >= shorter);
        if (self.old.table.end_in_doubt || self.new.table.end_in_doubt)
            && slots.iter().any(is_past_end)
        {
            verdict = verdict.min(Verdict::CannotTell);
            message.push_str("; the files leave open where this table ends");
        }
        let inferred: Vec<(&[Name], bool)> = [self.old.table, self.new.table]
            .into_iter()
            .filter_map(|table| match &table.source {
                Source::Implementors { names, reliable, .. } => Some((&names[..], *reliable)),
                _ => None,
            })
            .collect();
        if let Some((names, _)) = inferred.first().filter(|_| kind != Kind::UnnamedSlots) {
            let common =
                names.iter().find(|name| inferred.iter().all(|side| side.0.contains(name)));
            message.push_str(&format!(" (seen in the table of `{}`)", common.unwrap_or(&names[0])));
            if common.is_none() || inferred.iter().any(|&(_, reliable)| !reliable) {
                verdict = verdict.min(Verdict::CannotTell);
            }
        }
        let subject: String = match kind {
            Kind::UnnamedSlots => {
                format!("{:?}", slots.iter().map(|slot| slot.old).collect::<Vec<_>>())
            }
            _ => slots.iter().filter_map(|slot| slot.name.as_deref()).collect(),
        };
        let mut finding = self.pair.finding(verdict, kind, &subject, message);
        finding.change.interface = self.old.table.base.clone();
        finding.change.slots = slots;
        self.findings.push(finding);
    }

    fn compare(mut self, unknown_returns: &mut bool) -> Vec<Finding> {
        let partners = align(&self.old.signatures, &self.new.signatures);
        let pairs: Vec<(usize, usize)> =
            partners.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?))).collect();
        self.check_order(&pairs);

        let last_old = pairs.last().map(|pair| pair.0);
        for slot in (0..partners.len()).filter(|&slot| partners[slot].is_none()) {
            self.removed(slot, Some(slot) > last_old);
        }
        let mut is_new = vec![true; self.new.signatures.len()];
        pairs.iter().for_each(|&(_, new)| is_new[new] = false);
        let last_new = is_new.iter().rposition(|is_new| !is_new);
        for slot in (0..is_new.len()).filter(|&slot| is_new[slot]) {
            self.added(slot, Some(slot) > last_new);
        }

        let mut unnamed = Vec::new();
        for &(old, new) in &pairs {
            let reported = self.findings.len();
            match (self.old.signatures[old], self.new.signatures[new]) {
                (Some(before), Some(after)) if before.text != after.text => {
                    self.replaced(old, new, before, after);
                }
                (Some(before), Some(_)) => {
                    *unknown_returns |= !before.is_destructor() && !self.check_return(old, new);
                }
                _ => unnamed.push(self.slot(Some(old), Some(new))),
            }
            if self.findings.len() == reported {
                self.check_function(old, new);
            }
        }
        // Slots that a base brought in are in the report on that base.
        let own = |slot: &SlotChange| {
            slot.old.is_some_and(|slot| self.old.is_inferred() || self.is_own(slot))
        };
        if unnamed.iter().any(own) {
            let message = format!(
                "no name for {} of {}: the functions are pure, hidden or folded together",
                unnamed.len(),
                count(pairs.len(), "slot"),
            );
            self.report(Verdict::CannotTell, Kind::UnnamedSlots, unnamed, message);
        }
        self.findings
    }

    /// Whether no base that the file has a table for brought in this old slot.
    fn is_own(&self, slot: usize) -> bool {
        let surface = self.old.surface;
        let class = surface.methods[self.old.table.entries[slot].method].class;
        std::ptr::eq(&surface.classes[class], self.pair.old)
    }

    fn check_order(&mut self, pairs: &[(usize, usize)]) {
        if pairs.is_sorted_by_key(|pair| pair.1) {
            return;
        }
        let mut places: Vec<usize> = pairs.iter().map(|pair| pair.1).collect();
        places.sort_unstable();
        let moved: Vec<(usize, usize)> = pairs
            .iter()
            .zip(places)
            .filter(|(pair, place)| pair.1 != *place)
            .map(|(pair, _)| *pair)
            .collect();
        let shown = moved
            .iter()
            .take(4)
            .map(|&(old, new)| format!("{} from slot {old} to {new}", self.old.name(old)));
        let mut message = format!("moved: {}", shown.collect::<Vec<_>>().join(", "));
        if moved.len() > 4 {
            message.push_str(&format!(" and {} more", moved.len() - 4));
        }
        let slots = moved.iter().map(|&(old, new)| self.slot(Some(old), Some(new))).collect();
        self.report(Verdict::Break, Kind::SlotsReordered, slots, message);
    }

    fn removed(&mut self, slot: usize, last: bool) {
        let name = self.old.name(slot);
        let needs = self.old.table.entries[slot].needs.as_deref();
        let is_kept = needs.is_some_and(|symbol| self.new.surface.exports.has_non_virtual(symbol));
        let is_named = self.new.signatures.iter().all(Option::is_some);
        let (kind, message) = if is_kept && is_named {
            (Kind::VirtualDropped, format!("{name} is no longer virtual; it had slot {slot}"))
        } else {
            (Kind::SlotRemoved, format!("slot {slot} is gone; it held {name}"))
        };
        let verdict =
            if last && self.old.is_inferred() { Verdict::CannotTell } else { Verdict::Break };
        self.report(verdict, kind, vec![self.slot(Some(slot), None)], message);
    }

    fn added(&mut self, slot: usize, last: bool) {
        let name = self.new.name(slot);
        let slots = vec![self.slot(None, Some(slot))];
        if !last {
            let message = format!("{name} is new at slot {slot}, ahead of old slots");
            return self.report(Verdict::Break, Kind::SlotInserted, slots, message);
        }
        let mut verdict = self.pair.if_derived();
        let mut message = format!("{name} is new at slot {slot}");
        if verdict == Verdict::Break {
            message.push_str(", past the end of the tables of old subclasses");
        }
        if self.new.is_inferred() {
            verdict = verdict.min(Verdict::CannotTell);
        }
        self.report(verdict, Kind::SlotAppended, slots, message);
    }

    /// Whether the old slot's function has a symbol that callers need, and that is gone.
    fn lost(&self, slot: usize) -> Option<&'s str> {
        let symbol = self.old.table.entries[slot].needs.as_deref()?;
        let is_lost = !self.new.surface.exports.contains(symbol);
        (is_lost && !self.pair.old.never_calls(symbol)).then_some(symbol)
    }

    fn replaced(&mut self, old: usize, new: usize, before: &Signature, after: &Signature) {
        let kind =
            if before.name() == after.name() { Kind::SignatureChanged } else { Kind::SlotReplaced };
        let mut message =
            format!("slot {old} was {} and is {}", self.old.name(old), self.new.name(new));
        let is_linked = self.old.table.entries[old].needs.is_some();
        // A new ABI tag stands for a new return type.
        let tagged = |signature: &Signature| signature.text.contains("[abi:");
        let same_call =
            before.parameters() == after.parameters() && tagged(before) == tagged(after);
        let verdict = if same_call && !is_linked && !before.is_destructor() {
            message.push_str(", which is harmless only if it does the same");
            Verdict::CannotTell
        } else {
            Verdict::Break
        };
        self.report(verdict, kind, vec![self.slot(Some(old), Some(new))], message);
    }

    /// Reports a change of return type. Returns whether the files give both types.
    fn check_return(&mut self, old: usize, new: usize) -> bool {
        let (before, after) = (self.old.surface, self.new.surface);
        let old_method = &before.methods[self.old.table.entries[old].method];
        let new_method = &after.methods[self.new.table.entries[new].method];
        let spellings = [
            (&old_method.declared, &new_method.declared),
            (&old_method.linked, &new_method.linked),
        ];
        let types = spellings.into_iter().find_map(|(old, new)| {
            old.as_ref()?.returns.as_ref().zip(new.as_ref()?.returns.as_ref())
        });
        let Some((was, is)) = types else { return false };
        let arguments = |spelling: &'s str| {
            spelling.find('<').zip(spelling.rfind('>')).and_then(|(a, b)| spelling.get(a..b))
        };
        let verdict = if was.shape != is.shape {
            Verdict::Break
        } else if arguments(&was.spelling) == arguments(&is.spelling) {
            return true;
        } else if before.compiler == after.compiler {
            Verdict::Break
        } else {
            Verdict::CannotTell
        };
        let message = format!(
            "{} returned `{}` and returns `{}`",
            self.old.name(old),
            was.spelling,
            is.spelling
        );
        self.report(verdict, Kind::ReturnChanged, vec![self.slot(Some(old), Some(new))], message);
        true
    }

    /// Looks at the function in a slot whose meaning has not changed.
    fn check_function(&mut self, old: usize, new: usize) {
        if self.old.is_inferred() || self.new.is_inferred() {
            return;
        }
        let (before, after): (&Entry, &Entry) =
            (&self.old.table.entries[old], &self.new.table.entries[new]);
        // GCC's DWARF does not tell a pure function from another, so only a table shows a body.
        let had_body = self.old.table.source == Source::Emitted
            && (before.kind == SlotKind::Method || before.kind.is_destructor());
        let (verdict, kind, message) = if had_body
            && matches!(after.kind, SlotKind::Pure | SlotKind::Deleted)
        {
            // Old subclasses of an abstract class keep the body, if they can still link to it.
            let harmless = self.pair.old.is_abstract()
                && self.lost(old).is_none()
                && after.kind == SlotKind::Pure;
            let state = if after.kind == SlotKind::Pure { "pure" } else { "deleted" };
            let message = format!("{} in slot {old} is now {state}", self.old.name(old));
            (if harmless { Verdict::Compatible } else { Verdict::Break }, Kind::MadePure, message)
        } else if let Some(symbol) = self.lost(old) {
            (Verdict::Break, Kind::SymbolRemoved, no_longer_exported(symbol))
        } else if let (Some(was), Some(is)) = (&before.function, &after.function)
            && was != is
            && before.kind == SlotKind::Method
        {
            (
                Verdict::Compatible,
                Kind::OverrideChanged,
                format!("slot {old} held `{was}` and holds `{is}`"),
            )
        } else {
            return;
        };
        self.report(verdict, kind, vec![self.slot(Some(old), Some(new))], message);
    }
}
