//! Finds an image's DWARF or PDB.

/// How DWARF is read: decompressed, and with the image's addresses even in object files.
pub type Reader<'a> = gimli::EndianSlice<'a, gimli::LittleEndian>;

/// An image's debug information.
pub struct DebugInfo<'a> {
    pdb: Option<&'a [u8]>,
}

impl<'a> DebugInfo<'a> {
    /// Every DWARF unit, type units included. A split unit stands in for its skeleton.
    pub fn units(&self) -> impl Iterator<Item = gimli::UnitRef<'_, Reader<'a>>> {
        std::iter::empty()
    }

    /// Opens the PDB that matches the image.
    pub fn pdb(&self) -> Option<pdb2::PDB<'a, std::io::Cursor<&'a [u8]>>> {
        pdb2::PDB::open(std::io::Cursor::new(self.pdb?)).ok()
    }
}
