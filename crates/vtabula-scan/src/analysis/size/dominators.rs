//! Works out which group of tables keeps each piece alive.
//!
//! The nodes are the root, the pieces of a [`Retention`], and for each group a gate that stands in
//! front of its tables.

use super::cost::Cost;
use super::retention::Retention;
use super::tree::Tree;

/// Pieces are given by their index in the retention, and groups by theirs.
pub(super) struct Dominators {
    tree: Tree,
    first_gate: usize,
    nearest_groups: Vec<Option<usize>>,
    /// For each piece, the group whose gate it is behind.
    gates: Vec<Option<usize>>,
}

/// What one group dominates directly.
#[derive(Clone, Default)]
pub(super) struct GroupPieces {
    pub tables: Vec<usize>,
    /// The other pieces, each with the bytes that it retains.
    pub kept: Vec<(usize, u64)>,
}

impl Dominators {
    /// `gates` gives the group of each piece that is a table.
    pub fn new(
        retention: &Retention,
        costs: &[Cost],
        gates: Vec<Option<usize>>,
        groups: usize,
    ) -> Self {
        let first_gate = retention.pieces.len() + 1;
        let gate = |node: u32| gates[node as usize - 1].map(|group| (first_gate + group) as u32);
        let gated = retention.edges.iter().map(|&(from, to)| (from, gate(to).unwrap_or(to)));
        let opened = (1..first_gate as u32).filter_map(|node| Some((gate(node)?, node)));
        let tree = Tree::new(gated.chain(opened), costs, groups);
        let mut nearest_groups = vec![None; tree.parents.len()];
        for &node in &tree.order {
            nearest_groups[node] =
                node.checked_sub(first_gate).or(nearest_groups[tree.parents[node]]);
        }
        Self { tree, first_gate, nearest_groups, gates }
    }

    /// The nearest group that every path to a piece passes through.
    pub fn nearest_group(&self, piece: usize) -> Option<usize> {
        self.nearest_groups[piece + 1]
    }

    /// The pieces of each group.
    pub fn pieces_by_group(&self) -> Vec<GroupPieces> {
        let mut by_group = vec![GroupPieces::default(); self.tree.parents.len() - self.first_gate];
        for (piece, &gate) in self.gates.iter().enumerate() {
            let parent = self.tree.parents[piece + 1];
            let behind_table = || self.gates[parent.checked_sub(1)?];
            if let Some(group) = gate {
                by_group[group].tables.push(piece);
            } else if let Some(group) = parent.checked_sub(self.first_gate).or_else(behind_table) {
                by_group[group].kept.push((piece, self.tree.retained[piece + 1]));
            }
        }
        by_group
    }
}
