//! Which site each sample belongs to.
//!
//! A short method has no frame, so a chain of frame pointers rarely names its site. The fitting
//! site that the thread was last sampled near then stands in. That is sound where one such site
//! prevails, or each runs for many samples on end; where they alternate, the guesses contest each
//! other.

use std::ops::Range;

use rustc_hash::FxHashMap;
use vtabula_scan::analysis::calls::{self, CallSite, Code, Function};
use vtabula_scan::image::Architecture;
use vtabula_scan::model::FileAddress;

use super::callees::{CalleeId, Callees};
use super::estimate::{Evidence, Tally};
use crate::Program;
use crate::join::elf::ElfHeaders;
use crate::read::ObjectId;
use crate::read::perf::{Callers, Place, Sample};

/// A sample in a site's function, and within this many bytes, shows that the thread passes there.
const NEIGHBOURHOOD: u64 = 96;

/// The loads of the table and the slot are within this many bytes before a call.
const SEQUENCE: u64 = 16;

/// An index into the file's sites.
pub type SiteId = usize;

/// When a thread was last sampled near a site.
#[derive(Clone, Copy)]
struct Visit {
    /// The sample's number.
    time: u64,
    /// Where its chain of frame pointers led.
    caller: Option<Place>,
}

pub struct Attribution<'a, 'f> {
    code: Code<'a, 'f>,
    architecture: Architecture,
    headers: &'a ElfHeaders,
    id: ObjectId,
    sites: &'a [CallSite],
    callees: &'a Callees,
    /// The sites near each sampled address of the file.
    neighbours: FxHashMap<FileAddress, Vec<SiteId>>,
    /// The site that each sampled address is a part of.
    at_sites: FxHashMap<FileAddress, SiteId>,
    /// For each callee, the sampled sites that can lead to it, the most sampled last.
    candidates: Vec<Vec<SiteId>>,
    visits: FxHashMap<(i32, SiteId), Visit>,
    /// For each thread and callee, the site that was last guessed, and the time of its visit.
    guesses: FxHashMap<(i32, CalleeId), (SiteId, Option<u64>)>,
    time: u64,
    pub tallies: FxHashMap<SiteId, Tally>,
}

impl<'a, 'f> Attribution<'a, 'f> {
    /// `weights` holds every place that was sampled.
    pub fn new(
        program: Program<'a, 'f>,
        headers: &'a ElfHeaders,
        id: ObjectId,
        sites: &'a [CallSite],
        callees: &'a Callees,
        weights: &FxHashMap<Place, f64>,
    ) -> Self {
        let code = Code::new(program.image);
        let (mut neighbours, mut at_sites) = (FxHashMap::default(), FxHashMap::default());
        let mut blocks_by_function = FxHashMap::default();
        let mut weight_near = FxHashMap::<SiteId, f64>::default();
        for (place, weight) in weights.iter().filter(|(place, _)| place.object == id) {
            let Some(address) = headers.address_of(place.offset) else { continue };
            let Some((function, near)) = sites_near(program, sites, address) else { continue };
            for &site in &near {
                *weight_near.entry(site).or_default() += weight;
            }
            if let Some(function) = function {
                let blocks = blocks_by_function
                    .entry(function.range.start)
                    .or_insert_with(|| code.blocks_of(&function));
                let site = near.iter().find(|&&it| is_in_sequence(&sites[it], address, blocks));
                at_sites.extend(site.map(|&site| (address, site)));
            }
            neighbours.insert(address, near);
        }
        let mut sampled: Vec<(SiteId, f64)> = weight_near.into_iter().collect();
        // A call through a pointer to a member fits every method, so only the stack can name it.
        sampled.retain(|&(site, _)| sites[site].slot_offset.is_some());
        sampled.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        let candidates = callees.iter().map(|callee| {
            let sampled = sampled.iter().map(|&(site, _)| site);
            sampled
                .filter(|&site| !callee.has_callers_in_its_file && callee.fits(&sites[site]))
                .collect()
        });
        Self {
            code,
            architecture: program.image.architecture,
            headers,
            id,
            sites,
            callees,
            neighbours,
            at_sites,
            candidates: candidates.collect(),
            visits: FxHashMap::default(),
            guesses: FxHashMap::default(),
            time: 0,
            tallies: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, sample: &Sample<'_>) {
        let Some(place) = sample.place else { return };
        self.time += 1;
        let callers = sample.callers(self.architecture);
        if let Some(address) = self.own_address(place)
            && let Some(near) = self.neighbours.get(&address)
        {
            let visit = Visit { time: self.time, caller: callers.chained() };
            self.visits.extend(near.iter().map(|&site| ((sample.thread, site), visit)));
            if let Some(&site) = self.at_sites.get(&address) {
                self.tallies.entry(site).or_default().add_at_site(sample);
                return;
            }
        }
        if let Some(position) = self.callees.at(place)
            && let Some((site, evidence)) = self.site_of(position.callee, sample.thread, &callers)
        {
            self.tallies.entry(site).or_default().add_in_callee(sample, position, evidence);
        }
    }

    fn own_address(&self, place: Place) -> Option<FileAddress> {
        self.headers.address_of(place.offset).filter(|_| place.object == self.id)
    }

    /// The site that led to a sample in a method; `None` if none of this file's seems to have.
    fn site_of(
        &mut self,
        id: CalleeId,
        thread: i32,
        callers: &Callers,
    ) -> Option<(SiteId, Evidence)> {
        let callee = &self.callees[id];
        let visit = |site| self.visits.get(&(thread, site));
        let mut candidates = self.candidates[id.0].clone();
        // Only a tail call is missing from a copy of the stack.
        candidates
            .retain(|&site| matches!(callers, Callers::Chain(_)) || self.sites[site].is_tail_call);
        // Without a frame of its own, a method has the chain of the function that called it.
        let shares_chain = |&site: &SiteId| {
            callers.chained().is_some()
                && visit(site).is_some_and(|it| it.caller == callers.chained())
        };
        if candidates.iter().any(shares_chain) {
            candidates.retain(shares_chain);
            if let [only] = candidates[..] {
                return Some((only, Evidence::Stack));
            }
        } else {
            let mut has_passed_other_file = false;
            for &place in callers.all() {
                let Some(address) = self.own_address(place) else {
                    has_passed_other_file = true;
                    continue;
                };
                let site = self.sites.binary_search_by_key(&address, |site| site.return_address);
                if let Some(site) = site.ok().filter(|&site| callee.fits(&self.sites[site])) {
                    // If the other file's address is a return, this site is an outer call. If it
                    // is only a value in the method's frame, no other site may have the sample.
                    return (!has_passed_other_file).then_some((site, Evidence::Stack));
                }
                if callee.file.is_none() && self.returns_from(address, callee.address) {
                    return None;
                }
            }
        }

        let visited = candidates.iter().map(|&site| (site, visit(site).map(|visit| visit.time)));
        let guess = visited.max_by_key(|&(_, time)| time)?;
        let evidence = match self.guesses.insert((thread, id), guess) {
            Some((site, _)) if site != guess.0 => Evidence::Contested,
            Some((_, time)) if time != guess.1 => Evidence::Confirmed,
            _ => Evidence::NothingNew,
        };
        Some((guess.0, evidence))
    }

    /// Whether a direct call of `function` comes just before `address`.
    fn returns_from(&self, address: FileAddress, function: FileAddress) -> bool {
        let length = if self.architecture == Architecture::Aarch64 { 4 } else { 5 };
        let call = self.code.branch_at(FileAddress(address.0.wrapping_sub(length)));
        call.is_some_and(|call| call.return_address == address && call.target == Some(function))
    }
}

/// The function that holds an address, and its sites near that address. `None` if there is no such
/// site.
pub fn sites_near(
    program: Program<'_, '_>,
    sites: &[CallSite],
    address: FileAddress,
) -> Option<(Option<Function>, Vec<SiteId>)> {
    let count_below = |limit: u64| sites.partition_point(|site| site.address.0 < limit);
    let first = count_below(address.0.saturating_sub(NEIGHBOURHOOD));
    let close = first..count_below(address.0.saturating_add(NEIGHBOURHOOD));
    if close.is_empty() {
        return None;
    }
    let function = calls::function_at(program.image, address);
    let is_in_function =
        |&site: &SiteId| function.as_ref().is_none_or(|it| it.range.contains(&sites[site].address));
    let near: Vec<SiteId> = close.filter(is_in_function).collect();
    if near.is_empty() { None } else { Some((function, near)) }
}

/// Whether an address is in the instructions that make the call, or is the one that it returns to.
/// Code in another of the function's `blocks` may run while the call never does.
fn is_in_sequence(site: &CallSite, address: FileAddress, blocks: &[Range<FileAddress>]) -> bool {
    let block_of = |address| blocks.partition_point(|block| block.start <= address);
    let last = if site.is_tail_call { site.address } else { site.return_address };
    (site.address.0.saturating_sub(SEQUENCE)..=last.0).contains(&address.0)
        && block_of(address) == block_of(site.address)
}
