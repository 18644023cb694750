//! Links object files into one image.

use std::ops::Range;

use object::read::coff::{CoffFile, CoffHeader};
use object::{
    File, Object, ObjectSection, ObjectSymbol, Relocation, RelocationFlags, RelocationKind,
    RelocationTarget, SectionIndex, SymbolIndex, SymbolScope, elf,
};
use rustc_hash::FxHashMap;

use super::builder::{Builder, names_something};
use super::elf::R_AARCH64_AUTH_ABS64;
use super::{Architecture, Fixup, Form, Format, NO_SYMBOL, SectionKind, Symbol, signed};
use crate::debug::Addresses;
use crate::model::Address;
use crate::{Error, Result, debug};

/// The address of the first section, so that no address is null.
const FIRST_ADDRESS: Address = Address(0x1_0000);

pub(super) struct Member<'a> {
    pub name: Option<&'a str>,
    pub data: &'a [u8],
    pub file: File<'a>,
}

/// How far the image moves each loaded section of one object file from the file's own address.
#[derive(Default, Clone)]
pub(crate) struct Placement(FxHashMap<SectionIndex, u64>);

impl Placement {
    fn shift(&self, section: SectionIndex) -> u64 {
        self.0.get(&section).copied().unwrap_or(0)
    }

    fn address_of(&self, symbol: &object::Symbol<'_, '_>) -> Option<Address> {
        // HWAddressSanitizer keeps a tag in the top byte.
        let offset = Address(symbol.address()).masked(u64::MAX >> 8);
        Some(offset.wrapping_add(*self.0.get(&symbol.section_index()?)?))
    }

    /// What a relocation's target contributes, if it is in this file. Debug sections stay at 0.
    pub fn target(&self, file: &File<'_>, relocation: &Relocation) -> Option<u64> {
        match relocation.target() {
            RelocationTarget::Symbol(index) => {
                let symbol = file.symbol_by_index(index).ok()?;
                Some(symbol.address().wrapping_add(self.shift(symbol.section_index()?)))
            }
            // Mach-O stores the address that the target has in the file.
            RelocationTarget::Section(index) => Some(self.shift(index)),
            _ => None,
        }
    }
}

/// One member, placed in the image.
struct Placed<'a> {
    member: Member<'a>,
    placement: Placement,
    /// The image's index for each of the member's symbols.
    symbols: FxHashMap<SymbolIndex, u32>,
    /// The member's copies of what an earlier member defines, in order.
    duplicates: Vec<Range<Address>>,
}

pub(super) fn link<'a>(builder: &mut Builder<'a>, members: Vec<Member<'a>>) -> Result<()> {
    builder.image.stripped = false;
    let mut placed = Vec::new();
    for member in members {
        let placement = place_sections(builder, &member)?;
        if debug::has_dwarf(&member.file) {
            builder.image.debug.add_dwarf(member.data, Addresses::Placed(placement.clone()));
        }
        if member
            .file
            .sections()
            .any(|s| s.name().is_ok_and(|name| name.starts_with(".gnu.lto_.decls")))
        {
            let name = member.name.unwrap_or("the file");
            let problem = "holds GCC's intermediate code, whose tables have no layout yet";
            builder.image.problems.push(format!("{name} {problem}"));
        }
        let mut next =
            Placed { member, placement, symbols: Default::default(), duplicates: vec![] };
        next.define_symbols(builder)?;
        placed.push(next);
    }
    placed.iter().try_for_each(|member| member.relocate(builder))
}

fn place_sections<'a>(builder: &mut Builder<'a>, member: &Member<'a>) -> Result<Placement> {
    let mut placement = Placement::default();
    for section in member.file.sections() {
        // The gap keeps the end of one section from being the start of the next.
        let end = builder.image.sections.last().map_or(FIRST_ADDRESS, |last| last.range.end + 1);
        let address = end.next_multiple_of(16);
        if let Some(mut described) = builder.describe(&section, address)? {
            if section.size() > u64::from(u32::MAX) << 8 {
                return Err(Error::Corrupt(format!(
                    "section {} is absurdly large",
                    described.name
                )));
            }
            described.member = member.name;
            if section.size() > 0 {
                placement.0.insert(section.index(), address.0.wrapping_sub(section.address()));
            }
            builder.add_section(described)?;
        }
    }
    Ok(placement)
}

impl<'a> Placed<'a> {
    fn define_symbols(&mut self, builder: &mut Builder<'a>) -> Result<()> {
        let (mut starts, mut duplicates) = (Vec::new(), Vec::new());
        for symbol in self.member.file.symbols() {
            let Some(address) = self.placement.address_of(&symbol) else { continue };
            let name = builder.symbol_name(symbol.name_bytes()?);
            if !names_something(&symbol, name) {
                builder.spend(name.len())?;
                continue;
            }
            starts.push(address);
            if symbol.is_global()
                && let Some(&first) = builder.globals.get(name)
            {
                builder.spend(name.len())?;
                duplicates.push((address, symbol.size()));
                self.symbols.insert(symbol.index(), first);
                continue;
            }
            let is_hidden =
                symbol.scope() == SymbolScope::Linkage && builder.image.format != Format::Pe;
            let index = builder.add_symbol(Symbol {
                name,
                address: Some(address),
                size: symbol.size(),
                exported: symbol.is_global() && !is_hidden,
                local: symbol.is_local(),
                private: false,
                weak: symbol.is_weak() || is_in_comdat(&self.member.file, &symbol),
            })?;
            self.symbols.insert(symbol.index(), index);
            if symbol.is_global() {
                builder.globals.insert(name, index);
            }
        }
        starts.sort_unstable();
        duplicates.sort_unstable();
        for (start, size) in duplicates {
            let section_end = builder.image.section_at(start).map_or(start, |s| s.range.end);
            let next = starts.get(starts.partition_point(|&other| other <= start));
            let limit = next.map_or(section_end, |&next| next.min(section_end));
            let end = if size == 0 { limit } else { start.saturating_add(size) };
            self.duplicates.push(start..end);
        }
        Ok(())
    }

    fn is_duplicate(&self, place: Address) -> bool {
        let after = self.duplicates.partition_point(|range| range.start <= place);
        self.duplicates[..after].last().is_some_and(|range| range.contains(&place))
    }

    fn relocate(&self, builder: &mut Builder<'a>) -> Result<()> {
        for section in self.member.file.sections() {
            let Some(shift) = self.placement.0.get(&section.index()) else { continue };
            let start = Address(section.address().wrapping_add(*shift));
            let Some(placed) = builder.image.section_at(start).cloned() else { continue };
            if placed.kind == SectionKind::Metadata {
                continue;
            }
            for (offset, relocation) in section.relocations() {
                let place = start.wrapping_add(offset);
                builder.spend(1)?;
                if placed.range.contains(&place) && !self.is_duplicate(place) {
                    let in_code = placed.kind == SectionKind::Code;
                    let file_place = section.address().wrapping_add(offset);
                    self.add_fixup(builder, (place, file_place), &relocation, in_code)?;
                }
            }
        }
        Ok(())
    }

    fn add_fixup(
        &self,
        builder: &mut Builder<'a>,
        (place, file_place): (Address, u64),
        relocation: &Relocation,
        in_code: bool,
    ) -> Result<()> {
        let image = &builder.image;
        let width = u64::from(relocation.size() / 8);
        let is_instruction = in_code && image.architecture == Architecture::Aarch64;
        let stored = signed(image.bytes_from(place), width)
            .filter(|_| relocation.has_implicit_addend() && !is_instruction);
        let mut addend = relocation.addend().wrapping_add(stored.unwrap_or(0));
        let mut form = form_of(relocation, image.architecture, image.pointer_size());
        let is_relative = matches!(form, Form::Relative | Form::GotRelative);
        if in_code && is_relative {
            form = Form::Other;
            // x86 counts from the end of the instruction, which is nearly always the operand's.
            addend = addend.wrapping_add(if is_instruction { 0 } else { 4 });
        }
        let record_bytes = Some(match (image.format, image.architecture) {
            (Format::Elf, Architecture::X86) | (Format::MachO, _) => 8,
            (Format::Elf, _) => 24,
            (Format::Pe, _) => 10,
        });
        let symbol = match relocation.target() {
            RelocationTarget::Symbol(index) => self.resolve(builder, index)?,
            _ => None,
        };
        let value = match (symbol, self.placement.target(&self.member.file, relocation)) {
            (Some(_), _) => addend as u64,
            (None, Some(target)) => {
                let is_section = matches!(relocation.target(), RelocationTarget::Section(_));
                let origin = if is_section && is_relative { file_place.wrapping_add(4) } else { 0 };
                target.wrapping_add(origin).wrapping_add_signed(addend)
            }
            (None, None) => return Ok(()),
        };
        let symbol = symbol.unwrap_or(NO_SYMBOL);
        builder.add_fixup(Fixup { place, value, symbol, form, record_bytes })
    }

    /// The image's symbol for one of this member's; `None` for a section or a label.
    fn resolve(&self, builder: &mut Builder<'a>, index: SymbolIndex) -> Result<Option<u32>> {
        if let Some(&defined) = self.symbols.get(&index) {
            return Ok(Some(defined));
        }
        let symbol = self.member.file.symbol_by_index(index)?;
        if symbol.section_index().is_some() {
            return Ok(None);
        }
        let mut name = builder.symbol_name(symbol.name_bytes()?);
        if symbol.is_weak() && !builder.globals.contains_key(name) {
            let fallback = match &self.member.file {
                File::Coff(file) => weak_default(file, index),
                File::CoffBig(file) => weak_default(file, index),
                _ => None,
            };
            if let Some(fallback) = fallback {
                if let Some(&defined) = self.symbols.get(&fallback) {
                    return Ok(Some(defined));
                }
                name =
                    builder.symbol_name(self.member.file.symbol_by_index(fallback)?.name_bytes()?);
            }
        }
        builder.bind(name).map(Some)
    }
}

/// COFF has no weak definitions: it marks their sections.
fn is_in_comdat(file: &File<'_>, symbol: &object::Symbol<'_, '_>) -> bool {
    let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
    matches!(section.map(|section| section.flags()), Some(object::SectionFlags::Coff { characteristics })
        if characteristics.contains(object::pe::IMAGE_SCN_LNK_COMDAT))
}

/// The symbol that a COFF weak external falls back to.
fn weak_default<'a, Coff: CoffHeader>(
    file: &CoffFile<'a, &'a [u8], Coff>,
    index: SymbolIndex,
) -> Option<SymbolIndex> {
    Some(file.coff_symbol_table().aux_weak_external(index).ok()?.default_symbol())
}

fn form_of(relocation: &Relocation, architecture: Architecture, pointer_size: u64) -> Form {
    match (relocation.kind(), relocation.flags()) {
        _ if relocation.subtractor().is_some() => Form::Other,
        (RelocationKind::Absolute, _) if u64::from(relocation.size()) == 8 * pointer_size => {
            Form::Pointer
        }
        (RelocationKind::Relative | RelocationKind::PltRelative, _) => Form::Relative,
        (RelocationKind::GotRelative, _) => Form::GotRelative,
        (_, RelocationFlags::Elf { r_type }) if architecture == Architecture::Aarch64 => {
            // R_AARCH64_PLT32 and R_AARCH64_GOTPCREL32.
            match r_type {
                R_AARCH64_AUTH_ABS64 => Form::Pointer,
                elf::RelocationType(314) => Form::Relative,
                elf::RelocationType(315) => Form::GotRelative,
                _ => Form::Other,
            }
        }
        _ => Form::Other,
    }
}
