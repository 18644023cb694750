//! Batch calls inside batch calls, as on a tree, take little stack for each level.

use std::thread;

use vtabula::{Batch, PolyVec, interface};

#[interface(boxes)]
trait Node: Send + Sync {
    fn count(&self) -> u64 {
        1
    }
}

impl Node for u8 {}
impl Node for u16 {}

impl Node for Vec<Box<dyn Node>> {
    fn count(&self) -> u64 {
        self.batch().count().sum()
    }
}

impl Node for PolyVec<dyn Node> {
    fn count(&self) -> u64 {
        self.batch().count().sum()
    }
}

struct Listed(Vec<Box<dyn Node>>);

impl Node for Listed {
    fn count(&self) -> u64 {
        self.0.calls().count(0..self.0.len()).sum()
    }
}

#[test]
fn a_deep_and_wide_tree_fits_a_small_stack() {
    const DEPTH: u64 = 100;
    const LEAVES: u64 = 100;
    type Parent = fn(Vec<Box<dyn Node>>) -> Box<dyn Node>;
    let parents: [Parent; 3] = [
        |children| Box::new(children),
        |children| Box::new(PolyVec::from_boxes(children)),
        |children| Box::new(Listed(children)),
    ];
    let leaf = |at| if at % 2 == 0 { Box::new(0u8) as Box<dyn Node> } else { Box::new(0u16) };
    for parent in parents {
        let mut tree = leaf(0);
        for _ in 0..DEPTH {
            tree = parent((0..LEAVES).map(leaf).chain([tree]).collect());
        }
        // A chunk for each level would take twice as much, and more.
        let small = thread::Builder::new().stack_size(2 << 20);
        let count = small.spawn(move || tree.count()).unwrap().join().unwrap();
        assert_eq!(count, DEPTH * LEAVES + 1);
    }
}
