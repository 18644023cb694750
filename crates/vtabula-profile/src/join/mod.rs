//! From what a reader gives to what each site did.

pub mod counts;
mod elf;
mod methods;
pub mod samples;

use std::ffi::OsStr;
use std::path::Path;

use vtabula_scan::analysis::calls::{CallSite, SlotIndex};
use vtabula_scan::model::FileAddress;

use crate::cost::Cost;
use crate::read::ObjectId;
use crate::run::{OtherFile, Profiler, SeenTarget};
use crate::{Error, Program};

pub struct Observed {
    pub profiler: Profiler,
    pub portion: Option<String>,
    pub sites: Vec<ObservedSite>,
    /// The busiest first.
    pub other_files: Vec<OtherFile>,
    pub limits: Vec<String>,
}

/// What a profile shows of one site. [`Usage`](crate::Usage) documents the fields that both have.
pub struct ObservedSite {
    pub call: CallSite,
    pub calls: Option<u64>,
    pub mispredicted: Option<u64>,
    pub samples: Option<u64>,
    pub callee_instructions: Option<u64>,
    /// How often the site ran for each call of its function. Its loop is no longer than that.
    pub calls_per_entry: Option<u64>,
    pub found_by_profile: bool,
    pub is_destructor: bool,
    /// Whether the median callee runs long before it returns or is mispredicted itself.
    pub has_long_callees: bool,
    /// Whether no call can have gone elsewhere than to `targets`.
    pub has_all_targets: bool,
    pub cost: Cost,
    pub targets: Vec<SeenTarget>,
}

impl ObservedSite {
    fn new(call: CallSite) -> Self {
        Self {
            call,
            calls: None,
            mispredicted: None,
            samples: None,
            callee_instructions: None,
            calls_per_entry: None,
            found_by_profile: false,
            is_destructor: false,
            has_long_callees: false,
            has_all_targets: false,
            cost: Cost::default(),
            targets: Vec::new(),
        }
    }

    /// The targets that are in the site's own file.
    fn own_targets(&self) -> Vec<FileAddress> {
        let own = self.targets.iter().filter(|target| target.file.is_none());
        own.filter_map(|target| target.address).collect()
    }

    /// Fills in what the code left open, from the tables that hold the targets or else from their
    /// names. Then names the targets in the site's own file.
    fn name_from_targets(&mut self, program: Program<'_, '_>, slots: &SlotIndex<'_>) {
        let own = self.own_targets();
        let call = &mut self.call;
        if let (Some(&first), Some(slot_offset)) = (own.first(), call.slot_offset) {
            self.is_destructor = methods::slots_holding(program.model, slots, first)
                .any(|(offset, slot)| offset == slot_offset && slot.kind.is_destructor());
            if let Some(method) = slots.method(slot_offset, &own) {
                call.language.get_or_insert(method.language);
                // A class in another file need not derive from the one that fits those in this.
                let has_others = own.len() < self.targets.len();
                let interface = if has_others {
                    slots.widest_interface(&method, slot_offset)
                } else {
                    method.interface
                };
                call.interface = call.interface.take().or(interface);
                call.method = call.method.take().or(method.name);
            }
        }
        call.method = call.method.take().or_else(|| methods::common_name(&self.targets));
        for target in self.targets.iter_mut().filter(|it| it.file.is_none() && it.name.is_none()) {
            target.name = target.address.and_then(|it| methods::name(program, slots, call, it));
        }
    }
}

/// A program or library of the profile, with its share of the run.
struct ProfiledFile<'p> {
    id: ObjectId,
    path: &'p str,
    share: f64,
}

impl ProfiledFile<'_> {
    fn name(&self) -> Option<&OsStr> {
        Path::new(self.path).file_name()
    }

    /// Whether it has the name of `file`, or of what `file` links to.
    fn is_named_like(&self, file: &Path) -> bool {
        self.name() == file.file_name()
            || file.canonicalize().is_ok_and(|real| self.name() == real.file_name())
    }
}

/// The files that had a part in the run, the busiest first. Code that no file holds is left out.
fn profiled_files<'p>(objects: impl Iterator<Item = (&'p str, f64)>) -> Vec<ProfiledFile<'p>> {
    let mut all: Vec<ProfiledFile> = (objects.enumerate())
        .map(|(index, (path, share))| ProfiledFile { id: ObjectId(index), path, share })
        .filter(|it| it.share > 0.0 && it.path.starts_with('/') && !it.path.starts_with("//"))
        .collect();
    all.sort_by(|a, b| b.share.total_cmp(&a.share));
    all
}

fn other_files(files: &[ProfiledFile<'_>], own: ObjectId) -> Vec<OtherFile> {
    let others = files.iter().filter(|it| it.id != own);
    others.map(|it| OtherFile { path: it.path.into(), share: it.share }).collect()
}

fn file_name(program: Program<'_, '_>) -> String {
    program.path.file_name().unwrap_or_default().display().to_string()
}

fn other_program(program: Program<'_, '_>, files: &[ProfiledFile<'_>]) -> Error {
    if files.is_empty() {
        return Error::NothingRecorded;
    }
    let others = files.iter().take(3).map(|it| it.path.into()).collect();
    Error::OtherProgram { file: file_name(program), others }
}

/// The value that half of the weight is at or below.
fn weighted_median(mut values: Vec<(f64, u64)>) -> Option<u64> {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|&(_, weight)| weight as f64).sum::<f64>() / 2.0;
    let median = values.into_iter().find(|&(_, weight)| {
        left -= weight as f64;
        left <= 0.0
    });
    median.map(|(value, _)| value.round() as u64)
}
