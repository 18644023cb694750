//! The finders, one for each ABI, and what they share.

mod classes;
mod code_filter;
mod ends;
mod functions;
mod itanium;
mod msvc;
mod overriders;
mod references;
mod rust;

use std::cell::OnceCell;
use std::ops::Range;

use self::functions::Functions;
use self::references::{Coverage, References};
use crate::debug::declarations::Declarations;
use crate::debug::lines::{Row, Sources};
use crate::model::{Address, Class, Language, Relocations, SlotKind, Vtable, Vtt};
use crate::{Image, Model, graph};

/// What [`scan`] finds out beyond the tables and their names. The default is nothing more.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Options {
    /// Look up each function's source line, which reads all line tables.
    pub sources: bool,
}

impl Options {
    /// Turns [`sources`](Self::sources) on.
    #[must_use]
    pub fn with_sources(self) -> Self {
        Self { sources: true }
    }
}

/// The image, and what the finders have made of it so far.
struct Scanner<'i, 'a> {
    image: &'i Image<'a>,
    functions: Functions<'i, 'a>,
    classes: Vec<Class>,
    vtables: Vec<Vtable>,
    /// Their entries are filled in last.
    vtts: Vec<Vtt>,
    problems: Vec<String>,
    /// Whether an Itanium table's pure slots can be told from functions and from padding.
    shows_pure_slots: bool,
    /// How much of `references` the finders need. It is settled before the first use.
    coverage: Coverage,
    references: OnceCell<References>,
}

impl Scanner<'_, '_> {
    fn references(&self) -> &References {
        self.references.get_or_init(|| References::find(self.image, self.coverage))
    }
}

/// Finds every vtable in `image`. What cannot be read is listed in [`Model::problems`].
///
/// ```no_run
/// use vtabula_scan::{Binary, Options, scan};
///
/// let binary = Binary::open("libzoo.so")?;
/// let model = scan(&binary.images()?[0], Options::default().with_sources());
/// for table in model.vtables.iter().filter(|table| table.type_name.as_deref() == Some("Dog")) {
///     for slot in table.slots.iter().filter(|slot| slot.kind.is_function()) {
///         println!("+{} {:?} {:?}", slot.offset, slot.name, slot.source);
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn scan(image: &Image<'_>, options: Options) -> Model {
    let has_rust = rust::is_present(image);
    let mut scanner = Scanner {
        image,
        functions: Functions::new(image),
        classes: Vec::new(),
        vtables: Vec::new(),
        vtts: Vec::new(),
        problems: image.problems.clone(),
        shows_pure_slots: itanium::shows_pure_slots(image),
        coverage: if has_rust { Coverage::All } else { Coverage::IntoTables },
        references: OnceCell::new(),
    };
    itanium::find(&mut scanner);
    msvc::find(&mut scanner);
    scanner.vtables.sort_by_key(|table| table.location);
    if has_rust {
        rust::find(&mut scanner);
    }

    let Scanner { mut functions, classes, mut vtables, mut vtts, mut problems, .. } = scanner;
    vtables.sort_by_key(|table| table.location);
    let is_rust_alone = has_rust && vtables.iter().all(|table| table.language == Language::Rust);
    let declarations = if is_rust_alone && image.debug().pdb().is_some() {
        // A PDB does not tell Rust's types from classes.
        Declarations::default()
    } else {
        Declarations::read(image)
    };
    let (mut classes, description) =
        graph::build(classes, &mut vtables, &declarations, &mut problems);
    ends::extend_to_bases(image, &mut functions, &classes, &mut vtables);
    let by_name = graph::by_name(&classes);
    overriders::name_slots(image, &mut functions, &classes, &by_name, &mut vtables);
    for class in &mut classes {
        let mut slots = class.vtables.iter().flat_map(|&table| &vtables[table].slots);
        class.is_abstract = slots.any(|slot| slot.kind == SlotKind::Pure);
    }
    graph::mark_origins(&classes, &by_name, &mut vtables);
    for table in &mut vtables {
        let mut relocations = Relocations::default();
        table.extents().for_each(|(_, extent)| relocations += image.relocations_in(extent));
        table.relocations = relocations;
        table.address = image.file_address(table.location);
        table.member = image.section_at(table.location).and_then(|it| it.member).map(Into::into);
    }
    itanium::link_vtts(image, &vtables, &mut vtts);
    if options.sources {
        problems.extend(add_sources(image, &mut vtables));
    }
    problems.extend(image.debug().problems().cloned());
    Model {
        format: image.format,
        architecture: image.architecture,
        kind: image.kind,
        pointer_size: image.pointer_size() as u8,
        stripped: image.stripped,
        debug_info: image.debug().format(),
        missing_debug_files: image.debug().missing_files().cloned().collect(),
        image_base: image.base.0,
        classes,
        vtables,
        vtts,
        problems,
        description,
    }
}

/// Where a table lies, apart from any detached parts.
fn extent(table: &Vtable) -> Range<Address> {
    table.location..table.location + table.detached.first().map_or(table.bytes, |part| part.offset)
}

/// The index of the one among `items`, which are in order, whose extent holds `address`.
fn index_at<T>(
    items: &[T],
    address: Address,
    extent: impl Fn(&T) -> Range<Address>,
) -> Option<usize> {
    let index = items.partition_point(|item| extent(item).start <= address).checked_sub(1)?;
    extent(&items[index]).contains(&address).then_some(index)
}

/// Every `width`-th address of `range` that has `width` bytes left in it.
fn places(range: Range<Address>, width: u64) -> impl DoubleEndedIterator<Item = Address> {
    let count = range.end.bytes_past(range.start).unwrap_or(0) / width;
    (0..count).map(move |index| range.start + index * width)
}

fn add_sources(image: &Image<'_>, vtables: &mut [Vtable]) -> Option<String> {
    let slots = vtables.iter().flat_map(|table| &table.slots);
    let mut sources: Sources = slots.filter_map(|slot| Some((slot.target?, None))).collect();
    let problem = image.debug().find_sources(image, Row::Opening, &mut sources);
    // The line of a folded function may be that of any of its namesakes.
    let slots = vtables.iter_mut().flat_map(|table| &mut table.slots);
    for slot in slots.filter(|slot| slot.shared.is_none()) {
        slot.source = slot.target.and_then(|target| sources[&target].clone());
    }
    problem
}
