//! A function's basic blocks, and the ways between them.

use std::ops::Range;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::outline::{Outline, Transfer};
use crate::model::Address;

/// How many instructions may lie between the load from a `switch` table and the jump.
const SWITCH_LENGTH: usize = 6;

/// Instructions that run one after the other. Calls that return do not end a block.
pub(super) struct Block {
    pub code: Range<Address>,
    pub is_in_loop: bool,
    /// Whether it has an indirect call, or a path from it has.
    pub leads_to_call: bool,
}

#[derive(Default)]
pub(crate) struct Blocks {
    /// In order of address.
    pub(super) graph: DiGraph<Block, ()>,
    /// Each block before those that it leads to, but for the ways back in a loop. Those that the
    /// entry does not lead to come last.
    pub(super) order: Vec<NodeIndex>,
}

impl Blocks {
    /// Cuts a function's instructions, which are in order, into blocks.
    ///
    /// The tables of `switch` statements are not read. Instead, a block that nothing leads to is
    /// taken for a case of the nearest `switch` before it.
    pub fn cut(&mut self, instructions: &[Outline]) {
        self.graph.clear();
        let index_of = |address| instructions.binary_search_by_key(&address, |it| it.address).ok();
        let mut is_target = vec![false; instructions.len()];
        for index in instructions.iter().filter_map(|it| index_of(it.transfer.jump_target()?)) {
            is_target[index] = true;
        }

        let (mut jumps, mut switches, mut indirect_jumps) = (Vec::new(), Vec::new(), Vec::new());
        let mut with_indirect_call = Vec::new();
        // The block that the next instruction continues, unless it is a jump's target.
        let mut open = None;
        // A finished block from which control runs on into the next.
        let mut falls_from = None;
        for (index, instruction) in instructions.iter().enumerate() {
            let Outline { address, next, transfer } = *instruction;
            if is_target[index] {
                falls_from = open.take().or(falls_from);
            } else if transfer == Transfer::Padding && index > 0 && open.or(falls_from).is_none() {
                continue;
            }
            let block = *open.get_or_insert_with(|| {
                self.graph.add_node(Block {
                    code: address..next,
                    is_in_loop: false,
                    leads_to_call: false,
                })
            });
            if let Some(earlier) = falls_from.take() {
                self.graph.add_edge(earlier, block, ());
            }
            self.graph[block].code.end = next;
            jumps.extend(transfer.jump_target().map(|target| (block, target)));
            if transfer.is_indirect() {
                with_indirect_call.push(block);
            }
            match transfer {
                Transfer::Branch(_) => falls_from = open.take(),
                Transfer::Switch => {
                    switches.push(block);
                    open = None;
                }
                Transfer::IndirectJump => {
                    if ends_in_table_load(&instructions[..index], self.graph[block].code.start) {
                        switches.push(block);
                    }
                    indirect_jumps.push(block);
                    open = None;
                }
                Transfer::Jump(_) | Transfer::Return | Transfer::End => open = None,
                _ => {}
            }
        }
        for (from, target) in jumps {
            let blocks = self.graph.raw_nodes();
            if let Ok(to) = blocks.binary_search_by_key(&target, |block| block.weight.code.start) {
                self.graph.add_edge(from, NodeIndex::new(to), ());
            }
        }
        // Unoptimized code may reach its table in another way.
        self.add_cases(if switches.is_empty() { &indirect_jumps } else { &switches });
        self.sort();
        self.mark_paths_to(with_indirect_call);
    }

    /// Sets [`Block::leads_to_call`] in the `pending` blocks, and in all that lead to them.
    fn mark_paths_to(&mut self, mut pending: Vec<NodeIndex>) {
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut self.graph[block].leads_to_call, true) {
                pending.extend(self.graph.neighbors_directed(block, petgraph::Incoming));
            }
        }
    }

    /// The code of each block, in order.
    pub fn all(&self) -> impl Iterator<Item = Range<Address>> {
        self.graph.node_weights().map(|block| block.code.clone())
    }

    /// The code of the blocks that lie in a loop.
    pub fn loops(&self) -> impl Iterator<Item = Range<Address>> {
        self.graph.node_weights().filter(|block| block.is_in_loop).map(|block| block.code.clone())
    }

    fn add_cases(&mut self, switches: &[NodeIndex]) {
        let Some(&first) = switches.first() else { return };
        let unreached: Vec<_> = self.graph.externals(petgraph::Incoming).collect();
        for case in unreached.into_iter().filter(|case| case.index() > 0) {
            let before = &switches[..switches.partition_point(|&switch| switch < case)];
            self.graph.add_edge(before.last().copied().unwrap_or(first), case, ());
        }
    }

    /// Orders the blocks, and marks those in loops, by Kosaraju's algorithm.
    fn sort(&mut self) {
        self.order.clear();
        let mut search = DfsPostOrder::empty(&self.graph);
        let mut finished = Vec::with_capacity(self.graph.node_count());
        for root in self.graph.node_indices() {
            if !search.finished.contains(root.index()) {
                search.move_to(root);
                finished.extend(std::iter::from_fn(|| search.next(&self.graph)));
                self.order.extend(finished[self.order.len()..].iter().rev());
            }
        }

        // Going backwards from the block that was finished last reaches just those of its loop.
        let mut is_placed = vec![false; self.order.len()];
        let mut pending = Vec::new();
        for first in finished.into_iter().rev() {
            if std::mem::replace(&mut is_placed[first.index()], true) {
                continue;
            }
            pending.push(first);
            while let Some(block) = pending.pop() {
                let mut earlier = self.graph.neighbors_directed(block, petgraph::Incoming).detach();
                while let Some(from) = earlier.next_node(&self.graph) {
                    let is_new = !std::mem::replace(&mut is_placed[from.index()], true);
                    if is_new {
                        pending.push(from);
                    }
                    if is_new || from == block {
                        self.graph[from].is_in_loop = true;
                        self.graph[block].is_in_loop = true;
                    }
                }
            }
        }
    }
}

/// Whether one of the last `instructions`, from `block_start` on, loads from an array.
fn ends_in_table_load(instructions: &[Outline], block_start: Address) -> bool {
    let mut last = instructions.iter().rev().take(SWITCH_LENGTH);
    last.any(|it| it.address >= block_start && it.transfer == Transfer::IndexedLoad)
}
