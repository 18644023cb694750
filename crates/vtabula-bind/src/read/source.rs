//! Headers and flags in, a parsed unit out.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use vtabula_abi::{Platform, Target};

use crate::Error;
use crate::clang::{Diagnostic, Purpose, Unit};
use crate::text::printable;

/// The name of the source file that includes the headers. It exists only in memory.
pub(super) const MAIN_FILE: &str = "<vtabula>";
/// The name of a source file that follows the precompiled headers.
pub(super) const TEXT_FILE: &str = "<vtabula text>";
/// The language, unless a later flag says otherwise.
pub const STANDARD: &str = "-std=gnu++17";

/// After a fatal error, which one too many is, clang instantiates no more templates.
pub(super) const KEEP_GOING: [&str; 2] = ["-ferror-limit=0", "-Wno-fatal-errors"];

/// For a target whose standard library is not installed, these stand in for the headers that only
/// name integer types. They are searched last.
const FALLBACK_FOLDER: &str = "/vtabula-builtin";
const INTEGERS: &str = include_str!("integers.h");
const FALLBACKS: [(&str, &str); 4] = [
    ("/vtabula-builtin/cstddef", INTEGERS),
    ("/vtabula-builtin/cstdint", INTEGERS),
    ("/vtabula-builtin/stddef.h", INTEGERS),
    ("/vtabula-builtin/stdint.h", INTEGERS),
];

/// Headers, and how to compile them.
pub struct Source {
    /// One `#include` line for each header, and then the user's own code.
    pub includes: String,
    arguments: Vec<String>,
}

impl Source {
    /// Each header is a path, or a name that the include path resolves.
    pub fn new(headers: &[PathBuf], target: Option<&str>, flags: &[String]) -> Result<Self, Error> {
        let mut arguments =
            ["-xc++", STANDARD, "-w", "-fparse-all-comments"].map(String::from).to_vec();
        if let Some(target) = target {
            let known: Target =
                target.parse().map_err(|error| Error::Request(format!("{error}")))?;
            let has_sdk =
                known.platform() == Platform::Apple && std::env::var_os("SDKROOT").is_some();
            let has_own_headers = has_sdk || flags.iter().any(|flag| flag.contains("sysroot"));
            // Clang would take this machine's headers for those of the other system.
            if is_another_system(target, known) && !has_own_headers {
                arguments.push("-nostdlibinc".to_owned());
            }
            arguments.push(format!("--target={}", clang_triple(target)));
        }
        arguments.extend_from_slice(flags);
        arguments.push(format!("-idirafter{FALLBACK_FOLDER}"));
        let includes = headers.iter().map(|header| include(header)).collect::<Result<_, _>>()?;
        Ok(Self { includes, arguments })
    }

    /// Adds lines of C++ after the headers.
    pub fn with_code(mut self, code: &[String]) -> Self {
        self.includes.extend(code.iter().map(|lines| format!("{lines}\n")));
        self
    }

    /// Whether clang accepts the flags.
    pub fn has_valid_flags(&self) -> Result<bool, Error> {
        match self.parse("", &[]) {
            Err(Error::Request(_)) => Ok(false),
            parsed => Ok(parsed?.errors().is_empty()),
        }
    }

    /// Parses `text`, whatever its errors.
    pub(super) fn parse(&self, text: &str, more_arguments: &[&str]) -> Result<Unit, Error> {
        self.parse_file((MAIN_FILE, text), more_arguments, Purpose::Reading)
    }

    /// Parses a file that is not on disk, given its name and text.
    pub(super) fn parse_file(
        &self,
        file: (&str, &str),
        more_arguments: &[&str],
        purpose: Purpose,
    ) -> Result<Unit, Error> {
        let mut arguments = self.arguments.clone();
        arguments.extend(more_arguments.iter().map(|&argument| argument.to_owned()));
        Unit::parse(&[&[file], &FALLBACKS[..]].concat(), &arguments, purpose)
    }

    /// Parses the headers, which must compile, and then `probes`, which need not.
    pub(super) fn parse_headers(&self, probes: &str) -> Result<Unit, Error> {
        let flags: &[&str] = if probes.is_empty() { &[] } else { &KEEP_GOING };
        let unit = self.parse(&format!("{}{probes}", self.includes), flags)?;
        let mut errors = unit.errors();
        if !errors.is_empty() && !probes.is_empty() {
            errors = self.parse(&self.includes, &[])?.errors();
        }
        if errors.is_empty() { Ok(unit) } else { Err(report(&errors, &unit)) }
    }
}

/// Whether clang would look for the target's headers where this machine has those of its own system.
fn is_another_system(triple: &str, target: Target) -> bool {
    match target.platform() {
        Platform::Apple => !cfg!(target_os = "macos"),
        Platform::Msvc => false,
        _ => {
            // A triple for Android or OpenHarmony names Linux too.
            let systems = ["android", "ohos", "freebsd", "netbsd", "openbsd", "dragonfly", "linux"];
            systems.into_iter().find(|system| triple.contains(system)) != Some(std::env::consts::OS)
        }
    }
}

/// Clang's name for one of Rust's targets.
fn clang_triple(triple: &str) -> String {
    triple.strip_suffix("-sim").map_or(triple.to_owned(), |device| format!("{device}-simulator"))
}

fn include(header: &Path) -> Result<String, Error> {
    if header.is_dir() {
        return Err(Error::Request(format!("{header:?} is a folder, not a header")));
    }
    match header.to_str().filter(|path| !path.contains(['"', '\n', '\r'])) {
        Some(path) => Ok(format!("#include \"{path}\"\n")),
        None => Err(Error::Request(format!(
            "C++ cannot include {header:?}: a path must be UTF-8, without quotes or line breaks"
        ))),
    }
}

/// The target that clang parsed for.
pub(super) fn target_of(unit: &Unit) -> Result<Target, Error> {
    // That is clang's name for visionOS.
    unit.triple()
        .replace("-xros", "-visionos")
        .parse()
        .map_err(|error| Error::Request(format!("{error}")))
}

/// Whether a diagnostic is in a file that exists only in memory.
fn is_in_memory(diagnostic: &Diagnostic) -> bool {
    let is_ours = |file: &str| file.ends_with(MAIN_FILE) || file == TEXT_FILE;
    diagnostic.place.as_ref().is_some_and(|place| is_ours(&place.file))
}

/// Puts clang's errors into words, without mention of the main file.
pub(super) fn report(errors: &[Diagnostic], unit: &Unit) -> Error {
    let mut text = String::new();
    for error in errors {
        if is_in_memory(error) {
            _ = writeln!(text, "{}", printable(&error.message));
        } else {
            _ = writeln!(text, "{error}");
        }
        for note in error.notes.iter().filter(|note| !is_in_memory(note)) {
            _ = writeln!(text, "{note}");
        }
        if error.message.ends_with("file not found") && !is_in_memory(error) {
            _ = writeln!(
                text,
                "help: name its folder with -I, which on the command line goes after `--`; \
                 a standard header needs the library for {}",
                unit.triple()
            );
        }
    }
    Error::Diagnostics(text.trim_end().to_owned())
}
