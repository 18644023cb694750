//! What would help at one site.

use std::fmt;

use serde::Serialize;
use vtabula_scan::model::Language;

use crate::join::ObservedSite;
use crate::run::Profiler;

/// Less of the run than this is lost in the noise of a measurement.
const SMALL_SHARE: f64 = 0.01;

/// Callees of more instructions hide most of a misprediction, and gain little from inlining.
const LONG_CALLEE: u64 = 100;

/// Sorting fewer calls than this by type costs more than it saves.
const SHORTEST_BATCH: u64 = 16;

/// What to do about a site.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// The change, or the reason to make none.
    #[serde(rename = "kind")]
    pub remedy: Remedy,
    /// The share of the run that the best change would save, be it worth making or not.
    pub saving: f64,
    /// The advice in full sentences. Code is in backquotes.
    pub text: String,
}

/// A change, or a reason to leave a site as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Remedy {
    /// It has one target: call that directly.
    Devirtualize,
    /// It is a mispredicted call of short methods in a loop: call type by type.
    Batch,
    /// The callees are long, so that dispatch is a small part of each call.
    LongCallees,
    /// It takes too little of the run to matter.
    SmallShare,
    /// It has several targets, and the processor foresees which.
    Predictable,
    /// It is mispredicted, but its function has no long loop around it to batch.
    NoLoop,
    /// Perf sampled the site, and does not tell where it went.
    UnknownTargets,
}

impl Remedy {
    fn of(site: &ObservedSite) -> Self {
        let is_in_long_loop =
            site.call.in_loop && site.calls_per_entry.is_none_or(|calls| calls >= SHORTEST_BATCH);
        let unless_small =
            |saving, remedy| if saving < SMALL_SHARE { Self::SmallShare } else { remedy };
        if site.callee_instructions.is_some_and(|length| length > LONG_CALLEE) {
            Self::LongCallees
        } else if site.calls.is_none() && site.targets.is_empty() {
            unless_small(site.cost.total(), Self::UnknownTargets)
        } else if site.has_one_target() {
            unless_small(site.cost.calls, Self::Devirtualize)
        } else if site.cost.mispredictions < site.cost.calls / 2.0 {
            unless_small(site.cost.calls, Self::Predictable)
        } else if is_in_long_loop {
            unless_small(site.cost.mispredictions, Self::Batch)
        } else {
            unless_small(site.cost.mispredictions, Self::NoLoop)
        }
    }

    /// Whether the site can be left as it is, with little lost.
    pub fn is_negligible(self) -> bool {
        matches!(self, Self::LongCallees | Self::SmallShare)
    }

    /// Whether it asks for a change to the program.
    pub fn is_change(self) -> bool {
        matches!(self, Self::Devirtualize | Self::Batch)
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Advice {
    pub(crate) fn on(site: &ObservedSite, profiler: Profiler) -> Self {
        let remedy = Remedy::of(site);
        let is_predicted = site.has_one_target() || remedy == Remedy::Predictable;
        let saving = if is_predicted { site.cost.calls } else { site.cost.mispredictions };
        let amount = match (profiler, remedy) {
            (Profiler::Perf, Remedy::Batch | Remedy::NoLoop) => "up to",
            _ => "about",
        };
        let stake = format!("{amount} {:.0}% of the run", 100.0 * saving);
        let mut text = match remedy {
            Remedy::Devirtualize => format!("{} That saves {stake}.", devirtualize(site)),
            Remedy::Batch => format!("{} That saves {stake}.", batch(site)),
            Remedy::LongCallees => {
                "Leave it: the callees are long, and dispatch is a small part of each call.".into()
            }
            Remedy::SmallShare => "Leave it: it takes too little of the run.".into(),
            Remedy::UnknownTargets => {
                "The samples do not tell its targets. Record with callgrind, \
                                       or with `perf record --call-graph dwarf,1024`."
                    .into()
            }
            Remedy::Predictable => format!(
                "It is predicted, so sorting by type gains nothing. Leave it, unless each type can \
                 have an array and a loop of its own: inlining there saves {stake}."
            ),
            Remedy::NoLoop => format!(
                "It is mispredicted, but this function has no long loop around it. If a caller \
                 loops over many objects, calling them type by type there saves {stake}; if not, \
                 leave it."
            ),
        };
        if matches!(remedy, Remedy::Batch | Remedy::NoLoop) && takes_turns(site) {
            text += " But the targets take turns in a pattern, which a real processor may learn: \
                     confirm this with perf.";
        }
        Self { remedy, saving, text }
    }
}

/// Whether the target changes clearly more often than it would in a random order.
fn takes_turns(site: &ObservedSite) -> bool {
    let (Some(calls), Some(changes)) = (site.calls, site.mispredicted) else { return false };
    let shares = site.targets.iter().filter_map(|it| Some(it.calls? as f64 / calls as f64));
    let by_chance = 1.0 - shares.map(|share| share * share).sum::<f64>();
    changes as f64 / calls as f64 > 1.1 * by_chance
}

fn devirtualize(site: &ObservedSite) -> String {
    let name = site.targets[0].name.as_ref();
    let target = name.map_or("one function".to_owned(), |name| format!("`{name}`"));
    let change = match site.call.language {
        Some(Language::Rust) => "make the caller generic, or give it the concrete type",
        Some(Language::Cpp) => "mark that class or method `final`, and call it through that class",
        None => "call it directly, through a generic or a `final` class",
    };
    format!("It went only to {target}. If that always holds, {change}.")
}

fn batch(site: &ObservedSite) -> String {
    let (interface, method) = (site.call.interface.as_deref(), site.call.method.as_deref());
    let is_standard =
        |name: &str| ["core::", "alloc::", "std::"].iter().any(|it| name.starts_with(it));
    let can_have_attribute = !site.is_destructor && !interface.is_some_and(is_standard);
    if site.call.language == Some(Language::Rust) && can_have_attribute {
        let interface = interface.map_or("the trait".to_owned(), |name| format!("`{name}`"));
        let method = method.unwrap_or("METHOD");
        return format!(
            "If the order of the calls is free, batch them: put `#[interface(boxes)]` on \
             {interface}, and replace the loop with `.batch().{method}(…)`, or with \
             `.calls().{method}(…)` if each call picks its object; both have a `_mut` form."
        );
    }
    let method = match (interface, method) {
        (Some(interface), Some(method)) => format!("`{interface}::{method}`"),
        (None, Some(method)) => format!("`{method}`"),
        (_, None) => "the method".to_owned(),
    };
    format!(
        "If the order of the calls is free, batch them: keep the objects grouped by type, and call \
         {method} on one group after another."
    )
}
