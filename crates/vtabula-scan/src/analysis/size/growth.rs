//! What changed in size between two builds.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::cost::{Breakdown, Cost, SizeReport};
use crate::model::Language;

/// The difference between two [`SizeReport`]s.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Growth {
    /// The whole cost before.
    pub old: Cost,
    /// The whole cost after.
    pub new: Cost,
    /// How much it grew; negative if it shrank.
    pub growth_bytes: i64,
    /// The changes by type.
    pub by_type: Changes,
    /// The changes by trait or root base class.
    pub by_interface: Changes,
    /// The changes by crate or outermost namespace.
    pub by_namespace: Changes,
    /// What could not be measured in either file, as sentences.
    pub limits: Vec<String>,
}

/// One way to divide the growth: `groups` and `shared_growth_bytes` add up to it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// The groups whose cost changed, the greatest change first, be it up or down.
    pub groups: Vec<Change>,
    /// The growth of what several groups keep alive.
    pub shared_growth_bytes: i64,
}

/// How the cost of one group changed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// `None` gathers the tables that the files do not name.
    pub name: Option<String>,
    /// The language of the tables.
    pub language: Language,
    /// `None` if the group is new.
    pub old: Option<Cost>,
    /// `None` if the group is gone.
    pub new: Option<Cost>,
    /// How much it grew; negative if it shrank.
    pub growth_bytes: i64,
}

/// Compares two builds, matching their groups by name.
pub fn growth(old: &SizeReport, new: &SizeReport) -> Growth {
    let only_new = new.limits.iter().filter(|limit| !old.limits.contains(limit));
    Growth {
        old: old.total,
        new: new.total,
        growth_bytes: difference(old.total, new.total),
        by_type: changes(&old.by_type, &new.by_type),
        by_interface: changes(&old.by_interface, &new.by_interface),
        by_namespace: changes(&old.by_namespace, &new.by_namespace),
        limits: old.limits.iter().chain(only_new).cloned().collect(),
    }
}

fn difference(old: Cost, new: Cost) -> i64 {
    new.total_bytes.wrapping_sub(old.total_bytes) as i64
}

fn changes(old: &Breakdown, new: &Breakdown) -> Changes {
    let mut pairs: BTreeMap<_, [Option<Cost>; 2]> = BTreeMap::new();
    for (side, breakdown) in [old, new].into_iter().enumerate() {
        for group in &breakdown.groups {
            let pair = pairs.entry((&group.name, group.language)).or_default();
            *pair[side].get_or_insert_default() += group.cost;
        }
    }
    let changed = pairs.into_iter().filter(|(_, [old, new])| old != new);
    let mut groups: Vec<Change> = changed
        .map(|((name, language), [old, new])| {
            let growth_bytes = difference(old.unwrap_or_default(), new.unwrap_or_default());
            Change { name: name.clone(), language, old, new, growth_bytes }
        })
        .collect();
    groups.sort_by_key(|change| Reverse(change.growth_bytes.unsigned_abs()));
    Changes { groups, shared_growth_bytes: difference(old.shared, new.shared) }
}
