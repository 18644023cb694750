//! Perf's samples, site by site.
//!
//! The first pass over the file finds the sampled addresses, and which of them are in methods. The
//! second gives each sample in a method to a site.

mod attribution;
mod callees;
mod estimate;

use std::path::Path;

use rustc_hash::FxHashMap;
use vtabula_scan::analysis::calls::{self, SlotIndex};

use self::attribution::Attribution;
use self::callees::Callees;
use self::estimate::Tally;
use super::elf::ElfHeaders;
use super::{Observed, ProfiledFile};
use crate::read::ObjectId;
use crate::read::perf::{self, Object, Place};
use crate::run::Profiler;
use crate::{Error, Program, Result};

/// A library with less of the run than this is not read for its methods.
const SMALLEST_LIBRARY_SHARE: f64 = 0.01;

/// With fewer samples, chance moves a share by more than a few points.
const FEW_SAMPLES: u64 = 400;

const LIMIT: &str = "Samples tell neither counts nor mispredictions. Shares assume that a site's \
    targets come in no pattern, and so are upper bounds; callgrind tells more.";
const GUESSED_TARGETS: &str = "Some sites' targets are guessed from where the thread was sampled \
    before, and may be another site's. Callgrind counts them exactly, and `perf record \
    --call-graph dwarf,1024` tells the site of every call but a tail call.";

pub fn observe(program: Program<'_, '_>, profile: &Path) -> Result<Observed> {
    let mut weights = FxHashMap::<Place, f64>::default();
    let (mut total_weight, mut count) = (0.0, 0);
    let objects = perf::read(profile, |sample| {
        total_weight += sample.weight as f64;
        count += 1;
        if let Some(place) = sample.place {
            *weights.entry(place).or_default() += sample.weight as f64;
        }
    })?;
    if total_weight == 0.0 {
        return Err(Error::NoSamples);
    }
    let mut shares = vec![0.0; objects.len()];
    for (place, weight) in &weights {
        shares[place.object.0] += weight / total_weight;
    }
    let files = super::profiled_files(objects.iter().map(|it| &*it.path).zip(shares));
    let headers = ElfHeaders::read(program.path)?;
    let id = identify(program, &headers, profile, &objects, &files)?;

    let slots = SlotIndex::new(program.model);
    let offsets_in = |id| weights.keys().filter(move |it| it.object == id).map(|it| it.offset);
    let mut callees = Callees::default();
    callees.add_own(program, &slots, &headers, id, offsets_in(id));
    for library in files.iter().filter(|it| it.id != id && it.share >= SMALLEST_LIBRARY_SHARE) {
        callees.add_library(&objects[library.id.0], library.id, offsets_in(library.id));
    }

    let sites = calls::find(program.image, program.model);
    let mut attribution = Attribution::new(program, &headers, id, &sites, &callees, &weights);
    perf::read(profile, |sample| attribution.add(sample))?;
    let tallies = attribution.tallies;

    let mut limits = vec![LIMIT.to_owned()];
    if tallies.values().any(Tally::has_guessed_targets) {
        limits.push(GUESSED_TARGETS.to_owned());
    }
    if count < FEW_SAMPLES {
        limits.push(format!("There are only {count} samples; record a longer run, or raise `-F`."));
    }
    Ok(Observed {
        profiler: Profiler::Perf,
        portion: None,
        sites: estimate::sites(program, &slots, &sites, &callees, tallies, total_weight),
        other_files: super::other_files(&files, id),
        limits,
    })
}

fn identify(
    program: Program<'_, '_>,
    headers: &ElfHeaders,
    profile: &Path,
    objects: &[Object],
    files: &[ProfiledFile<'_>],
) -> Result<ObjectId> {
    let build_id = |it: &ProfiledFile<'_>| objects[it.id.0].build_id.as_deref();
    let is_same = |it: &&ProfiledFile<'_>| build_id(it).is_some_and(|id| headers.has_build_id(id));
    if let Some(same) = files.iter().find(is_same) {
        return Ok(same.id);
    }
    let same_name = files.iter().find(|it| it.is_named_like(program.path));
    let same_name = same_name.ok_or_else(|| super::other_program(program, files))?;
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified());
    let evidence = match build_id(same_name) {
        Some(_) => "the build IDs differ",
        None if modified(program.path)? > modified(profile)? => {
            "it has no build ID for the file, and the file is newer"
        }
        None => return Ok(same_name.id),
    };
    Err(Error::OtherBuild { file: super::file_name(program), evidence: evidence.to_owned() })
}
