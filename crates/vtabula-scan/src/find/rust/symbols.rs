//! Weighs what the symbols of a table's functions say about its type and trait.
//!
//! The optimizer merges identical functions, and a local one that it merges away leaves no symbol.
//! A table can thus hold another type's function. What gives that away is the same function in
//! tables that cannot all be for one type; such a function is ignored. One that has any other use
//! may owe its symbol to that use, so it counts only where others agree.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::{Evidence, FunctionKind};
use super::merging::{has_unoptimized_code, merged_functions, used_elsewhere};
use crate::Image;
use crate::find::functions::{Function, Functions};
use crate::find::references::References;
use crate::model::{Name, Slot, SlotKind, Vtable};
use crate::names::unify;

const FN_TRAITS: [&str; 3] =
    ["core::ops::function::FnOnce", "core::ops::function::FnMut", "core::ops::function::Fn"];

/// What the symbols tell of the function in one slot.
#[derive(Clone, Default)]
pub(super) struct SlotSymbols {
    /// What each of its symbols says.
    pub names: Rc<[(Rc<Function>, Evidence)]>,
    /// Whether it also stands for a function whose symbol is lost.
    pub is_merged: bool,
    /// Whether the optimizer may have kept its symbol for another use than this one.
    is_doubtful: bool,
    is_method: bool,
}

impl SlotSymbols {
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
        self.evidence().any(|said| said.of_trait.as_deref().map(trait_path) == Some(name))
    }
}

fn trait_path(path: &str) -> &str {
    path.split('<').next().unwrap_or(path)
}

/// The most specific of `names`, if they can all be one.
fn sole<'n>(names: impl Iterator<Item = &'n str> + Clone) -> Option<&'n str> {
    let holes = |name: &str| name.match_indices('_').count();
    let best = names.clone().min_by_key(|name| (std::cmp::Reverse(name.len()), holes(name)))?;
    names.into_iter().all(|name| unify(name, best)).then_some(best)
}

pub(super) struct TableSymbols {
    /// For each table, one per slot.
    tables: Vec<Vec<SlotSymbols>>,
    /// The methods seen of each trait that has an `impl`.
    methods: FxHashMap<String, FxHashSet<String>>,
    is_optimized: bool,
}

impl TableSymbols {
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
        let with_evidence = |f: &Rc<Function>| (f.clone(), Evidence::new(&f.symbol, &f.name));
        let mut symbols_of = |slot: &Slot| {
            let target = slot.target.filter(|_| slot.kind.is_function());
            let names = match (&slot.symbol, target) {
                (Some(symbol), _) => {
                    Rc::new([with_evidence(&Rc::new(Function::new(symbol)))]) as Rc<[_]>
                }
                (None, Some(target)) => Rc::clone(cache.entry(target).or_insert_with(|| {
                    functions.at(target).functions.iter().map(with_evidence).collect()
                })),
                (None, None) => Rc::default(),
            };
            let is_merged = target.is_some_and(|target| merged.contains(&target));
            let is_doubtful = target.is_some_and(|target| doubtful.contains(&target));
            SlotSymbols { names, is_merged, is_doubtful, is_method: slot.kind == SlotKind::Method }
        };
        let tables: Vec<Vec<_>> =
            tables.iter().map(|table| table.slots.iter().map(&mut symbols_of).collect()).collect();

        let mut methods = FxHashMap::<_, FxHashSet<_>>::default();
        for kind in [FunctionKind::Method, FunctionKind::Provided] {
            let sure = tables.iter().flatten().filter(|symbols| symbols.names.len() == 1);
            for evidence in sure.flat_map(SlotSymbols::evidence).filter(|e| e.kind == kind) {
                let (Some(of_trait), Some(method)) = (&evidence.of_trait, &evidence.method) else {
                    continue;
                };
                let of_trait = trait_path(of_trait);
                if kind == FunctionKind::Method || methods.contains_key(of_trait) {
                    methods.entry(of_trait.to_owned()).or_default().insert(method.clone());
                }
            }
        }
        Self { tables, methods, is_optimized }
    }

    pub fn of(&self, table: usize) -> &[SlotSymbols] {
        &self.tables[table]
    }

    /// A table's type and trait, as far as they are settled.
    pub fn type_and_trait(&self, table: usize) -> (Option<Name>, Option<Name>) {
        let [drop, _, _, entries @ ..] = self.of(table) else { return (None, None) };
        let of_type = self.type_of(drop, entries);
        let of_trait = self.trait_of(entries, of_type);
        (of_type.map(Into::into), of_trait.map(Into::into))
    }

    /// Whether a table with this many entries has room for all the methods of the trait in
    /// `evidence`.
    fn has_room(&self, evidence: &Evidence, entries: usize) -> bool {
        let methods = evidence.of_trait.as_deref().and_then(|t| self.methods.get(trait_path(t)));
        methods.is_none_or(|methods| methods.len() <= entries)
    }

    fn type_of<'w>(&self, drop: &'w SlotSymbols, entries: &'w [SlotSymbols]) -> Option<&'w str> {
        self.type_of_drop_glue(drop, entries).or_else(|| self.type_of_most_methods(drop, entries))
    }

    /// Only drop glue has a legacy symbol with the type's arguments. The optimizer merges it more
    /// than any other function, so it is trusted only in unoptimized code.
    fn type_of_drop_glue<'w>(
        &self,
        drop: &'w SlotSymbols,
        entries: &[SlotSymbols],
    ) -> Option<&'w str> {
        if self.is_optimized || drop.is_merged {
            return None;
        }
        let name = sole(drop.types())?;
        let agrees = |entry: &SlotSymbols| entry.names.is_empty() || entry.allows_type(name);
        entries.iter().all(agrees).then_some(name)
    }

    /// Whether `evidence` tells the type of a table with this many entries.
    fn identifies_type(&self, evidence: &Evidence, entries: usize) -> bool {
        // Closures are often alike, and so are the pointer-sized integers and their twins.
        let is_often_merged = evidence.kind == FunctionKind::Closure
            || matches!(evidence.of_type.as_deref(), Some("u64" | "usize" | "i64" | "isize"));
        evidence.of_type.is_some()
            && self.has_room(evidence, entries)
            && !(self.is_optimized && is_often_merged)
    }

    /// The type that more than half of the methods name, of those that name any.
    fn type_of_most_methods<'w>(
        &self,
        drop: &'w SlotSymbols,
        entries: &'w [SlotSymbols],
    ) -> Option<&'w str> {
        let is_voter = |entry: &&SlotSymbols| {
            !entry.is_merged && entry.evidence().any(|it| self.identifies_type(it, entries.len()))
        };
        let voters: Vec<_> =
            entries.iter().filter(is_voter).take(SlotSymbols::MOST_NAMES).collect();
        let votes_for = |name: &str| voters.iter().filter(|voter| voter.names_type(name)).count();
        let candidates: Vec<_> = voters
            .iter()
            .flat_map(|voter| voter.types())
            .take(2 * SlotSymbols::MOST_NAMES)
            .map(|name| (name, votes_for(name)))
            .collect();
        let most_votes = candidates.iter().map(|&(_, votes)| votes).max()?;
        if 2 * most_votes <= voters.len() {
            return None;
        }

        let leaders =
            candidates.iter().filter(|&&(_, votes)| votes == most_votes).map(|&(name, _)| name);
        let agrees_with_drop = |name: &&str| drop.types().next().is_none() || drop.names_type(name);
        // The drop glue breaks a tie, and can overrule a single vote.
        let winner = match sole(leaders.clone()) {
            Some(winner) if most_votes > 1 => winner,
            _ => sole(leaders.filter(agrees_with_drop))?,
        };
        let confirms = |symbols: &SlotSymbols| !symbols.is_doubtful && symbols.names_type(winner);
        (confirms(drop) || voters.into_iter().any(confirms)).then_some(winner)
    }

    /// A trait's own methods come last, after those of its supertraits.
    fn trait_of(&self, entries: &[SlotSymbols], of_type: Option<&str>) -> Option<String> {
        let last = entries.last().filter(|last| last.is_method || !last.names.is_empty())?;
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
        let named_trait = |entry: &SlotSymbols| -> Option<String> {
            let said = entry.evidence().filter(is_credible).filter_map(|it| it.of_trait.as_deref());
            sole(said).map(Into::into)
        };
        if last.is_sure()
            && let Some(name) = named_trait(last)
        {
            return Some(name);
        }
        let mut named = entries.iter().rev().take(SlotSymbols::MOST_NAMES).filter_map(named_trait);
        named.find(|name| self.methods_fill_the_end(entries, trait_path(name)))
    }

    /// Whether the known methods of the trait at `path` fill exactly the end of a table.
    fn methods_fill_the_end(&self, entries: &[SlotSymbols], path: &str) -> bool {
        let count = self.methods.get(path).map_or(0, FxHashSet::len);
        let (before, own) = entries.split_at(entries.len().saturating_sub(count));
        let mut naming_it = own.iter().filter(|entry| entry.names_trait(path));
        let functions: FxHashSet<_> = naming_it.clone().map(|it| Rc::as_ptr(&it.names)).collect();
        let is_outside = |previous: &SlotSymbols| !previous.is_method || previous.is_sure();
        functions.len() * 2 > count.max(2)
            && naming_it.any(SlotSymbols::is_sure)
            && before.last().is_none_or(is_outside)
            && !before.iter().any(|entry| entry.names_trait(path))
    }
}

/// The tables of `FnOnce`, `FnMut` and `Fn` start with `call_once`, and have one to three methods.
fn fn_trait(entries: &[SlotSymbols]) -> Option<String> {
    let (first, others) = entries.split_first()?;
    let is_call = |entry: &SlotSymbols| {
        entry.evidence().any(|evidence| evidence.kind == FunctionKind::Closure)
            || FN_TRAITS.iter().any(|name| entry.names_trait(name))
    };
    let said = sole(first.evidence().filter_map(|evidence| evidence.of_trait.as_deref()))?;
    let arguments = said.strip_prefix(FN_TRAITS[0]).filter(|_| others.iter().all(is_call))?;
    let arguments = if first.is_merged { "" } else { arguments };
    Some(format!("{}{arguments}", FN_TRAITS.get(others.len())?))
}
