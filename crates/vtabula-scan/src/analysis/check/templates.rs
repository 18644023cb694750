//! `final` and `virtual` are written once for all instantiations of a class template, so a finding
//! has to hold for all of them.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::Finding;
use crate::analysis::hierarchy::Hierarchy;
use crate::analysis::words::count;
use crate::names::without_arguments;

/// The templates of which some instantiation has a subclass.
pub(super) struct Templates(FxHashMap<String, Uses>);

#[derive(Default)]
struct Uses {
    overridden_slots: FxHashSet<usize>,
    /// The concrete subclasses, with all instantiations of a template as one.
    implementors: FxHashSet<String>,
}

impl Templates {
    pub fn new(hierarchy: &Hierarchy<'_>) -> Self {
        let mut templates: FxHashMap<_, Uses> = FxHashMap::default();
        for (id, class) in hierarchy.own_classes() {
            let subclasses = hierarchy.descendants(id);
            let Some(template) = template(&class.name).filter(|_| !subclasses.is_empty()) else {
                continue;
            };
            let uses = templates.entry(template).or_default();
            let slots = hierarchy.primary_table(id).map_or(&[][..], |(_, slots)| slots);
            let is_overridden =
                |&index: &usize| hierarchy.overriders(id, index, &slots[index]).next().is_some();
            uses.overridden_slots.extend((0..slots.len()).filter(is_overridden));
            let concrete = subclasses.iter().filter(|&&id| hierarchy.is_concrete(id));
            uses.implementors.extend(concrete.map(|&id| without_arguments(hierarchy.name(id))));
        }
        Self(templates)
    }

    fn uses(&self, class: &str) -> Option<&Uses> {
        self.0.get(&template(class)?)
    }

    pub fn has_subclass(&self, class: &str) -> bool {
        self.uses(class).is_some()
    }

    pub fn is_overridden(&self, class: &str, slot: usize) -> bool {
        self.uses(class).is_some_and(|uses| uses.overridden_slots.contains(&slot))
    }

    pub fn has_several_implementors(&self, class: &str) -> bool {
        self.uses(class).is_some_and(|uses| uses.implementors.len() > 1)
    }
}

fn template(class: &str) -> Option<String> {
    class.contains('<').then(|| without_arguments(class))
}

/// Keeps one finding of a rule for each template, with the gains of all its instantiations.
pub(super) fn once_per_template(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = findings.collect();
    findings.sort_by_key(|finding| Reverse(finding.gain));
    // Each finding that is kept, with the number of others that it stands for.
    let mut kept: Vec<(Finding, usize)> = Vec::new();
    let mut indices = FxHashMap::default();
    for finding in findings {
        let index = match finding.type_name.as_deref().and_then(template) {
            Some(template) => *indices.entry((finding.rule, template)).or_insert(kept.len()),
            None => kept.len(),
        };
        if let Some((first, others)) = kept.get_mut(index) {
            first.gain += finding.gain;
            *others += 1;
        } else {
            kept.push((finding, 0));
        }
    }
    for (finding, others) in kept.iter_mut().filter(|(_, others)| *others > 0) {
        finding
            .evidence
            .push(format!("likewise for {} of the template", count(*others, "more instantiation")));
    }
    kept.into_iter().map(|(finding, _)| finding).collect()
}
