//! Weighs what the symbols of a table's functions say about its type and trait.
//!
//! The optimizer merges identical functions, and a local one that it merges away leaves no symbol.
//! A table can thus hold another type's function. What gives that away is the same function in
//! tables that cannot all be for one type; such a function has no say. One that has any other use
//! may owe its symbol to that use, so it counts only where others agree.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::{Evidence, FunctionKind};
use crate::Image;
use crate::find::functions::{Function, Functions};
use crate::find::references::References;
use crate::find::{extent, index_at};
use crate::image::SectionKind;
use crate::model::{Address, Name, Slot, SlotKind, Vtable};
use crate::names::unify;

const FN_TRAITS: [&str; 3] =
    ["core::ops::function::FnOnce", "core::ops::function::FnMut", "core::ops::function::Fn"];

/// The most slots that a closure's table has. Its methods are often one function.
const CLOSURE_SLOTS: usize = 6;

/// The function in one slot.
#[derive(Clone, Default)]
pub(super) struct Witness {
    /// What each of its symbols says.
    pub names: Rc<[(Rc<Function>, Evidence)]>,
    /// Whether it also stands for a function whose symbol is lost.
    pub is_merged: bool,
    /// Whether the optimizer may have kept its symbol for another use than this one.
    is_doubtful: bool,
    is_method: bool,
}

impl Witness {
    /// A function with more names than this tells nothing.
    pub const MOST_NAMES: usize = 32;

    fn is_sure(&self) -> bool {
        !self.is_merged && !self.is_doubtful
    }

    fn evidence(&self) -> impl Iterator<Item = &Evidence> + Clone {
        let names = if self.names.len() > Self::MOST_NAMES { &[] } else { &self.names[..] };
        names.iter().map(|(_, evidence)| evidence)
    }

    fn types(&self) -> impl Iterator<Item = &str> + Clone {
        self.evidence().filter_map(|evidence| evidence.of_type.as_deref())
    }

    fn names_type(&self, name: &str) -> bool {
        self.types().any(|said| unify(said, name))
    }

    fn allows_type(&self, name: &str) -> bool {
        self.names_type(name)
            || self.evidence().any(|e| e.of_type.is_none() && e.kind != FunctionKind::Other)
    }

    fn names_trait(&self, name: &str) -> bool {
        self.evidence().any(|said| said.of_trait.as_deref().map(without_arguments) == Some(name))
    }
}

fn without_arguments(path: &str) -> &str {
    path.split('<').next().unwrap_or(path)
}

/// The most specific of `names`, if they can all be one.
fn sole<'n>(names: impl Iterator<Item = &'n str> + Clone) -> Option<&'n str> {
    let holes = |name: &str| name.match_indices('_').count();
    let best = names.clone().min_by_key(|name| (std::cmp::Reverse(name.len()), holes(name)))?;
    names.into_iter().all(|name| unify(name, best)).then_some(best)
}

pub(super) struct Witnesses {
    /// For each table, one per slot.
    tables: Vec<Vec<Witness>>,
    /// The methods seen of each trait that has an `impl`.
    methods: FxHashMap<String, FxHashSet<String>>,
    is_optimized: bool,
}

impl Witnesses {
    pub fn gather(
        image: &Image<'_>,
        functions: &mut Functions<'_, '_>,
        references: &References,
        tables: &[Vtable],
    ) -> Self {
        let merged = merged_functions(image, tables);
        let is_optimized = !has_unoptimized_code(image);
        let doubtful = if is_optimized {
            used_elsewhere(image, references, tables)
        } else {
            Default::default()
        };
        let mut cache = FxHashMap::default();
        let testify = |f: &Rc<Function>| (f.clone(), Evidence::new(&f.symbol, &f.name));
        let mut witness = |slot: &Slot| {
            let target = slot.target.filter(|_| slot.kind.is_function());
            let names = match (&slot.symbol, target) {
                (Some(symbol), _) => Rc::new([testify(&Rc::new(Function::new(symbol)))]) as Rc<[_]>,
                (None, Some(target)) => Rc::clone(cache.entry(target).or_insert_with(|| {
                    functions.at(target).functions.iter().map(testify).collect()
                })),
                (None, None) => Rc::default(),
            };
            let is_merged = target.is_some_and(|target| merged.contains(&target));
            let is_doubtful = target.is_some_and(|target| doubtful.contains(&target));
            Witness { names, is_merged, is_doubtful, is_method: slot.kind == SlotKind::Method }
        };
        let tables: Vec<Vec<_>> =
            tables.iter().map(|table| table.slots.iter().map(&mut witness).collect()).collect();

        let mut methods = FxHashMap::<_, FxHashSet<_>>::default();
        for kind in [FunctionKind::Method, FunctionKind::Provided] {
            let sure = tables.iter().flatten().filter(|witness| witness.names.len() == 1);
            for evidence in sure.flat_map(Witness::evidence).filter(|e| e.kind == kind) {
                let (Some(of_trait), Some(method)) = (&evidence.of_trait, &evidence.method) else {
                    continue;
                };
                let of_trait = without_arguments(of_trait);
                if kind == FunctionKind::Method || methods.contains_key(of_trait) {
                    methods.entry(of_trait.to_owned()).or_default().insert(method.clone());
                }
            }
        }
        Self { tables, methods, is_optimized }
    }

    pub fn of(&self, table: usize) -> &[Witness] {
        &self.tables[table]
    }

    /// A table's type and trait, as far as they are settled.
    pub fn verdict(&self, table: usize) -> (Option<Name>, Option<Name>) {
        let [drop, _, _, entries @ ..] = self.of(table) else { return (None, None) };
        let of_type = self.type_of(drop, entries);
        let of_trait = self.trait_of(entries, of_type);
        (of_type.map(Into::into), of_trait.map(Into::into))
    }

    /// Whether a table with this many entries has room for all that the witness's trait has.
    fn has_room(&self, evidence: &Evidence, entries: usize) -> bool {
        let methods =
            evidence.of_trait.as_deref().and_then(|t| self.methods.get(without_arguments(t)));
        methods.is_none_or(|methods| methods.len() <= entries)
    }

    fn type_of<'w>(&self, drop: &'w Witness, entries: &'w [Witness]) -> Option<&'w str> {
        // Closures are often alike, and so are the pointer-sized integers and their twins.
        let is_telling = |evidence: &Evidence| {
            let is_alike = evidence.kind == FunctionKind::Closure
                || matches!(evidence.of_type.as_deref(), Some("u64" | "usize" | "i64" | "isize"));
            evidence.of_type.is_some()
                && self.has_room(evidence, entries.len())
                && !(self.is_optimized && is_alike)
        };
        let is_voter =
            |witness: &&Witness| !witness.is_merged && witness.evidence().any(is_telling);
        let voters: Vec<_> = entries.iter().filter(is_voter).take(Witness::MOST_NAMES).collect();
        let votes = |name: &str| voters.iter().filter(|voter| voter.names_type(name)).count();
        let candidates =
            voters.iter().flat_map(|voter| voter.types()).take(2 * Witness::MOST_NAMES);
        let candidates: Vec<_> = candidates.map(|name| (name, votes(name))).collect();
        let most = candidates.iter().map(|&(_, votes)| votes).max().unwrap_or(0);
        let leaders = candidates.iter().filter(|&&(_, votes)| votes == most).map(|&(name, _)| name);
        let agrees_with_drop = |name: &&str| drop.types().next().is_none() || drop.names_type(name);
        let elected = match most {
            _ if 2 * most <= voters.len() => None,
            1 => sole(leaders.filter(agrees_with_drop)),
            _ => sole(leaders.clone()).or_else(|| sole(leaders.filter(agrees_with_drop))),
        };
        let is_confirmed = |name: &&str| {
            let mut all = voters.iter().copied().chain([drop]);
            all.any(|witness| !witness.is_doubtful && witness.names_type(name))
        };
        let elected = elected.filter(is_confirmed);
        // Only drop glue has a legacy symbol with the type's arguments, but it is merged the most.
        let exact = sole(drop.types()).filter(|_| !self.is_optimized && !drop.is_merged);
        exact
            .filter(|name| entries.iter().all(|e| e.names.is_empty() || e.allows_type(name)))
            .or(elected)
    }

    /// A trait's own methods come last, after those of its supertraits.
    fn trait_of(&self, entries: &[Witness], of_type: Option<&str>) -> Option<String> {
        let last = entries.iter().rfind(|entry| entry.is_method || !entry.names.is_empty())?;
        if !std::ptr::eq(last, entries.last()?) {
            return None;
        }
        if let Some(callable) = fn_trait(entries) {
            return Some(callable);
        }
        let is_credible = |evidence: &&Evidence| {
            let is_known = |name: &str| self.methods.contains_key(name) || !self.is_optimized;
            evidence.of_type.as_deref().zip(of_type).is_none_or(|(said, known)| unify(said, known))
                && self.has_room(evidence, entries.len())
                && (evidence.kind == FunctionKind::Method
                    || evidence.of_trait.as_deref().is_some_and(is_known))
        };
        let traits = |witness: &'_ Witness| -> Option<String> {
            let said = witness.evidence().filter(is_credible).filter_map(|e| e.of_trait.as_deref());
            sole(said).map(Into::into)
        };
        if let Some(name) = traits(last).filter(|_| last.is_sure()) {
            return Some(name);
        }
        // Failing the last method, the trait whose methods fill exactly the end of the table.
        entries.iter().rev().take(Witness::MOST_NAMES).filter_map(traits).find(|name| {
            let path = without_arguments(name);
            let count = self.methods.get(path).map_or(0, FxHashSet::len);
            let (before, own) = entries.split_at(entries.len().saturating_sub(count));
            let support = own.iter().filter(|entry| entry.names_trait(path));
            let distinct: FxHashSet<_> = support.clone().map(|e| Rc::as_ptr(&e.names)).collect();
            let starts_here = |previous: &Witness| !previous.is_method || previous.is_sure();
            distinct.len() * 2 > count.max(2)
                && support.into_iter().any(Witness::is_sure)
                && before.last().is_none_or(starts_here)
                && !before.iter().any(|entry| entry.names_trait(path))
        })
    }
}

/// The tables of `FnOnce`, `FnMut` and `Fn` start with `call_once`, and have one to three methods.
fn fn_trait(entries: &[Witness]) -> Option<String> {
    let (first, others) = entries.split_first()?;
    let is_call = |entry: &Witness| {
        entry.evidence().any(|evidence| evidence.kind == FunctionKind::Closure)
            || FN_TRAITS.iter().any(|name| entry.names_trait(name))
    };
    let said = sole(first.evidence().filter_map(|evidence| evidence.of_trait.as_deref()))?;
    let arguments = said.strip_prefix(FN_TRAITS[0]).filter(|_| others.iter().all(is_call))?;
    let arguments = if first.is_merged { "" } else { arguments };
    Some(format!("{}{arguments}", FN_TRAITS.get(others.len())?))
}

/// The functions that are in tables which cannot all be for one type: their layouts differ, one
/// of them has it for two methods, or
/// they are for one trait although the function is local, so that they are of one codegen unit.
fn merged_functions(image: &Image<'_>, tables: &[Vtable]) -> FxHashSet<Address> {
    let (mut merged, mut layouts, mut positions) =
        (FxHashSet::default(), FxHashMap::default(), FxHashSet::default());
    for table in tables {
        let layout = (table.size, table.align, table.slots[0].target.is_some());
        let mut in_table = FxHashSet::default();
        let last = table.slots.last().and_then(|slot| slot.target);
        for slot in table.slots.iter().filter(|slot| slot.kind.is_function()) {
            let Some(target) = slot.target else { continue };
            // Tables for different traits share their drop glue, whatever their length.
            let position = (target, slot.offset, table.bytes, last.filter(|_| slot.offset == 0));
            if *layouts.entry(target).or_insert(layout) != layout
                || !in_table.insert(target)
                    && slot.kind == SlotKind::Method
                    && table.slots.len() > CLOSURE_SLOTS
                || !positions.insert(position) && is_local(image, target)
            {
                merged.insert(target);
            }
        }
    }
    merged
}

/// The named methods that are used outside `tables`, which are in order, and the local functions
/// that are in several slots. A supertrait's table repeats its subtrait's, and so does not count.
fn used_elsewhere(
    image: &Image<'_>,
    references: &References,
    tables: &[Vtable],
) -> FxHashSet<Address> {
    let targets = |kind| {
        let slots = tables.iter().flat_map(|table| &table.slots);
        slots.filter(move |slot| slot.kind == kind).filter_map(|slot| slot.target)
    };
    let supertraits: FxHashSet<_> = targets(SlotKind::Supertrait).collect();
    let (mut seen, mut used) = (FxHashSet::default(), FxHashSet::default());
    let independent = tables.iter().filter(|table| !supertraits.contains(&table.location));
    let slots = independent.flat_map(|table| &table.slots).filter_map(|slot| slot.target);
    used.extend(slots.filter(|&target| !seen.insert(target) && is_local(image, target)));

    let is_named = |&method: &Address| image.symbols_at(method).next().is_some();
    let methods: FxHashSet<_> = targets(SlotKind::Method).filter(is_named).collect();
    used.extend(methods.intersection(&references.used_functions));
    let sections = image.sections().iter().filter(|section| section.kind != SectionKind::Metadata);
    for (place, pointer) in sections.flat_map(|section| image.pointers_in(section.range.clone())) {
        let method = pointer.address.filter(|target| methods.contains(target));
        used.extend(method.filter(|_| index_at(tables, place, extent).is_none()));
    }
    used
}

fn is_local(image: &Image<'_>, function: Address) -> bool {
    image.symbols_at(function).next().is_some_and(|symbol| symbol.local)
}

/// Whether the image has functions that the optimizer always inlines.
fn has_unoptimized_code(image: &Image<'_>) -> bool {
    image.symbols().iter().any(|symbol| {
        let name = symbol.name;
        name.contains("8Argument") && name.contains("new_d")
            || name.contains("$LP$$RP$$u20$as$u20$std..process..Termination")
    })
}
