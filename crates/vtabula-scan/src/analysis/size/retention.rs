//! Works out what only tables keep alive.

use super::graph::{Contents, Graph, PieceId};

pub(super) const ROOT: u32 = 0;

/// The part of the graph that the tables' removal could change, below one root for all the rest.
pub(super) struct Retention {
    /// Tables, VTTs and RTTI, and the pieces that are reached only through them. Sorted.
    pub pieces: Vec<PieceId>,
    /// Between the root and `pieces`, which count from 1.
    pub edges: Vec<(u32, u32)>,
}

impl Retention {
    pub fn new(graph: &Graph) -> Self {
        let all = || 0..graph.pieces.len() as PieceId;
        let is_plain = |piece: PieceId| {
            matches!(graph.pieces[piece as usize].contents, Contents::Code | Contents::Data)
        };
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
}

/// The pieces that are alive in any case. Whatever the entry points do not reach, the linker still
/// kept for some reason, so it counts as a root: first what nothing refers to, then tables, then
/// other cycles.
fn roots(graph: &Graph, is_plain: impl Fn(PieceId) -> bool) -> Vec<PieceId> {
    let all = || 0..graph.pieces.len() as PieceId;
    let mut referred_to = vec![false; graph.pieces.len()];
    for target in all().flat_map(|piece| graph.targets(piece)) {
        referred_to[target as usize] = true;
    }
    let mut roots = graph.entry_points.clone();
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
