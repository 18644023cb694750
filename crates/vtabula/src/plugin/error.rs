//! Why a plugin or one of its functions cannot be used.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use std::io;
use std::path::PathBuf;

use super::{DescriptionError, Mismatch};

/// Why a plugin or one of its functions cannot be used. Each message names the file and the cause.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Error {
    /// The file cannot be read.
    Read { path: PathBuf, cause: io::Error },
    /// The file exports no function with `#[vtabula::export]`.
    NotAPlugin { path: PathBuf },
    /// The file's description is damaged, or from a later release.
    Description { path: PathBuf, cause: DescriptionError },
    /// The plugin was built for another target.
    Target { path: PathBuf, host: String, plugin: String },
    /// The file is incomplete or cannot be copied, or the system's loader refused it.
    Load { path: PathBuf, reason: String },
    /// The plugin has no function of this name, but those in `exported`.
    Missing { path: PathBuf, name: String, exported: Vec<String> },
    /// The function, or a type that it reaches, is not as the host has it. There is at least one
    /// mismatch.
    Mismatch { path: PathBuf, name: String, mismatches: Vec<Mismatch> },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { path, cause } => write!(f, "cannot read {}: {cause}", path.display()),
            Self::NotAPlugin { path } => write!(
                f,
                "{} is no plugin: it has no function with `#[vtabula::export]`",
                path.display()
            ),
            Self::Description { path, cause } => {
                write!(f, "cannot use {}: {cause}", path.display())
            }
            Self::Target { path, host, plugin } => write!(
                f,
                "{} was built for another target: it is for {plugin}, and the host is for {host}",
                path.display()
            ),
            Self::Load { path, reason } => write!(f, "cannot load {}: {reason}", path.display()),
            Self::Missing { path, name, exported } => write!(
                f,
                "{} exports no function `{name}`; it has `{}`",
                path.display(),
                exported.join("`, `")
            ),
            Self::Mismatch { path, name, mismatches } => {
                write!(f, "`{name}` in {} does not fit the host: ", path.display())?;
                let lines: Vec<String> = mismatches.iter().map(Mismatch::to_string).collect();
                f.write_str(&lines.join("\n  and "))
            }
        }
    }
}

impl core::error::Error for Error {}
