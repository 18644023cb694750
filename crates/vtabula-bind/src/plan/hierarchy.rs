//! The selected classes that the macro can lay out as the compiler does.

use std::collections::{HashMap, HashSet};

use vtabula_abi::{ClassId, Layout};

use super::classify::Classifier;
use super::model::Skip;
use super::select::covariant_results;
use super::storage::{self, Storage};
use crate::read::facts::{Facts, RecordId, Type};

pub struct Hierarchy<'a> {
    pub classifier: Classifier<'a>,
    /// Bases come before the classes derived from them.
    pub classes: Vec<HierarchyClass<'a>>,
    /// Classes that should be among `classes`, and why they are not.
    pub failures: HashMap<RecordId, Skip>,
    positions: HashMap<RecordId, usize>,
}

/// A class of the [`Hierarchy`].
pub struct HierarchyClass<'a> {
    pub record: RecordId,
    /// Its number in the layout engine.
    pub id: ClassId,
    pub layout: &'a Layout,
    pub storage: Storage,
}

impl<'a> Hierarchy<'a> {
    pub fn of(facts: &'a Facts, selected: &[RecordId]) -> Self {
        let layouts = &facts.layouts;
        let mut storages = storage::plan(facts, selected);
        let (mut classes, mut failures) = (Vec::new(), HashMap::new());
        for &record in selected {
            let id = layouts.ids[&record];
            match (&layouts.layouts[id], storages.remove(&id)) {
                (Ok(layout), Some(storage)) => {
                    classes.push(HierarchyClass { record, id, layout, storage });
                }
                (Ok(_), None) => {
                    failures.insert(record, Skip::FieldsOverlap);
                }
                (Err(fault), _) => {
                    failures.insert(record, Skip::Layout(fault.clone()));
                }
            }
        }
        let kept = remove_dependents(facts, &mut classes, &mut failures);
        let positions = classes.iter().map(|class| class.record).zip(0..).collect();
        Self { classifier: Classifier::new(facts, kept), classes, failures, positions }
    }

    /// Where `class` is in `classes`.
    pub fn position(&self, class: RecordId) -> Option<usize> {
        self.positions.get(&class).copied()
    }

    pub fn get(&self, class: RecordId) -> Option<&HierarchyClass<'a>> {
        self.position(class).map(|position| &self.classes[position])
    }

    /// Whether `class` is mirrored by a `#[repr(C)]` struct.
    pub fn is_plain(&self, class: RecordId) -> bool {
        self.classifier.is_plain(class)
    }

    /// The class that `ty` is, unless that is a plain struct. Rust reaches it only by address.
    pub fn opaque_class(&self, ty: &Type) -> Option<RecordId> {
        ty.record().filter(|&class| !self.is_plain(class))
    }
}

/// Removes each class whose slots depend on one that is not among `classes`, and gives the rest.
fn remove_dependents(
    facts: &Facts,
    classes: &mut Vec<HierarchyClass<'_>>,
    failures: &mut HashMap<RecordId, Skip>,
) -> HashSet<RecordId> {
    loop {
        let present: HashSet<_> = classes.iter().map(|class| class.record).collect();
        classes.retain(|class| {
            let record = &facts[class.record];
            let results =
                record.methods.iter().flat_map(|&method| covariant_results(facts, method));
            let mut needed = record.bases.iter().map(|base| base.record).chain(results);
            let Some(missing) = needed.find(|one| !present.contains(one)) else { return true };
            failures.insert(class.record, Skip::NeedsClass(facts[missing].spelling().to_owned()));
            false
        });
        if classes.len() == present.len() {
            return present;
        }
    }
}
