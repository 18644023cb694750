//! What the page's Calls view reads, in the words of `vtabula calls`.

use serde::Serialize;
use vtabula_profile::{RECORD_WITH_CALLGRIND, RECORD_WITH_PERF, Run};
use vtabula_scan::model::Name;

use crate::commands::calls::text;
use crate::render::percent;

#[derive(Serialize)]
pub struct Calls {
    /// `None` without a profile.
    verdict: Option<String>,
    caveats: Vec<String>,
    sites: Vec<Site>,
    /// The command lines that record a profile.
    recorders: [&'static str; 2],
}

#[derive(Serialize)]
struct Site {
    share: f64,
    share_text: String,
    title: String,
    interface: Option<Name>,
    method: Option<Name>,
    function: Option<String>,
    place: String,
    counts: String,
    advice: String,
    is_change: bool,
    /// What the targets' numbers count.
    unit: &'static str,
    /// For each, that number, its label, and its name in this file's tables.
    targets: Vec<(u64, String, Option<Name>)>,
}

impl Calls {
    pub fn of(run: Option<&Run>) -> Self {
        Self {
            verdict: run.map(text::verdict),
            caveats: run.map(text::caveats).unwrap_or_default(),
            sites: run.iter().flat_map(|run| &run.sites).map(Site::of).collect(),
            recorders: [RECORD_WITH_CALLGRIND, RECORD_WITH_PERF],
        }
    }
}

impl Site {
    fn of(vtabula_profile::Site { call, usage, .. }: &vtabula_profile::Site) -> Self {
        let targets = usage.targets.iter().map(|it| {
            (
                text::uses(it),
                text::target_name(it, usage),
                it.name.clone().filter(|_| it.file.is_none()),
            )
        });
        Self {
            share: usage.share,
            share_text: percent(usage.share),
            title: text::title(call),
            interface: call.interface.clone(),
            method: call.method.clone(),
            function: text::function(call),
            place: text::place(call),
            counts: text::counts(usage),
            advice: usage.advice.text.clone(),
            is_change: usage.advice.kind.is_change(),
            unit: if usage.calls.is_some() { "Calls" } else { "Samples" },
            targets: targets.collect(),
        }
    }
}
