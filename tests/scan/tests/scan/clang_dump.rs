//! The oracle for C++: clang's dump of the tables that it lays out.

use std::collections::BTreeSet;

use scan_tests::{Target, Workshop};
use vtabula_scan::Model;
use vtabula_scan::model::{Abi, Adjustment, Slot, SlotKind, Vtable};

#[derive(Debug)]
pub struct Dumped {
    class: String,
    /// Set for a construction vtable.
    base: Option<String>,
    entries: Vec<Entry>,
}

#[derive(Debug, Default)]
struct Entry {
    text: String,
    this: Adjustment,
    result: Option<Adjustment>,
}

/// What a binary can still tell.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Everything,
    /// Functions have no names.
    Stripped,
    /// vbase and vcall offsets look alike.
    NoRtti,
}

pub fn dump(workshop: &Workshop, target: Target, source: &str, flags: &str) -> Vec<Dumped> {
    let triple = target.triple();
    let text = workshop.run(&format!(
        "clang++-19 -w --target={triple} {flags} -S -emit-llvm {source} -o dump.ll -Xclang -fdump-vtable-layouts"
    ));
    let titles = ["Vtable for", "VFTable for", "Construction vtable for"];
    let start = |block: &str| titles.iter().filter_map(|title| block.find(title)).min();
    // Construction vtables are laid out, and dumped, more than once.
    let blocks: BTreeSet<_> =
        text.split("\n\n").filter_map(|block| Some(&block[start(block)?..])).collect();
    let tables: Vec<_> = blocks.into_iter().filter_map(parse).collect();
    assert!(!tables.is_empty());
    tables
}

fn parse(block: &str) -> Option<Dumped> {
    let (title, body) = block.split_once('\n')?;
    let quoted: Vec<_> = title.split('\'').skip(1).step_by(2).collect();
    let base = title.starts_with("Construction").then(|| quoted[0].to_owned());
    let mut entries: Vec<Entry> = Vec::new();
    for line in body.lines().map(str::trim) {
        if let Some((_, text)) = line.split_once(" | ") {
            entries.push(Entry { text: text.into(), ..Entry::default() });
        } else if line.starts_with("[this adjustment") {
            entries.last_mut()?.this = adjustment(line);
        } else if line.starts_with("[return adjustment") {
            entries.last_mut()?.result = Some(adjustment(line));
        } else if line.starts_with("vboffset") {
            entries.last_mut()?.this.fixed = adjustment(line).fixed;
        }
    }
    entries.retain(|entry| !(title.starts_with("VFTable") && entry.text.ends_with(" RTTI")));
    // For MSVC, clang emits no further thunk in a table once a pure function would need one.
    let is_pure_thunk =
        |entry: &Entry| entry.kind() == SlotKind::Pure && entry.this != Adjustment::default();
    if let Some(first) =
        entries.iter().position(is_pure_thunk).filter(|_| title.starts_with("VFTable"))
    {
        entries[first..].iter_mut().for_each(|entry| entry.this = Adjustment::default());
    }
    Some(Dumped { class: (*quoted.last()?).into(), base, entries })
}

fn adjustment(line: &str) -> Adjustment {
    let number = |part: &str| part.split([' ', ']']).find_map(|word| word.parse().ok());
    let part = |label: &str| line.split(',').find(|part| part.contains(label)).and_then(number);
    let virtual_offset = part("offset offset").or(part("vtordisp"));
    Adjustment { fixed: part("non-virtual").unwrap_or(0), virtual_offset }
}

impl Entry {
    fn kind(&self) -> SlotKind {
        let kinds = [
            ("vbase_offset", SlotKind::VbaseOffset),
            ("vcall_offset", SlotKind::VcallOffset),
            ("offset_to_top", SlotKind::OffsetToTop),
            (" RTTI", SlotKind::Rtti),
            ("[unused]", SlotKind::Vacant),
            ("[pure]", SlotKind::Pure),
            ("[deleted]", SlotKind::Deleted),
            ("[complete]", SlotKind::CompleteDestructor),
            ("deleting]", SlotKind::DeletingDestructor),
        ];
        let known = kinds.into_iter().find(|(label, _)| self.text.contains(label));
        known.map_or(SlotKind::Method, |(_, kind)| kind)
    }

    fn is_told_by(&self, slot: &Slot, abi: Abi, target: Target, detail: Detail) -> bool {
        let kind = self.kind();
        let is_gcc = matches!(target, Target::Gcc(_));
        match (kind, slot.kind) {
            (SlotKind::Rtti, found) => found == kind,
            (SlotKind::VbaseOffset | SlotKind::VcallOffset | SlotKind::OffsetToTop, found) => {
                let value = self.text.split(['(', ')']).nth(1).and_then(|n| n.parse().ok());
                slot.value == value
                    && (found == kind || found == SlotKind::Offset && detail == Detail::NoRtti)
            }
            // GCC leaves out the destructors that cannot be called, and fills some unused slots.
            (_, SlotKind::Vacant) if is_gcc && self.text.contains('~') => true,
            (SlotKind::Vacant, found) if is_gcc => found.is_function(),
            (SlotKind::Deleted | SlotKind::Vacant, SlotKind::Pure) => abi != Abi::Itanium,
            // MSVC's dump does not mark deleted functions.
            (SlotKind::Method, SlotKind::Pure) => abi == Abi::Msvc && self.text.contains("copy"),
            (SlotKind::Pure | SlotKind::Deleted | SlotKind::Vacant, found) => found == kind,
            (_, found) if detail == Detail::Stripped => {
                let adjusts_right = |fixed| abi == Abi::Msvc || fixed == self.this.fixed;
                (found == kind || found == SlotKind::Method)
                    && slot.target.is_some()
                    && slot.thunk.as_ref().is_none_or(|thunk| adjusts_right(thunk.this.fixed))
            }
            (_, found) => {
                let name = slot.name.as_deref().unwrap_or("?");
                let thunk = slot.thunk.as_deref().copied().unwrap_or_default();
                found == kind
                    && (kind.is_destructor() || self.text.ends_with(name))
                    && thunk.this == self.this
                    // MSVC's symbols do not hold the adjustment of the result.
                    && (abi == Abi::Msvc || thunk.result == self.result)
            }
        }
    }
}

/// Asserts that the model has exactly the dumped tables, entry by entry.
pub fn assert_matches(
    model: &Model,
    dumped: &[Dumped],
    target: Target,
    detail: Detail,
    what: &str,
) {
    assert_eq!(model.problems, [""; 0], "{what}");
    let is_runtime = |table: &&Vtable| {
        let name = table.type_name.as_deref().unwrap_or_default();
        name.starts_with("std::") || name.starts_with("__")
    };
    let mut left: Vec<_> = model.vtables.iter().filter(|table| !is_runtime(table)).collect();
    for expected in dumped {
        let is_namesake = |table: &Vtable| {
            let base = table.interface.as_deref().filter(|_| table.construction);
            table.type_name.as_deref() == Some(&expected.class) && base == expected.base.as_deref()
        };
        let is_match = |table: &&Vtable| {
            // Only clang starts the construction vtable of a virtual base with vcall offsets.
            let may_lack = table.construction && matches!(target, Target::Gcc(_));
            let is_extra = |entry: &&Entry| entry.kind() == SlotKind::VcallOffset && may_lack;
            let extra = expected.entries.iter().take_while(is_extra).count();
            let missing = expected.entries.len().checked_sub(table.slots.len());
            is_namesake(table)
                && missing.is_some_and(|missing| missing == 0 || missing == extra)
                && (expected.entries.iter().rev().zip(table.slots.iter().rev()))
                    .all(|(entry, slot)| entry.is_told_by(slot, table.abi, target, detail))
        };
        let Some(index) = left.iter().position(is_match) else {
            let wanted: String = (expected.entries.iter())
                .map(|entry| {
                    format!("{} {:?}; ", entry.text, (entry.this.fixed, entry.this.virtual_offset))
                })
                .collect();
            let found: String =
                left.iter().filter(|t| is_namesake(t)).map(|t| describe(t)).collect();
            panic!(
                "{what}, {target:?}: {:?} in {}\n{wanted}\nis not among\n{found}",
                expected.base, expected.class
            );
        };
        left.remove(index);
    }
    let extra: String = left.into_iter().map(describe).collect();
    assert!(extra.is_empty(), "{what}, {target:?}: clang knows nothing of\n{extra}");
}

fn describe(table: &Vtable) -> String {
    let line = |slot: &Slot| {
        let content =
            slot.value.map_or(slot.name.as_deref().unwrap_or("?").into(), |n| n.to_string());
        let thunk = slot
            .thunk
            .as_ref()
            .map(|thunk| format!(" {:?}", (thunk.this.fixed, thunk.this.virtual_offset)));
        format!("{:?} {content}{}; ", slot.kind, thunk.unwrap_or_default())
    };
    let slots: String = table.slots.iter().map(line).collect();
    format!("{:?} in {:?} at {:#x}: {slots}\n", table.interface, table.type_name, table.address)
}
