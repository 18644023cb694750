//! Cuts an image into functions and pieces of data, and links each to those it refers to.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::handlers;
use crate::Model;
use crate::code::{Program, Sweep, Use};
use crate::image::{Format, Image, ImageKind, SectionKind};
use crate::model::{Address, ClassId, SlotKind, VtableId, VttId};

/// An index into [`Graph::pieces`].
pub(super) type PieceId = u32;

/// An address, and one that the code or data there refers to.
type Link = (Address, Address);

const STRIDE: usize = 32;

/// Something that a linker keeps or drops as a whole.
pub(super) struct Piece {
    pub range: Range<Address>,
    pub contents: Contents,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    Code,
    Data,
    Table(VtableId),
    Vtt(VttId),
    /// A class's type information, which also stands for its name and descriptors.
    Rtti(ClassId),
}

pub(super) struct Graph {
    /// In order of address.
    pub pieces: Vec<Piece>,
    starts: Vec<Address>,
    /// Every [`STRIDE`]th of `starts`: a search of these stays in the cache.
    sampled_starts: Vec<Address>,
    /// What is used from outside: the entry point, exports, and what the loader calls.
    pub entry_points: Vec<PieceId>,
    /// Sorted, without repeats or self-references.
    edges: Vec<(PieceId, PieceId)>,
    /// Where each piece's edges start, and a last entry for the end.
    first_edge: Vec<usize>,
}

impl Graph {
    pub fn new(program: &Program<'_, '_>, model: &Model) -> Self {
        let image = program.image;
        let entry_addresses = entry_points(image);
        let (mut links, mut starts) = code_links(program);
        let is_data = |kind| !matches!(kind, SectionKind::Code | SectionKind::Metadata);
        let first_of_data = links.len();
        links.extend(handlers::links(image));
        for section in image.sections().iter().filter(|section| is_data(section.kind)) {
            let pointers = image.pointers_in(section.range.clone());
            links.extend(pointers.filter_map(|(from, pointer)| Some((from, pointer.address?))));
        }
        for table in &model.vtables {
            let slots = table.slots.iter().filter(|slot| slot.kind != SlotKind::Rtti);
            links.extend(slots.filter_map(|slot| {
                Some((table.location_of(slot.offset), program.callee(slot.target?)))
            }));
        }
        starts.extend(
            links[first_of_data..].iter().map(|&(_, to)| to).chain(entry_addresses.clone()),
        );
        let pieces = cut(image, model, starts.into_iter().collect());
        let every = |step| pieces.iter().step_by(step).map(|piece| piece.range.start).collect();
        let mut graph = Self {
            starts: every(1),
            sampled_starts: every(STRIDE),
            pieces,
            entry_points: Vec::new(),
            edges: Vec::new(),
            first_edge: Vec::new(),
        };
        graph.mark_tables_and_rtti(model);
        graph.entry_points =
            entry_addresses.iter().filter_map(|&address| graph.piece_at(address)).collect();
        graph.link(model, links);
        graph
    }

    pub fn piece_at(&self, address: Address) -> Option<PieceId> {
        let blocks = self.sampled_starts.partition_point(|&start| start <= address);
        let first = STRIDE * blocks.checked_sub(1)?;
        let block = self.starts[first + 1..].iter().take(STRIDE - 1);
        let index = first + block.filter(|&&start| start <= address).count();
        self.pieces[index].range.contains(&address).then_some(index as PieceId)
    }

    /// What a piece refers to.
    pub fn targets(&self, piece: PieceId) -> impl Iterator<Item = PieceId> {
        let edges = self.first_edge[piece as usize]..self.first_edge[piece as usize + 1];
        self.edges[edges].iter().map(|edge| edge.1)
    }

    fn mark_tables_and_rtti(&mut self, model: &Model) {
        let rtti = model
            .classes()
            .filter_map(|(id, class)| Some((class.rtti?.address, Contents::Rtti(id))));
        let vtts = model
            .vtts
            .iter()
            .enumerate()
            .map(|(index, vtt)| (vtt.address, Contents::Vtt(VttId(index))));
        let tables = model.vtables.iter().enumerate().flat_map(|(index, table)| {
            table.extents().map(move |(_, at)| (at.start, Contents::Table(VtableId(index))))
        });
        for (address, contents) in rtti.chain(vtts).chain(tables) {
            if let Some(piece) = self.piece_at(address) {
                self.pieces[piece as usize].contents = contents;
            }
        }
    }

    fn link(&mut self, model: &Model, links: Vec<Link>) {
        let rtti_of = |class| Some(model.class(class).rtti?.address);
        let mut edges = Vec::new();
        let mut source = None;
        for (from, to) in links {
            // The references of one piece come together.
            source = source
                .filter(|&last: &PieceId| self.pieces[last as usize].range.contains(&from))
                .or_else(|| self.piece_at(from));
            if let (Some(from), Some(to)) = (source, self.piece_at(to))
                && !matches!(self.pieces[from as usize].contents, Contents::Rtti(_))
            {
                edges.push((from, to));
            }
        }
        // RTTI's own links may be offsets rather than pointers, so they come from the model.
        for (from, piece) in (0..).zip(&self.pieces) {
            let classes: Vec<ClassId> = match piece.contents {
                Contents::Table(table) => model.vtables[table].class.into_iter().collect(),
                Contents::Rtti(class) => {
                    model.class(class).bases.iter().flatten().map(|base| base.class).collect()
                }
                _ => continue,
            };
            let records = classes.into_iter().filter_map(|class| self.piece_at(rtti_of(class)?));
            edges.extend(records.map(|to| (from, to)));
        }
        edges.retain(|(from, to)| from != to);
        edges.sort_unstable();
        edges.dedup();
        for (index, &(from, _)) in edges.iter().enumerate() {
            self.first_edge.resize(from as usize + 1, index);
        }
        self.first_edge.resize(self.pieces.len() + 1, edges.len());
        self.edges = edges;
    }
}

/// What the linker keeps whether or not anything in the file refers to it.
fn entry_points(image: &Image<'_>) -> Vec<Address> {
    // A Mach-O program lists all its globals as exports, but `-dead_strip` keeps none for that.
    let keeps_exports = (image.format, image.kind) != (Format::MachO, ImageKind::Executable);
    // Whoever needs an object file's inline function has a copy of their own.
    let exports = (image.symbols().iter())
        .filter(|symbol| keeps_exports && symbol.exported && (image.is_linked() || !symbol.weak));
    let mut entry_addresses: Vec<Address> = exports.filter_map(|symbol| symbol.address).collect();
    entry_addresses.extend(image.entry);
    // An object file's unwind tables name every function, and keep none of them alive.
    if image.is_linked() {
        entry_addresses
            .extend(image.pointers_of(SectionKind::Metadata).filter_map(|(_, to)| to.address));
    }
    entry_addresses
}

/// What the code refers to, and those of the addresses at which something starts.
fn code_links(program: &Program<'_, '_>) -> (Vec<Link>, FxHashSet<Address>) {
    let (mut links, mut starts) = (Vec::new(), FxHashSet::default());
    let (mut sweep, mut of_run) = (Sweep::generous(program), Vec::new());
    for run in program.code_runs() {
        for reference in sweep.run(&run) {
            // A function is one piece, so it needs one link to each target.
            of_run.push((
                if run.is_function { run.range.start } else { reference.from },
                reference.to,
            ));
            // Windows lists no leaf functions, and one of those may only ever be jumped to.
            let may_be_tail_call =
                program.image.format == Format::Pe && !run.range.contains(&reference.to);
            if reference.kind != Use::Jump || may_be_tail_call {
                starts.insert(reference.to);
            }
        }
        if program.image.lacks_function_ends() {
            starts.extend(program.starts_after_padding(&run.range));
        }
        of_run.sort_unstable();
        of_run.dedup();
        links.append(&mut of_run);
    }
    (links, starts)
}

/// Tiles the code and data. What has a known extent is one piece, with the padding after it; the
/// rest is cut at every address in `starts`.
fn cut(image: &Image<'_>, model: &Model, mut starts: Vec<Address>) -> Vec<Piece> {
    let extent = |start: Address, bytes: u64| start..start.saturating_add(bytes);
    let is_data = |address| {
        image.section_at(address).is_some_and(|section| section.kind != SectionKind::Code)
    };

    let tables = model.vtables.iter().flat_map(|table| table.extents().map(|(_, extent)| extent));
    let tables: Vec<_> =
        tables.chain(model.vtts.iter().map(|vtt| extent(vtt.address, vtt.bytes))).collect();
    let objects =
        image.symbols().iter().filter_map(|symbol| Some(extent(symbol.address?, symbol.size)));
    let mut known_extents: Vec<_> = objects.filter(|object| is_data(object.start)).collect();
    let functions = if image.lacks_function_ends() { &[] } else { image.functions() };
    known_extents.extend(functions.iter().chain(&tables).cloned());
    known_extents.sort_unstable_by_key(|known| known.start);

    starts.extend(known_extents.iter().map(|known| known.start));
    starts.sort_unstable();
    starts.dedup();
    let (mut earlier, mut covered) = (known_extents.iter().peekable(), Address::NULL);
    starts.retain(|&start| {
        while let Some(known) = earlier.next_if(|known| known.start < start) {
            covered = covered.max(known.end);
        }
        start >= covered
    });
    // A table is a piece of its own, even within a larger symbol.
    starts.extend(tables.iter().flat_map(|table| [table.start, table.end]));
    starts.extend(model.classes.iter().filter_map(|class| Some(class.rtti?.address)));
    starts.extend(image.sections().iter().map(|section| section.range.start));
    starts.sort_unstable();
    starts.dedup();

    let ends = starts.iter().skip(1).copied().chain([Address::MAX]);
    let pieces = starts.iter().zip(ends).filter_map(|(&start, end)| {
        let section = image.section_at(start)?;
        let contents = match section.kind {
            SectionKind::Metadata => return None,
            SectionKind::Code => Contents::Code,
            _ => Contents::Data,
        };
        Some(Piece { range: start..end.min(section.range.end), contents })
    });
    pieces.collect()
}
