//! The dominator tree, by Lengauer and Tarjan's algorithm.
//!
//! The iterative algorithm, which petgraph has, takes more than quadratic time on objects that
//! create each other.

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};

use super::cost::Cost;
use super::retention::ROOT;

type Network = DiGraph<(), ()>;

/// The dominator tree of the root, the pieces and some further nodes.
pub(super) struct Tree {
    /// For each node, the nearest one that every path to it passes through.
    pub parents: Vec<usize>,
    /// The nodes that the root reaches, each after its parent.
    pub order: Vec<usize>,
    /// For each node, its bytes and those of all that it dominates.
    pub retained: Vec<u64>,
}

impl Tree {
    pub fn new(edges: impl Iterator<Item = (u32, u32)>, costs: &[Cost], further: usize) -> Self {
        let mut network = Network::from_edges(edges);
        while network.node_count() <= costs.len() + further {
            network.add_node(());
        }
        let search = Search::new(&network);
        let mut parents = vec![ROOT as usize; network.node_count()];
        for (&node, dominator) in search.order.iter().zip(search.dominators(&network)) {
            parents[node] = search.order[dominator];
        }

        let mut retained = vec![0; parents.len()];
        for (retained, cost) in retained[1..].iter_mut().zip(costs) {
            *retained = cost.total_bytes;
        }
        for &node in search.order[1..].iter().rev() {
            retained[parents[node]] += retained[node];
        }
        Self { parents, order: search.order, retained }
    }
}

/// A depth-first search from the root. A node's rank is its place in `order`.
struct Search {
    order: Vec<usize>,
    ranks: Vec<Option<usize>>,
    /// By rank, the rank of the node that it was reached from.
    came_from: Vec<usize>,
}

impl Search {
    fn new(network: &Network) -> Self {
        let ranks = vec![None; network.node_count()];
        let mut search = Self { order: Vec::new(), ranks, came_from: Vec::new() };
        let mut pending = vec![(NodeIndex::from(ROOT), 0)];
        while let Some((node, from)) = pending.pop() {
            if search.ranks[node.index()].is_none() {
                let rank = search.order.len();
                search.ranks[node.index()] = Some(rank);
                search.order.push(node.index());
                search.came_from.push(from);
                pending.extend(network.neighbors(node).map(|next| (next, rank)));
            }
        }
        search
    }

    /// By rank, the rank of each node's immediate dominator.
    fn dominators(&self, network: &Network) -> Vec<usize> {
        let count = self.order.len();
        let mut forest = Forest {
            ancestors: self.came_from.clone(),
            semidominators: (0..count).collect(),
            least: (0..count).collect(),
            path: Vec::new(),
        };
        let mut dominators = vec![0; count];
        let mut semidominated = vec![Vec::new(); count];
        for rank in (0..count).rev() {
            for node in std::mem::take(&mut semidominated[rank]) {
                let least = forest.least_above(node, rank);
                dominators[node] = if forest.semidominators[least] < rank { least } else { rank };
            }
            for source in network.neighbors_directed(NodeIndex::new(self.order[rank]), Incoming) {
                if let Some(source) = self.ranks[source.index()] {
                    let least = forest.least_above(source, rank);
                    forest.semidominators[rank] =
                        forest.semidominators[rank].min(forest.semidominators[least]);
                }
            }
            semidominated[forest.semidominators[rank]].push(rank);
        }
        for rank in 1..count {
            if dominators[rank] != forest.semidominators[rank] {
                dominators[rank] = dominators[dominators[rank]];
            }
        }
        dominators
    }
}

/// The search's tree with its paths compressed. All is in ranks.
struct Forest {
    ancestors: Vec<usize>,
    semidominators: Vec<usize>,
    /// The node with the least semidominator on the way from each node up to its ancestor.
    least: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The node with the least semidominator among `node` and its ancestors that rank after
    /// `limit`.
    fn least_above(&mut self, node: usize, limit: usize) -> usize {
        let mut top = node;
        while self.ancestors[top] > limit {
            self.path.push(top);
            top = self.ancestors[top];
        }
        while let Some(below) = self.path.pop() {
            if self.semidominators[self.least[top]] < self.semidominators[self.least[below]] {
                self.least[below] = self.least[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.least[node]
    }
}

#[cfg(test)]
mod tests {
    use std::hash::BuildHasher;

    use petgraph::algo::dominators::simple_fast;
    use rustc_hash::FxBuildHasher;

    use super::*;

    #[test]
    fn agrees_with_petgraph() {
        for seed in 0..2000_u32 {
            let nodes = 2 + seed % 40;
            let pick = |draw: u32| {
                let hash = FxBuildHasher.hash_one(format!("{seed} {draw}"));
                (hash % u64::from(nodes)) as u32
            };
            let edges = (0..nodes * (3 + seed % 5) / 2).map(|at| (pick(2 * at), pick(2 * at + 1)));
            let edges: Vec<_> = edges.chain([(ROOT, nodes - 1)]).collect();
            let network = Network::from_edges(&edges);
            let expected = simple_fast(&network, ROOT.into());
            let expected = (network.node_indices())
                .map(|node| expected.immediate_dominator(node).map_or(0, NodeIndex::index));
            let tree = Tree::new(edges.iter().copied(), &[], 0);
            assert_eq!(tree.parents, Vec::from_iter(expected), "{edges:?}");
        }
    }

    #[test]
    fn a_long_two_way_chain_that_is_entered_at_both_ends_hangs_from_the_root() {
        const LAST: u32 = 100_000;
        let links = (1..LAST).flat_map(|node| [(node, node + 1), (node + 1, node)]);
        let tree = Tree::new(links.chain([(ROOT, 1), (ROOT, LAST)]), &[], 0);
        assert_eq!(tree.parents, vec![0; LAST as usize + 1]);
    }
}
