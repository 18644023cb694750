//! Loads DWARF units, wherever and however they are stored.

use std::borrow::Cow;
use std::sync::OnceLock;

use gimli::{
    AttributeValue, Dwarf, DwarfFileType, DwarfPackage, DwoId, LittleEndian, LocListIter,
    LocationLists, SectionId, Unit, UnitRef,
};
use object::{BinaryFormat, File, Object, ObjectSection, RelocationKind, SectionFlags, elf};
use rustc_hash::FxHashMap;

use super::locate::{self, Gaps};
use super::{Addresses, DwarfFile, Reader};
use crate::Binary;
use crate::image::link::Placement;
use crate::image::signed;

/// zlib's greatest ratio. Real DWARF compresses about tenfold, with zstd too.
const MOST_COMPRESSION: u64 = 1032;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnitKind {
    Whole,
    /// Holds the line table of a split unit.
    Skeleton,
    /// Holds the entries of a skeleton.
    Split,
}

#[derive(Default)]
pub(super) struct Units<'a> {
    /// Each with the index of the [`DwarfFile`] that holds it or leads to it.
    files: Vec<(Dwarf<Reader<'a>>, usize)>,
    /// Each with the index of its file.
    units: Vec<(usize, UnitKind, Unit<Reader<'a>>)>,
    /// The indices of the skeletons among `units`.
    skeletons: FxHashMap<DwoId, usize>,
    /// Those of each [`DwarfFile`]. They are large and seldom needed, so they are read on first
    /// use.
    locations: Vec<OnceLock<Option<LocationLists<Reader<'a>>>>>,
    pub gaps: Gaps,
}

impl<'a> Units<'a> {
    pub fn load(binary: &'a Binary, files: &[DwarfFile<'a>]) -> Self {
        let mut units = Self::default();
        for (index, file) in files.iter().enumerate() {
            if let Err(error) = units.add_file(binary, file, index) {
                units.gaps.problems.push(format!("some DWARF is unreadable: {error}"));
            }
        }
        units.add_split_units(binary);
        units.locations.resize_with(files.len(), OnceLock::new);
        units.gaps.problems.dedup();
        units
    }

    /// The units, each with the index of its [`DwarfFile`].
    pub fn all_but(
        &self,
        kind: UnitKind,
    ) -> impl Iterator<Item = (UnitRef<'_, Reader<'a>>, usize)> {
        let others = self.units.iter().filter(move |(_, other, _)| *other != kind);
        others.map(|(file, _, unit)| (unit.unit_ref(&self.files[*file].0), self.files[*file].1))
    }

    pub fn skeleton(&self, id: DwoId) -> Option<UnitRef<'_, Reader<'a>>> {
        let (file, _, unit) = &self.units[*self.skeletons.get(&id)?];
        Some(unit.unit_ref(&self.files[*file].0))
    }

    /// The location list that an attribute refers to. `file` holds the unit, and has that index.
    pub fn locations(
        &self,
        binary: &'a Binary,
        unit: UnitRef<'_, Reader<'a>>,
        (index, file): (usize, &DwarfFile<'a>),
        attribute: AttributeValue<Reader<'a>>,
    ) -> Option<LocListIter<Reader<'a>>> {
        if unit.dwarf.file_type == DwarfFileType::Dwo {
            return unit.attr_locations(attribute).ok()?;
        }
        let lists = self.locations[index].get_or_init(|| {
            let parsed = File::parse(file.data).ok()?;
            let load =
                |id: SectionId| section(binary, &parsed, Some(id.name()), placement(file)).ok();
            Some(LocationLists::new(
                load(SectionId::DebugLoc)?.into(),
                load(SectionId::DebugLocLists)?.into(),
            ))
        });
        let (lists, encoding) = (lists.as_ref()?, unit.encoding());
        let offset = match attribute {
            AttributeValue::LocationListsRef(offset) => offset,
            AttributeValue::DebugLocListsIndex(index) => {
                lists.get_offset(encoding, unit.loclists_base, index).ok()?
            }
            _ => return None,
        };
        lists.locations(offset, encoding, unit.low_pc, &unit.dwarf.debug_addr, unit.addr_base).ok()
    }

    fn add_file(&mut self, binary: &'a Binary, file: &DwarfFile<'a>, source: usize) -> Result<()> {
        let placement = placement(file);
        let file = File::parse(file.data)?;
        let mut dwarf = Dwarf::load(|id| section(binary, &file, needed(id), placement))?;
        if let Some(supplement) = locate::supplement(binary, &file, &mut self.gaps) {
            dwarf.load_sup(|id| section(binary, &supplement, needed(id), None))?;
        }
        self.add_units(dwarf, source, UnitKind::Whole)
    }

    fn add_units(
        &mut self,
        mut dwarf: Dwarf<Reader<'a>>,
        source: usize,
        kind: UnitKind,
    ) -> Result<()> {
        dwarf.populate_abbreviations_cache(gimli::AbbreviationsCacheStrategy::Duplicates);
        let index = self.files.len();
        self.files.push((dwarf, source));
        let (dwarf, _) = &self.files[index];
        for header in dwarf.units().chain(dwarf.type_units()) {
            self.units.push((index, kind, dwarf.unit(header?)?));
        }
        Ok(())
    }

    fn add_split_units(&mut self, binary: &'a Binary) {
        let ids = self
            .units
            .iter()
            .enumerate()
            .filter_map(|(index, (.., unit))| Some((index, unit.dwo_id?)));
        let skeletons: Vec<(usize, DwoId)> = ids.collect();
        let Some(&(first, first_id)) = skeletons.first() else { return };
        let package = package(binary, first_id, &mut self.gaps);
        for (skeleton, id) in skeletons {
            if let Err(error) = self.add_split_unit(binary, package.as_ref(), skeleton, id) {
                self.gaps.problems.push(format!("some split DWARF is unreadable: {error}"));
            }
        }
        let Some(package) = package else { return };
        for index in 1..=package.tu_index.unit_count() {
            let (parent, source) = &self.files[self.units[first].0];
            let (types, source) = (package.tu_sections(index, parent), *source);
            if !types.is_ok_and(|types| self.add_units(types, source, UnitKind::Split).is_ok()) {
                self.gaps.problems.push("the type units of the .dwp file are unreadable".into());
                break;
            }
        }
    }

    fn add_split_unit(
        &mut self,
        binary: &'a Binary,
        package: Option<&DwarfPackage<Reader<'a>>>,
        skeleton: usize,
        id: DwoId,
    ) -> Result<()> {
        let (file, _, unit) = &self.units[skeleton];
        let (parent, source) = &self.files[*file];
        let packaged = package.and_then(|package| package.find_cu(id, parent).ok()?);
        let Some(dwarf) = packaged.or_else(|| dwo(binary, unit.unit_ref(parent), &mut self.gaps))
        else {
            return Ok(());
        };
        let first = self.units.len();
        let added = self.add_units(dwarf, *source, UnitKind::Split);
        let (earlier, new) = self.units.split_at_mut(first);
        let split = new.iter_mut().find(|(.., unit)| unit.dwo_id == Some(id));
        let (Ok(()), Some((.., split))) = (&added, split) else {
            self.units.truncate(first);
            return added;
        };
        split.copy_relocated_attributes(&earlier[skeleton].2);
        earlier[skeleton].1 = UnitKind::Skeleton;
        self.skeletons.insert(id, skeleton);
        Ok(())
    }
}

fn placement<'f>(file: &'f DwarfFile<'_>) -> Option<&'f Placement> {
    match &file.addresses {
        Addresses::Placed(placement) => Some(placement),
        _ => None,
    }
}

/// The `.dwp` file that has the unit `id`.
fn package<'a>(binary: &'a Binary, id: DwoId, gaps: &mut Gaps) -> Option<DwarfPackage<Reader<'a>>> {
    let path = locate::with_suffix(binary.path()?, ".dwp");
    // The binary does not name it, so it is not missed.
    let mut own_gaps = Gaps::default();
    let package =
        locate::first_match(binary, Some(&path), [path.clone()], &mut own_gaps, |_, data| {
            let (file, empty) = (File::parse(data).ok()?, Reader::new(&[], LittleEndian));
            let package =
                DwarfPackage::load(|id| section(binary, &file, id.dwo_name(), None), empty);
            package.ok().filter(|package| package.cu_index.find(id.0).is_some())
        });
    gaps.problems.append(&mut own_gaps.problems);
    package
}

/// The `.dwo` file of a skeleton: where the compiler wrote it, or beside the binary.
fn dwo<'a>(
    binary: &'a Binary,
    skeleton: UnitRef<'_, Reader<'a>>,
    gaps: &mut Gaps,
) -> Option<Dwarf<Reader<'a>>> {
    let name = locate::path_from(&skeleton.attr_string(skeleton.dwo_name().ok()??).ok()?);
    let path = locate::path_from(skeleton.comp_dir.as_deref().unwrap_or_default()).join(name);
    let paths = [path.clone(), binary.path()?.with_file_name(path.file_name()?)];
    locate::first_match(binary, Some(&path), paths, gaps, |_, data| {
        let file = File::parse(data).ok()?;
        let mut dwarf = Dwarf::load(|id| section(binary, &file, id.dwo_name(), None)).ok()?;
        dwarf.make_dwo(skeleton.dwarf);
        let mut units = dwarf.units().map_while(|header| dwarf.unit(header.ok()?).ok());
        units.any(|unit| unit.dwo_id == skeleton.dwo_id).then_some(dwarf)
    })
}

/// A section's name, unless it is one of the large ones that tell nothing about types or functions.
fn needed(id: SectionId) -> Option<&'static str> {
    use SectionId::{DebugAranges, DebugLoc, DebugLocLists, DebugMacinfo, DebugMacro, DebugNames};
    match id {
        DebugAranges | DebugLoc | DebugLocLists | DebugMacinfo | DebugMacro | DebugNames => None,
        _ => Some(id.name()),
    }
}

/// A section's contents, decompressed and relocated; empty if there is no such section.
fn section<'a>(
    binary: &'a Binary,
    file: &File<'a>,
    name: Option<&str>,
    placement: Option<&Placement>,
) -> Result<Reader<'a>> {
    let Some(name) = name else { return Ok(Reader::new(&[], LittleEndian)) };
    let compressed = name.replacen('.', ".z", 1);
    let mut sections: Vec<_> = match file.format() {
        // Before linking, each type unit has a section of its own. The unit that others count
        // their offsets from is in no group.
        BinaryFormat::Elf => file
            .sections()
            .filter(|it| it.name().is_ok_and(|it| it == name || it == compressed))
            .collect(),
        _ => file
            .section_by_name(name)
            .or_else(|| file.section_by_name(&compressed))
            .into_iter()
            .collect(),
    };
    sections.sort_by_key(|section| match section.flags() {
        SectionFlags::Elf { sh_flags, .. } => sh_flags.contains(elf::SHF_GROUP),
        _ => false,
    });
    let stored: u64 = sections
        .iter()
        .map(|it| it.file_range().unwrap_or_default().1)
        .fold(0, u64::saturating_add);
    if sections.len() > 1 && stored > file_bytes(file) {
        return Err("its sections overlap".into());
    }
    let mut data = Cow::Borrowed(&[][..]);
    for section in &sections {
        let contents = contents(file, section, placement)?;
        if data.is_empty() {
            data = contents;
        } else {
            data.to_mut().extend_from_slice(&contents);
        }
    }
    let data = match data {
        Cow::Borrowed(data) => data,
        Cow::Owned(data) => binary.keep(data),
    };
    Ok(Reader::new(data, LittleEndian))
}

/// Where the last section ends.
fn file_bytes(file: &File<'_>) -> u64 {
    let ranges = file.sections().filter(|it| it.data().is_ok()).filter_map(|it| it.file_range());
    ranges.map(|(offset, size)| offset.saturating_add(size)).max().unwrap_or(0)
}

fn contents<'a>(
    file: &File<'a>,
    section: &object::Section<'a, '_>,
    placement: Option<&Placement>,
) -> Result<Cow<'a, [u8]>> {
    let stored = section.compressed_data()?;
    if stored.uncompressed_size / MOST_COMPRESSION > stored.data.len() as u64 {
        return Err("a compressed section claims an absurd size".into());
    }
    let mut data = stored.decompress()?;
    if let Some(placement) = placement {
        for (offset, relocation) in section.relocations() {
            let width = usize::from(relocation.size() / 8);
            if matches!(relocation.kind(), RelocationKind::Absolute | RelocationKind::SectionOffset)
                && let Some(target) = placement.target(file, &relocation)
                && let Some(field) = data.to_mut().get_mut(offset as usize..)
                && let Some(stored) = signed(field, width as u64)
            {
                let stored = if relocation.has_implicit_addend() { stored } else { 0 };
                let value = target.wrapping_add_signed(relocation.addend().wrapping_add(stored));
                field[..width].copy_from_slice(&value.to_le_bytes()[..width]);
            }
        }
    }
    Ok(data)
}
