//! From the samples that a site was given to what its dispatch costs.
//!
//! A misprediction does not show as samples at the call: it slows the straight code that follows.
//! So the time at a site and in its callees, outside their loops, is divided between dispatch and
//! work in the proportion that the cost model gives for callees of that length.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use vtabula_scan::analysis::calls::{CallSite, SlotIndex};

use super::attribution::SiteId;
use super::callees::{Callee, CalleeId, Callees, Position};
use crate::Program;
use crate::cost::{self, Cost};
use crate::join::{self, ObservedSite};
use crate::read::perf::Sample;
use crate::run::SeenTarget;

/// Exact on AArch64, and near the mean on x86.
const BYTES_PER_INSTRUCTION: f64 = 4.0;

/// A site's targets are reported if this many guesses were confirmed for each that was contested.
const CONFIRMATIONS_PER_CONTEST: u64 = 4;

/// In a large program, fewer come about by chance.
const FEWEST_CONFIRMATIONS: u64 = 10;

/// With fewer samples in its callees, a site can have a busy target that no sample hit.
const SAMPLES_FOR_ALL_TARGETS: u64 = 30;

/// What speaks for giving a sample in a method to a site.
#[derive(Clone, Copy)]
pub enum Evidence {
    /// The method returns to it, or has a call chain that no other fitting site has.
    Stack,
    /// The method's previous sample went there too, and the thread has been seen there since.
    Confirmed,
    /// The method's previous sample went to another site.
    Contested,
    /// The thread has not been seen at a fitting site since the method's previous sample.
    NothingNew,
}

/// The samples of one site.
#[derive(Default)]
pub struct Tally {
    at_site: Samples,
    callees: BTreeMap<CalleeId, Samples>,
    /// The callee of each thread's latest sample.
    latest: FxHashMap<i32, CalleeId>,
    /// How many samples followed one on the same thread, and how many of them in another callee.
    successions: u64,
    changes: u64,
    confirmed: u64,
    contested: u64,
}

#[derive(Clone, Copy, Default)]
struct Samples {
    count: u64,
    weight: f64,
    weight_in_loops: f64,
    by_stack: u64,
}

impl Samples {
    fn add(&mut self, sample: &Sample<'_>, in_loop: bool) {
        self.count += 1;
        self.weight += sample.weight as f64;
        if in_loop {
            self.weight_in_loops += sample.weight as f64;
        }
    }
}

impl Tally {
    pub fn add_at_site(&mut self, sample: &Sample<'_>) {
        self.at_site.add(sample, false);
    }

    pub fn add_in_callee(&mut self, sample: &Sample<'_>, position: Position, evidence: Evidence) {
        let samples = self.callees.entry(position.callee).or_default();
        samples.add(sample, position.in_loop);
        match evidence {
            Evidence::Stack => samples.by_stack += 1,
            Evidence::Confirmed => self.confirmed += 1,
            Evidence::Contested => self.contested += 1,
            Evidence::NothingNew => {}
        }
        if let Some(previous) = self.latest.insert(sample.thread, position.callee) {
            self.successions += 1;
            self.changes += u64::from(previous != position.callee);
        }
    }

    /// A guess does not show that: code near a site may run while the site never does.
    fn shows_site_ran(&self) -> bool {
        self.at_site.count > 0 || self.callees.values().any(|samples| samples.by_stack > 0)
    }

    /// Whether the stack named this site for most of the samples in its callees.
    fn is_named_by_stack(&self) -> bool {
        let sum = |count: fn(&Samples) -> u64| self.callees.values().map(count).sum::<u64>();
        2 * sum(|samples| samples.by_stack) > sum(|samples| samples.count)
    }

    /// Whether the callees are this site's, and not just those of all the sites that fit.
    fn is_sure(&self) -> bool {
        self.is_named_by_stack()
            || self.confirmed
                >= FEWEST_CONFIRMATIONS.max(CONFIRMATIONS_PER_CONTEST * self.contested)
    }

    /// Whether the site gets targets that the stack does not vouch for.
    pub fn has_guessed_targets(&self) -> bool {
        self.shows_site_ran() && self.is_sure() && !self.is_named_by_stack()
    }

    /// A site calls one method. Drops the callees that are another than that of the most sampled.
    fn keep_one_method(&mut self, slot_offset: u64, slots: &SlotIndex<'_>, callees: &Callees) {
        let mut own: Vec<_> =
            self.callees.iter().filter(|(id, _)| callees[**id].file.is_none()).collect();
        own.sort_by_key(|(_, samples)| Reverse(samples.count));
        let (mut kept, mut dropped) = (Vec::new(), Vec::new());
        let mut has_interface = false;
        for (&id, _) in own {
            kept.push(callees[id].address);
            match slots.method(slot_offset, &kept) {
                Some(method) if method.interface.is_some() => has_interface = true,
                Some(_) if !has_interface => {}
                _ => {
                    kept.pop();
                    dropped.push(id);
                }
            }
        }
        self.callees.retain(|id, _| !dropped.contains(id));
    }

    /// The part of the calls that go to another target than the call before, at most.
    fn miss_rate(&self) -> f64 {
        if self.callees.len() > 1 {
            self.changes as f64 / self.successions.max(1) as f64
        } else {
            0.0
        }
    }
}

pub fn sites(
    program: Program<'_, '_>,
    slots: &SlotIndex<'_>,
    calls: &[CallSite],
    callees: &Callees,
    mut tallies: FxHashMap<SiteId, Tally>,
    total_weight: f64,
) -> Vec<ObservedSite> {
    tallies.retain(|_, tally| tally.shows_site_ran());
    let sites = tallies.into_iter().map(|(id, mut tally)| {
        let call = &calls[id];
        if tally.is_named_by_stack() {
            tally.callees.retain(|_, samples| samples.by_stack > 0);
        }
        if let (None, Some(slot_offset)) = (&call.targets, call.slot_offset) {
            tally.keep_one_method(slot_offset, slots, callees);
        }
        let mut site = ObservedSite::new(call.clone());
        site.samples =
            Some(tally.callees.values().chain([&tally.at_site]).map(|it| it.count).sum());
        add_cost(&mut site, &tally, callees);
        if tally.is_sure() {
            add_targets(&mut site, &tally, callees);
            site.name_from_targets(program, slots);
            // Without the stack, the samples in such a callee went to no site.
            let is_left_out = |callee: &Callee| callee.has_callers_in_its_file && callee.fits(call);
            let in_callees: u64 = tally.callees.values().map(|samples| samples.count).sum();
            site.has_all_targets = call.guesses.is_empty()
                && in_callees >= SAMPLES_FOR_ALL_TARGETS
                && (tally.is_named_by_stack() || !callees.iter().any(is_left_out));
        } else {
            site.callee_instructions = None;
            site.has_long_callees = false;
        }
        site.cost = site.cost.divided_by(total_weight);
        site
    });
    sites.collect()
}

fn add_targets(site: &mut ObservedSite, tally: &Tally, callees: &Callees) {
    for (&id, samples) in &tally.callees {
        let callee = &callees[id];
        let name = callee.name.clone().filter(|_| callee.file.is_some());
        let (address, file) = (Some(callee.address), callee.file.clone());
        site.targets.push(SeenTarget {
            name,
            address,
            file,
            calls: None,
            samples: Some(samples.count),
        });
    }
}

fn add_cost(site: &mut ObservedSite, tally: &Tally, callees: &Callees) {
    // The calls that match a compiler's guess leave no sample in a callee, and may be every other
    // one.
    let miss_rate = tally.miss_rate().max(if site.call.guesses.is_empty() { 0.0 } else { 0.5 });
    let in_callees: f64 = tally.callees.values().map(|samples| samples.weight).sum();
    let mut lengths = Vec::new();
    for (&id, samples) in &tally.callees {
        let straight = samples.weight - samples.weight_in_loops;
        let work = 1.0 + callees[id].reach as f64 / BYTES_PER_INSTRUCTION;
        // The loops count as so many more instructions.
        let length = work * samples.weight.max(1.0)
            / straight.max(samples.weight / samples.count as f64).max(1.0);
        let missed = miss_rate * cost::misprediction_among(length);
        let time = straight + tally.at_site.weight * samples.weight / in_callees.max(1.0);
        let per_unit = time / (work + cost::CALL + missed);
        site.cost.calls += per_unit * cost::CALL;
        site.cost.mispredictions += per_unit * missed;
        lengths.push((length, samples.count));
    }
    if tally.callees.is_empty() {
        site.cost = Cost { calls: tally.at_site.weight, mispredictions: 0.0 };
    }
    let in_loops: f64 = tally.callees.values().map(|samples| samples.weight_in_loops).sum();
    let length = join::weighted_median(lengths);
    let mostly_loops = 2.0 * in_loops > in_callees;
    site.has_long_callees = mostly_loops || length.is_some_and(|it| it as f64 > cost::LONG_CALLEE);
    // Samples do not tell how often a loop turns.
    site.callee_instructions = length.filter(|_| !mostly_loops);
}
