//! What [`measure`](crate::measure) reports.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use serde::Serialize;
use vtabula_scan::analysis::calls::{self, CallSite};
use vtabula_scan::model::{FileAddress, Name};

use crate::Program;
use crate::advice::{Advice, AdviceKind};
use crate::join::Observed;

/// A library with less of the run than this is not worth a look.
const NOTABLE_SHARE: f64 = 0.05;

/// What dispatch in one file cost one run. Every share is an estimate, from 0 to 1, of the time of
/// the whole run, other files' code included.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// What recorded it.
    pub profiler: Profiler,
    /// What the profile covers, if that may not be all of the run: `part 21`, `threads 1, 2`. The
    /// shares are then of that.
    pub portion: Option<String>,
    /// Whether the shares are upper bounds rather than best guesses.
    pub is_upper_bound: bool,
    /// The share that goes to dispatch at all the sites together.
    pub share: f64,
    /// The share that following all the advice would save.
    pub saving: f64,
    /// The other programs and libraries that took a twentieth of the run or more, the busiest
    /// first, the C runtime aside. Their own sites are not counted.
    pub other_files: Vec<OtherFile>,
    /// What the profile cannot tell, as sentences.
    pub limits: Vec<String>,
    /// The sites that ran, costliest first.
    pub sites: Vec<Site>,
}

/// A tool that records profiles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Profiler {
    /// Valgrind's callgrind: exact counts, and simulated mispredictions.
    Callgrind,
    /// Linux's perf: samples of real time, and no counts.
    Perf,
}

/// Another program or library of the run.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct OtherFile {
    /// Where it was during the run.
    pub path: PathBuf,
    /// The share of the run in its code.
    pub share: f64,
}

/// A virtual call site that ran.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Site {
    /// What the file tells of it. Where that leaves the type or the method open, they are those
    /// that the targets have in common.
    pub call: CallSite,
    /// What the profile tells of it.
    pub usage: Usage,
}

/// How one site was used.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// How often it was called, those calls included that matched a compiler's guess. Perf does not
    /// tell.
    pub calls: Option<u64>,
    /// How often callgrind's simulated processor guessed the wrong target.
    pub mispredicted: Option<u64>,
    /// Perf's samples at the site and in its targets' own code.
    pub samples: Option<u64>,
    /// The length of the median call, if a target is known. From perf, it is a rough figure.
    pub callee_instructions: Option<u64>,
    /// The share of the run that dispatch takes here.
    pub share: f64,
    /// Whether only the profile shows that this indirect call is a virtual one.
    pub found_by_profile: bool,
    /// What would help.
    pub advice: Advice,
    /// Where the calls went, the most used first.
    pub targets: Vec<SeenTarget>,
}

/// A function that a site called.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SeenTarget {
    /// Its demangled name.
    pub name: Option<Name>,
    /// Where it starts in its file.
    pub address: Option<FileAddress>,
    /// The file that holds it, if that is not the site's own.
    pub file: Option<PathBuf>,
    /// How often this site called it. Perf does not tell.
    pub calls: Option<u64>,
    /// Perf's samples in its own code, on behalf of this site.
    pub samples: Option<u64>,
}

/// These libraries have no virtual calls.
fn is_c_runtime(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    ["ld-linux", "ld-musl", "libc.so", "libm.so", "libgcc_s.so"]
        .iter()
        .any(|it| name.starts_with(it))
}

impl Run {
    pub(crate) fn of(program: Program<'_, '_>, observed: Observed) -> Self {
        let Observed { profiler, portion, mut sites, mut other_files, mut limits } = observed;
        sites.sort_by(|a, b| {
            b.cost.total().total_cmp(&a.cost.total()).then(a.call.address.cmp(&b.call.address))
        });
        other_files.retain(|file| file.share >= NOTABLE_SHARE && !is_c_runtime(&file.path));

        let mut call_sites = Vec::new();
        let mut usages = Vec::new();
        for mut site in sites {
            site.targets.sort_by_key(|it| (Reverse(it.calls.or(it.samples)), it.address));
            usages.push(Usage {
                advice: Advice::on(&site, profiler),
                calls: site.calls,
                mispredicted: site.mispredicted,
                samples: site.samples,
                callee_instructions: site.callee_instructions,
                share: site.cost.total(),
                found_by_profile: site.found_by_profile,
                targets: site.targets,
            });
            call_sites.push(site.call);
        }
        limits.extend(calls::add_sources(program.image, &mut call_sites).err());
        let sum = |part: fn(&Usage) -> f64| usages.iter().map(part).fold(0.0, |a, b| a + b);
        Self {
            profiler,
            portion,
            is_upper_bound: profiler == Profiler::Perf
                || usages.iter().any(|usage| usage.advice.kind == AdviceKind::Pattern),
            share: sum(|usage| usage.share),
            saving: sum(
                |usage| if usage.advice.kind.is_change() { usage.advice.saving } else { 0.0 },
            ),
            other_files,
            limits,
            sites: call_sites
                .into_iter()
                .zip(usages)
                .map(|(call, usage)| Site { call, usage })
                .collect(),
        }
    }
}
