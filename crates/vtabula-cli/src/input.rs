//! Opening and scanning the binary that the user named.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, bail};
use clap::ValueEnum;
use vtabula_profile::{Program, Run};
use vtabula_scan::image::Architecture;
use vtabula_scan::{Binary, Image, Model, Options};

use crate::render::{self, count};
use crate::{mapping, progress};

// Options for the commands that read a binary.
#[derive(Default, clap::Args)]
pub struct Input {
    /// Read only this architecture of a universal Mach-O file
    #[arg(long, display_order = 800)]
    arch: Option<Arch>,

    /// Look here for debug information: a debug file, PDB, .dwp or .dSYM, or a folder. Repeatable
    #[arg(long, value_name = "PATH", display_order = 801)]
    debug_file: Vec<PathBuf>,

    /// Those of `debug_file` that some binary has used.
    #[arg(skip)]
    used: Mutex<HashSet<PathBuf>>,
}

// The option that names a profile. Under `cargo vtabula`, `--profile` is cargo's.
#[derive(clap::Args)]
pub struct Profile {
    /// A run of this build, as callgrind or `perf record` wrote it
    #[arg(id = Self::ID, long = "profile", alias = Self::ID, value_name = "PROFILE")]
    path: Option<PathBuf>,
}

impl Profile {
    /// The option's ID, and its other name.
    pub const ID: &str = "profile-file";

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }
}

/// Reads a profile that the user named.
pub fn measure(program: Program<'_, '_>, profile: &Path) -> anyhow::Result<Run> {
    vtabula_profile::measure(program, profile).with_context(|| profile.display().to_string())
}

#[derive(Clone, Copy, ValueEnum)]
enum Arch {
    #[value(alias = "i386", alias = "i686")]
    X86,
    #[value(name = "x86_64", alias = "x86-64")]
    X86_64,
    #[value(alias = "arm64")]
    Aarch64,
}

/// Which parts of a universal file are read, unless the user picks one.
#[derive(Clone, Copy, PartialEq)]
enum Architectures {
    All,
    First,
}

/// The warning for debug files that a binary names and that are not there.
fn missing(files: &[String]) -> Option<String> {
    let (first, others) = files.split_first()?;
    let which = match others.len() {
        0 => format!("{first}, which is"),
        more => format!("{first} and {}, which are", count(more, "other file")),
    };
    Some(format!("its debug information is in {which} missing; --debug-file says where to look"))
}

impl Input {
    /// One model for each architecture in the file. Warns of what could not be read.
    pub fn scan(&self, path: &Path, options: Options) -> anyhow::Result<Vec<Model>> {
        self.analyse(path, options, |_, model| model)
    }

    /// Like [`scan`](Self::scan), for a mere list of tables. That misses debug information only
    /// where a table has no name.
    pub fn list(&self, path: &Path) -> anyhow::Result<Vec<Model>> {
        let has_unnamed = |model: &Model| model.vtables.iter().any(|it| it.type_name.is_none());
        self.read(path, Architectures::All, Options::default(), has_unnamed, |_, model| model)
    }

    /// Like [`scan`](Self::scan), for work that needs the image as well.
    pub fn analyse<T>(
        &self,
        path: &Path,
        options: Options,
        analysis: impl FnMut(&Image<'_>, Model) -> T,
    ) -> anyhow::Result<Vec<T>> {
        self.read(path, Architectures::All, options, |_| true, analysis)
    }

    fn read<T>(
        &self,
        path: &Path,
        architectures: Architectures,
        options: Options,
        needs_debug_info: impl Fn(&Model) -> bool,
        mut analysis: impl FnMut(&Image<'_>, Model) -> T,
    ) -> anyhow::Result<Vec<T>> {
        let mut problems = Vec::new();
        let mut sole_part = None;
        let name = path.file_name().unwrap_or_default().display();
        let read = |binary: &mut Binary| {
            for path in &self.debug_file {
                binary.add_debug_path(path);
            }
            let mut images = self.choose(binary.images()?)?;
            if architectures == Architectures::First && images.len() > 1 {
                images.truncate(1);
                sole_part = Some(images[0].architecture.name());
            }
            let mut results = Vec::new();
            for image in &images {
                let model = vtabula_scan::scan(image, options);
                problems.extend_from_slice(&model.problems);
                if needs_debug_info(&model) {
                    problems.extend(missing(&model.missing_debug_files));
                }
                results.push(analysis(image, model));
            }
            self.used().extend(binary.used_debug_paths().map(Path::to_owned));
            Ok(results)
        };
        let results =
            progress::during(format_args!("reading {name}"), || mapping::read(path, read));
        problems.dedup();
        for problem in problems {
            render::warning(format_args!("{}: {problem}", path.display()));
        }
        if let Some(part) = sole_part {
            render::note(format_args!("this is the {part} part of the file; --arch picks another"));
        }
        results.with_context(|| path.display().to_string())
    }

    /// Like [`analyse`](Self::analyse), for work on one architecture: the first, unless one is chosen.
    pub fn analyse_one<T>(
        &self,
        path: &Path,
        options: Options,
        analysis: impl FnMut(&Image<'_>, Model) -> T,
    ) -> anyhow::Result<T> {
        let mut results = self.read(path, Architectures::First, options, |_| true, analysis)?;
        results.pop().context("the file holds no code")
    }

    /// Fails if a `--debug-file` is for none of the binaries that have been read.
    pub fn ensure_debug_files_used(&self) -> anyhow::Result<()> {
        let used = self.used();
        let Some(unused) = self.debug_file.iter().find(|path| !used.contains(*path)) else {
            return Ok(());
        };
        unused.metadata().with_context(|| format!("--debug-file {}", unused.display()))?;
        bail!(
            "--debug-file {}: it has no debug information that this build lacks",
            unused.display()
        )
    }

    fn used(&self) -> MutexGuard<'_, HashSet<PathBuf>> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn choose<'a>(&self, mut images: Vec<Image<'a>>) -> anyhow::Result<Vec<Image<'a>>> {
        let wanted = match self.arch {
            None => return Ok(images),
            Some(Arch::X86) => Architecture::X86,
            Some(Arch::X86_64) => Architecture::X86_64,
            Some(Arch::Aarch64) => Architecture::Aarch64,
        };
        let held: Vec<&str> = images.iter().map(|image| image.architecture.name()).collect();
        images.retain(|image| image.architecture == wanted);
        if images.is_empty() {
            bail!("it is for {}, not {}", held.join(" and "), wanted.name());
        }
        Ok(images)
    }
}
