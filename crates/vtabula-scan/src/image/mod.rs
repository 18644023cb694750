//! A binary as it would be in memory, with its relocations resolved, so that "the pointer at this
//! address" has one answer in every file format.
//!
//! An object file or an archive is linked into one image: its sections get addresses, symbols
//! resolve across members, and of a definition that several members hold the first one counts.

mod android;
mod builder;
mod code;
mod directory;
mod elf;
pub(crate) mod functions;
mod identify;
mod kinds;
pub(crate) mod link;
mod load;
mod macho;
mod mingw;
pub(crate) mod pdata;
mod pe;

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use self::directory::Directory;
pub use self::kinds::{Architecture, Format, ImageKind};
pub(crate) use self::load::load;
use crate::debug::DebugInfo;
use crate::model::{Address, FileAddress, Relocations};

/// What a section holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SectionKind {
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
pub(crate) struct Section<'a> {
    /// Its name; empty if it has none.
    pub name: &'a str,
    /// Its addresses.
    pub range: Range<Address>,
    /// Its bytes before relocation. Zeros that the file does not store are left out.
    pub data: &'a [u8],
    /// What it holds.
    pub kind: SectionKind,
    /// The archive member that it comes from.
    pub member: Option<&'a str>,
    /// The address that the file's own symbols give its start.
    pub file_address: FileAddress,
}

/// A named address.
#[derive(Debug, Clone)]
pub(crate) struct Symbol<'a> {
    /// The mangled name, without ELF's version or Mach-O's leading underscore.
    pub name: &'a str,
    /// `None` for an import, even one that a copy relocation or a PLT entry gives an address.
    pub address: Option<Address>,
    /// Its length; 0 if the file does not tell.
    pub size: u64,
    /// Whether other binaries can link to it.
    pub exported: bool,
    /// Whether other definitions may stand in for it, as they do for an inline function.
    /// A linked PE file does not tell.
    pub weak: bool,
    /// Whether only its own object file could refer to it, as far as the file still tells.
    pub local: bool,
    /// Whether its ELF version, such as `Qt_6_PRIVATE_API`, says that it is not for outsiders.
    pub private: bool,
}

impl<'a> Symbol<'a> {
    /// An import, or a local symbol of unknown size.
    pub(crate) fn new(name: &'a str, address: Option<Address>) -> Self {
        let local = address.is_some();
        Self { name, address, size: 0, exported: false, weak: false, local, private: false }
    }

    /// Whether it is one of the labels that control-flow integrity puts inside tables.
    pub(crate) fn is_type_marker(&self) -> bool {
        self.name.starts_with("__typeid_") && self.name.ends_with("_global_addr")
    }
}

/// Where a pointer points. At least one of `address` and `symbol` is set.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pointer<'i> {
    /// The address pointed to, addend included; `None` if it is in another binary.
    pub address: Option<Address>,
    /// The symbol that the relocation names. Without one, ask [`Image::symbols_at`].
    pub symbol: Option<&'i Symbol<'i>>,
    /// Bytes past `symbol`.
    pub addend: i64,
}

/// A function of Control Flow Guard, which code calls through a pointer that the loader sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GuardFunction {
    /// Checks the target of the call that follows, and preserves that call's arguments.
    Check,
    /// Checks the target, which is in `rax`, and jumps to it.
    Dispatch,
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
    pub(crate) entry: Option<Address>,
    /// What relative virtual addresses count from: PE's image base, and otherwise 0.
    pub(crate) base: Address,
    /// Whether absolute addresses need no relocation, so that any number may be one.
    pub(crate) fixed_address: bool,
    /// Whether only imported and exported symbols are available.
    pub(crate) stripped: bool,
    /// Whether the file names rustc as one of its producers.
    pub(crate) made_by_rustc: bool,
    /// Whether the file names clang as one of its producers, or is of a format that only it writes.
    pub(crate) made_by_clang: bool,
    /// Where the file's headers say that the pointers to Control Flow Guard's functions are.
    pub(crate) guards: Vec<(Address, GuardFunction)>,
    /// What could not be read.
    pub(crate) problems: Vec<String>,
    sections: Vec<Section<'a>>,
    symbols: Vec<Symbol<'a>>,
    /// The address and index of each defined symbol, in order.
    by_address: Vec<(Address, u32)>,
    symbol_directory: Directory,
    /// In order of place, one per place.
    fixups: Vec<Fixup>,
    fixup_directory: Directory,
    /// What 32-bit x86 code counts addresses from when it is position-independent.
    got_base: Option<Address>,
    /// The functions that the format's own tables list; an empty range gives only a start.
    listed_functions: Vec<Range<Address>>,
    /// What a Windows file's exception table lists.
    pub(crate) unwind_entries: Vec<pdata::UnwindEntry>,
    functions: OnceLock<Vec<Range<Address>>>,
    debug: DebugInfo<'a>,
}

/// A place that holds an address.
#[derive(Debug, Clone, Copy)]
struct Fixup {
    place: Address,
    /// The addend if there is a symbol, and otherwise the address.
    value: u64,
    /// An index into the symbols, or `NO_SYMBOL`.
    symbol: u32,
    form: Form,
    /// The size of the relocation's record; `None` if the address needs no relocation.
    record_bytes: Option<u8>,
}

const NO_SYMBOL: u32 = u32::MAX;

/// How a place holds its address. Only object files have forms other than `Pointer`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    Pointer,
    /// As a distance from the place.
    Relative,
    /// As a distance from the place to a GOT entry that holds the address.
    GotRelative,
    /// In an instruction, or relative to the image's base.
    Other,
}

impl<'a> Image<'a> {
    /// Bytes per pointer.
    pub fn pointer_size(&self) -> u64 {
        if self.architecture == Architecture::X86 { 4 } else { 8 }
    }

    /// The sections, in order of address and without overlap.
    pub(crate) fn sections(&self) -> &[Section<'a>] {
        &self.sections
    }

    /// The section that holds `address`.
    pub(crate) fn section_at(&self, address: Address) -> Option<&Section<'a>> {
        let after = self.sections.partition_point(|section| section.range.start <= address);
        self.sections[..after].last().filter(|section| address < section.range.end)
    }

    /// `address` as the file's own symbols give it, which differs in object files.
    pub(crate) fn file_address(&self, address: Address) -> FileAddress {
        self.section_at(address).map_or(FileAddress(address.0), |section| {
            section.file_address.offset_by(address - section.range.start)
        })
    }

    /// Likewise, for addresses that lie in one section.
    pub(crate) fn file_range(&self, range: Range<Address>) -> Range<FileAddress> {
        let start = self.file_address(range.start);
        start..start.offset_by(range.end.wrapping_distance(range.start))
    }

    /// Whether `address` is in a section of this kind.
    pub(crate) fn is_in(&self, kind: SectionKind, address: Address) -> bool {
        self.section_at(address).is_some_and(|section| section.kind == kind)
    }

    /// The sections of one kind.
    pub(crate) fn sections_of(&self, kind: SectionKind) -> impl Iterator<Item = &Section<'a>> {
        self.sections.iter().filter(move |section| section.kind == kind)
    }

    /// The bytes from `address` to the end of its section, before relocation.
    pub(crate) fn bytes_from(&self, address: Address) -> &'a [u8] {
        let rest = |section: &Section<'a>| {
            section.data.get(usize::try_from(address - section.range.start).ok()?..)
        };
        self.section_at(address).and_then(rest).unwrap_or_default()
    }

    /// The signed number of `width` bytes, 4 or 8, at `address`, before relocation.
    pub(crate) fn signed_at(&self, address: Address, width: u64) -> Option<i64> {
        signed(self.bytes_from(address), width)
    }

    /// The pointer-sized number at `address`, before relocation.
    pub(crate) fn word_at(&self, address: Address) -> Option<u64> {
        self.signed_at(address, self.pointer_size()).map(|word| self.wrap(word as u64))
    }

    /// The pointer-sized number at `address`, unless a relocation makes it a pointer.
    pub(crate) fn integer_at(&self, address: Address) -> Option<u64> {
        let relocated = self.fixup_at(address).is_some_and(|fixup| fixup.record_bytes.is_some());
        self.word_at(address).filter(|_| !relocated)
    }

    /// The bytes at `address` up to a zero, if there is one within 64 KiB.
    pub(crate) fn string_at(&self, address: Address) -> Option<&'a [u8]> {
        let bytes = self.bytes_from(address);
        Some(&bytes[..memchr::memchr(0, &bytes[..bytes.len().min(1 << 16)])?])
    }

    /// Every symbol, imports and those of separate debug files included, in no order.
    pub(crate) fn symbols(&self) -> &[Symbol<'a>] {
        &self.symbols
    }

    /// The symbols at exactly this address.
    pub(crate) fn symbols_at(&self, address: Address) -> impl Iterator<Item = &Symbol<'a>> {
        let first = self.first_symbol_from(address);
        let here = self.by_address[first..].iter().take_while(move |&&(at, _)| at == address);
        here.map(|&(_, index)| &self.symbols[index as usize])
    }

    /// The furthest that something at `address` can reach: the next symbol, or the end of the
    /// section's bytes.
    pub(crate) fn boundary_after(&self, address: Address) -> Address {
        let end = address + self.bytes_from(address).len() as u64;
        let next = self.first_symbol_from(address.saturating_add(1));
        self.by_address.get(next).map_or(end, |&(at, _)| at.min(end))
    }

    /// The pointer stored at `address`.
    pub(crate) fn pointer_at(&self, address: Address) -> Option<Pointer<'_>> {
        let fixup = self.fixup_at(address).filter(|fixup| fixup.form == Form::Pointer)?;
        Some(self.resolve(fixup))
    }

    /// What the 32 bits at `address` point to, as a distance from `origin`. In an object file,
    /// which has no GOT, a distance to a GOT entry gives what the entry would hold.
    pub(crate) fn relative_at(&self, address: Address, origin: Address) -> Option<Pointer<'_>> {
        let Some(fixup) = self.fixup_at(address) else {
            let distance = self.signed_at(address, 4).filter(|&distance| distance != 0)?;
            return self.is_linked().then(|| Pointer::to(origin.wrapping_add_signed(distance)));
        };
        let value = match fixup.form {
            Form::Relative => fixup.value.wrapping_add(origin.wrapping_distance(address)),
            Form::GotRelative => 0,
            Form::Other => fixup.value,
            Form::Pointer => return None,
        };
        Some(self.resolve(&Fixup { value, ..*fixup }))
    }

    /// Every pointer stored in `range`, in order, with the address that it is stored at. In an
    /// object file's code these are the relocated operands, calls included, and their targets.
    pub(crate) fn pointers_in(
        &self,
        range: Range<Address>,
    ) -> impl Iterator<Item = (Address, Pointer<'_>)> {
        self.fixups_in(range).iter().map(|fixup| (fixup.place, self.resolve(fixup)))
    }

    /// Every pointer stored in the sections of one kind.
    pub(crate) fn pointers_of(
        &self,
        kind: SectionKind,
    ) -> impl Iterator<Item = (Address, Pointer<'_>)> {
        self.sections_of(kind).flat_map(|section| self.pointers_in(section.range.clone()))
    }

    /// The relocations that apply to `range`.
    pub(crate) fn relocations_in(&self, range: Range<Address>) -> Relocations {
        let mut total = Relocations::default();
        for bytes in self.fixups_in(range).iter().filter_map(|fixup| fixup.record_bytes) {
            total += Relocations { count: 1, bytes: bytes.into() };
        }
        total
    }

    /// The extent of every function, in order and without overlap, from symbols and unwind tables.
    pub(crate) fn functions(&self) -> &[Range<Address>] {
        self.functions.get_or_init(|| functions::find(self))
    }

    /// The extent of the function that holds `address`.
    pub(crate) fn function_at(&self, address: Address) -> Option<Range<Address>> {
        let functions = self.functions();
        let after = functions.partition_point(|function| function.start <= address);
        functions[..after].last().filter(|function| function.contains(&address)).cloned()
    }

    /// Whether each of [`functions`](Self::functions) may hold further ones. A stripped 32-bit
    /// Windows file lists no functions but those that it exports.
    pub(crate) fn lacks_function_ends(&self) -> bool {
        self.stripped && (self.format, self.architecture) == (Format::Pe, Architecture::X86)
    }

    /// The debug information, in the file or beside it.
    pub(crate) fn debug(&self) -> &DebugInfo<'a> {
        &self.debug
    }

    /// Whether a linker made this image.
    pub fn is_linked(&self) -> bool {
        matches!(self.kind, ImageKind::Executable | ImageKind::Library)
    }

    /// An address without the tag that HWAddressSanitizer keeps in its top byte.
    fn untagged(&self, address: Address) -> Address {
        let is_tagged = (self.format, self.architecture) == (Format::Elf, Architecture::Aarch64)
            && self.section_at(address).is_none();
        if is_tagged { address.masked(u64::MAX >> 8) } else { address }
    }

    /// Cuts a number to the width of a pointer.
    fn wrap(&self, value: u64) -> u64 {
        value & (u64::MAX >> (64 - 8 * self.pointer_size()))
    }

    /// The place of one of the image's own symbols in [`symbols`](Self::symbols).
    pub(crate) fn index_of(&self, symbol: &Symbol<'_>) -> usize {
        (std::ptr::from_ref(symbol).addr() - self.symbols.as_ptr().addr()) / size_of::<Symbol>()
    }

    fn first_symbol_from(&self, address: Address) -> usize {
        self.symbol_directory.first_from(&self.by_address, address.0, |&(at, _)| at.0)
    }

    fn first_fixup_from(&self, place: Address) -> usize {
        self.fixup_directory.first_from(&self.fixups, place.0, |fixup| fixup.place.0)
    }

    fn fixup_at(&self, place: Address) -> Option<&Fixup> {
        self.fixups.get(self.first_fixup_from(place)).filter(|fixup| fixup.place == place)
    }

    fn fixups_in(&self, range: Range<Address>) -> &[Fixup] {
        let indices = self.first_fixup_from(range.start)..self.first_fixup_from(range.end);
        self.fixups.get(indices).unwrap_or_default()
    }

    fn resolve(&self, fixup: &Fixup) -> Pointer<'_> {
        match self.symbols.get(fixup.symbol as usize) {
            None => Pointer::to(Address(fixup.value)),
            Some(symbol) => Pointer {
                address: symbol.address.map(|address| address.wrapping_add(fixup.value)),
                symbol: Some(symbol),
                addend: fixup.value as i64,
            },
        }
    }
}

impl fmt::Debug for Image<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut image = formatter.debug_struct("Image");
        image.field("format", &self.format).field("architecture", &self.architecture);
        image.field("kind", &self.kind).finish_non_exhaustive()
    }
}

impl Pointer<'_> {
    /// A pointer to an address of this image.
    pub(crate) fn to(address: Address) -> Self {
        Self { address: Some(address), symbol: None, addend: 0 }
    }
}

/// The little-endian number of `width` bytes, 4 or 8, that `bytes` starts with.
pub(crate) fn signed(bytes: &[u8], width: u64) -> Option<i64> {
    match width {
        4 => Some(i32::from_le_bytes(*bytes.first_chunk()?).into()),
        8 => Some(i64::from_le_bytes(*bytes.first_chunk()?)),
        _ => None,
    }
}
