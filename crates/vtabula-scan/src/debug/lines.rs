//! The source lines at which functions start.

use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use gimli::{FileEntry, LineProgramHeader, UnitRef};
use rustc_hash::FxHashMap;

use super::dwarf::Role;
use super::locate::path_from;
use super::map::Relinked;
use super::{DebugInfo, Reader};
use crate::model::{Name, Source};

/// The addresses asked for, each with its answer once there is one.
pub(crate) type Sources = FxHashMap<u64, Option<Arc<Source>>>;

impl DebugInfo<'_> {
    /// Fills in `sources` as far as the line tables are readable, and says what is not.
    pub(crate) fn find_sources(&self, base: u64, sources: &mut Sources) -> Option<String> {
        let mut problem = self.pdb_sources(base, sources).err().map(|error| error.to_string());
        for (unit, map) in self.units_but(Role::Split) {
            if let Err(error) = unit_sources(unit, map, sources) {
                problem = Some(error.to_string());
            }
        }
        problem.map(|cause| format!("some source lines are unreadable: {cause}"))
    }
}

/// The first row at a function's address is its own line; later ones may be of inlined code.
fn unit_sources(
    unit: UnitRef<'_, Reader<'_>>,
    map: Option<&Relinked<'_>>,
    sources: &mut Sources,
) -> gimli::Result<()> {
    let is_type_unit = matches!(unit.header.type_(), gimli::UnitType::Type { .. });
    let Some(program) = unit.line_program.as_ref().filter(|_| !is_type_unit) else { return Ok(()) };
    let mut paths = FxHashMap::<u64, Name>::default();
    let mut rows = program.clone().rows();
    let mut sequence_start = None;
    while let Some((header, row)) = rows.next_row()? {
        // Linkers move the lines of the functions that they discard to address 0.
        let is_discarded = *sequence_start.get_or_insert(row.address()) == 0;
        let address = match map {
            Some(map) => map.function(row.address()),
            None => Some(row.address()).filter(|_| !is_discarded),
        };
        if row.end_sequence() {
            sequence_start = None;
        } else if let Some(address) = address
            && let Some(source @ None) = sources.get_mut(&address)
            && let (Some(line), Some(entry)) = (row.line(), row.file(header))
        {
            let file = match paths.entry(row.file_index()) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(unknown) => unknown.insert(path(unit, header, entry)?).clone(),
            };
            *source = Some(Arc::new(Source { file, line: line.get() }));
        }
    }
    Ok(())
}

fn path<'a>(
    unit: UnitRef<'_, Reader<'a>>,
    header: &LineProgramHeader<Reader<'a>>,
    file: &FileEntry<Reader<'a>>,
) -> gimli::Result<Name> {
    let folder = file.directory(header).filter(|_| file.directory_index() != 0);
    let folder = folder.map(|folder| unit.attr_string(folder)).transpose()?;
    let parts = [unit.comp_dir, folder, Some(unit.attr_string(file.path_name())?)];
    let path: PathBuf = parts.iter().flatten().map(|part| path_from(part)).collect();
    Ok(path.to_string_lossy().into())
}
