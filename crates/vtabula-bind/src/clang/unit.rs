//! A parsed translation unit and its diagnostics.

use std::ffi::{CString, c_int, c_uint};
use std::fmt;

use super::ffi::{CXSourceLocation, CXUnsavedFile, Handle};
use super::{Cursor, file_name, load, place, text};
use crate::{Error, Place};

/// A source file with everything that it includes.
pub struct Unit {
    index: Handle,
    unit: Handle,
}

/// One of clang's errors, or a note on one.
pub struct Diagnostic {
    pub place: Option<Place>,
    pub message: String,
    pub notes: Vec<Diagnostic>,
    severity: c_int,
}

/// What a unit is parsed for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Reading,
    /// To be [saved](Unit::save) as a precompiled header.
    Saving,
    /// To be checked. Its root leaves out what a precompiled header declares.
    Checking,
}

const ERROR: c_int = 3;

impl Unit {
    /// Parses the first of `files`. They are pairs of a name and a text, and need not be on disk.
    pub fn parse(
        files: &[(&str, &str)],
        arguments: &[String],
        purpose: Purpose,
    ) -> Result<Self, Error> {
        const INCOMPLETE: c_uint = 0x2;
        const FOR_SERIALIZATION: c_uint = 0x10;
        const VISIT_IMPLICIT_ATTRIBUTES: c_uint = 0x2000;
        load::load()?;
        let owned: Vec<_> =
            arguments.iter().map(|text| terminated(text)).collect::<Result<_, _>>()?;
        let pointers: Vec<_> = owned.iter().map(|argument| argument.as_ptr()).collect();
        let names: Vec<_> =
            files.iter().map(|(name, _)| terminated(name)).collect::<Result<_, _>>()?;
        let unsaved: Vec<_> = (names.iter().zip(files))
            .map(|(name, (_, text))| CXUnsavedFile {
                name: name.as_ptr(),
                contents: text.as_ptr().cast(),
                length: text.len() as _,
            })
            .collect();
        let index = call!(createIndex((purpose == Purpose::Checking).into(), 0));
        let mut parsed = Self { index, unit: std::ptr::null_mut() };
        let options = if purpose == Purpose::Saving { INCOMPLETE | FOR_SERIALIZATION } else { 0 };
        // The arrays and their strings outlive the call, and libclang copies what it keeps.
        let status = call!(parseTranslationUnit2(
            parsed.index,
            names[0].as_ptr(),
            pointers.as_ptr(),
            pointers.len() as c_int,
            unsaved.as_ptr(),
            unsaved.len() as c_uint,
            options | VISIT_IMPLICIT_ATTRIBUTES,
            &mut parsed.unit
        ));
        if status != 0 {
            let arguments = arguments.join(" ");
            return Err(Error::Request(format!(
                "clang gave up (status {status}); check its target and arguments: {arguments}"
            )));
        }
        Ok(parsed)
    }

    /// Writes a precompiled header, for `-include-pch`.
    pub fn save(&self, path: &str) -> Result<(), Error> {
        let name = terminated(path)?;
        match call!(saveTranslationUnit(self.unit, name.as_ptr(), 0)) {
            0 => Ok(()),
            status => Err(Error::Build(format!("clang cannot write {path:?} (status {status})"))),
        }
    }

    /// The global namespace.
    pub fn root(&self) -> Cursor<'_> {
        Cursor::new(call!(getTranslationUnitCursor(self.unit)))
    }

    /// The target, as clang spells it.
    pub fn triple(&self) -> String {
        let target = call!(getTranslationUnitTargetInfo(self.unit));
        let triple = text(call!(TargetInfo_getTriple(target)));
        call!(TargetInfo_dispose(target));
        triple
    }

    /// The errors, without the warnings.
    pub fn errors(&self) -> Vec<Diagnostic> {
        let mut all = diagnostics(call!(getDiagnosticSetFromTU(self.unit)));
        all.retain(|diagnostic| diagnostic.severity >= ERROR);
        all
    }

    /// Every included file, with its depth: 1 for one that the source file includes itself.
    pub fn includes(&self) -> Vec<(String, u32)> {
        extern "C" fn visit(file: Handle, _: *const CXSourceLocation, depth: c_uint, all: Handle) {
            // SAFETY: `all` is the vector below, which nothing else uses during the visit.
            unsafe { &mut *all.cast::<Vec<(String, u32)>>() }.push((file_name(file), depth));
        }
        let mut all: Vec<(String, u32)> = Vec::new();
        call!(getInclusions(self.unit, visit, (&raw mut all).cast()));
        all.retain(|&(_, depth)| depth > 0);
        all
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        call!(disposeTranslationUnit(self.unit));
        call!(disposeIndex(self.index));
    }
}

fn terminated(text: &str) -> Result<CString, Error> {
    CString::new(text).map_err(|_| Error::Request(format!("{text:?} holds a NUL byte")))
}

/// Copies a set, which its unit owns and which may be null.
fn diagnostics(set: Handle) -> Vec<Diagnostic> {
    let read = |index| {
        let diagnostic = call!(getDiagnosticInSet(set, index));
        Diagnostic {
            place: place(call!(getDiagnosticLocation(diagnostic))),
            message: text(call!(getDiagnosticSpelling(diagnostic))),
            notes: diagnostics(call!(getChildDiagnostics(diagnostic))),
            severity: call!(getDiagnosticSeverity(diagnostic)),
        }
    };
    (0..call!(getNumDiagnosticsInSet(set))).map(read).collect()
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        let label = if self.severity >= ERROR { "error" } else { "note" };
        write!(f, "{label}: {}", crate::text::printable(&self.message))
    }
}
