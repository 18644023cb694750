//! Callgrind's counts, site by site.

mod identify;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use vtabula_scan::analysis::calls::{self, CallSite, Code, SlotIndex};
use vtabula_scan::model::FileAddress;

use self::identify::identify;
use super::{Observed, ObservedSite};
use crate::cost::{self, Cost};
use crate::read::ObjectId;
use crate::read::callgrind::{Calls, Coverage, Destination, Events, Object, Profile};
use crate::run::{Profiler, SeenTarget};
use crate::{Error, Program, Result};

const LIMIT: &str = "Shares are estimated from instructions and simulated mispredictions. Cache misses \
    and system calls are not counted, and a real processor can learn a short sequence of targets \
    that repeats.";

const OTHER_PARTS: &str = "Callgrind writes each dump, and each separated thread, to a file of its own. \
    For the whole run, join them all: `cat NAME* >whole`.";

pub fn observe(
    program: Program<'_, '_>,
    Profile { objects, coverage }: &Profile,
) -> Result<Observed> {
    let mut total_time: f64 = objects.iter().map(|object| time(object.total)).sum();
    let shares = objects.iter().map(|object| (&*object.path, time(object.total) / total_time));
    let files = super::profiled_files(shares);
    let code = Code::new(program.image);
    let id = identify(program, &code, objects, &files)?;
    let counts = Counts::new(program, objects, id);

    let found = calls::find(program.image, program.model);
    if let Some(evidence) = found.iter().find_map(|site| counts.contradiction(site)) {
        return Err(Error::OtherBuild { file: super::file_name(program), evidence });
    }
    let missed = counts.missed_sites(&code, &found);
    let mut sites: Vec<ObservedSite> =
        found.into_iter().filter_map(|site| counts.observe(site)).collect();
    let missed = missed.into_iter().filter_map(|site| counts.observe(site));
    sites.extend(missed.map(|site| ObservedSite { found_by_profile: true, ..site }));

    // The total has so far counted each of these mispredictions in full, and a retpoline's not at
    // all.
    for site in &sites {
        let simulated = site.mispredicted.filter(|_| site.call.guard.is_none());
        let in_full = simulated.unwrap_or(0) as f64 * cost::MISPREDICTION;
        total_time -= in_full - site.cost.mispredictions;
    }
    for site in &mut sites {
        site.cost = site.cost.divided_by(total_time);
    }
    let portion = portion(coverage);
    let mut limits = Vec::new();
    if portion.is_some() {
        limits.push(OTHER_PARTS.to_owned());
    }
    limits.push(LIMIT.to_owned());
    Ok(Observed {
        profiler: Profiler::Callgrind,
        portion,
        sites,
        other_files: super::other_files(&files, id),
        limits,
    })
}

/// The parts and threads that a file has, unless that is surely all.
fn portion(
    Coverage { parts, threads, has_last_dump, has_earlier_dump }: &Coverage,
) -> Option<String> {
    let named = |noun: &str, numbers: &BTreeSet<u64>| {
        let numbers = Vec::from_iter(numbers.iter().map(u64::to_string));
        match &numbers[..] {
            [] => None,
            [only] => Some(format!("{noun} {only}")),
            [_, _] | [_, _, _] => Some(format!("{noun}s {}", numbers.join(", "))),
            _ => Some(format!("{} {noun}s", numbers.len())),
        }
    };
    let has_every_part =
        parts.iter().copied().eq(1..=parts.len() as u64) && (*has_last_dump || !has_earlier_dump);
    let names = [named("part", parts).filter(|_| !has_every_part), named("thread", threads)];
    names.into_iter().flatten().reduce(|parts, threads| format!("{parts} of {threads}"))
}

fn time(events: Events) -> f64 {
    let missed = events.conditional_missed as f64 + events.indirect_missed as f64;
    events.instructions as f64 + missed * cost::MISPREDICTION
}

/// For each target, its instructions divided into so many `pieces`, and the number of its calls.
fn lengths(recorded: &[(&Destination, &Calls)], pieces: fn(&Calls) -> u64) -> Vec<(f64, u64)> {
    let called = recorded.iter().map(|&(_, calls)| calls).filter(|calls| calls.count > 0);
    called.map(|calls| (calls.instructions as f64 / pieces(calls) as f64, calls.count)).collect()
}

/// How often a site's target can have changed. Sites share the entries of callgrind's small
/// predictor, so it can report more mispredictions than that.
fn most_changes(site: &ObservedSite) -> Option<u64> {
    let to_commonest = site.targets.iter().filter_map(|target| target.calls).max().unwrap_or(0);
    Some(site.calls?.saturating_sub(to_commonest).saturating_mul(2))
}

struct Counts<'a, 'f> {
    program: Program<'a, 'f>,
    slots: SlotIndex<'a>,
    objects: &'a [Object],
    id: ObjectId,
    /// How often each function of the file was called.
    entries: FxHashMap<FileAddress, u64>,
}

impl<'a, 'f> Counts<'a, 'f> {
    fn new(program: Program<'a, 'f>, objects: &'a [Object], id: ObjectId) -> Self {
        let mut entries = FxHashMap::<_, u64>::default();
        let all = objects.iter().flat_map(|object| object.calls.values().flatten());
        for (to, calls) in all.filter(|(to, _)| to.object == id) {
            let count = entries.entry(to.address).or_default();
            *count = count.saturating_add(calls.count);
        }
        Self { program, slots: SlotIndex::new(program.model), objects, id, entries }
    }

    fn events_at(&self, address: FileAddress) -> Events {
        self.objects[self.id.0].branches.get(&address).copied().unwrap_or_default()
    }

    fn calls_at(&self, address: FileAddress) -> impl Iterator<Item = (&'a Destination, &'a Calls)> {
        self.objects[self.id.0].calls.get(&address).into_iter().flatten()
    }

    /// Says so if a site went to another method than its code calls, as after a rebuild that moved
    /// nothing. One target proves that only where the site's class or trait is known: a struct may
    /// hold a pointer to any function.
    fn contradiction(&self, site: &CallSite) -> Option<String> {
        let in_code = site.slot_offset.filter(|_| !site.is_tail_call)?;
        let own = self.calls_at(site.address).filter(|(to, _)| to.object == self.id);
        let mut targets: Vec<FileAddress> = own.map(|(to, _)| to.address).collect();
        targets.sort();
        let fits = |&target: &FileAddress| self.slots.holding(target).any(|(_, at)| at == in_code);
        if targets.iter().any(fits) || targets.len() == 1 && site.interface.is_none() {
            return None;
        }
        let (address, in_run) = (site.address, self.slots.common_slot(&targets)?);
        Some(format!("the call at {address:#x} is through slot {in_code}, but ran slot {in_run}"))
    }

    /// The indirect calls that are not among `found`, and that went to several functions, all in
    /// one slot. A single method may as well have been called directly, through a register.
    fn missed_sites(&self, code: &Code<'_, '_>, found: &[CallSite]) -> Vec<CallSite> {
        let is_found = |address| found.binary_search_by_key(&address, |site| site.address).is_ok();
        let with_several_targets =
            self.objects[self.id.0].calls.iter().filter(|(_, to)| to.len() > 1);
        let sites =
            with_several_targets.filter(|&(&at, _)| !is_found(at)).filter_map(|(&address, to)| {
                code.branch_at(address).filter(|branch| branch.is_indirect)?;
                let own = to.keys().map(|to| (to.object == self.id).then_some(to.address));
                let mut targets: Vec<FileAddress> = own.collect::<Option<_>>()?;
                targets.sort();
                CallSite::at(code, address, self.slots.common_slot(&targets)?)
            });
        sites.collect()
    }

    /// `None` if the site never ran, or turns out to call no method. The cost is in instructions.
    fn observe(&self, call: CallSite) -> Option<ObservedSite> {
        let events = self.events_at(call.address);
        let recorded: Vec<_> = self.calls_at(call.address).collect();
        let recorded_calls =
            recorded.iter().fold(0u64, |sum, (_, it)| sum.saturating_add(it.count));
        // A slot that leads to the PLT has that jump counted too, and a jump may go unrecorded.
        let is_exact = !call.is_tail_call && recorded_calls > 0;
        let indirect = if is_exact { recorded_calls } else { events.indirect.max(recorded_calls) };
        if indirect == 0 && call.guesses.iter().all(|it| self.events_at(it.branch).conditional == 0)
        {
            return None;
        }

        let mut site = ObservedSite::new(call);
        // The recorded target of a retpoline is its thunk, whose purpose is to defeat prediction.
        let (recorded, mispredicted) = match site.call.guard {
            Some(_) => (&[][..], indirect),
            None => (&recorded[..], events.indirect_missed.min(indirect)),
        };
        site.calls = Some(indirect);
        site.mispredicted = Some(mispredicted);
        site.targets = recorded.iter().map(|(to, calls)| self.target(to, calls)).collect();
        if self.is_plain_pointer(&site) {
            return None;
        }
        self.add_guessed_calls(&mut site, indirect);
        site.name_from_targets(self.program, &self.slots);

        // A callee's own mispredicted calls cut it into stretches, and only one hides this site's.
        let stretches =
            lengths(recorded, |calls| calls.count.saturating_add(calls.indirect_missed));
        let penalties = stretches.iter().map(|&(length, calls)| {
            cost::misprediction_among(length) * calls as f64 / recorded_calls as f64
        });
        let penalty = if stretches.is_empty() { cost::MISPREDICTION } else { penalties.sum() };
        site.cost = Cost {
            calls: indirect as f64 * cost::CALL,
            mispredictions: site.mispredicted?.min(most_changes(&site)?) as f64 * penalty,
        };
        site.has_long_callees =
            super::weighted_median(stretches).is_some_and(|it| it as f64 > cost::LONG_CALLEE);
        site.callee_instructions = super::weighted_median(lengths(recorded, |calls| calls.count));
        let to_targets = site.targets.iter().filter_map(|it| it.calls).fold(0, u64::saturating_add);
        site.has_all_targets = site.calls == Some(to_targets);
        let entries = site.call.function_address.and_then(|start| self.entries.get(&start));
        site.calls_per_entry = entries.and_then(|&entries| site.calls?.checked_div(entries));
        Some(site)
    }

    fn target(&self, to: &Destination, calls: &Calls) -> SeenTarget {
        let is_own = to.object == self.id;
        SeenTarget {
            name: calls.name.clone().filter(|_| !is_own),
            address: Some(to.address),
            file: (!is_own).then(|| self.objects[to.object.0].path.as_str().into()),
            calls: Some(calls.count),
            samples: None,
        }
    }

    /// Whether the site only looks like a virtual call: a struct holds pointers to plain functions.
    /// A stripped file may hide the tables that would tell.
    fn is_plain_pointer(&self, site: &ObservedSite) -> bool {
        let own = site.own_targets();
        site.call.interface.is_none()
            && !self.program.model.stripped
            && !own.is_empty()
            && own.len() == site.targets.len()
            && own.iter().all(|&target| self.slots.holding(target).next().is_none())
    }

    /// A compiler's guesses are tried in turn, so each took the calls that the next did not see.
    fn add_guessed_calls(&self, site: &mut ObservedSite, indirect: u64) {
        let guesses = site.call.guesses.iter().map(|guess| (self.events_at(guess.branch), guess));
        let mut guesses: Vec<_> = guesses.collect();
        guesses.sort_by_key(|(events, _)| events.conditional);
        let mut calls = indirect;
        for (events, guess) in guesses {
            if events.conditional <= calls {
                continue;
            }
            site.targets.push(SeenTarget {
                name: guess.target.name.clone(),
                address: guess.target.address,
                file: None,
                calls: Some(events.conditional - calls),
                samples: None,
            });
            calls = events.conditional;
            site.mispredicted =
                site.mispredicted.map(|it| it.saturating_add(events.conditional_missed));
        }
        site.calls = Some(calls);
        site.mispredicted = site.mispredicted.map(|missed| missed.min(calls));
    }
}
