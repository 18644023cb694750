//! Linked ELF files. Symbols and relocations are found as the loader finds them, through the
//! dynamic segment, so that section headers are not needed.

use object::read::elf::{
    Crel, Dyn, ElfFile, FileHeader, GnuHashTable, HashTable, ProgramHeader, RelrIterator, Sym,
};
use object::{Endianness, Object, Pod, StringTable, SymbolIndex, elf};

use super::builder::Builder;
use super::{Architecture, ImageKind, Section, SectionKind, Symbol, android};
use crate::model::{Address, FileAddress};
use crate::{Error, Result};

const ENDIAN: Endianness = Endianness::Little;

/// Pointer authentication's relocations, and its own RELR table with that table's size.
pub(super) const R_AARCH64_AUTH_ABS64: elf::RelocationType = elf::RelocationType(0x244);
const R_AARCH64_AUTH_RELATIVE: elf::RelocationType = elf::RelocationType(0x411);
const R_AARCH64_AUTH_GLOB_DAT: elf::RelocationType = elf::RelocationType(0x412);
const AUTH_RELR: (elf::DynamicTag, elf::DynamicTag) =
    (elf::DynamicTag(0x7000_0012), elf::DynamicTag(0x7000_0011));

struct Loader<'b, 'a, Elf: FileHeader> {
    builder: &'b mut Builder<'a>,
    file: &'b ElfFile<'a, Elf>,
    dynamic: &'a [Elf::Dyn],
    /// The image's first symbols are these, but for the null symbol.
    symbols: &'a [Elf::Sym],
    /// Relocations that name a symbol which the file lacks, or a place outside it.
    invalid: usize,
    /// Relocations of constants whose type is not known.
    unknown: usize,
}

pub(super) fn load<'a, Elf: FileHeader<Endian = Endianness>>(
    builder: &mut Builder<'a>,
    file: &ElfFile<'a, Elf>,
) -> Result<()> {
    let mut loader = Loader { builder, file, dynamic: &[], symbols: &[], invalid: 0, unknown: 0 };
    for segment in file.elf_program_headers() {
        loader.dynamic = segment.dynamic(ENDIAN, file.data())?.unwrap_or(loader.dynamic);
    }
    if loader.builder.image.sections.is_empty() {
        loader.add_segments()?;
    }
    loader.describe();
    loader.add_symbols()?;
    loader.add_relocations()
}

impl<'a, Elf: FileHeader<Endian = Endianness>> Loader<'_, 'a, Elf> {
    fn value(&self, tag: elf::DynamicTag) -> Option<u64> {
        let entry = self.dynamic.iter().find(|entry| entry.d_tag(ENDIAN) == tag)?;
        Some(entry.d_val(ENDIAN).into())
    }

    /// The bytes from the address that `tag` gives to the end of their segment.
    fn bytes(&self, tag: elf::DynamicTag) -> Option<&'a [u8]> {
        let address = self.value(tag)?;
        self.loaded_segments().find_map(|segment| {
            let offset = address.checked_sub(segment.p_vaddr(ENDIAN).into())?;
            let data = segment.data(ENDIAN, self.file.data()).ok()?;
            data.get(usize::try_from(offset).ok()?..).filter(|rest| !rest.is_empty())
        })
    }

    fn array<T: Pod>(&self, tag: elf::DynamicTag, count: usize) -> Result<&'a [T]> {
        let array = object::slice_from_bytes(self.bytes(tag).unwrap_or_default(), count);
        let outside = |()| Error::Corrupt("a dynamic table lies outside the file".into());
        Ok(array.map_err(outside)?.0)
    }

    fn table<T: Pod>(&self, (tag, size): (elf::DynamicTag, elf::DynamicTag)) -> Result<&'a [T]> {
        self.array(tag, self.value(size).unwrap_or(0) as usize / size_of::<T>())
    }

    fn loaded_segments(&self) -> impl Iterator<Item = &'a Elf::ProgramHeader> + use<'a, Elf> {
        let segments = self.file.elf_program_headers().iter();
        segments.filter(|segment| segment.p_type(ENDIAN) == elf::PT_LOAD)
    }

    fn add_segments(&mut self) -> Result<()> {
        for segment in self.loaded_segments() {
            let start = Address(segment.p_vaddr(ENDIAN).into());
            let is_code = segment.p_flags(ENDIAN).contains(elf::PF_X);
            self.builder.add_section(Section {
                name: "",
                range: start..start.saturating_add(segment.p_memsz(ENDIAN).into()),
                data: segment.data(ENDIAN, self.file.data()).unwrap_or_default(),
                kind: if is_code { SectionKind::Code } else { SectionKind::Constant },
                member: None,
                file_address: FileAddress(start.0),
            })?;
        }
        let problem = "the file has no section headers: tables in executable segments are missed";
        self.builder.image.problems.push(problem.into());
        Ok(())
    }

    fn describe(&mut self) {
        let is_pie = self.value(elf::DT_FLAGS_1).is_some_and(|flags| flags & 0x0800_0000 != 0);
        let got_base = self.value(elf::DT_PLTGOT).map(Address);
        let image = &mut self.builder.image;
        image.fixed_address = image.kind == ImageKind::Executable;
        if is_pie {
            image.kind = ImageKind::Executable;
        }
        image.entry = Some(self.file.entry()).filter(|&entry| entry != 0).map(Address);
        let start = |name| image.sections.iter().find(|s| s.name == name).map(|s| s.range.start);
        image.got_base = got_base.or_else(|| start(".got.plt")).or_else(|| start(".got"));
    }

    fn symbol_count(&self) -> Option<usize> {
        let listed = self.file.elf_dynamic_symbol_table().len();
        if listed > 0 {
            return Some(listed);
        }
        if let Some(hash) = self.bytes(elf::DT_HASH) {
            return Some(HashTable::<Elf>::parse(ENDIAN, hash).ok()?.symbol_table_length() as usize);
        }
        let hash = GnuHashTable::<Elf>::parse(ENDIAN, self.bytes(elf::DT_GNU_HASH)?).ok()?;
        Some(hash.symbol_table_length(ENDIAN).unwrap_or(hash.symbol_base()) as usize)
    }

    fn add_symbols(&mut self) -> Result<()> {
        if self.dynamic.is_empty() {
            return Ok(());
        }
        self.symbols = self.array(elf::DT_SYMTAB, self.symbol_count().unwrap_or(0))?;
        let strings: StringTable = StringTable::new(self.table((elf::DT_STRTAB, elf::DT_STRSZ))?);
        let versions = self.file.elf_section_table().versions(ENDIAN, self.file.data());
        let versions = versions.ok().flatten().unwrap_or_default();
        let is_private = |index| {
            let version = versions.version(versions.version_index(ENDIAN, index).index());
            let mut words = version.ok().flatten().map_or(&[][..], |it| it.name()).windows(7);
            words.any(|word| word.eq_ignore_ascii_case(b"private"))
        };
        for (index, symbol) in self.symbols.iter().enumerate().skip(1) {
            let value = self.builder.image.untagged(Address(symbol.st_value(ENDIAN).into()));
            let is_import = symbol.is_undefined(ENDIAN);
            let has_address = !symbol.is_absolute(ENDIAN) && symbol.st_type() != elf::STT_TLS;
            let address = Some(value).filter(|_| !is_import && has_address);
            let index = self.builder.add_symbol(Symbol {
                name: self.builder.binary.text(symbol.name(ENDIAN, strings)?),
                address,
                size: symbol.st_size(ENDIAN).into(),
                exported: address.is_some() && !symbol.is_local(),
                local: false,
                private: address.is_some() && is_private(SymbolIndex(index)),
                weak: matches!(symbol.st_bind(), elf::STB_WEAK | elf::STB_GNU_UNIQUE),
            })?;
            if is_import && value != Address::NULL {
                self.builder.stand_ins.push((value..value.saturating_add(1), index));
            }
        }
        Ok(())
    }

    fn add_relocations(&mut self) -> Result<()> {
        let (mut rel, mut rela) =
            (vec![(elf::DT_REL, elf::DT_RELSZ)], vec![(elf::DT_RELA, elf::DT_RELASZ)]);
        let has_addends = self.value(elf::DT_PLTREL) == Some(elf::DT_RELA.0 as u64);
        let plt = (elf::DT_JMPREL, elf::DT_PLTRELSZ);
        if has_addends {
            rela.push(plt);
        } else {
            rel.push(plt);
        }
        for tags in rela {
            let table = self.table::<Elf::Rela>(tags)?;
            self.builder.image.fixups.reserve(table.len());
            for entry in table {
                self.add_relocation(Crel::from_rela(entry, ENDIAN, false), size_of_val(entry))?;
            }
        }
        for tags in rel {
            for entry in self.table::<Elf::Rel>(tags)? {
                let relocation = self.with_stored_addend(Crel::from_rel(entry, ENDIAN));
                self.add_relocation(relocation, size_of_val(entry))?;
            }
        }
        self.add_packed_relocations((elf::DT_ANDROID_RELA, elf::DT_ANDROID_RELASZ))?;
        self.add_packed_relocations((elf::DT_ANDROID_REL, elf::DT_ANDROID_RELSZ))?;
        for tags in [(elf::DT_RELR, elf::DT_RELRSZ), (elf::DT_ANDROID_RELR, elf::DT_ANDROID_RELRSZ)]
        {
            for place in RelrIterator::<Elf>::new(ENDIAN, self.table(tags)?) {
                self.builder.add_stored_address(Address(place.into()), 0)?;
            }
        }
        if self.builder.image.architecture == Architecture::Aarch64 {
            for place in RelrIterator::<Elf>::new(ENDIAN, self.table(AUTH_RELR)?) {
                // The upper half of the word says how to sign the pointer.
                let address = self.builder.image.signed_at(Address(place.into()), 4).unwrap_or(0);
                self.builder.add_address(Address(place.into()), Address(address as u64), 0)?;
            }
        }
        if self.unknown > 0 {
            self.builder.image.problems.push(format!(
                "{} relocations are of an unknown type: tables may be missed or wrong",
                self.unknown
            ));
        }
        if self.invalid > 0 {
            let problem = format!("{} relocations are invalid and left out", self.invalid);
            self.builder.image.problems.push(problem);
        }
        Ok(())
    }

    fn with_stored_addend(&self, relocation: Crel) -> Crel {
        let image = &self.builder.image;
        let stored = image.signed_at(Address(relocation.r_offset), image.pointer_size());
        Crel { r_addend: stored.unwrap_or(0), ..relocation }
    }

    fn add_packed_relocations(&mut self, tags: (elf::DynamicTag, elf::DynamicTag)) -> Result<()> {
        let table: &[u8] = self.table(tags)?;
        if table.is_empty() {
            return Ok(());
        }
        let type_bits = if self.file.is_64() { 32 } else { 8 };
        android::unpack(table, |record| {
            self.builder.spend(16)?;
            let mut relocation = Crel {
                r_offset: self.builder.image.wrap(record.offset),
                r_sym: (self.builder.image.wrap(record.info) >> type_bits) as u32,
                r_type: elf::RelocationType((record.info & ((1 << type_bits) - 1)) as u32),
                r_addend: record.addend as i64,
            };
            if tags.0 == elf::DT_ANDROID_REL {
                relocation = self.with_stored_addend(relocation);
            }
            self.add_relocation(relocation, 0)
        })
    }

    fn add_relocation(&mut self, relocation: Crel, record_bytes: usize) -> Result<()> {
        let Crel { r_offset, r_sym, r_type, r_addend: addend } = relocation;
        let place = Address(r_offset);
        let (builder, bytes) = (&mut *self.builder, record_bytes as u8);
        let Some(action) = Action::of(builder.image.architecture, r_type) else {
            let is_none = r_type.0 == 0;
            let is_constant = builder.image.section_at(place).is_some_and(|section| {
                section.kind == SectionKind::Constant && !section.name.is_empty()
            });
            self.unknown += usize::from(is_constant && !is_none);
            return Ok(());
        };
        if r_sym as usize >= self.symbols.len().max(1) || builder.image.section_at(place).is_none()
        {
            self.invalid += 1;
            return Ok(());
        }
        match (action, r_sym.checked_sub(1)) {
            (Action::Rebase, _) => builder.add_address(place, Address(addend as u64), bytes),
            (Action::Bind, Some(symbol)) => builder.add_binding(place, symbol, addend, bytes),
            (Action::FillGot, Some(symbol)) => builder.add_binding(place, symbol, 0, bytes),
            (Action::Copy, Some(index)) => {
                let symbol = &mut builder.image.symbols[index as usize];
                symbol.address = None;
                symbol.exported = false;
                builder.stand_ins.push((place..place.saturating_add(symbol.size), index));
                Ok(())
            }
            (_, None) => Ok(()),
        }
    }
}

/// What a dynamic relocation does.
enum Action {
    /// Stores an address of this file. For an indirect function that is its resolver's.
    Rebase,
    /// Stores a symbol's address plus an addend.
    Bind,
    /// Stores a symbol's address.
    FillGot,
    /// Copies a library's object into the program.
    Copy,
}

impl Action {
    fn of(architecture: Architecture, kind: elf::RelocationType) -> Option<Self> {
        use Architecture::{Aarch64, X86, X86_64};
        Some(match (architecture, kind) {
            (X86_64, elf::R_X86_64_RELATIVE | elf::R_X86_64_IRELATIVE)
            | (X86, elf::R_386_RELATIVE | elf::R_386_IRELATIVE)
            | (
                Aarch64,
                elf::R_AARCH64_RELATIVE | elf::R_AARCH64_IRELATIVE | R_AARCH64_AUTH_RELATIVE,
            ) => Self::Rebase,
            (X86_64, elf::R_X86_64_64)
            | (X86, elf::R_386_32)
            | (Aarch64, elf::R_AARCH64_ABS64 | R_AARCH64_AUTH_ABS64) => Self::Bind,
            (X86_64, elf::R_X86_64_GLOB_DAT | elf::R_X86_64_JUMP_SLOT)
            | (X86, elf::R_386_GLOB_DAT | elf::R_386_JMP_SLOT)
            | (
                Aarch64,
                elf::R_AARCH64_GLOB_DAT | elf::R_AARCH64_JUMP_SLOT | R_AARCH64_AUTH_GLOB_DAT,
            ) => Self::FillGot,
            (X86_64, elf::R_X86_64_COPY)
            | (X86, elf::R_386_COPY)
            | (Aarch64, elf::R_AARCH64_COPY) => Self::Copy,
            _ => return None,
        })
    }
}
