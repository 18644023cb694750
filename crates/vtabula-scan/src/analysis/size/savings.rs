//! How much would go with each group of tables.
//!
//! For one table, that is what it dominates. Several tables can together hold what none of them
//! dominates, so for those the graph is searched without them, for many groups at once.

use std::collections::BTreeSet;

use super::cost::Cost;
use super::retention::{ROOT, Retention};
use super::tree::Tree;

/// One bit for each group of a batch.
type Mask = u128;

pub(super) struct Savings {
    tree: Tree,
    /// For each node, its place in the tree's order.
    ranks: Vec<usize>,
    /// By rank, the ranks that each node refers to.
    targets: Vec<Vec<usize>>,
}

impl Savings {
    pub fn new(retention: &Retention, costs: &[Cost]) -> Self {
        let tree = Tree::new(retention.edges.iter().copied(), costs, 0);
        let mut ranks = vec![ROOT as usize; tree.parents.len()];
        for (rank, &node) in tree.order.iter().enumerate() {
            ranks[node] = rank;
        }
        let mut targets = vec![Vec::new(); tree.order.len()];
        for &(from, to) in &retention.edges {
            targets[ranks[from as usize]].push(ranks[to as usize]);
        }
        targets[0].sort_unstable();
        targets[0].dedup();
        Self { tree, ranks, targets }
    }

    /// The saving of each group, whose tables are given by their index in the retention.
    pub fn of(&self, groups: &[&[usize]], costs: &[Cost]) -> Vec<u64> {
        let alone =
            |tables: &&[usize]| tables.first().map_or(0, |table| self.tree.retained[table + 1]);
        let mut savings: Vec<u64> = groups.iter().map(alone).collect();
        let several: Vec<usize> = (0..groups.len()).filter(|&at| groups[at].len() > 1).collect();
        for batch in several.chunks(Mask::BITS as usize) {
            let mut blocked: Vec<Mask> = vec![0; self.targets.len()];
            for (bit, &group) in batch.iter().enumerate() {
                groups[group].iter().for_each(|table| blocked[self.ranks[table + 1]] |= 1 << bit);
                savings[group] = 0;
            }
            for (&node, alive) in self.tree.order.iter().zip(self.alive(&blocked)).skip(1) {
                let mut gone = !alive;
                while gone != 0 {
                    savings[batch[gone.trailing_zeros() as usize]] += costs[node - 1].total_bytes;
                    gone &= gone - 1;
                }
            }
        }
        savings
    }

    /// By rank, the groups without which a node is still reached.
    fn alive(&self, blocked: &[Mask]) -> Vec<Mask> {
        let mut alive: Vec<Mask> = vec![0; blocked.len()];
        alive[0] = Mask::MAX;
        // Most edges lead forward, so one pass in order leaves few nodes to visit again.
        let (mut in_order, mut again) = (0..alive.len(), BTreeSet::new());
        while let Some(rank) = in_order.next().or_else(|| again.pop_first()) {
            for &target in &self.targets[rank] {
                let gained = alive[rank] & !blocked[target] & !alive[target];
                alive[target] |= gained;
                if gained != 0 && target < in_order.start {
                    again.insert(target);
                }
            }
        }
        alive
    }
}
