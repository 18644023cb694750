//! The source lines of functions and of instructions.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use gimli::{FileEntry, LineProgramHeader, LineRow, UnitRef};
use rustc_hash::FxHashMap;

use super::dwarf::UnitKind;
use super::locate::path_from;
use super::map::Relinked;
use super::{DebugInfo, Reader};
use crate::Image;
use crate::model::{Address, Name, Source};

/// The addresses asked for, each with its answer once there is one.
pub(crate) type Sources = BTreeMap<Address, Option<Arc<Source>>>;

/// Which row of a line table gives the line of an address. Several rows may start at one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Row {
    /// The first that starts there, which is a function's own. Later ones may be of inlined code.
    Opening,
    /// The one that is in force there.
    Covering,
}

impl DebugInfo<'_> {
    /// Fills in `sources` as far as the line tables are readable, and says what is not.
    pub(crate) fn find_sources(
        &self,
        image: &Image<'_>,
        row: Row,
        sources: &mut Sources,
    ) -> Option<String> {
        let mut problem = self.pdb_sources(image, row, sources).err().map(|it| it.to_string());
        for (unit, map) in self.units_but(UnitKind::Split) {
            if let Err(error) = unit_sources(image, (unit, map), row, sources) {
                problem = Some(error.to_string());
            }
        }
        problem.map(|cause| format!("some source lines are unreadable: {cause}"))
    }
}

impl Row {
    /// The unanswered among `sources` for which this kind of row is the one that spans `code`.
    pub(super) fn answers(
        self,
        code: Range<Address>,
        sources: &mut Sources,
    ) -> impl Iterator<Item = &mut Option<Arc<Source>>> {
        let end = if self == Self::Opening { code.start.saturating_add(1) } else { code.end };
        let within = sources.range_mut(code.start..end.max(code.start));
        within.map(|(_, source)| source).filter(|source| source.is_none())
    }
}

fn unit_sources(
    image: &Image<'_>,
    (unit, map): (UnitRef<'_, Reader<'_>>, Option<&Relinked<'_>>),
    wanted: Row,
    sources: &mut Sources,
) -> gimli::Result<()> {
    let is_type_unit = matches!(unit.header.type_(), gimli::UnitType::Type { .. });
    let Some(program) = unit.line_program.as_ref().filter(|_| !is_type_unit) else { return Ok(()) };
    let mut paths = FxHashMap::<u64, Name>::default();
    let mut rows = program.clone().rows();
    let mut previous: Option<LineRow> = None;
    // The part of the image that the rows are in, and how far from their own addresses.
    let (mut extent, mut shift) = (Range::default(), 0);
    while let Some((header, &next)) = rows.next_row()? {
        let row = std::mem::replace(&mut previous, Some(next).filter(|it| !it.end_sequence()));
        let Some(row) = row else {
            // Linkers move the lines of the functions that they discard to address 0.
            let is_in_image = map.is_none() && next.address() != 0;
            extent = Address::NULL..if is_in_image { Address::MAX } else { Address::NULL };
            continue;
        };
        if let Some(start) = map.and_then(|map| map.function(row.address())) {
            extent = image.function_at(start).unwrap_or(start..start.saturating_add(1));
            shift = start.0.wrapping_sub(row.address());
        }
        let code =
            Address(row.address().wrapping_add(shift))..Address(next.address().wrapping_add(shift));
        if !extent.contains(&code.start) {
            continue;
        }
        let (Some(line), Some(entry)) = (row.line(), row.file(header)) else { continue };
        for source in wanted.answers(code.start..code.end.min(extent.end), sources) {
            let file = match paths.entry(row.file_index()) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(unknown) => unknown.insert(path(unit, header, entry)?).clone(),
            };
            *source = Some(Arc::new(Source { file, line: line.get() }));
        }
    }
    Ok(())
}

pub(super) fn path<'a>(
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
