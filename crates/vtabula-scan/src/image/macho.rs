//! Linked Mach-O files, with chained fixups or the older opcode streams.

use object::read::macho::{Fixup, MachHeader, MachOFile};
use object::{Endianness, Object, ObjectSegment, macho};

use super::ImageKind;
use super::builder::{Builder, debug_file_error};
use crate::model::Address;
use crate::{Error, Result};

const ENDIAN: Endianness = Endianness::Little;

struct Segment<'a> {
    address: Address,
    data: &'a [u8],
}

struct Loader<'b, 'a> {
    builder: &'b mut Builder<'a>,
    data: &'a [u8],
    segments: Vec<Segment<'a>>,
    /// The address of the header, which rebases count from.
    base: u64,
}

pub(super) fn load<'a, Mach: MachHeader<Endian = Endianness>>(
    builder: &mut Builder<'a>,
    file: &MachOFile<'a, Mach>,
) -> Result<()> {
    let header = file.macho_header();
    if header.filetype(ENDIAN) == macho::MH_DSYM {
        return Err(debug_file_error());
    }
    builder.image.fixed_address = builder.image.kind == ImageKind::Executable
        && !header.flags(ENDIAN).contains(macho::MH_PIE);
    let mut loader = Loader { builder, data: file.data(), segments: Vec::new(), base: 0 };
    for segment in file.segments() {
        if segment.name_bytes()? == Some(b"__TEXT") {
            loader.base = segment.address();
        }
        loader
            .segments
            .push(Segment { address: Address(segment.address()), data: segment.data()? });
    }
    loader.builder.add_exports(file)?;
    let mut has_fixups = false;
    let mut commands = file.macho_load_commands()?;
    while let Some(command) = commands.next()? {
        if let Some(chains) = command.dyld_chained_fixups()? {
            has_fixups = true;
            loader.add_chains(chains)?;
        } else if let Some(info) = command.dyld_info()? {
            has_fixups = true;
            loader.add_opcodes(info)?;
        } else if let Some(main) = command.entry_point()? {
            loader.builder.image.entry =
                Some(Address(loader.base).wrapping_add(main.entryoff.get(ENDIAN)));
        } else if command.cmd() == macho::LC_FUNCTION_STARTS {
            let table: &macho::LinkeditDataCommand<_> = command.data()?;
            for start in table.function_starts(ENDIAN, loader.data, loader.base)? {
                let start = Address(start?);
                loader.builder.spend(1)?;
                loader.builder.image.listed_functions.push(start..start);
            }
        }
    }
    if !has_fixups {
        builder.image.fixed_address = true;
        let problem = "the file has no dyld fixups: pointers to other binaries are missed";
        builder.image.problems.push(problem.into());
    }
    Ok(())
}

impl<'a> Loader<'_, 'a> {
    fn segment(&self, index: u32) -> Result<&Segment<'a>> {
        let missing = || Error::Corrupt("a fixup lies in a segment that does not exist".into());
        self.segments.get(index as usize).ok_or_else(missing)
    }

    fn bind(&mut self, raw_name: &'a [u8]) -> Result<u32> {
        self.builder.bind(self.builder.symbol_name(raw_name))
    }

    fn add_chains(&mut self, command: &macho::LinkeditDataCommand<Endianness>) -> Result<()> {
        let chains = command.chained_fixups(ENDIAN, self.data)?;
        let mut imports = Vec::new();
        for import in chains.imports(ENDIAN)? {
            let import = import?;
            self.builder.spend(import.name.len())?;
            imports.push((self.bind(import.name)?, import.addend));
        }
        for starts in chains.segments(ENDIAN)? {
            let starts = starts?;
            let &Segment { address, data } = self.segment(starts.index())?;
            for fixup in starts.fixups(ENDIAN, self.base, data) {
                let (offset, fixup) = fixup?;
                let place = address.wrapping_add(offset);
                match fixup {
                    Fixup::Rebase(rebase) => {
                        let target = Address(self.base).wrapping_add(rebase.target_offset);
                        self.builder.add_address(place, target, 0)?;
                    }
                    Fixup::Bind(bind) => {
                        let missing = || Error::Corrupt("a fixup names no import".into());
                        let &(symbol, addend) =
                            imports.get(bind.ordinal as usize).ok_or_else(missing)?;
                        let addend = addend.wrapping_add(bind.addend.into());
                        self.builder.add_binding(place, symbol, addend, 0)?;
                    }
                    _ => return Err(Error::Unsupported("a kernel cache or firmware".into())),
                }
            }
        }
        Ok(())
    }

    fn add_opcodes(&mut self, info: &macho::DyldInfoCommand<Endianness>) -> Result<()> {
        let width = self.builder.image.pointer_size() as u8;
        for rebase in info.rebases(ENDIAN, self.data, width)? {
            let rebase = rebase?;
            let segment = self.segment(rebase.segment_index.into())?.address;
            self.builder.add_stored_address(segment.wrapping_add(rebase.segment_offset), 0)?;
        }
        let binds = (info.binds(ENDIAN, self.data, width)?)
            .chain(info.lazy_binds(ENDIAN, self.data, width)?)
            .chain(info.weak_binds(ENDIAN, self.data, width)?);
        for bind in binds {
            let bind = bind?;
            let segment = self.segment(bind.segment_index.into())?.address;
            let symbol = self.bind(bind.symbol)?;
            let place = segment.wrapping_add(bind.segment_offset);
            self.builder.add_binding(place, symbol, bind.addend, 0)?;
        }
        Ok(())
    }
}
