//! Works out which group of tables keeps each piece alive.
//!
//! The nodes are the root, the pieces of a [`Retention`], and for each group a gate that stands in
//! front of its tables.

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;

use super::cost::Cost;
use super::retention::{ROOT, Retention};

/// The dominator tree of the root, the pieces and some further nodes.
pub(super) struct Tree {
    /// For each node, the nearest one that every path to it passes through.
    parents: Vec<usize>,
    /// The nodes, each after its parent.
    order: Vec<usize>,
    /// For each node, its bytes and those of all that it dominates.
    pub retained: Vec<u64>,
}

impl Tree {
    pub fn new(edges: impl Iterator<Item = (u32, u32)>, costs: &[Cost], further: usize) -> Self {
        let mut network = DiGraph::<(), ()>::from_edges(edges);
        while network.node_count() <= costs.len() + further {
            network.add_node(());
        }
        let dominators = simple_fast(&network, ROOT.into());
        let parent = |node| dominators.immediate_dominator(node).map_or(0, NodeIndex::index);
        let parents: Vec<usize> = network.node_indices().map(parent).collect();

        // A depth-first search meets every node after its dominators.
        let mut search = Dfs::new(&network, NodeIndex::new(0));
        let order: Vec<usize> =
            std::iter::from_fn(|| search.next(&network)).map(NodeIndex::index).collect();

        let mut retained = vec![0; parents.len()];
        for (retained, cost) in retained[1..].iter_mut().zip(costs) {
            *retained = cost.total_bytes;
        }
        for &node in order[1..].iter().rev() {
            retained[parents[node]] += retained[node];
        }
        Self { parents, order, retained }
    }
}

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
pub(super) struct Parts {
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

    /// The bytes that would go with a group's tables.
    pub fn saving(&self, group: usize) -> u64 {
        self.tree.retained[self.first_gate + group]
    }

    /// The parts of each group.
    pub fn parts(&self) -> Vec<Parts> {
        let mut parts = vec![Parts::default(); self.tree.parents.len() - self.first_gate];
        for (piece, &gate) in self.gates.iter().enumerate() {
            let parent = self.tree.parents[piece + 1];
            let behind_table = || self.gates[parent.checked_sub(1)?];
            if let Some(group) = gate {
                parts[group].tables.push(piece);
            } else if let Some(group) = parent.checked_sub(self.first_gate).or_else(behind_table) {
                parts[group].kept.push((piece, self.tree.retained[piece + 1]));
            }
        }
        parts
    }
}
