//! What dynamic dispatch costs: tables, RTTI, their relocations, and the code that only they keep
//! alive.
//!
//! The image is cut into functions and pieces of data, linked by the references that disassembly
//! and relocations show. Code counts if every path to it from the entry point and the exports
//! passes through a table. It counts once, for the nearest group of tables that all those paths
//! share.

mod cost;
mod graph;
mod grouping;
mod growth;
mod retention;
mod unwind;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use cost::{Breakdown, Cost, Duplicate, Group, SizeReport};
use graph::{Graph, Piece, Role};
use grouping::{Grouper, Grouping};
pub use growth::{Change, Changes, Growth, growth};
use retention::Retention;

use super::code::Program;
use super::copies::rust_copies;
use crate::image::{ImageKind, SectionKind};
use crate::{Image, Model};

/// Measures an image, given the model that was scanned from it.
pub fn size(image: &Image<'_>, model: &Model) -> SizeReport {
    let graph = Graph::new(&Program::new(image, model));
    let retention = Retention::new(&graph);
    let pieces = || retention.pieces.iter().map(|&piece| &graph.pieces[piece as usize]);

    let mut unwind_bytes = vec![0; graph.pieces.len()];
    for (function, bytes) in unwind::unwind_bytes(image) {
        if let Some(piece) = graph.piece_at(function) {
            unwind_bytes[piece as usize] += bytes;
        }
    }
    let costs = retention.pieces.iter().zip(pieces());
    let costs: Vec<Cost> =
        costs.map(|(&id, piece)| cost(image, model, piece, unwind_bytes[id as usize])).collect();

    let grouper = Grouper::new(model);
    let breakdown = |grouping| {
        let mut indices = BTreeMap::new();
        let owners = pieces().map(|piece| {
            let next = indices.len();
            Some(*indices.entry(grouper.key(grouping, piece.role)?).or_insert(next))
        });
        let owners: Vec<Option<usize>> = owners.collect();
        let shares = retention.share(&graph, &costs, &owners, indices.len());
        let groups = indices.into_iter().map(|((language, name), index)| {
            let (cost, saving_bytes) = shares.groups[index];
            Group { name: name.map(str::to_owned), language, cost, saving_bytes }
        });
        let mut groups: Vec<Group> = groups.collect();
        groups.sort_by_key(|group| Reverse(group.cost.total_bytes));
        Breakdown { groups, shared: shares.shared }
    };

    SizeReport {
        loaded_bytes: image.sections().iter().map(|section| section.data.len() as u64).sum(),
        total: costs.iter().copied().sum(),
        by_type: breakdown(Grouping::Type),
        by_interface: breakdown(Grouping::Interface),
        by_namespace: breakdown(Grouping::Namespace),
        duplicates: duplicates(model),
        limits: limits(image, model),
    }
}

fn cost(image: &Image<'_>, model: &Model, piece: &Piece, unwind_bytes: u64) -> Cost {
    let mut cost = Cost::default();
    let stored =
        (piece.range.end - piece.range.start).min(image.bytes_from(piece.range.start).len() as u64);
    let relocations = || image.relocations_in(piece.range.clone()).bytes;
    match piece.role {
        Role::Code => (cost.code_bytes, cost.data_bytes) = (stored, unwind_bytes + relocations()),
        Role::Data => cost.data_bytes = stored + relocations(),
        Role::Table(index) => {
            let table = &model.vtables[index];
            (cost.tables, cost.table_bytes, cost.relocation_bytes) =
                (1, table.bytes, table.relocations.bytes);
        }
        Role::Vtt(index) => {
            let vtt = &model.vtts[index];
            (cost.table_bytes, cost.relocation_bytes) = (vtt.bytes, vtt.relocations.bytes);
        }
        Role::Rtti(class) => {
            if let Some(rtti) = model.class(class).rtti {
                (cost.rtti_bytes, cost.relocation_bytes) = (rtti.bytes, rtti.relocations.bytes);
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

fn limits(image: &Image<'_>, model: &Model) -> Vec<String> {
    let is_exported_method = |address| {
        image.section_at(address).is_some_and(|section| section.kind == SectionKind::Code)
            && image.symbols_at(address).any(|symbol| symbol.exported)
    };
    let mut targets =
        model.vtables.iter().flat_map(|table| &table.slots).filter_map(|slot| slot.target);
    let limits = [
        (
            matches!(image.kind, ImageKind::Object | ImageKind::Archive),
            "The file is not linked: code that other files could call is taken to be alive, and unwind tables are left out.",
        ),
        (
            matches!(image.kind, ImageKind::Library | ImageKind::Executable)
                && targets.any(is_exported_method),
            "Exported methods are not counted as code: they would stay without their tables.",
        ),
        (
            model.vtables.iter().any(|table| table.type_name.is_none()),
            "The file does not name the type of every table. Those tables form one group, and are not searched for duplicates.",
        ),
    ];
    limits.into_iter().filter(|limit| limit.0).map(|limit| limit.1.to_owned()).collect()
}
