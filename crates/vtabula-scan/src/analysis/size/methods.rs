//! What each virtual method costs, over all the tables of a group.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Measurement;
use super::explanation::Kept;
use super::graph::Contents;
use super::tree::Tree;
use crate::code::Program;
use crate::model::{Language, Slot};
use crate::names::{implemented_trait, last_segment, split_method};

/// For each group of `tables`, the bytes that would go if all of them lost a method, largest first.
/// Tables are given by their index in the retention.
pub(super) fn methods(
    program: &Program<'_, '_>,
    measurement: &Measurement<'_>,
    tables: &[&[usize]],
) -> Vec<Vec<Kept>> {
    let Measurement { graph, retention, costs, .. } = measurement;
    // Each method of each group becomes a node between the tables and the functions in its slots.
    let first_node = retention.pieces.len() as u32 + 1;
    let mut nodes = BTreeMap::new();
    let mut detours: FxHashMap<(u32, u32), Vec<u32>> = FxHashMap::default();
    for (group, &table) in
        tables.iter().enumerate().flat_map(|(at, all)| all.iter().map(move |table| (at, table)))
    {
        let Contents::Table(index) = graph.pieces[retention.pieces[table] as usize].contents else {
            continue;
        };
        let vtable = &measurement.model.vtables[index];
        for slot in vtable.slots.iter().filter(|slot| slot.kind.is_function()) {
            if let Some(piece) = slot.target.and_then(|at| graph.piece_at(program.callee(at)))
                && let Ok(function) = retention.pieces.binary_search(&piece)
            {
                let next = first_node + nodes.len() as u32;
                let node = *nodes.entry((group, label(vtable.language, slot))).or_insert(next);
                detours.entry((table as u32 + 1, function as u32 + 1)).or_default().push(node);
            }
        }
    }
    let direct = retention.edges.iter().copied().filter(|edge| !detours.contains_key(edge));
    let indirect = detours.iter().flat_map(|(&(table, function), nodes)| {
        nodes.iter().flat_map(move |&node| [(table, node), (node, function)])
    });
    let tree = Tree::new(direct.chain(indirect), costs, nodes.len());

    let mut methods = vec![Vec::new(); tables.len()];
    for ((group, name), node) in nodes {
        let bytes = tree.retained[node as usize];
        if bytes > 0 {
            methods[group].push(Kept { name, bytes });
        }
    }
    methods.iter_mut().for_each(|methods| methods.sort_by_key(|method| Reverse(method.bytes)));
    methods
}

/// What the slots for one method have in common, whichever type they are for.
fn label(language: Language, slot: &Slot) -> String {
    match (language, slot.name.as_deref()) {
        (Language::Rust, _) if slot.kind.is_destructor() => "(drop)".into(),
        _ if slot.kind.is_destructor() => "(destructor)".into(),
        (_, None) => format!("(the slot at offset {})", slot.offset),
        (Language::Cpp, Some(name)) => split_method(name).map_or(name, |(_, rest)| rest).into(),
        (Language::Rust, Some(name)) => match implemented_trait(name) {
            Some(interface) => format!("{interface}::{}", last_segment(name)),
            None => name.into(),
        },
    }
}
