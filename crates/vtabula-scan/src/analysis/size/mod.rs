//! What dynamic dispatch costs: tables, RTTI, their relocations, and the code that only they keep
//! alive.
//!
//! The image is cut into functions and pieces of data, linked by the references that disassembly
//! and relocations show. Code counts if every path to it from the entry point and the exports
//! passes through a table. It counts once, for the nearest group of tables that all those paths
//! share.

mod cost;
mod dominators;
mod explanation;
mod graph;
mod grouping;
mod growth;
mod handlers;
mod methods;
mod retention;
mod savings;
mod tree;
mod unwind;

use std::cmp::Reverse;
use std::collections::BTreeSet;

pub use cost::{Breakdown, Cost, Duplicate, Group, SizeReport};
use dominators::Dominators;
pub use explanation::{Explanation, Kept, explain};
use graph::{Contents, Graph, Piece};
use grouping::Grouper;
pub use grouping::Grouping;
pub use growth::{Change, Changes, Growth, growth};
use retention::Retention;
use savings::Savings;

use super::copies::rust_copies;
use crate::code::Program;
use crate::image::SectionKind;
use crate::{Image, Model};

/// Measures an image, given the model that was scanned from it.
///
/// ```no_run
/// use vtabula_scan::analysis::size::size;
/// use vtabula_scan::{Binary, Options, scan};
///
/// let binary = Binary::open("app")?;
/// let image = &binary.images()?[0];
/// let report = size(image, &scan(image, Options::default()));
/// for group in report.by_interface.groups.iter().take(10) {
///     println!("{} bytes would go with {}", group.saving_bytes, group.label());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn size(image: &Image<'_>, model: &Model) -> SizeReport {
    let measurement = Measurement::new(&Program::new(image, &model.vtables), model);
    let breakdown = |grouping| {
        let Division { mut groups, shared, .. } = measurement.divide(grouping);
        groups.sort_by_key(|group| Reverse(group.cost.total_bytes));
        Breakdown { groups, shared }
    };
    SizeReport {
        loaded_bytes: image.sections().iter().map(|section| section.data.len() as u64).sum(),
        total: measurement.costs.iter().copied().sum(),
        by_type: breakdown(Grouping::Type),
        by_interface: breakdown(Grouping::Interface),
        by_namespace: breakdown(Grouping::Namespace),
        duplicates: duplicates(model),
        limits: limits(image, model, &measurement.grouper),
    }
}

struct Measurement<'m> {
    model: &'m Model,
    graph: Graph,
    retention: Retention,
    /// The cost of each of the retention's pieces.
    costs: Vec<Cost>,
    savings: Savings,
    grouper: Grouper<'m>,
}

/// The costs under one grouping.
struct Division {
    /// By the indices that `dominators` uses.
    groups: Vec<Group>,
    shared: Cost,
    dominators: Dominators,
}

impl<'m> Measurement<'m> {
    fn new(program: &Program<'_, '_>, model: &'m Model) -> Self {
        let image = program.image;
        let graph = Graph::new(program, model);
        let retention = Retention::new(&graph);
        let mut unwind_bytes = vec![0; graph.pieces.len()];
        for (function, bytes) in unwind::unwind_bytes(image) {
            if let Some(piece) = graph.piece_at(function) {
                unwind_bytes[piece as usize] += bytes;
            }
        }
        let pieces = retention.pieces.iter().map(|&piece| piece as usize);
        let costs = pieces.map(|at| cost(image, model, &graph.pieces[at], unwind_bytes[at]));
        let costs: Vec<Cost> = costs.collect();
        let savings = Savings::new(&retention, &costs);
        Self { model, costs, savings, graph, retention, grouper: Grouper::new(model) }
    }

    /// Tables and RTTI go to their own group, and anything else to the nearest that dominates it.
    fn divide(&self, grouping: Grouping) -> Division {
        let all_contents =
            self.retention.pieces.iter().map(|&id| self.graph.pieces[id as usize].contents);
        let keys: Vec<_> =
            all_contents.clone().map(|contents| self.grouper.key(grouping, contents)).collect();
        let distinct = Vec::from_iter(keys.iter().flatten().collect::<BTreeSet<_>>());
        let owners: Vec<Option<usize>> =
            keys.iter().map(|key| distinct.binary_search(&key.as_ref()?).ok()).collect();
        // A subclass or a `dynamic_cast` can keep RTTI alive without the tables.
        let gates = owners
            .iter()
            .zip(all_contents.clone())
            .map(|(owner, contents)| owner.filter(|_| !matches!(contents, Contents::Rtti(_))));
        let dominators =
            Dominators::new(&self.retention, &self.costs, gates.collect(), distinct.len());

        let by_group = dominators.pieces_by_group();
        let tables: Vec<&[usize]> = by_group.iter().map(|pieces| &pieces.tables[..]).collect();
        let savings = self.savings.of(&tables, &self.costs);

        let groups = distinct.into_iter().enumerate().map(|(index, key)| Group {
            name: key.name.as_deref().map(str::to_owned),
            language: key.language,
            vtables: Vec::new(),
            cost: Cost::default(),
            saving_bytes: savings[index],
        });
        let (mut groups, mut shared) = (groups.collect::<Vec<_>>(), Cost::default());
        for (piece, &cost) in self.costs.iter().enumerate() {
            match owners[piece].or(dominators.nearest_group(piece)) {
                Some(group) => groups[group].cost += cost,
                None => shared += cost,
            }
        }
        for (owner, contents) in owners.into_iter().zip(all_contents) {
            if let (Some(group), Contents::Table(table)) = (owner, contents) {
                groups[group].vtables.push(table);
            }
        }
        for group in &mut groups {
            // A table may be in several pieces.
            group.vtables.sort_unstable();
            group.vtables.dedup();
        }
        Division { groups, shared, dominators }
    }
}

fn cost(image: &Image<'_>, model: &Model, piece: &Piece, unwind_bytes: u64) -> Cost {
    let mut cost = Cost::default();
    let stored =
        (piece.range.end - piece.range.start).min(image.bytes_from(piece.range.start).len() as u64);
    let relocations = || image.relocations_in(piece.range.clone()).bytes;
    match piece.contents {
        Contents::Code => {
            cost.code_bytes = stored;
            cost.data_bytes = unwind_bytes + relocations();
        }
        Contents::Data => cost.data_bytes = stored + relocations(),
        // A detached part is counted with its table.
        Contents::Table(index) if model.vtables[index].location != piece.range.start => {}
        Contents::Table(index) => {
            let table = &model.vtables[index];
            cost.tables = 1;
            cost.table_bytes = table.bytes;
            cost.relocation_bytes = table.relocations.bytes;
        }
        Contents::Vtt(index) => {
            let vtt = &model.vtts[index];
            cost.table_bytes = vtt.bytes;
            cost.relocation_bytes = vtt.relocations.bytes;
        }
        Contents::Rtti(class) => {
            if let Some(rtti) = model.class(class).rtti {
                cost.rtti_bytes = rtti.bytes;
                cost.relocation_bytes = rtti.relocations.bytes;
            }
        }
    }
    cost.summed()
}

fn duplicates(model: &Model) -> Vec<Duplicate> {
    let repeated = rust_copies(model).into_iter().filter(|copies| copies.len() > 1);
    let mut duplicates: Vec<Duplicate> = repeated
        .map(|copies| Duplicate {
            type_name: copies[0].type_name.as_deref().map(str::to_owned),
            interface: copies[0].interface.as_deref().map(str::to_owned),
            addresses: copies.iter().map(|table| table.address).collect(),
            wasted_bytes: copies[1..]
                .iter()
                .map(|table| table.bytes + table.relocations.bytes)
                .sum(),
        })
        .collect();
    duplicates.sort_by_key(|duplicate| Reverse(duplicate.wasted_bytes));
    duplicates
}

fn limits(image: &Image<'_>, model: &Model, grouper: &Grouper<'_>) -> Vec<String> {
    let is_exported_method = |address| {
        image.section_at(address).is_some_and(|section| section.kind == SectionKind::Code)
            && image.symbols_at(address).any(|symbol| symbol.exported)
    };
    let mut targets =
        model.vtables.iter().flat_map(|table| &table.slots).filter_map(|slot| slot.target);
    let limits = [
        (
            !image.is_linked(),
            "The file is not linked: code that other files could call is taken to be alive, and \
             unwind tables are left out.",
        ),
        (
            image.is_linked() && targets.any(is_exported_method),
            "Exported methods are not counted as code: they would stay without their tables.",
        ),
        (
            model.vtables.iter().any(|table| table.type_name.is_none()),
            "The file does not name the type of every table. Those tables are grouped by a \
             method, if one has a name, and are not searched for duplicates.",
        ),
        (
            grouper.classes_without_bases > 0,
            "Some classes have no RTTI or debug information. Their base is told by the methods \
             that they inherit, so one that overrides them all is a row of its own.",
        ),
    ];
    limits.into_iter().filter(|&(applies, _)| applies).map(|(_, text)| text.to_owned()).collect()
}
