//! What would help at one site.

use std::fmt;

use serde::Serialize;
use vtabula_scan::model::Language;
use vtabula_scan::names::is_standard_rust;

use crate::cost::Cost;
use crate::join::ObservedSite;
use crate::pattern;
use crate::run::Profiler;

/// Less of the run than this is lost in the noise of a measurement.
const SMALL_SHARE: f64 = 0.01;

/// A site whose calls alone take this much of the run is worth advice, however long its callees
/// seem.
const LARGE_SHARE: f64 = 0.05;

/// Sorting fewer calls than this by type costs more than it saves.
const SHORTEST_BATCH: u64 = 16;

/// What to do about a site.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// The change, or the reason to make none.
    pub kind: AdviceKind,
    /// The share of the run that the best change would save, be it worth making or not.
    pub saving: f64,
    /// The advice in full sentences. Code is in backquotes.
    pub text: String,
}

/// A change to make; a reason to leave a site as it is; or, for a costly site, a reason why there
/// is no simple change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AdviceKind {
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
    /// Its targets repeat in a pattern. Callgrind mispredicts that, and a real processor may not.
    Pattern,
    /// It goes through a retpoline, and so is mispredicted in any order.
    Retpoline,
    /// Perf sampled the site, and does not tell enough of where it went.
    UnknownTargets,
}

impl AdviceKind {
    /// Whether it asks for a change to the program.
    pub fn is_change(self) -> bool {
        matches!(self, Self::Devirtualize | Self::Batch)
    }

    /// Whether the site can be left as it is, with little lost. A kind that is neither this nor a
    /// change is that of a costly site without a simple remedy.
    pub fn is_negligible(self) -> bool {
        matches!(self, Self::LongCallees | Self::SmallShare)
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Advice {
    pub(crate) fn on(site: &ObservedSite, profiler: Profiler) -> Self {
        let (kind, saving) = best_change(site);
        let kind = if site.has_long_callees && site.cost.calls < LARGE_SHARE {
            AdviceKind::LongCallees
        } else if saving < SMALL_SHARE {
            AdviceKind::SmallShare
        } else {
            kind
        };
        Self { kind, saving, text: text(site, kind, saving, profiler) }
    }
}

/// What would help most, however little that is, and the share of the run that it would save.
fn best_change(site: &ObservedSite) -> (AdviceKind, f64) {
    let Cost { calls, mispredictions } = site.cost;
    let is_predicted = mispredictions < calls / 2.0;
    let is_sampled = site.calls.is_none();
    if site.call.guard.is_some() {
        (AdviceKind::Retpoline, site.cost.total())
    } else if site.targets.len() == 1 && site.has_all_targets {
        (AdviceKind::Devirtualize, calls)
    } else if is_sampled && (site.targets.is_empty() || site.targets.len() == 1 && is_predicted) {
        (AdviceKind::UnknownTargets, site.cost.total())
    } else if is_predicted {
        (AdviceKind::Predictable, calls)
    } else if pattern::is_likely(site) {
        (AdviceKind::Pattern, mispredictions)
    } else if is_in_long_loop(site) {
        (AdviceKind::Batch, mispredictions)
    } else {
        (AdviceKind::NoLoop, mispredictions)
    }
}

fn is_in_long_loop(site: &ObservedSite) -> bool {
    site.call.in_loop && site.calls_per_entry.is_none_or(|calls| calls >= SHORTEST_BATCH)
}

fn text(site: &ObservedSite, kind: AdviceKind, saving: f64, profiler: Profiler) -> String {
    let amount = format!("{:.0}% of the run", 100.0 * saving);
    let by_sorting = match profiler {
        Profiler::Callgrind => {
            format!("about {amount}, unless the types come in a repeating pattern")
        }
        Profiler::Perf => format!(
            "up to {amount}, but nothing if the objects are grouped already or come in a repeating \
             pattern, which samples cannot show"
        ),
    };
    match kind {
        AdviceKind::Devirtualize => format!("{} That saves about {amount}.", devirtualize(site)),
        AdviceKind::Batch => format!("{} That saves {by_sorting}.", batch(site)),
        AdviceKind::LongCallees => {
            "Leave it: the callees are long, and dispatch is a small part of each call.".to_owned()
        }
        AdviceKind::SmallShare => "Leave it: it takes too little of the run.".to_owned(),
        AdviceKind::Predictable => format!(
            "It is predicted, so sorting by type gains nothing. Leave it, unless each type can \
             have an array and a loop of its own: inlining there saves about {amount}."
        ),
        AdviceKind::NoLoop => format!(
            "This function has no long loop around it. If a caller loops over many objects, \
             calling them type by type there saves {by_sorting}. If none does, leave it."
        ),
        AdviceKind::Pattern => {
            let warning = format!(
                "The targets seem to repeat in a pattern. Callgrind mispredicts that, and a real \
                 processor may well learn it, so calling type by type saves between nothing and \
                 {amount}. Time the program once with the objects sorted by type, and leave it \
                 unless that is faster."
            );
            if is_in_long_loop(site) { format!("{warning} {}", batch(site)) } else { warning }
        }
        AdviceKind::Retpoline => format!(
            "It goes through a retpoline, which is mispredicted in any order. Only direct calls \
             help, such as a loop for each concrete type. That saves up to {amount}."
        ),
        AdviceKind::UnknownTargets => {
            "The samples do not establish its targets. Callgrind does, and a longer run under \
             `perf record --call-graph dwarf,1024` mostly does."
                .to_owned()
        }
    }
}

fn devirtualize(site: &ObservedSite) -> String {
    let name = site.targets[0].name.as_ref();
    let target = name.map_or("one function".to_owned(), |name| format!("`{name}`"));
    let change = match site.call.language {
        Some(Language::Rust) => "make the caller generic, or give it the concrete type",
        Some(Language::Cpp) => "mark that class or method `final`, and call it through that class",
        _ => "call it directly, through a generic or a `final` class",
    };
    let subject = if site.calls.is_some() { "Every call" } else { "Every sample" };
    format!("{subject} went to {target}. If that always holds, {change}.")
}

fn batch(site: &ObservedSite) -> String {
    let (interface, method) = (site.call.interface.as_deref(), site.call.method.as_deref());
    let can_have_attribute = !site.is_destructor && !interface.is_some_and(is_standard_rust);
    if site.call.language == Some(Language::Rust) && can_have_attribute {
        let interface = interface.map_or("the trait".to_owned(), |name| format!("`{name}`"));
        let method = method.unwrap_or("METHOD");
        return format!(
            "If the order of the calls is free and the trait is yours, batch them: put \
             `#[interface(boxes)]` on {interface}, and replace the loop with \
             `.batch().{method}(…)`, or with `.calls().{method}(…)` if each call picks its object; \
             both have a `_mut` form."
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
