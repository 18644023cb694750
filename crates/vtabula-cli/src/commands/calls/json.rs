//! The JSON of `calls`. A site has the same fields with a profile and without.

use serde::{Serialize, Serializer};
use vtabula_profile::{Advice, OtherFile, Profiler, Run, SeenTarget, Usage};
use vtabula_scan::analysis::calls::{CallSite, Guard, Guess, Target};
use vtabula_scan::model::{FileAddress, Language, Name, Source};

#[derive(Serialize)]
pub struct Calls<'a> {
    profile: Option<Profile<'a>>,
    sites: Vec<Site<'a>>,
}

#[derive(Serialize)]
struct Profile<'a> {
    profiler: Profiler,
    portion: Option<&'a str>,
    share: f64,
    saving: f64,
    upper_bound: bool,
    other_files: &'a [OtherFile],
    limits: &'a [String],
}

#[derive(Serialize)]
struct Site<'a> {
    address: FileAddress,
    #[serde(skip_serializing_if = "Option::is_none")]
    member: Option<&'a Name>,
    function: Option<&'a Name>,
    function_address: Option<FileAddress>,
    source: Option<&'a Source>,
    inlined_at: &'a [Source],
    language: Option<Language>,
    slot_offset: Option<u64>,
    interface: Option<&'a Name>,
    method: Option<&'a Name>,
    tail_call: bool,
    in_loop: bool,
    guard: Option<Guard>,
    guesses: &'a [Guess],
    calls: Option<u64>,
    mispredicted: Option<u64>,
    samples: Option<u64>,
    callee_instructions: Option<u64>,
    share: Option<f64>,
    found_by_profile: bool,
    advice: Option<&'a Advice>,
    targets: Option<Targets<'a>>,
}

enum Targets<'a> {
    Possible(&'a [Target]),
    Seen(&'a [SeenTarget]),
}

#[derive(Serialize)]
struct Uncounted<'a> {
    #[serde(flatten)]
    target: &'a Target,
    calls: Option<u64>,
}

impl Serialize for Targets<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Seen(targets) => targets.serialize(serializer),
            Self::Possible(targets) => serializer
                .collect_seq(targets.iter().map(|target| Uncounted { target, calls: None })),
        }
    }
}

impl<'a> Calls<'a> {
    pub fn found(sites: &'a [CallSite]) -> Self {
        Self { profile: None, sites: sites.iter().map(|site| Site::of(site, None)).collect() }
    }

    pub fn measured(run: &'a Run, sites: &[&'a vtabula_profile::Site]) -> Self {
        let sites = sites.iter().map(|site| Site::of(&site.call, Some(&site.usage)));
        let profile = Profile {
            profiler: run.profiler,
            portion: run.portion.as_deref(),
            share: run.share,
            saving: run.saving,
            upper_bound: run.is_upper_bound,
            other_files: &run.other_files,
            limits: &run.limits,
        };
        Self { profile: Some(profile), sites: sites.collect() }
    }
}

impl<'a> Site<'a> {
    fn of(call: &'a CallSite, usage: Option<&'a Usage>) -> Self {
        Self {
            address: call.address,
            member: call.member.as_ref(),
            function: call.function.as_ref(),
            function_address: call.function_address,
            source: call.source.as_deref(),
            inlined_at: &call.inlined_at,
            language: call.language,
            slot_offset: call.slot_offset,
            interface: call.interface.as_ref(),
            method: call.method.as_ref(),
            tail_call: call.is_tail_call,
            in_loop: call.in_loop,
            guard: call.guard,
            guesses: &call.guesses,
            calls: usage.and_then(|usage| usage.calls),
            mispredicted: usage.and_then(|usage| usage.mispredicted),
            samples: usage.and_then(|usage| usage.samples),
            callee_instructions: usage.and_then(|usage| usage.callee_instructions),
            share: usage.map(|usage| usage.share),
            found_by_profile: usage.is_some_and(|usage| usage.found_by_profile),
            advice: usage.map(|usage| &usage.advice),
            targets: match usage {
                Some(usage) => Some(Targets::Seen(&usage.targets)),
                None => call.targets.as_deref().map(Targets::Possible),
            },
        }
    }
}
