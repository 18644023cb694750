//! `final` and `virtual` are written once for all instantiations of a class template, so a finding
//! has to hold for all of them.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::{Finding, Rule};
use super::hierarchy::Hierarchy;
use crate::analysis::names::{counted, without_arguments};

/// For each template of which some instantiation has a subclass, the slots that are overridden.
pub(super) struct Templates(FxHashMap<String, FxHashSet<usize>>);

impl Templates {
    pub fn new(hierarchy: &Hierarchy<'_>) -> Self {
        let mut templates: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        for (id, class) in hierarchy.own_classes() {
            if let Some(template) =
                template(&class.name).filter(|_| !hierarchy.descendants(id).is_empty())
            {
                let slots = hierarchy
                    .primary_table(id)
                    .into_iter()
                    .flat_map(|(_, slots)| slots.iter().enumerate());
                let overridden = slots.filter(|&(index, slot)| {
                    hierarchy.overriders(id, index, slot).next().is_some()
                });
                templates.entry(template).or_default().extend(overridden.map(|(index, _)| index));
            }
        }
        Self(templates)
    }

    pub fn has_subclass(&self, class: &str) -> bool {
        template(class).is_some_and(|template| self.0.contains_key(&template))
    }

    pub fn is_overridden(&self, class: &str, slot: usize) -> bool {
        template(class)
            .and_then(|template| self.0.get(&template))
            .is_some_and(|slots| slots.contains(&slot))
    }
}

fn template(class: &str) -> Option<String> {
    class.contains('<').then(|| without_arguments(class))
}

/// Keeps one finding about `final` for each template, with the gains of all its instantiations.
pub(super) fn once_per_template(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = findings.collect();
    findings.sort_by_key(|finding| Reverse(finding.gain));
    let mut kept: Vec<(Finding, usize)> = Vec::new();
    let mut first = FxHashMap::default();
    for finding in findings {
        let is_about_final = matches!(finding.rule, Rule::CouldBeFinal | Rule::MethodCouldBeFinal);
        let template = finding.type_name.as_deref().filter(|_| is_about_final).and_then(template);
        let index = template.map_or(kept.len(), |template| {
            *first.entry((finding.rule, template)).or_insert(kept.len())
        });
        match kept.get_mut(index) {
            Some((kept, others)) => (kept.gain, *others) = (kept.gain + finding.gain, *others + 1),
            None => kept.push((finding, 0)),
        }
    }
    for (finding, others) in kept.iter_mut().filter(|(_, others)| *others > 0) {
        finding.evidence.push(format!(
            "likewise for {} of the template",
            counted(*others, "more instantiation")
        ));
    }
    kept.into_iter().map(|(finding, _)| finding).collect()
}
