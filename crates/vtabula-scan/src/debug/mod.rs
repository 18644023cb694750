//! An image's DWARF or PDB.

pub(crate) mod declarations;
mod dwarf;
mod entries;
pub(crate) mod functions;
mod index;
pub(crate) mod lines;
pub(crate) mod locate;
pub(crate) mod map;
mod pdb;

use std::sync::OnceLock;

use object::{File, Object, ObjectSection};

use self::locate::Gaps;
use self::map::Relinked;
use crate::Binary;
use crate::image::link::Placement;
use crate::model::DebugFormat;

/// Types are followed through this many pointers, qualifiers and aliases.
const DEEPEST_TYPE: usize = 64;

/// How DWARF is read: decompressed, and with the image's addresses even in object files.
pub(crate) type Reader<'a> = gimli::EndianSlice<'a, gimli::LittleEndian>;

pub(crate) type MappedUnit<'d, 'a> = (gimli::UnitRef<'d, Reader<'a>>, Option<&'d Relinked<'a>>);

/// An open PDB.
pub(crate) type Pdb<'a> = pdb2::PDB<'a, std::io::Cursor<&'a [u8]>>;

/// A file that holds DWARF.
pub(crate) struct DwarfFile<'a> {
    pub data: &'a [u8],
    pub addresses: Addresses<'a>,
}

/// How the addresses in a file's DWARF relate to the image's.
pub(crate) enum Addresses<'a> {
    Same,
    /// It is one of the image's object files, and is relocated as it is read.
    Placed(Placement),
    /// It is an object file that a linker made the image from, and keeps its own.
    Relinked(Relinked<'a>),
}

/// An image's debug information. DWARF is read on first use.
pub(crate) struct DebugInfo<'a> {
    binary: &'a Binary,
    dwarf_files: Vec<DwarfFile<'a>>,
    /// What was found wanting before any DWARF was read.
    pub(crate) gaps: Gaps,
    dwarf: OnceLock<dwarf::Units<'a>>,
    pdb: Option<&'a [u8]>,
}

impl<'a> DebugInfo<'a> {
    pub(crate) fn new(binary: &'a Binary) -> Self {
        Self {
            binary,
            dwarf_files: Vec::new(),
            gaps: Gaps::default(),
            dwarf: OnceLock::new(),
            pdb: None,
        }
    }

    pub(crate) fn add_dwarf(&mut self, data: &'a [u8], addresses: Addresses<'a>) {
        self.dwarf_files.push(DwarfFile { data, addresses });
    }

    pub(crate) fn set_pdb(&mut self, pdb: &'a [u8]) {
        self.pdb = Some(pdb);
    }

    /// The kind of debug information that there is.
    pub fn format(&self) -> Option<DebugFormat> {
        let dwarf = (!self.dwarf_files.is_empty()).then_some(DebugFormat::Dwarf);
        dwarf.or(self.pdb.map(|_| DebugFormat::Pdb))
    }

    /// Every DWARF unit, type units included. A split unit stands in for its skeleton.
    pub fn units(&self) -> impl Iterator<Item = gimli::UnitRef<'_, Reader<'a>>> {
        self.units_with_maps().map(|(unit, _)| unit)
    }

    /// Like [`units`](Self::units), each with the map of its addresses unless they are the image's.
    pub(crate) fn units_with_maps(&self) -> impl Iterator<Item = MappedUnit<'_, 'a>> {
        self.units_but(dwarf::UnitKind::Skeleton)
    }

    fn units_but(&self, kind: dwarf::UnitKind) -> impl Iterator<Item = MappedUnit<'_, 'a>> {
        self.dwarf().all_but(kind).map(|(unit, file)| (unit, self.map_of(file)))
    }

    /// Like [`units`](Self::units), each with the index of the file that holds it or leads to it.
    fn units_with_files(&self) -> impl Iterator<Item = (gimli::UnitRef<'_, Reader<'a>>, usize)> {
        self.dwarf().all_but(dwarf::UnitKind::Skeleton)
    }

    fn map_of(&self, file: usize) -> Option<&Relinked<'a>> {
        match &self.dwarf_files[file].addresses {
            Addresses::Relinked(relinked) => Some(relinked),
            _ => None,
        }
    }

    /// The unit that has the line table of `unit`: itself, or its skeleton.
    fn with_lines<'d>(
        &'d self,
        unit: gimli::UnitRef<'d, Reader<'a>>,
    ) -> gimli::UnitRef<'d, Reader<'a>> {
        unit.dwo_id.and_then(|id| self.dwarf().skeleton(id)).unwrap_or(unit)
    }

    /// The location list that an attribute of a unit in the file with this index refers to.
    fn locations(
        &self,
        unit: gimli::UnitRef<'_, Reader<'a>>,
        file: usize,
        attribute: gimli::AttributeValue<Reader<'a>>,
    ) -> Option<gimli::LocListIter<Reader<'a>>> {
        self.dwarf().locations(self.binary, unit, (file, &self.dwarf_files[file]), attribute)
    }

    /// Opens the PDB that matches the image.
    pub fn pdb(&self) -> Option<Pdb<'a>> {
        Pdb::open(std::io::Cursor::new(self.pdb?)).ok()
    }

    /// What is unreadable or of another build. DWARF counts once it has been read.
    pub fn problems(&self) -> impl Iterator<Item = &String> {
        self.all_gaps().flat_map(|gaps| &gaps.problems)
    }

    /// The files that the image or its DWARF names, and that are not there.
    pub fn missing_files(&self) -> impl Iterator<Item = &String> {
        self.all_gaps().flat_map(|gaps| &gaps.missing)
    }

    fn all_gaps(&self) -> impl Iterator<Item = &Gaps> {
        [&self.gaps].into_iter().chain(self.dwarf.get().map(|units| &units.gaps))
    }

    fn dwarf(&self) -> &dwarf::Units<'a> {
        self.dwarf.get_or_init(|| dwarf::Units::load(self.binary, &self.dwarf_files))
    }
}

pub(crate) fn has_dwarf(file: &File<'_>) -> bool {
    let section = file.section_by_name(".debug_info");
    section.or_else(|| file.section_by_name(".zdebug_info")).is_some_and(|info| info.size() > 0)
}
