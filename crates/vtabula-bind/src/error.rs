//! What can go wrong, and where.

use std::fmt;

use crate::text::printable;

/// Why a header could not be read or bound.
#[non_exhaustive]
pub enum Error {
    /// No usable libclang. The text says how to install one.
    Libclang(String),
    /// The header does not compile. These are clang's errors and notes, one to a line.
    Diagnostics(String),
    /// A name, path, target or argument is wrong. If several names are, each starts a line.
    Request(String),
    /// The output could not be written, or the support file could not be compiled.
    Build(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Libclang(text)
        | Self::Diagnostics(text)
        | Self::Request(text)
        | Self::Build(text)) = self;
        f.write_str(text)
    }
}

/// The same as `Display`, since this is what a build script prints when its `main` fails.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// A position in a source file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The path by which clang found the file.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1.
    pub column: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(&self.file), self.line, self.column)
    }
}
