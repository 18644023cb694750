//! Loads DWARF units, wherever and however they are stored.

use std::borrow::Cow;

use gimli::{Dwarf, DwarfPackage, LittleEndian, SectionId, Unit, UnitRef};
use object::{File, Object, ObjectSection, RelocationKind};

use super::{Reader, locate};
use crate::Binary;
use crate::image::link::Placement;
use crate::image::signed;

/// zlib's greatest ratio. Real DWARF compresses about tenfold, with zstd too.
const MOST_COMPRESSION: u64 = 1032;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Whole,
    /// Holds the line table of a split unit.
    Skeleton,
    /// Holds the entries of a skeleton.
    Split,
}

#[derive(Default)]
pub(super) struct Units<'a> {
    files: Vec<Dwarf<Reader<'a>>>,
    /// Each with the index of its file.
    units: Vec<(usize, Role, Unit<Reader<'a>>)>,
    pub problems: Vec<String>,
}

impl<'a> Units<'a> {
    pub fn load(binary: &'a Binary, files: &[(&'a [u8], Option<Placement>)]) -> Self {
        let mut units = Self::default();
        for (data, placement) in files {
            if let Err(error) = units.add_file(binary, data, placement.as_ref()) {
                units.problems.push(format!("some DWARF is unreadable: {error}"));
            }
        }
        units.add_split_units(binary);
        units.problems.dedup();
        units
    }

    pub fn all_but(&self, role: Role) -> impl Iterator<Item = UnitRef<'_, Reader<'a>>> {
        let others = self.units.iter().filter(move |(_, other, _)| *other != role);
        others.map(|(file, _, unit)| unit.unit_ref(&self.files[*file]))
    }

    fn add_file(
        &mut self,
        binary: &'a Binary,
        data: &'a [u8],
        placement: Option<&Placement>,
    ) -> Result<()> {
        let file = File::parse(data)?;
        let mut dwarf = Dwarf::load(|id| section(binary, &file, needed(id), placement))?;
        if let Some(supplement) = locate::supplement(binary, &file) {
            dwarf.load_sup(|id| section(binary, &supplement, needed(id), None))?;
        }
        self.add_units(dwarf, Role::Whole)
    }

    fn add_units(&mut self, mut dwarf: Dwarf<Reader<'a>>, role: Role) -> Result<()> {
        dwarf.populate_abbreviations_cache(gimli::AbbreviationsCacheStrategy::Duplicates);
        let index = self.files.len();
        self.files.push(dwarf);
        let dwarf = &self.files[index];
        for header in dwarf.units().chain(dwarf.type_units()) {
            self.units.push((index, role, dwarf.unit(header?)?));
        }
        Ok(())
    }

    fn add_split_units(&mut self, binary: &'a Binary) {
        let has_split = |(.., unit): &(usize, Role, Unit<Reader>)| unit.dwo_id.is_some();
        let skeletons: Vec<usize> =
            (0..self.units.len()).filter(|&index| has_split(&self.units[index])).collect();
        let Some(&first) = skeletons.first() else { return };
        let package = package(binary);
        let missing = (skeletons.iter())
            .filter(|&&skeleton| self.add_split_unit(binary, package.as_ref(), skeleton).is_none())
            .count();
        if missing > 0 {
            self.problems
                .push(format!("the split DWARF (.dwo, .dwp) of {missing} units is missing"));
        }
        let Some(package) = package else { return };
        for index in 1..=package.tu_index.unit_count() {
            let types = package.tu_sections(index, &self.files[self.units[first].0]);
            if types.map_err(Into::into).and_then(|t| self.add_units(t, Role::Split)).is_err() {
                self.problems.push("the type units of the .dwp file are unreadable".into());
                break;
            }
        }
    }

    fn add_split_unit(
        &mut self,
        binary: &'a Binary,
        package: Option<&DwarfPackage<Reader<'a>>>,
        skeleton: usize,
    ) -> Option<()> {
        let (file, _, unit) = &self.units[skeleton];
        let (parent, id) = (&self.files[*file], unit.dwo_id?);
        let packaged = package.and_then(|package| package.find_cu(id, parent).ok()?);
        let dwarf = packaged.or_else(|| dwo(binary, unit.unit_ref(parent)))?;
        let first = self.units.len();
        let added = self.add_units(dwarf, Role::Split);
        let (earlier, new) = self.units.split_at_mut(first);
        let split = new.iter_mut().find(|(.., unit)| unit.dwo_id == Some(id));
        let (Ok(()), Some((.., split))) = (added, split) else {
            self.units.truncate(first);
            return None;
        };
        split.copy_relocated_attributes(&earlier[skeleton].2);
        earlier[skeleton].1 = Role::Skeleton;
        Some(())
    }
}

fn package(binary: &Binary) -> Option<DwarfPackage<Reader<'_>>> {
    let data = binary.open_companion(&locate::with_suffix(binary.path()?, ".dwp")).ok()?;
    let file = File::parse(data).ok()?;
    let empty = Reader::new(&[], LittleEndian);
    DwarfPackage::load(|id| section(binary, &file, id.dwo_name(), None), empty).ok()
}

/// The `.dwo` file of a skeleton: where the compiler wrote it, or beside the binary.
fn dwo<'a>(binary: &'a Binary, skeleton: UnitRef<'_, Reader<'a>>) -> Option<Dwarf<Reader<'a>>> {
    let name = locate::path_from(&skeleton.attr_string(skeleton.dwo_name().ok()??).ok()?);
    let folder = locate::path_from(skeleton.comp_dir.as_deref().unwrap_or_default());
    let paths = [folder.join(&name), binary.path()?.with_file_name(name.file_name()?)];
    let file = File::parse(paths.iter().find_map(|path| binary.open_companion(path).ok())?).ok()?;
    let mut dwarf = Dwarf::load(|id| section(binary, &file, id.dwo_name(), None)).ok()?;
    dwarf.make_dwo(skeleton.dwarf);
    Some(dwarf)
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
    let find = |name: &str| {
        let compressed = || file.section_by_name(&name.replacen('.', ".z", 1));
        file.section_by_name(name).or_else(compressed)
    };
    let Some(section) = name.and_then(find) else { return Ok(Reader::new(&[], LittleEndian)) };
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
    let data = match data {
        Cow::Borrowed(data) => data,
        Cow::Owned(data) => binary.keep(data),
    };
    Ok(Reader::new(data, LittleEndian))
}
