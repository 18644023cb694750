//! Works out what only tables keep alive, and which group of tables does.

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use super::cost::Cost;
use super::graph::{Graph, PieceId, Role};

const ROOT: u32 = 0;

/// The part of the graph that the tables' removal could change, below one root for all the rest.
pub(super) struct Retention {
    /// Tables, VTTs and RTTI, and the pieces that are reached only through them.
    pub pieces: Vec<PieceId>,
    /// Between the root and `pieces`, which count from 1.
    edges: Vec<(u32, u32)>,
}

/// What each group costs and what its removal would save, and what no one group accounts for.
pub(super) struct Shares {
    pub groups: Vec<(Cost, u64)>,
    pub shared: Cost,
}

impl Retention {
    pub fn new(graph: &Graph) -> Self {
        let all = || 0..graph.pieces.len() as PieceId;
        let is_plain =
            |piece: PieceId| matches!(graph.pieces[piece as usize].role, Role::Code | Role::Data);
        let roots = roots(graph, is_plain);

        let mut alive_anyway = vec![false; graph.pieces.len()];
        mark(graph, &mut alive_anyway, roots.iter().copied(), is_plain);

        let pieces: Vec<PieceId> = all().filter(|&piece| !alive_anyway[piece as usize]).collect();
        let mut nodes = vec![ROOT; graph.pieces.len()];
        for (node, &piece) in (1..).zip(&pieces) {
            nodes[piece as usize] = node;
        }
        let node = |piece: PieceId| nodes[piece as usize];
        let edges =
            all().flat_map(|from| graph.targets(from).map(move |to| (node(from), node(to))));
        let edges = edges.chain(roots.iter().map(|&root| (ROOT, node(root))));
        let edges = edges.filter(|edge| edge.1 != ROOT).collect();
        Self { pieces, edges }
    }

    /// Divides the pieces' `costs` among groups. Tables and RTTI go to their `owners`; anything
    /// else goes to the nearest group that every path to it passes through.
    pub fn share(
        &self,
        graph: &Graph,
        costs: &[Cost],
        owners: &[Option<usize>],
        groups: usize,
    ) -> Shares {
        // Each group is a node that stands in front of its tables.
        let first_group = self.pieces.len() + 1;
        let gate = |node: u32| {
            let index = node as usize - 1;
            let is_rtti = matches!(graph.pieces[self.pieces[index] as usize].role, Role::Rtti(_));
            owners[index].filter(|_| !is_rtti).map(|group| (first_group + group) as u32)
        };
        let gated = self.edges.iter().map(|&(from, to)| (from, gate(to).unwrap_or(to)));
        let gates = (1..first_group as u32).filter_map(|node| Some((gate(node)?, node)));
        let mut network = DiGraph::<(), ()>::from_edges(gated.chain(gates));
        while network.node_count() < first_group + groups {
            network.add_node(());
        }
        let dominators = simple_fast(&network, ROOT.into());
        let parent = |node: usize| {
            dominators.immediate_dominator(NodeIndex::new(node)).map_or(0, NodeIndex::index)
        };

        // A depth-first search meets every node after its dominators.
        let mut search = petgraph::visit::Dfs::new(&network, NodeIndex::new(0));
        let order: Vec<usize> =
            std::iter::from_fn(|| search.next(&network)).map(NodeIndex::index).collect();

        let mut nearest_group = vec![None; network.node_count()];
        for &node in &order {
            nearest_group[node] = node.checked_sub(first_group).or(nearest_group[parent(node)]);
        }
        let mut retained = vec![0; network.node_count()];
        for (retained, cost) in retained[1..].iter_mut().zip(costs) {
            *retained = cost.total_bytes;
        }
        for &node in order[1..].iter().rev() {
            retained[parent(node)] += retained[node];
        }

        let groups =
            retained[first_group..].iter().map(|&saving| (Cost::default(), saving)).collect();
        let mut shares = Shares { groups, shared: Cost::default() };
        for (index, &cost) in costs.iter().enumerate() {
            match owners[index].or(nearest_group[index + 1]) {
                Some(group) => shares.groups[group].0 += cost,
                None => shares.shared += cost,
            }
        }
        shares
    }
}

/// Where life comes from. Whatever the entrances do not reach, the linker still kept for some
/// reason, so it counts as a root: first what nothing refers to, then tables, then other cycles.
fn roots(graph: &Graph, is_plain: impl Fn(PieceId) -> bool) -> Vec<PieceId> {
    let all = || 0..graph.pieces.len() as PieceId;
    let mut referred_to = vec![false; graph.pieces.len()];
    for target in all().flat_map(|piece| graph.targets(piece)) {
        referred_to[target as usize] = true;
    }
    let mut roots = graph.entrances.clone();
    roots.extend(all().filter(|&piece| !referred_to[piece as usize]));
    let mut reached = vec![false; graph.pieces.len()];
    mark(graph, &mut reached, roots.iter().copied(), |_| true);
    for piece in all().filter(|&piece| !is_plain(piece)).chain(all()) {
        if !reached[piece as usize] {
            roots.push(piece);
            mark(graph, &mut reached, [piece], |_| true);
        }
    }
    roots
}

/// Marks what `starts` reach by way of pieces that `may_enter`.
fn mark(
    graph: &Graph,
    marked: &mut [bool],
    starts: impl IntoIterator<Item = PieceId>,
    may_enter: impl Fn(PieceId) -> bool,
) {
    let mut pending: Vec<PieceId> = starts.into_iter().collect();
    while let Some(piece) = pending.pop() {
        if may_enter(piece) && !std::mem::replace(&mut marked[piece as usize], true) {
            pending.extend(graph.targets(piece));
        }
    }
}
