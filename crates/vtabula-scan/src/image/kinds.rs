//! The formats, processors and kinds of file.

use serde::Serialize;

/// A file format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// ELF.
    Elf,
    /// Mach-O.
    MachO,
    /// PE, and its object files, COFF.
    Pe,
}

impl Format {
    /// Its usual name: `Mach-O`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Elf => "ELF",
            Self::MachO => "Mach-O",
            Self::Pe => "PE",
        }
    }
}

/// A processor. All are little-endian.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Architecture {
    /// 32-bit x86.
    X86,
    /// 64-bit x86.
    X86_64,
    /// 64-bit Arm.
    Aarch64,
}

impl Architecture {
    /// Its name, as in JSON: `x86_64`.
    pub fn name(self) -> &'static str {
        match self {
            Self::X86 => "x86",
            Self::X86_64 => "x86_64",
            Self::Aarch64 => "aarch64",
        }
    }
}

/// What an image is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ImageKind {
    /// A program, position-independent or not.
    Executable,
    /// A shared library.
    Library,
    /// An object file.
    Object,
    /// A static library or an rlib.
    Archive,
}

impl ImageKind {
    /// Its usual name: `object file`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Executable => "executable",
            Self::Library => "library",
            Self::Object => "object file",
            Self::Archive => "archive",
        }
    }
}
