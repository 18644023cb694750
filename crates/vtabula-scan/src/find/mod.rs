//! The finders, one for each ABI, and what they share.

mod classes;
mod functions;
mod itanium;
mod msvc;
mod overriders;
mod rust;

use std::ops::Range;

use self::classes::Classes;
use self::functions::Functions;
use crate::debug::lines::Sources;
use crate::model::{Vtable, Vtt};
use crate::{Image, Model};

/// What to find out beyond the tables and their names.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Look up each function's source line, which reads all line tables.
    pub sources: bool,
}

/// The image, and what the finders have made of it so far.
struct Findings<'i, 'a> {
    image: &'i Image<'a>,
    functions: Functions<'i, 'a>,
    classes: Classes,
    vtables: Vec<Vtable>,
    /// Their entries are filled in last.
    vtts: Vec<Vtt>,
    problems: Vec<String>,
}

/// Finds every vtable in `image`.
pub fn scan(image: &Image<'_>, options: Options) -> Model {
    let mut found = Findings {
        image,
        functions: Functions::new(image),
        classes: Classes::default(),
        vtables: Vec::new(),
        vtts: Vec::new(),
        problems: image.problems.clone(),
    };
    itanium::find(&mut found);
    msvc::find(&mut found);
    overriders::name_slots(&mut found);
    found.vtables.sort_by_key(|table| table.location);
    rust::find(&mut found);

    let Findings { classes, mut vtables, mut vtts, mut problems, .. } = found;
    vtables.sort_by_key(|table| table.location);
    for table in &mut vtables {
        table.relocations = image.relocations_in(extent(table));
        if let Some(section) = image.section_at(table.location) {
            table.address = section.file_address.wrapping_add(table.location - section.range.start);
            table.member = section.member.map(Into::into);
        }
    }
    itanium::link_vtts(image, &vtables, &mut vtts);
    if options.sources {
        problems.extend(add_sources(image, &mut vtables));
    }
    problems.extend_from_slice(image.debug().problems());
    Model {
        format: image.format,
        architecture: image.architecture,
        kind: image.kind,
        pointer_size: image.pointer_size() as u8,
        stripped: image.stripped,
        debug_info: image.debug().format(),
        classes: classes.finish(&mut vtables),
        vtables,
        vtts,
        problems,
    }
}

fn extent(table: &Vtable) -> Range<u64> {
    table.location..table.location + table.bytes
}

/// The index of the one among `items`, which are in order, whose extent holds `address`.
fn index_at<T>(items: &[T], address: u64, extent: impl Fn(&T) -> Range<u64>) -> Option<usize> {
    let index = items.partition_point(|item| extent(item).start <= address).checked_sub(1)?;
    extent(&items[index]).contains(&address).then_some(index)
}

/// Every `width`-th address of `range` that has `width` bytes left in it.
fn places(range: Range<u64>, width: u64) -> impl DoubleEndedIterator<Item = u64> {
    let count = range.end.saturating_sub(range.start) / width;
    (0..count).map(move |index| range.start + index * width)
}

fn add_sources(image: &Image<'_>, vtables: &mut [Vtable]) -> Option<String> {
    let slots = vtables.iter().flat_map(|table| &table.slots);
    let mut sources: Sources = slots.filter_map(|slot| Some((slot.target?, None))).collect();
    let problem = image.debug().find_sources(image.base, &mut sources);
    // The line of a folded function may be that of any of its namesakes.
    let slots = vtables.iter_mut().flat_map(|table| &mut table.slots);
    for slot in slots.filter(|slot| slot.shared.is_none()) {
        slot.source = slot.target.and_then(|target| sources[&target].clone());
    }
    problem
}
