//! An image's DWARF or PDB.

mod dwarf;
pub(crate) mod lines;
pub(crate) mod locate;
mod pdb;

use std::sync::OnceLock;

use object::{File, Object, ObjectSection};

use crate::Binary;
use crate::image::link::Placement;
use crate::model::DebugFormat;

/// How DWARF is read: decompressed, and with the image's addresses even in object files.
pub type Reader<'a> = gimli::EndianSlice<'a, gimli::LittleEndian>;

/// An open PDB.
pub type Pdb<'a> = pdb2::PDB<'a, std::io::Cursor<&'a [u8]>>;

/// An image's debug information. DWARF is read on first use.
pub struct DebugInfo<'a> {
    binary: &'a Binary,
    /// The files that hold DWARF, and for object files where their sections are.
    dwarf_files: Vec<(&'a [u8], Option<Placement>)>,
    dwarf: OnceLock<dwarf::Units<'a>>,
    pdb: Option<&'a [u8]>,
}

impl<'a> DebugInfo<'a> {
    pub(crate) fn new(binary: &'a Binary) -> Self {
        Self { binary, dwarf_files: Vec::new(), dwarf: OnceLock::new(), pdb: None }
    }

    pub(crate) fn add_dwarf(&mut self, file: &'a [u8], placement: Option<Placement>) {
        self.dwarf_files.push((file, placement));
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
        self.dwarf().all_but(dwarf::Role::Skeleton)
    }

    /// Opens the PDB that matches the image.
    pub fn pdb(&self) -> Option<Pdb<'a>> {
        Pdb::open(std::io::Cursor::new(self.pdb?)).ok()
    }

    /// What was unreadable in the DWARF, if it has been read.
    pub fn problems(&self) -> &[String] {
        self.dwarf.get().map_or(&[], |units| &units.problems)
    }

    fn dwarf(&self) -> &dwarf::Units<'a> {
        self.dwarf.get_or_init(|| dwarf::Units::load(self.binary, &self.dwarf_files))
    }
}

pub(crate) fn has_dwarf(file: &File<'_>) -> bool {
    let section = file.section_by_name(".debug_info");
    section.or_else(|| file.section_by_name(".zdebug_info")).is_some_and(|info| info.size() > 0)
}
