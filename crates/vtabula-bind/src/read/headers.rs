//! Headers that are parsed once, and then followed by one text after another.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::source::{KEEP_GOING, MAIN_FILE, Source, TEXT_FILE, report};
use crate::clang::{Diagnostic, Kind, Purpose, Unit};
use crate::{Error, Place};

/// Headers that compile, precompiled.
pub struct Headers<'a> {
    source: &'a Source,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
    /// The path by which clang found each file, by the absolute one that `precompiled` has for it.
    paths: HashMap<PathBuf, String>,
    precompiled: String,
    /// Holds `precompiled`, and removes it when dropped.
    _folder: TempDir,
}

/// What clang made of a text.
pub struct Compiled {
    pub errors: Vec<CompileError>,
    /// The symbol of each global function that the text itself declares, by its name.
    pub symbols: HashMap<String, String>,
}

/// One of clang's errors.
pub struct CompileError {
    pub message: String,
    /// The message with its place and notes.
    pub report: String,
    /// The lines of the text, counted from 0, at which the error and its notes are. An error within
    /// a template has a note at the line that used it.
    pub lines: Vec<usize>,
    /// The error itself is in the text, and so at the first of `lines`.
    pub is_in_text: bool,
}

impl<'a> Headers<'a> {
    pub fn parse(source: &'a Source) -> Result<Self, Error> {
        // Otherwise each text would instantiate anew the templates that the headers use.
        let flags = ["-fpch-instantiate-templates"];
        let unit = source.parse_file((MAIN_FILE, &source.includes), &flags, Purpose::Saving)?;
        let errors = unit.errors();
        if !errors.is_empty() {
            return Err(report(&errors, &unit));
        }
        let folder = TempDir::with_prefix("vtabula-")
            .map_err(|error| Error::Build(format!("cannot make a temporary folder: {error}")))?;
        let precompiled = folder.path().join("headers.pch").to_string_lossy().into_owned();
        unit.save(&precompiled)?;
        let files: BTreeSet<_> = unit.includes().into_iter().map(|(file, _)| file).collect();
        let inputs = files.iter().map(PathBuf::from).filter(|file| file.exists()).collect();
        let paths = files.into_iter().chain([MAIN_FILE.to_owned()]);
        let paths =
            paths.filter_map(|file| Some((std::path::absolute(&file).ok()?, file))).collect();
        Ok(Self { source, inputs, paths, precompiled, _folder: folder })
    }

    /// `place`, with its file named as it was included.
    pub fn as_included(&self, place: Place) -> Place {
        let file = self.paths.get(Path::new(&place.file)).cloned().unwrap_or(place.file);
        Place { file, ..place }
    }

    /// Parses `text` after the headers, whatever its errors.
    pub(super) fn followed_by(
        &self,
        text: &str,
        more_flags: &[&str],
        purpose: Purpose,
    ) -> Result<Unit, Error> {
        let mut flags = vec!["-include-pch", &self.precompiled, "-ftemplate-backtrace-limit=0"];
        flags.extend(KEEP_GOING);
        flags.extend(more_flags);
        self.source.parse_file((TEXT_FILE, text), &flags, purpose)
    }

    /// Compiles `text` after the headers, and gives all that is wrong with it.
    pub fn compile(&self, text: &str) -> Result<Compiled, Error> {
        let unit = self.followed_by(text, &[], Purpose::Checking)?;
        let errors = unit.errors().into_iter().map(|error| CompileError {
            lines: lines_in_text(&error).collect(),
            is_in_text: line_in_text(&error).is_some(),
            report: report(std::slice::from_ref(&error), &unit).to_string(),
            message: error.message,
        });
        let functions =
            unit.root().children().into_iter().filter(|one| one.kind() == Kind::Function);
        let symbols = functions.map(|function| (function.name(), function.symbol())).collect();
        Ok(Compiled { errors: errors.collect(), symbols })
    }
}

/// Clang's errors on a text that follows the headers, each with every line that it or a note is at.
pub(super) struct LineErrors(Vec<(String, String)>);

impl LineErrors {
    pub fn new(unit: &Unit, text: &str) -> Self {
        let lines: Vec<_> = text.lines().collect();
        let mut found = Vec::new();
        for error in unit.errors() {
            for line in lines_in_text(&error).filter_map(|number| lines.get(number)) {
                found.push(((*line).to_owned(), error.message.clone()));
            }
        }
        Self(found)
    }

    /// The distinct messages for the lines that start with `start`.
    pub fn at(&self, start: &str) -> BTreeSet<&str> {
        let errors = self.0.iter().filter(|(line, _)| line.starts_with(start));
        errors.map(|(_, message)| message.as_str()).collect()
    }
}

/// The lines at which an error and then its notes are.
fn lines_in_text(error: &Diagnostic) -> impl Iterator<Item = usize> {
    [error].into_iter().chain(&error.notes).filter_map(line_in_text)
}

fn line_in_text(diagnostic: &Diagnostic) -> Option<usize> {
    let place = diagnostic.place.as_ref().filter(|place| place.file == TEXT_FILE)?;
    Some(place.line as usize - 1)
}
