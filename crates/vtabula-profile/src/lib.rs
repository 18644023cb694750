//! Joins a profile to the virtual call sites of a binary: which are hot, where they go, and what
//! would help. The profile is a callgrind file or `perf record`'s data. Nothing is ever run.
//!
//! ```no_run
//! use std::path::Path;
//!
//! use vtabula_profile::{Program, measure};
//! use vtabula_scan::{Binary, Options, scan};
//!
//! let path = Path::new("target/release/game");
//! let binary = Binary::open(path)?;
//! let image = &binary.images()?[0];
//! let model = &scan(image, Options::default());
//! let run = measure(Program::new(path, image, model), Path::new("callgrind.out.4711"))?;
//! println!("{:.0}% goes to dispatch", 100.0 * run.share);
//! for site in &run.sites {
//!     println!("{:#x}: {}", site.call.address, site.usage.advice);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod advice;
mod cost;
mod error;
mod join;
mod pattern;
mod read;
mod run;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use vtabula_scan::image::Format;
use vtabula_scan::{Image, Model};

pub use advice::{Advice, AdviceKind};
pub use error::{Error, RECORD_WITH_CALLGRIND, RECORD_WITH_PERF, Result};
pub use run::{OtherFile, Profiler, Run, SeenTarget, Site, Usage};

/// A program or library that took part in the run.
#[derive(Debug, Clone, Copy)]
pub struct Program<'a, 'f> {
    path: &'a Path,
    image: &'a Image<'f>,
    model: &'a Model,
}

impl<'a, 'f> Program<'a, 'f> {
    /// The file at `path`, with its image and the model that was scanned from that.
    pub fn new(path: &'a Path, image: &'a Image<'f>, model: &'a Model) -> Self {
        Self { path, image, model }
    }
}

/// Tells what each virtual call site of `program` cost in the run that `profile` recorded.
///
/// With perf data, this also reads the libraries that the run spent time in, since methods may be
/// there. The [crate] has an example.
///
/// # Errors
/// If the profile is unreadable, lacks instruction addresses, or is not of this build.
pub fn measure(program: Program<'_, '_>, profile: &Path) -> Result<Run> {
    if program.image.format != Format::Elf || !program.image.is_linked() {
        return Err(Error::NotLinkedElf);
    }
    let mut input = BufReader::with_capacity(1 << 16, File::open(profile)?);
    let observed = match input.fill_buf()? {
        [] => return Err(Error::Empty),
        start if start.starts_with(read::perf::MAGIC) => {
            if !input.get_ref().metadata()?.is_file() {
                return Err(Error::PerfDataInPipe);
            }
            join::samples::observe(program, profile)?
        }
        _ => join::counts::observe(program, &read::callgrind::read(input)?)?,
    };
    Ok(Run::of(program, observed))
}
