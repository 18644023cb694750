//! Which site each sample belongs to.
//!
//! A short method has no frame, so a chain of frame pointers rarely names its site. The fitting
//! site that the thread was last sampled near then stands in.

use rustc_hash::FxHashMap;
use vtabula_scan::analysis::calls::{self, CallSite, Code};
use vtabula_scan::image::Architecture;
use vtabula_scan::model::FileAddress;

use super::callees::{CalleeId, Callees};
use super::estimate::Tally;
use crate::Program;
use crate::join::layout::Layout;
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
    layout: &'a Layout,
    id: ObjectId,
    sites: &'a [CallSite],
    callees: &'a Callees,
    /// The sites near each sampled address of the file.
    neighbours: FxHashMap<FileAddress, Vec<SiteId>>,
    /// For each callee, the sampled sites that can lead to it, the most sampled last.
    candidates: Vec<Vec<SiteId>>,
    visits: FxHashMap<(i32, SiteId), Visit>,
    time: u64,
    pub tallies: FxHashMap<SiteId, Tally>,
    /// How many samples in methods found their site in each way.
    pub by_stack: u64,
    pub by_recency: u64,
}

impl<'a, 'f> Attribution<'a, 'f> {
    /// `weights` holds every place that was sampled.
    pub fn new(
        program: Program<'a, 'f>,
        layout: &'a Layout,
        id: ObjectId,
        sites: &'a [CallSite],
        callees: &'a Callees,
        weights: &FxHashMap<Place, f64>,
    ) -> Self {
        let mut neighbours = FxHashMap::default();
        let mut weight_near = FxHashMap::<SiteId, f64>::default();
        for (place, weight) in weights.iter().filter(|(place, _)| place.object == id) {
            let Some(address) = layout.address_of(place.offset) else { continue };
            let near = sites_near(program, sites, address);
            near.iter().for_each(|&site| *weight_near.entry(site).or_default() += weight);
            neighbours.insert(address, near);
        }
        let mut sampled: Vec<(SiteId, f64)> = weight_near.into_iter().collect();
        sampled.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        let candidates = callees.iter().map(|callee| {
            let sampled = sampled.iter().map(|&(site, _)| site);
            sampled.filter(|&site| callee.fits(&sites[site])).collect()
        });
        Self {
            code: Code::new(program.image),
            architecture: program.image.architecture,
            layout,
            id,
            sites,
            callees,
            neighbours,
            candidates: candidates.collect(),
            visits: FxHashMap::default(),
            time: 0,
            tallies: FxHashMap::default(),
            by_stack: 0,
            by_recency: 0,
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
            if let Some(&site) = near.iter().find(|&&it| is_in_sequence(&self.sites[it], address)) {
                return self.tallies.entry(site).or_default().add_at_site(sample);
            }
        }
        if let Some(position) = self.callees.at(place)
            && let Some(site) = self.site_of(position.callee, sample.thread, &callers)
        {
            self.tallies.entry(site).or_default().add_in_callee(sample, position);
        }
    }

    fn own_address(&self, place: Place) -> Option<FileAddress> {
        self.layout.address_of(place.offset).filter(|_| place.object == self.id)
    }

    /// The site that led to a sample in a method; `None` if the method was called directly.
    fn site_of(&mut self, id: CalleeId, thread: i32, callers: &Callers) -> Option<SiteId> {
        let callee = &self.callees[id];
        let visit = |site| self.visits.get(&(thread, site));
        // Only a tail call is missing from a copy of the stack.
        let may_be_missing =
            |&site: &SiteId| matches!(callers, Callers::Chain(_)) || self.sites[site].is_tail_call;
        let candidates = self.candidates[id.0].iter().copied().filter(may_be_missing);
        let latest = candidates.max_by_key(|&site| visit(site).map(|visit| visit.time));
        // Without a frame of its own, a method has the chain of the function that called it.
        let caller_of_latest = latest.and_then(visit).and_then(|visit| visit.caller);
        let lacks_frame = caller_of_latest.is_some() && caller_of_latest == callers.chained();

        for address in callers.all().iter().filter_map(|&place| self.own_address(place)) {
            let site = self.sites.binary_search_by_key(&address, |site| site.return_address).ok();
            if !lacks_frame && site.is_some_and(|site| callee.fits(&self.sites[site])) {
                self.by_stack += 1;
                return site;
            }
            if callee.file.is_none() && self.returns_from(address, callee.address) {
                return None;
            }
        }
        self.by_recency += u64::from(latest.is_some());
        latest
    }

    /// Whether a direct call of `function` comes just before `address`.
    fn returns_from(&self, address: FileAddress, function: FileAddress) -> bool {
        let length = if self.architecture == Architecture::Aarch64 { 4 } else { 5 };
        let call = self.code.branch_at(FileAddress(address.0.wrapping_sub(length)));
        call.is_some_and(|call| call.return_address == address && call.target == Some(function))
    }
}

fn sites_near(program: Program<'_, '_>, sites: &[CallSite], address: FileAddress) -> Vec<SiteId> {
    let count_below = |limit: u64| sites.partition_point(|site| site.address.0 < limit);
    let first = count_below(address.0.saturating_sub(NEIGHBOURHOOD));
    let close = first..count_below(address.0.saturating_add(NEIGHBOURHOOD));
    if close.is_empty() {
        return Vec::new();
    }
    let function = calls::function_at(program.image, address).map(|function| function.range);
    close
        .filter(|&site| function.as_ref().is_none_or(|it| it.contains(&sites[site].address)))
        .collect()
}

/// Whether an address is in the instructions that make the call, or is the one that it returns to.
fn is_in_sequence(site: &CallSite, address: FileAddress) -> bool {
    let last = if site.is_tail_call { site.address } else { site.return_address };
    (site.address.0.saturating_sub(SEQUENCE)..=last.0).contains(&address.0)
}
