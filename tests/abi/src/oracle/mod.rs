//! Compares the engine's layouts with clang's.
//!
//! Both are reduced to [`Facts`]. Clang's come from its record and vtable dumps, and from the IR it
//! emits for what those leave out: VTTs, vbtables, locators and symbol names.

pub mod clang;
mod dumps;
mod expected;
mod ir;

use std::collections::{BTreeMap, BTreeSet};

use vtabula_abi::{Class, ClassId, Layout, Target, lay_out};

use crate::generate::Hierarchy;

/// For each class by name, for each topic, its lines.
#[derive(Clone, Debug, Default)]
pub struct Facts(BTreeMap<String, BTreeMap<String, Vec<String>>>);

impl Facts {
    fn about(&mut self, class: &str, topic: &str) -> &mut Vec<String> {
        self.0.entry(class.to_owned()).or_default().entry(topic.to_owned()).or_default()
    }

    /// Asks clang about the classes of all these hierarchies at once.
    ///
    /// # Errors
    /// With clang's diagnostics, if it rejects them.
    pub fn from_clang(hierarchies: &[Hierarchy], target: Target) -> Result<Self, String> {
        let hierarchies = hierarchies.iter().map(|hierarchy| &*hierarchy.classes);
        let output = clang::Unit::new(hierarchies, target).compile()?;
        let mut facts = Self::default();
        dumps::read_records(&output.records, &mut facts);
        dumps::read_tables(&output.tables, &mut facts);
        ir::read(&output.ir, &mut facts);
        Ok(facts)
    }

    /// Sets clang's facts against these layouts.
    pub fn compare(&self, classes: &[Class], layouts: &[Layout], target: Target) -> Outcome {
        let mut outcome = Outcome { hierarchies: 1, classes: classes.len(), ..Outcome::default() };
        let nothing = BTreeMap::new();
        for id in (0..classes.len()).map(ClassId) {
            let name = &classes[id].name;
            let ours = expected::facts(classes, layouts, target, id);
            let (ours, theirs) = (&ours.0[name], self.0.get(name).unwrap_or(&nothing));
            for topic in ours.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
                let [ours, theirs] = [ours, theirs].map(|facts| {
                    let mut lines = facts.get(topic).cloned().unwrap_or_default();
                    lines.sort();
                    lines
                });
                outcome.facts += theirs.len();
                if ours != theirs {
                    let only = |who: &str, these: &[String], those: &[String]| -> String {
                        let lines = these.iter().filter(|line| !those.contains(line));
                        lines.map(|line| format!("\n  {who} {line}")).collect()
                    };
                    let lines = only("engine:", &ours, &theirs) + &only("clang: ", &theirs, &ours);
                    outcome.differences.push(format!("{target}, {name}, {topic}:{lines}"));
                }
            }
        }
        outcome
    }
}

/// What a comparison covered and found.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// How many hierarchies.
    pub hierarchies: usize,
    /// How many classes.
    pub classes: usize,
    /// How many sizes, offsets and table entries.
    pub facts: usize,
    /// How many drafts the generator dropped for a [`ClangFault`](crate::generate::ClangFault).
    pub set_aside: usize,
    /// Each class and topic on which the two disagree.
    pub differences: Vec<String>,
}

impl Outcome {
    /// Adds another's counts and differences.
    pub fn add(&mut self, other: Self) {
        self.hierarchies += other.hierarchies;
        self.classes += other.classes;
        self.facts += other.facts;
        self.set_aside += other.set_aside;
        self.differences.extend(other.differences);
    }
}

/// Lays out the hierarchies both ways. One that clang rejects is a difference.
///
/// # Panics
/// If the engine refuses one, or clang cannot be run.
pub fn compare(hierarchies: &[Hierarchy], target: Target) -> Outcome {
    let mut outcome = Outcome::default();
    match (Facts::from_clang(hierarchies, target), hierarchies) {
        (Ok(facts), _) => {
            for Hierarchy { classes, set_aside, .. } in hierarchies {
                outcome.set_aside += set_aside.len();
                let layouts = lay_out(classes, target).unwrap_or_else(|error| panic!("{error}"));
                outcome.add(facts.compare(classes, &layouts, target));
            }
        }
        (Err(diagnostics), [only]) => {
            outcome
                .differences
                .push(format!("{target}, clang rejects {}:\n{diagnostics}", only.seed));
        }
        (Err(_), _) => {
            let halves = hierarchies.chunks(hierarchies.len().div_ceil(2));
            halves.for_each(|half| outcome.add(compare(half, target)));
        }
    }
    outcome
}
