//! Opening and scanning the binary that the user named.

use std::path::Path;

use anyhow::{Context, bail};
use clap::ValueEnum;
use vtabula_scan::image::Architecture;
use vtabula_scan::{Binary, Image, Model, Options};

use crate::progress;
use crate::render::{self, describe};

// Options for the commands that read a binary.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Input {
    /// Read only this architecture of a universal Mach-O file
    #[arg(long, display_order = 800)]
    arch: Option<Arch>,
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

/// Maps a file that the user named.
#[expect(unsafe_code)]
pub fn open(path: &Path) -> vtabula_scan::Result<Binary> {
    // SAFETY: this command never writes to its inputs, and its manual asks that no other program
    // does so in place while it runs. Linkers replace their output with a new file.
    unsafe { Binary::map(path) }
}

impl Input {
    /// One model for each architecture in the file. Warns of what could not be read.
    pub fn scan(self, path: &Path, options: Options) -> anyhow::Result<Vec<Model>> {
        self.analyse(path, options, |_, model| model)
    }

    /// Like [`scan`](Self::scan), for work that needs the image as well.
    pub fn analyse<T>(
        self,
        path: &Path,
        options: Options,
        mut analysis: impl FnMut(&Image<'_>, Model) -> T,
    ) -> anyhow::Result<Vec<T>> {
        let mut problems = Vec::new();
        let name = path.file_name().unwrap_or_default().display();
        let results = progress::during(format_args!("reading {name}"), || {
            let binary = open(path)?;
            let images = self.choose(binary.images()?)?;
            let results = images.iter().map(|image| {
                let model = vtabula_scan::scan(image, options);
                problems.extend_from_slice(&model.problems);
                analysis(image, model)
            });
            anyhow::Ok(results.collect())
        });
        for problem in problems {
            render::warning(format_args!("{}: {problem}", path.display()));
        }
        results.with_context(|| path.display().to_string())
    }

    /// Like [`analyse`](Self::analyse), for work on one architecture: the first, unless one is chosen.
    pub fn analyse_one<T>(
        self,
        path: &Path,
        options: Options,
        analysis: impl FnOnce(&Image<'_>, Model) -> T,
    ) -> anyhow::Result<T> {
        let mut analysis = Some(analysis);
        let results = self.analyse(path, options, |image, model| {
            (image.architecture, analysis.take().map(|analysis| analysis(image, model)))
        })?;
        if let [(first, _), _, ..] = results[..] {
            let first = describe::architecture(first);
            render::note(format_args!(
                "this is the {first} part of the file; --arch picks another"
            ));
        }
        results.into_iter().find_map(|(_, result)| result).context("the file holds no code")
    }

    fn choose(self, mut images: Vec<Image<'_>>) -> anyhow::Result<Vec<Image<'_>>> {
        let wanted = match self.arch {
            None => return Ok(images),
            Some(Arch::X86) => Architecture::X86,
            Some(Arch::X86_64) => Architecture::X86_64,
            Some(Arch::Aarch64) => Architecture::Aarch64,
        };
        let held: Vec<&str> =
            images.iter().map(|image| describe::architecture(image.architecture)).collect();
        images.retain(|image| image.architecture == wanted);
        if images.is_empty() {
            bail!("it is for {}, not {}", held.join(" and "), describe::architecture(wanted));
        }
        Ok(images)
    }
}
