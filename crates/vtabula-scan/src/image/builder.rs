//! What the loaders of all formats share: they add sections, then symbols and fixups.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use object::{
    BinaryFormat, ExportTarget, File, Object, ObjectSection, ObjectSymbol, SectionFlags, SymbolKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::directory::Directory;
use super::{
    Architecture, Fixup, Form, Format, Image, ImageKind, NO_SYMBOL, Section, SectionKind, Symbol,
};
use crate::debug::{self, Addresses, DebugInfo};
use crate::model::{Address, FileAddress};
use crate::{Binary, Error, Result};

/// Sections end below this, so that adding a table's length to an address cannot overflow.
const LAST_ADDRESS: Address = Address(u64::MAX - (1 << 24));

pub(super) struct Builder<'a> {
    pub binary: &'a Binary,
    pub image: Image<'a>,
    /// Addresses that stand in for an import, with its index: copied data and canonical PLT
    /// entries.
    pub stand_ins: Vec<(Range<Address>, u32)>,
    /// The index of the symbol that each name binds to, in the formats that bind by name.
    pub globals: FxHashMap<&'a str, u32>,
    /// Bytes of sections, names and fixups that the file may still describe. Records can overlap
    /// or repeat, and so describe far more than an honest file of that length could.
    allowance: usize,
}

impl<'a> Builder<'a> {
    pub fn new(binary: &'a Binary, file: &File<'a>, kind: ImageKind, bytes: usize) -> Result<Self> {
        let architecture = match file.architecture() {
            _ if !file.is_little_endian() => {
                return Err(Error::Unsupported("big-endian code".into()));
            }
            object::Architecture::I386 if !file.is_64() => Architecture::X86,
            object::Architecture::X86_64 => Architecture::X86_64,
            object::Architecture::Aarch64 => Architecture::Aarch64,
            other => return Err(Error::Unsupported(format!("the architecture {other:?}"))),
        };
        let format = match file.format() {
            BinaryFormat::Elf => Format::Elf,
            BinaryFormat::MachO => Format::MachO,
            _ => Format::Pe,
        };
        let comment = file.section_by_name(".comment").and_then(|section| section.data().ok());
        let names = |tool| memchr::memmem::find(comment.unwrap_or_default(), tool).is_some();
        let image = Image {
            format,
            architecture,
            kind,
            entry: None,
            base: Address::NULL,
            fixed_address: false,
            stripped: true,
            made_by_rustc: names(b"rustc "),
            made_by_clang: format == Format::MachO || names(b"clang version"),
            guards: Vec::new(),
            problems: Vec::new(),
            sections: Vec::new(),
            symbols: Vec::new(),
            by_address: Vec::new(),
            symbol_directory: Directory::default(),
            fixups: Vec::new(),
            fixup_directory: Directory::default(),
            got_base: None,
            listed_functions: Vec::new(),
            unwind_entries: Vec::new(),
            functions: OnceLock::new(),
            debug: DebugInfo::new(binary),
        };
        Ok(Self {
            binary,
            image,
            stand_ins: Vec::new(),
            globals: FxHashMap::default(),
            allowance: Self::allowance_for(bytes),
        })
    }

    fn allowance_for(file_bytes: usize) -> usize {
        file_bytes.saturating_mul(16)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        let excess = || Error::Corrupt("its tables describe far more than it can hold".into());
        self.allowance = self.allowance.checked_sub(bytes).ok_or_else(excess)?;
        Ok(())
    }

    /// Adds a section, which must not start before the last one does.
    pub fn add_section(&mut self, mut section: Section<'a>) -> Result<()> {
        let previous_end = self.image.sections.last().map_or(Address::NULL, |last| last.range.end);
        if section.range.is_empty() {
            return Ok(());
        }
        if section.range.start < previous_end || section.range.end > LAST_ADDRESS {
            let name = section.name;
            self.image.problems.push(format!("section {name} is left out: its address is invalid"));
            return Ok(());
        }
        let size = usize::try_from(section.range.end - section.range.start).unwrap_or(usize::MAX);
        section.data = &section.data[..section.data.len().min(size)];
        self.spend(section.data.len())?;
        self.image.sections.push(section);
        Ok(())
    }

    /// `section` as the image has it at `address`; `None` if it is not loaded at run time.
    pub fn describe(
        &self,
        section: &object::Section<'a, '_>,
        address: Address,
    ) -> Result<Option<Section<'a>>> {
        let name = self.binary.text(section.name_bytes().unwrap_or_default());
        let Some(kind) = section_kind(section, name) else { return Ok(None) };
        let range = address..address.saturating_add(section.size());
        let (data, file_address) = (section.data()?, FileAddress(section.address()));
        Ok(Some(Section { name, range, data, kind, member: None, file_address }))
    }

    pub fn add_linked_sections(&mut self, file: &File<'a>) -> Result<()> {
        let mut sections = Vec::new();
        for section in file.sections() {
            sections.extend(self.describe(&section, Address(section.address()))?);
        }
        let is_text = |section: &&Section| matches!(section.name, ".text" | "__text");
        let is_hollow = |text: &Section| text.data.is_empty() && !text.range.is_empty();
        if sections.iter().find(is_text).is_some_and(is_hollow) {
            return Err(debug_file_error());
        }
        sections.sort_by_key(|section| section.range.start);
        sections.into_iter().try_for_each(|section| self.add_section(section))
    }

    /// A symbol's name without what the format adds to it.
    pub fn symbol_name(&self, raw: &'a [u8]) -> &'a str {
        let name = match self.image.format {
            Format::Elf => &raw[..memchr::memchr(b'@', raw).unwrap_or(raw.len())],
            Format::MachO => raw.strip_prefix(b"_").unwrap_or(raw),
            // 32-bit Windows adds an underscore too, but not to exports.
            Format::Pe if raw.starts_with(b"__Z") || raw.starts_with(b"__R") => &raw[1..],
            Format::Pe => raw,
        };
        self.binary.text(name)
    }

    /// Adds a symbol and returns its index.
    pub fn add_symbol(&mut self, mut symbol: Symbol<'a>) -> Result<u32> {
        symbol.address = symbol.address.map(|address| address.min(LAST_ADDRESS));
        self.spend(symbol.name.len())?;
        self.image.symbols.push(symbol);
        Ok(self.image.symbols.len() as u32 - 1)
    }

    /// The index of the symbol that `name` binds to, which is an import unless one is defined.
    pub fn bind(&mut self, name: &'a str) -> Result<u32> {
        if let Some(&index) = self.globals.get(name) {
            return Ok(index);
        }
        let index = self.add_symbol(Symbol::new(name, None))?;
        self.globals.insert(name, index);
        Ok(index)
    }

    /// Adds what a Mach-O or PE file exports by name.
    pub fn add_exports(&mut self, file: &impl Object<'a>) -> Result<()> {
        for export in file.exports()? {
            let export = export?;
            let ExportTarget::Address { address } = export.target() else { continue };
            let weak = export.is_weak();
            let name = self.symbol_name(match export.into_name().into_name() {
                Some(Cow::Borrowed(name)) => name,
                Some(Cow::Owned(name)) => self.binary.keep(name),
                None => continue,
            });
            let symbol = Symbol {
                exported: true,
                weak,
                local: false,
                ..Symbol::new(name, Some(Address(address)))
            };
            let index = self.add_symbol(symbol)?;
            self.globals.insert(name, index);
        }
        Ok(())
    }

    /// Adds the definitions of a linked file's symbol table.
    pub fn add_symbol_table(&mut self, file: &File<'a>) -> Result<()> {
        let mut symbols = Vec::new();
        let mut unreadable = 0;
        for symbol in file.symbols().filter(|symbol| symbol.section_index().is_some()) {
            let Ok(raw) = symbol.name_bytes() else {
                unreadable += 1;
                continue;
            };
            self.spend(raw.len())?;
            let name = self.symbol_name(raw);
            if names_something(&symbol, name) {
                let (address, size) =
                    (Some(self.image.untagged(Address(symbol.address()))), symbol.size());
                let (weak, local) = (symbol.is_weak(), was_local(&symbol));
                symbols.push(Symbol { size, weak, local, ..Symbol::new(name, address) });
            }
        }
        if unreadable > 0 {
            self.image.problems.push(format!("the names of {unreadable} symbols are unreadable"));
        }
        self.add_private_symbols(symbols);
        Ok(())
    }

    /// Adds those of `symbols` that the image does not have yet.
    fn add_private_symbols(&mut self, mut symbols: Vec<Symbol<'a>>) {
        if symbols.is_empty() {
            return;
        }
        let key = |symbol: &Symbol<'a>| (symbol.address, symbol.name);
        let mut known: FxHashSet<_> = self.image.symbols.iter().map(key).collect();
        self.stand_ins.sort_by_key(|(range, _)| range.start);
        symbols.retain(|symbol| {
            symbol.address.and_then(|address| stand_in(&self.stand_ins, address)).is_none()
                && known.insert(key(symbol))
        });
        self.image.stripped &= !symbols.iter().any(|symbol| {
            symbol.address.is_some_and(|address| self.image.is_in(SectionKind::Code, address))
        });
        self.image.symbols.append(&mut symbols);
    }

    /// Finds a linked file's debug information, and adds the symbols that come with it.
    pub fn add_debug_info(&mut self, file: &File<'a>, data: &'a [u8]) -> Result<()> {
        if debug::has_dwarf(file) {
            self.image.debug.add_dwarf(data, Addresses::Same);
        } else if let Some((data, companion)) =
            debug::locate::separate_dwarf(self.binary, file, &mut self.image.debug.gaps)
        {
            self.allowance = self.allowance.saturating_add(Self::allowance_for(data.len()));
            self.add_symbol_table(&companion)?;
            if debug::has_dwarf(&companion) {
                self.image.debug.add_dwarf(data, Addresses::Same);
            }
        } else {
            let Image { symbols, debug, .. } = &mut self.image;
            for object in debug::map::object_files(self.binary, file, symbols, &mut debug.gaps) {
                debug.add_dwarf(object.data, object.addresses);
            }
        }
        if let Some(pdb) = debug::locate::pdb(self.binary, file, &mut self.image.debug.gaps) {
            self.image.debug.set_pdb(pdb);
            match self.image.debug.pdb_symbols(self.image.base) {
                Ok(mut symbols) => {
                    for symbol in &mut symbols {
                        symbol.name = self.symbol_name(symbol.name.as_bytes());
                    }
                    self.add_private_symbols(symbols);
                }
                Err(error) => {
                    self.image.problems.push(format!("the PDB's symbols are unreadable: {error}"));
                }
            }
        }
        Ok(())
    }

    pub fn add_fixup(&mut self, fixup: Fixup) -> Result<()> {
        self.spend(16)?;
        self.image.fixups.push(fixup);
        Ok(())
    }

    /// Records that a relocation of `record_bytes` makes `place` point to `address`.
    pub fn add_address(
        &mut self,
        place: Address,
        address: Address,
        record_bytes: u8,
    ) -> Result<()> {
        let address = self.image.untagged(Address(self.image.wrap(address.0)));
        self.add_binding(place, NO_SYMBOL, address.0 as i64, record_bytes)
    }

    /// Records that `place` points to the address that the file stores there.
    pub fn add_stored_address(&mut self, place: Address, record_bytes: u8) -> Result<()> {
        match self.image.word_at(place) {
            Some(word) => self.add_address(place, Address(word), record_bytes),
            None => self.spend(16),
        }
    }

    /// Records that a relocation of `record_bytes` makes `place` point `addend` past a symbol.
    pub fn add_binding(
        &mut self,
        place: Address,
        symbol: u32,
        addend: i64,
        record_bytes: u8,
    ) -> Result<()> {
        let (value, record_bytes) = (addend as u64, Some(record_bytes));
        self.add_fixup(Fixup { place, value, symbol, form: Form::Pointer, record_bytes })
    }

    /// Without relocations to mark them, pointers are the words that hold an address of the image.
    fn unmarked_pointers(&self) -> Vec<Fixup> {
        let (image, mut fixups) = (&self.image, Vec::new());
        let width = image.pointer_size();
        let is_data =
            |section: &&Section| !matches!(section.kind, SectionKind::Code | SectionKind::Metadata);
        for section in image.sections.iter().filter(is_data) {
            let padding = section.range.start.0.wrapping_neg() % width;
            let words = section.data.get(padding as usize..).unwrap_or_default();
            for (index, word) in words.chunks_exact(width as usize).enumerate() {
                let value = image.wrap(super::signed(word, width).unwrap_or(0) as u64);
                if value != 0 && image.section_at(Address(value)).is_some() {
                    let place = section.range.start + padding + index as u64 * width;
                    let (symbol, form) = (NO_SYMBOL, Form::Pointer);
                    fixups.push(Fixup { place, value, symbol, form, record_bytes: None });
                }
            }
        }
        fixups
    }

    pub fn finish(mut self) -> Image<'a> {
        if self.image.fixed_address {
            let unmarked = self.unmarked_pointers();
            self.image.fixups.splice(..0, unmarked);
        }
        let mut image = self.image;
        // Of several fixups of one place, the last one added counts.
        image.fixups.sort_by_key(|fixup| fixup.place);
        image.fixups.dedup_by(|later, kept| {
            let same = later.place == kept.place;
            if same {
                *kept = *later;
            }
            same
        });
        self.stand_ins.sort_by_key(|(range, _)| range.start);
        for fixup in image.fixups.iter_mut().filter(|fixup| fixup.symbol == NO_SYMBOL) {
            if let Some((symbol, addend)) = stand_in(&self.stand_ins, Address(fixup.value)) {
                fixup.symbol = symbol;
                fixup.value = addend;
            }
        }
        let starts_something =
            |symbol: &Symbol| !symbol.name.is_empty() && !symbol.is_type_marker();
        let indexed = image.symbols.iter().zip(0..).filter(|(symbol, _)| starts_something(symbol));
        image.by_address = indexed.filter_map(|(s, index)| Some((s.address?, index))).collect();
        image.by_address.sort_unstable();
        image.symbol_directory = Directory::new(&image.by_address, |&(address, _)| address.0);
        image.fixup_directory = Directory::new(&image.fixups, |fixup| fixup.place.0);
        image
    }
}

pub(super) fn debug_file_error() -> Error {
    Error::NotABinary("separate debug information; give the program that it belongs to".into())
}

/// The import that `address` stands in for, and how far into it the address is.
fn stand_in(sorted: &[(Range<Address>, u32)], address: Address) -> Option<(u32, u64)> {
    let after = sorted.partition_point(|(range, _)| range.start <= address);
    let (range, symbol) = sorted[..after].last().filter(|(range, _)| address < range.end)?;
    Some((*symbol, address - range.start))
}

/// Whether a defined symbol names a function or an object, rather than a section or a label.
pub(super) fn names_something(symbol: &object::Symbol<'_, '_>, name: &str) -> bool {
    matches!(symbol.kind(), SymbolKind::Text | SymbolKind::Data | SymbolKind::Unknown)
        && !name.is_empty()
        && !name.starts_with(['$', '.'])
}

/// Linkers make hidden symbols local, but some leave the mark of what they were.
fn was_local(symbol: &object::Symbol<'_, '_>) -> bool {
    symbol.is_local()
        && match symbol.flags() {
            object::SymbolFlags::Elf { st_other, .. } => st_other.0 == 0,
            object::SymbolFlags::MachO { n_type, .. } => !n_type.is_pext(),
            _ => true,
        }
}

fn section_kind(section: &object::Section<'_, '_>, name: &str) -> Option<SectionKind> {
    use object::SectionKind as Kind;
    const GOT: &[&str] = &[".got", "__got", "__auth_got", "__la_symbol_ptr", "__nl_symbol_ptr"];
    #[rustfmt::skip]
    const METADATA: &[&str] = &[
        ".eh_fram", ".gcc_except_table", ".interp", ".pdata", ".xdata", ".rsrc", ".edata",
        "__eh_frame", "__gcc_except_tab", "__unwind_info",
    ];
    let is_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let (loaded, writable) = match section.flags() {
        SectionFlags::Elf { sh_flags, .. } => {
            (sh_flags.contains(object::elf::SHF_ALLOC), sh_flags.contains(object::elf::SHF_WRITE))
        }
        _ => (!matches!(section.kind(), Kind::Unknown | Kind::Other | Kind::Linker), false),
    };
    Some(match section.kind() {
        _ if !loaded => return None,
        Kind::Debug | Kind::DebugString | Kind::UninitializedTls => return None,
        Kind::Text => SectionKind::Code,
        _ if is_any(GOT) => SectionKind::Got,
        _ if is_any(METADATA) => SectionKind::Metadata,
        Kind::ReadOnlyData | Kind::ReadOnlyDataWithRel | Kind::ReadOnlyString => {
            SectionKind::Constant
        }
        // The large code model has no section for relocated constants alone.
        Kind::Data if is_any(&[".data.rel.ro", ".ldata", "__const"]) => SectionKind::Constant,
        Kind::Data | Kind::UninitializedData | Kind::Tls | Kind::TlsVariables => {
            SectionKind::Variable
        }
        // The lists of constructors and destructors.
        Kind::Unknown if writable => SectionKind::Variable,
        _ => SectionKind::Metadata,
    })
}
