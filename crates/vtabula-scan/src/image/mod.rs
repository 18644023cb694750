//! A binary as it would be in memory, with its relocations resolved, so that "the pointer at this
//! address" has one answer in every file format.
//!
//! An object file or an archive is linked into one image: its sections get addresses, symbols
//! resolve across members, and of a definition that several members hold the first one counts.

use std::ops::Range;
use std::sync::OnceLock;

use serde::Serialize;

use crate::debug::DebugInfo;
use crate::model::Relocations;

/// A file format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// ELF.
    Elf,
    /// Mach-O.
    MachO,
    /// PE, and its object files, COFF.
    Pe,
}

/// A processor. All are little-endian.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    /// 32-bit x86.
    X86,
    /// 64-bit x86.
    X86_64,
    /// 64-bit Arm.
    Aarch64,
}

/// What an image is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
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

/// What a section holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SectionKind {
    /// Instructions.
    Code,
    /// The program's data that is constant once relocated.
    Constant,
    /// The program's variables.
    Variable,
    /// Addresses that the loader fills in for code to use: the GOT.
    Got,
    /// Tables for the loader and the unwinder.
    Metadata,
}

/// A part of the image.
#[derive(Debug, Clone)]
pub struct Section<'a> {
    /// Its name; empty if it has none.
    pub name: &'a str,
    /// Its addresses.
    pub range: Range<u64>,
    /// Its bytes before relocation. Zeros that the file does not store are left out.
    pub data: &'a [u8],
    /// What it holds.
    pub kind: SectionKind,
    /// The archive member that it comes from.
    pub member: Option<&'a str>,
    /// The address that the file's own symbols give its start.
    pub file_address: u64,
}

/// A named address.
#[derive(Debug, Clone)]
pub struct Symbol<'a> {
    /// The mangled name, without ELF's version or Mach-O's leading underscore.
    pub name: &'a str,
    /// `None` for an import, even one that a copy relocation or a PLT entry gives an address.
    pub address: Option<u64>,
    /// Its length; 0 if the file does not tell.
    pub size: u64,
    /// Whether other binaries can link to it.
    pub exported: bool,
}

/// Where a pointer points. At least one of `address` and `symbol` is set.
#[derive(Debug, Clone, Copy)]
pub struct Pointer<'i> {
    /// The address pointed to, addend included; `None` if it is in another binary.
    pub address: Option<u64>,
    /// The symbol that the relocation names. Without one, ask [`Image::symbols_at`].
    pub symbol: Option<&'i Symbol<'i>>,
    /// Bytes past `symbol`.
    pub addend: i64,
}

/// One architecture's worth of a binary.
pub struct Image<'a> {
    /// The file format.
    pub format: Format,
    /// The processor.
    pub architecture: Architecture,
    /// Executable, library, object file or archive.
    pub kind: ImageKind,
    /// Where execution starts.
    pub entry: Option<u64>,
    /// What relative virtual addresses count from: PE's image base, and otherwise 0.
    pub base: u64,
    /// Whether absolute addresses need no relocation, so that any number may be one.
    pub fixed_address: bool,
    sections: Vec<Section<'a>>,
    symbols: Vec<Symbol<'a>>,
    functions: OnceLock<Vec<Range<u64>>>,
    debug: DebugInfo<'a>,
}

#[expect(unused_variables)]
impl<'a> Image<'a> {
    /// Bytes per pointer.
    pub fn pointer_size(&self) -> u64 {
        if self.architecture == Architecture::X86 { 4 } else { 8 }
    }

    /// The sections, in order of address.
    pub fn sections(&self) -> &[Section<'a>] {
        &self.sections
    }

    /// The section that holds `address`.
    pub fn section_at(&self, address: u64) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.range.contains(&address))
    }

    /// The bytes from `address` to the end of its section, before relocation.
    pub fn bytes_from(&self, address: u64) -> &'a [u8] {
        &[]
    }

    /// Every symbol, imports and those of separate debug files included, in no order.
    pub fn symbols(&self) -> &[Symbol<'a>] {
        &self.symbols
    }

    /// The symbols at exactly this address.
    pub fn symbols_at(&self, address: u64) -> impl Iterator<Item = &Symbol<'a>> {
        self.symbols.iter()
    }

    /// The pointer stored at `address`.
    pub fn pointer_at(&self, address: u64) -> Option<Pointer<'_>> {
        None
    }

    /// Every pointer stored in `range`, in order, with the address that it is stored at. In an
    /// object file's code these are the relocated operands, calls included, and their targets.
    pub fn pointers_in(&self, range: Range<u64>) -> impl Iterator<Item = (u64, Pointer<'_>)> {
        std::iter::empty()
    }

    /// The relocations that apply to `range`.
    pub fn relocations_in(&self, range: Range<u64>) -> Relocations {
        Relocations::default()
    }

    /// Where the PLT entry, Mach-O stub or PE import thunk at `address` leads.
    pub fn stub_target(&self, address: u64) -> Option<Pointer<'_>> {
        None
    }

    /// The extent of every function, in order and without overlap, from symbols and unwind tables.
    pub fn functions(&self) -> &[Range<u64>] {
        self.functions.get_or_init(Vec::new)
    }

    /// The debug information, in the file or beside it.
    pub fn debug(&self) -> &DebugInfo<'a> {
        &self.debug
    }
}
