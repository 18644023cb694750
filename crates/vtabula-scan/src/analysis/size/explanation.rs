//! Where one group's bytes go, and what would have to change to be rid of them.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::cost::Group;
use super::dominators::GroupPieces;
use super::graph::{Contents, PieceId};
use super::grouping::Grouping;
use super::methods::methods;
use super::{Division, Measurement};
use crate::code::Program;
use crate::image::SectionKind;
use crate::model::FileAddress;
use crate::{Image, Model};

/// Stands among what a group keeps alive for the part that lies behind tables of other groups.
const OTHER_TABLES: &str = "(tables of other rows that only this code uses, and what they keep)";

/// One row of a [`SizeReport`](super::SizeReport) in detail.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The grouping that the row is in.
    pub grouping: Grouping,
    /// The row.
    #[serde(flatten)]
    pub group: Group,
    /// What would go if all the tables lost one method, largest first.
    pub methods: Vec<Kept>,
    /// What the tables keep alive, largest first. Nothing is counted in two of them.
    pub keeps: Vec<Kept>,
    /// The functions and named constants that refer to the tables, and so keep those alive.
    pub users: Vec<String>,
}

/// A method, function or piece of data that only one group of tables keeps alive.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Kept {
    /// Its demangled symbol, or else what it is and its address.
    pub name: String,
    /// Its bytes, and those of everything that only it reaches.
    pub bytes: u64,
}

/// Explains the groups that are called `name`, or else those whose names contain it, in each of
/// `groupings`. The greatest saving comes first. `name` may also be an address in a table, such as
/// `0x3db8`, whose groups then come in the order of `groupings`.
pub fn explain(
    image: &Image<'_>,
    model: &Model,
    groupings: &[Grouping],
    name: &str,
) -> Vec<Explanation> {
    let program = Program::new(image, &model.vtables);
    let measurement = Measurement::new(&program, model);
    let divisions: Vec<_> = groupings.iter().map(|&by| (by, measurement.divide(by))).collect();
    let tables = FileAddress::parse(name).map(|address| model.vtables_at(address));
    let is_addressed = |&table: &usize| {
        let piece = &measurement.graph.pieces[measurement.retention.pieces[table] as usize];
        matches!((piece.contents, &tables), (Contents::Table(id), Some(tables)) if tables.contains(&id))
    };
    let groups = || divisions.iter().flat_map(|(_, division)| &division.groups);
    let is_exact = groups().any(|group| group.label() == name);
    let fits =
        |group: &Group| if is_exact { group.label() == name } else { group.label().contains(name) };

    let mut sources: FxHashMap<PieceId, Vec<PieceId>> = FxHashMap::default();
    for from in 0..measurement.graph.pieces.len() as PieceId {
        measurement.graph.targets(from).for_each(|to| sources.entry(to).or_default().push(from));
    }
    let explainer = Explainer { program: &program, measurement: &measurement, sources };
    let mut explanations = Vec::new();
    for (grouping, division) in &divisions {
        let pieces = division.dominators.pieces_by_group();
        let chosen: Vec<_> = division
            .groups
            .iter()
            .enumerate()
            .filter(|&(index, group)| fits(group) || pieces[index].tables.iter().any(is_addressed))
            .collect();
        if chosen.is_empty() {
            continue;
        }
        let tables: Vec<_> = chosen.iter().map(|&(index, _)| &pieces[index].tables[..]).collect();
        for ((index, group), methods) in
            chosen.into_iter().zip(methods(&program, &measurement, &tables))
        {
            explanations.push(Explanation {
                grouping: *grouping,
                group: group.clone(),
                methods,
                keeps: explainer.keeps(&pieces[index], group.saving_bytes),
                users: explainer.users(division, index, &pieces[index].tables),
            });
        }
    }
    if tables.is_none() {
        explanations.sort_by_key(|explanation| Reverse(explanation.group.saving_bytes));
    }
    explanations
}

struct Explainer<'e, 'a, 'f> {
    program: &'e Program<'a, 'f>,
    measurement: &'e Measurement<'a>,
    /// What refers to each piece.
    sources: FxHashMap<PieceId, Vec<PieceId>>,
}

impl Explainer<'_, '_, '_> {
    fn keeps(&self, pieces: &GroupPieces, saving: u64) -> Vec<Kept> {
        let Measurement { graph, retention, costs, .. } = self.measurement;
        let named = pieces.kept.iter().map(|&(index, bytes)| (retention.pieces[index], bytes));
        let named: Vec<_> = named.map(|(piece, bytes)| (piece, self.name(piece), bytes)).collect();
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        named.iter().for_each(|(_, name, _)| *counts.entry(name).or_default() += 1);

        let mut kept: Vec<Kept> = Vec::new();
        for (piece, name, bytes) in &named {
            let mut name = name.clone();
            // Legacy symbols spell all instances of a generic function alike.
            if counts[&*name] > 1 {
                let start = graph.pieces[*piece as usize].range.start;
                name += &format!(" at {:#x}", self.program.image.file_address(start));
                name.extend(self.user(*piece, &pieces.tables).map(|user| format!(", for {user}")));
            }
            kept.push(Kept { name, bytes: *bytes });
        }
        let tables = pieces.tables.iter().map(|&table| costs[table].total_bytes);
        let listed: u64 = kept.iter().map(|kept| kept.bytes).chain(tables).sum();
        if saving > listed {
            kept.push(Kept { name: OTHER_TABLES.into(), bytes: saving - listed });
        }
        kept.sort_by_key(|kept| Reverse(kept.bytes));
        kept
    }

    /// The one function that uses the one of `tables` that holds `method`.
    fn user(&self, method: PieceId, tables: &[usize]) -> Option<String> {
        let Measurement { graph, retention, .. } = self.measurement;
        let is_own = |piece: &&PieceId| {
            retention.pieces.binary_search(piece).is_ok_and(|at| tables.binary_search(&at).is_ok())
        };
        let mut holders = self.sources.get(&method)?.iter().filter(is_own);
        let table = holders.next().filter(|_| holders.next().is_none())?;
        let &[user] = &self.sources.get(table)?[..] else { return None };
        (graph.pieces[user as usize].contents == Contents::Code).then(|| self.name(user))
    }

    /// Looks back from the tables, through the GOT and other data that has no name. The group's own
    /// methods, such as destructors, go when the tables do.
    fn users(&self, division: &Division, group: usize, tables: &[usize]) -> Vec<String> {
        let Measurement { graph, retention, .. } = self.measurement;
        let mut pending: Vec<PieceId> = tables.iter().map(|&at| retention.pieces[at]).collect();
        let mut seen: FxHashSet<PieceId> = pending.iter().copied().collect();
        let mut users = BTreeSet::new();
        while let Some(piece) = pending.pop() {
            for &source in self.sources.get(&piece).into_iter().flatten() {
                let is_own = (retention.pieces.binary_search(&source))
                    .is_ok_and(|index| division.dominators.nearest_group(index) == Some(group));
                if is_own || !seen.insert(source) {
                    continue;
                }
                let found = &graph.pieces[source as usize];
                if found.contents == Contents::Code
                    || self.program.name_at(found.range.start).is_some()
                {
                    users.insert(self.name(source));
                } else {
                    pending.push(source);
                }
            }
        }
        users.into_iter().collect()
    }

    fn name(&self, piece: PieceId) -> String {
        let piece = &self.measurement.graph.pieces[piece as usize];
        // A GOT entry stands for what it points to.
        let (image, start) = (self.program.image, piece.range.start);
        let entry = image.pointer_at(start).filter(|_| image.is_in(SectionKind::Got, start));
        let address = entry.and_then(|entry| entry.address).unwrap_or(start);
        self.program.name_at(address).unwrap_or_else(|| {
            let what = match piece.contents {
                Contents::Code => "function",
                Contents::Data => "data",
                Contents::Table(_) | Contents::Vtt(_) => "table",
                Contents::Rtti(_) => "RTTI",
            };
            format!("({what} at {:#x})", self.program.image.file_address(start))
        })
    }
}
