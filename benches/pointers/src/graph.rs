//! A random acyclic graph of shared nodes, each with many handles to older ones.

use bench_harness::Race;
use std::hint::black_box;
use std::ops::Deref;
use std::sync::Arc;
use vtabula::{ThinArc, coerce};

const EDGES_PER_NODE: usize = 16;

trait Node<H> {
    fn weight(&self) -> u64;
    fn edges(&self) -> &[H];
}

struct Operator<H, const KIND: u64> {
    weight: u64,
    edges: Box<[H]>,
}

impl<H, const KIND: u64> Node<H> for Operator<H, KIND> {
    fn weight(&self) -> u64 {
        self.weight + KIND
    }

    fn edges(&self) -> &[H] {
        &self.edges
    }
}

trait Handle: Clone + Deref<Target = dyn Node<Self>> + 'static {
    fn new(node: impl Node<Self> + 'static) -> Self;
    fn ptr_eq(&self, other: &Self) -> bool;
}

macro_rules! handle {
    ($name:ident($pointer:ident), $node:ident => $new:expr) => {
        #[derive(Clone)]
        struct $name($pointer<dyn Node<$name>>);

        impl Deref for $name {
            type Target = dyn Node<Self>;

            fn deref(&self) -> &Self::Target {
                &*self.0
            }
        }

        impl Handle for $name {
            fn new($node: impl Node<Self> + 'static) -> Self {
                Self($new)
            }

            fn ptr_eq(&self, other: &Self) -> bool {
                $pointer::ptr_eq(&self.0, &other.0)
            }
        }
    };
}

handle!(Thin(ThinArc), node => coerce!(node => dyn Node<Self>).into());
handle!(Fat(Arc), node => Arc::new(node));

/// Oldest first.
struct Graph<H>(Vec<H>);

impl<H: Handle> Graph<H> {
    fn new(len: usize, kinds: u8) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut nodes: Vec<H> = Vec::with_capacity(len);
        for index in 0..len {
            let edges =
                (0..EDGES_PER_NODE.min(index)).map(|_| nodes[random.usize(..index)].clone());
            let (edges, weight) = (edges.collect(), index as u64);
            nodes.push(match random.u8(..kinds) {
                0 => H::new(Operator::<H, 0> { weight, edges }),
                1 => H::new(Operator::<H, 1> { weight, edges }),
                2 => H::new(Operator::<H, 2> { weight, edges }),
                _ => H::new(Operator::<H, 3> { weight, edges }),
            });
        }
        Self(nodes)
    }

    /// Calls a method on the target of every edge.
    fn visit(&self) -> u64 {
        self.0.iter().flat_map(|node| node.edges()).map(|target| target.weight()).sum()
    }

    /// Reads every handle, and no target.
    fn count_uses_of_first(&self) -> usize {
        let edges = self.0.iter().flat_map(|node| node.edges());
        edges.filter(|target| target.ptr_eq(&self.0[0])).count()
    }
}

impl<H> Drop for Graph<H> {
    /// Newest first, so that no drop recurses.
    fn drop(&mut self) {
        while self.0.pop().is_some() {}
    }
}

/// Builds a graph, and prints what it takes from `malloc`, with that allocator's overhead.
fn measured<H: Handle>(name: &str, len: usize, kinds: u8) -> Graph<H> {
    fn in_use() -> usize {
        // SAFETY: the call only reads statistics.
        let info = unsafe { libc::mallinfo2() };
        info.uordblks + info.hblkhd
    }
    let before = in_use();
    let graph = Graph::new(len, kinds);
    println!("graph of {len} nodes, {name}: {} bytes per node", (in_use() - before) / len);
    graph
}

pub fn run() {
    for (len, kinds) in [(10_000, 1), (10_000, 4), (500_000, 1), (500_000, 4)] {
        let thin = measured::<Thin>("ThinArc", len, kinds);
        let fat = measured::<Fat>("Arc", len, kinds);
        assert_eq!(thin.visit(), fat.visit());
        let race = |title: &str, thin: &dyn Fn(), fat: &dyn Fn()| {
            let title = format!("{title}, per edge; {len} nodes, types: {kinds}");
            let mut race = Race::default();
            race.enter("ThinArc", thin).enter("Arc", fat);
            crate::report(
                &title,
                len * EDGES_PER_NODE,
                &mut race,
                if len > 10_000 { 3 } else { 21 },
            );
        };
        race("call every target", &|| _ = black_box(thin.visit()), &|| _ = black_box(fat.visit()));
        if kinds > 1 {
            race("compare every handle", &|| _ = black_box(thin.count_uses_of_first()), &|| {
                _ = black_box(fat.count_uses_of_first());
            });
            race("build and drop", &|| drop(Graph::<Thin>::new(len, kinds)), &|| {
                drop(Graph::<Fat>::new(len, kinds));
            });
        }
    }
}
