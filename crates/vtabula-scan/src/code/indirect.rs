//! Finds a function's indirect calls, and how it came by their targets and arguments.
//!
//! Each block is run once, after the blocks that lead to it. Where paths meet with different values
//! in a register or on the stack, a merge stands for them. At the head of a loop every pointer
//! becomes a merge, to which the ways back add later.

use std::ops::Range;

use petgraph::graph::NodeIndex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::{Block, Blocks};
use super::cpu::{Cpu, Flow};
use super::outline::{Outline, Transfer};
use super::program::Program;
use super::provenance::{Derivation, Provenance};
use super::state::{State, Value};
use super::{returns, thunks};
use crate::image::GuardFunction;
use crate::model::Address;

/// How many states are kept for use in later blocks.
const MOST_SPARE: usize = 256;

/// A call or jump to an address that is known only at run time.
pub(crate) struct IndirectCall {
    pub code: Range<Address>,
    pub target: Value,
    pub arguments: [Value; 4],
    pub is_jump: bool,
    pub is_in_loop: bool,
    pub guard: Option<Guard>,
}

/// What stands between an indirect call and its target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Guard {
    /// Windows checks the target first.
    ControlFlowGuard,
    /// A thunk keeps the processor from predicting the target, or on AArch64 from running past it.
    Retpoline,
}

/// A branch on whether a run-time value is an address of the image.
#[derive(Clone, Copy)]
pub(crate) struct Comparison {
    pub branch: Address,
    pub value: Value,
    pub address: Address,
}

/// How much of a function is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// The blocks from which an indirect call can be reached.
    UpToCalls,
    Whole,
}

/// What one function does.
pub(crate) struct Trace<'t> {
    pub calls: &'t [IndirectCall],
    /// In order of their values.
    comparisons: &'t [Comparison],
    pub provenance: &'t Provenance,
}

impl Trace<'_> {
    /// The comparisons with any of `values`, in order of address.
    pub fn comparisons_of<'v>(&self, values: impl Iterator<Item = &'v Value>) -> Vec<Comparison> {
        let mut found: Vec<Comparison> = Vec::new();
        if self.comparisons.is_empty() {
            return found;
        }
        for value in values.flat_map(|&value| self.provenance.alternatives(value).values) {
            let first = self.comparisons.partition_point(|comparison| comparison.value < value);
            found.extend(self.comparisons[first..].iter().take_while(|it| it.value == value));
        }
        found.sort_unstable_by_key(|comparison| comparison.branch);
        found.dedup_by_key(|comparison| comparison.branch);
        found
    }
}

/// The state at the start of a block.
struct BlockEntry {
    state: State,
    /// The merges that were made for this block, in order.
    merges: Vec<Value>,
    /// Whether the block has been run, so that further ways in can only add to its merges.
    is_run: bool,
}

/// The functions of a program that a call does not simply return from.
pub(crate) struct SpecialCallees {
    thunks: FxHashMap<Address, usize>,
    no_return_targets: FxHashSet<Address>,
}

impl SpecialCallees {
    pub fn new(program: &Program<'_, '_>) -> Self {
        Self {
            thunks: thunks::find(program),
            no_return_targets: returns::no_return_targets(program),
        }
    }
}

pub(crate) struct IndirectCalls<'l, 'a, 'f> {
    cpu: Cpu<'a, 'f>,
    thunks: &'l FxHashMap<Address, usize>,
    no_return_targets: &'l FxHashSet<Address>,
    instructions: Vec<Outline>,
    blocks: Blocks,
    calls: Vec<IndirectCall>,
    comparisons: Vec<Comparison>,
    /// The targets that Control Flow Guard has checked.
    checked: Vec<Value>,
    /// Entries whose memory can be used again.
    #[expect(clippy::vec_box, reason = "they are large, and are moved often")]
    spare: Vec<Box<BlockEntry>>,
}

impl<'l, 'a, 'f> IndirectCalls<'l, 'a, 'f> {
    pub fn new(program: &'a Program<'a, 'f>, special: &'l SpecialCallees) -> Self {
        let mut cpu = Cpu::new(program);
        cpu.provenance = Some(Provenance::default());
        Self {
            thunks: &special.thunks,
            no_return_targets: &special.no_return_targets,
            cpu,
            instructions: Vec::new(),
            blocks: Blocks::default(),
            calls: Vec::new(),
            comparisons: Vec::new(),
            checked: Vec::new(),
            spare: Vec::new(),
        }
    }

    /// Runs the function that was outlined last. `observe` is shown the state before each
    /// instruction.
    pub fn run(&mut self, reach: Reach, observe: impl FnMut(Address, &State)) -> Trace<'_> {
        self.blocks.cut(&self.instructions);
        self.calls.clear();
        self.comparisons.clear();
        self.checked.clear();
        self.run_blocks(reach, observe);
        self.calls.sort_unstable_by_key(|call| call.code.start);
        let provenance = &*self.cpu.provenance.get_or_insert_default();
        self.comparisons.iter_mut().for_each(|it| it.value = provenance.resolved(it.value));
        self.comparisons.sort_unstable_by_key(|comparison| comparison.value);
        Trace { calls: &self.calls, comparisons: &self.comparisons, provenance }
    }

    fn provenance(&mut self) -> &mut Provenance {
        self.cpu.provenance.get_or_insert_default()
    }

    /// A function's instructions, with calls to thunks as the indirect calls that they stand for.
    pub fn outline(&mut self, function: Range<Address>) -> &[Outline] {
        self.cpu.program.outline(function, &mut self.instructions);
        for Outline { address, transfer, .. } in &mut self.instructions {
            let is_thunk = |to| self.thunks.contains_key(&to) || self.cpu.is_guard_thunk(to);
            *transfer = match *transfer {
                // The thunk itself may be inline, in place of a jump.
                Transfer::Call(_) if self.thunks.contains_key(address) => Transfer::IndirectJump,
                Transfer::Call(to) if self.no_return_targets.contains(&to) => Transfer::End,
                Transfer::Call(to) if is_thunk(to) => Transfer::IndirectCall,
                Transfer::Jump(to) if is_thunk(to) => Transfer::IndirectJump,
                _ => continue,
            };
        }
        &self.instructions
    }

    fn run_blocks(&mut self, reach: Reach, mut observe: impl FnMut(Address, &State)) {
        let blocks = std::mem::take(&mut self.blocks);
        let graph = &blocks.graph;
        let mut rank = vec![0; graph.node_count()];
        blocks.order.iter().enumerate().for_each(|(at, block)| rank[block.index()] = at);
        let mut block_entries: Vec<Option<Box<BlockEntry>>> = rank.iter().map(|_| None).collect();
        let entry = self.cpu.method_entry();
        if let Some(first) = block_entries.first_mut() {
            self.add_path(first, &entry);
        }

        let is_wanted = |block: &NodeIndex| reach == Reach::Whole || graph[*block].leads_to_call;
        for block in blocks.order.iter().copied().filter(is_wanted) {
            let comes_back = |from: NodeIndex| {
                graph[from].is_in_loop && rank[from.index()] >= rank[block.index()]
            };
            let heads_loop = graph.neighbors_directed(block, petgraph::Incoming).any(comes_back);
            let mut block_entry = block_entries[block.index()].take().unwrap_or_else(|| {
                // A landing pad, or a function of its own that nothing tells of.
                let state = self.cpu.unknown_entry();
                self.block_entry(&state)
            });
            let state = &mut block_entry.state;
            if heads_loop {
                block_entries[block.index()] = Some(self.open_loop(state));
            }
            self.run_block(&graph[block], state, &mut observe);
            for next in graph.neighbors(block).filter(is_wanted) {
                self.add_path(&mut block_entries[next.index()], state);
            }
            if self.spare.len() < MOST_SPARE {
                self.spare.push(block_entry);
            }
        }
        self.blocks = blocks;
    }

    /// Allows for what a loop may change. Addresses and the stack frame are taken to stay.
    fn open_loop(&mut self, state: &mut State) -> Box<BlockEntry> {
        let provenance = self.provenance();
        let mut merges = Vec::new();
        let words = state.memory.iter_mut().map(|(_, value)| value);
        for value in state.registers.iter_mut().chain(words) {
            match *value {
                Value::Number(_) => *value = Value::Unknown,
                Value::Pointer { .. } if !provenance.is_in_frame(*value) => {
                    *value = provenance.merge(*value);
                    merges.push(*value);
                }
                _ => {}
            }
        }
        let mut block_entry = self.block_entry(state);
        block_entry.merges = merges;
        block_entry.is_run = true;
        block_entry
    }

    fn block_entry(&mut self, state: &State) -> Box<BlockEntry> {
        let Some(mut block_entry) = self.spare.pop() else {
            return Box::new(BlockEntry {
                state: state.clone(),
                merges: Vec::new(),
                is_run: false,
            });
        };
        block_entry.state.clone_from(state);
        block_entry.merges.clear();
        block_entry
    }

    /// Adds a way into a block.
    fn add_path(&mut self, block_entry: &mut Option<Box<BlockEntry>>, other: &State) {
        let Some(BlockEntry { state, merges, is_run }) = block_entry.as_deref_mut() else {
            *block_entry = Some(self.block_entry(other));
            return;
        };
        let stack = self.cpu.stack_register();
        let provenance = self.provenance();
        let is_plain = |value| matches!(value, Value::Unknown | Value::Number(_));
        let mut meet = |value: &mut Value, other: Value| {
            // Origins are numbered as they are made, so the merges are in order.
            if merges.binary_search(value).is_ok() {
                provenance.widen(*value, other);
            } else if *is_run {
                // The loop's body has relied on the value already.
            } else if is_plain(*value) && is_plain(other) {
                *value = Value::Unknown;
            } else {
                *value = provenance.either(*value, other);
                merges.push(*value);
            }
        };
        for (index, (value, &other)) in state.registers.iter_mut().zip(&other.registers).enumerate()
        {
            if *value != other && index != stack {
                meet(value, other);
            }
        }
        // Words are mostly in the same order on both ways.
        let mut next = 0;
        state.memory.retain_mut(|(place, value)| {
            let mut from_next = (next..other.memory.len()).chain(0..next);
            let found = from_next.find(|&index| other.memory[index].0 == *place);
            // What only some ways have stored is seldom read.
            let Some(index) = found else { return false };
            next = index + 1;
            if *value != other.memory[index].1 {
                meet(value, other.memory[index].1);
            }
            true
        });
        if state.compared != other.compared {
            state.compared = None;
        }
    }

    fn run_block(
        &mut self,
        block: &Block,
        state: &mut State,
        observe: &mut impl FnMut(Address, &State),
    ) {
        let Block { ref code, is_in_loop, .. } = *block;
        let mut address = code.start;
        while code.contains(&address) {
            observe(address, state);
            let (next, flow) = self.cpu.step_into_guards(address, state);
            match flow {
                Flow::Call(_) | Flow::Jump(_) => self.call(address..next, flow, is_in_loop, state),
                Flow::Branch { if_equal: Some(_), .. } => self.compare(address, state),
                _ => {}
            }
            address = next;
        }
    }

    fn compare(&mut self, branch: Address, state: &State) {
        if let Some(
            (value @ Value::Pointer { .. }, Value::Address(address))
            | (Value::Address(address), value @ Value::Pointer { .. }),
        ) = state.compared
        {
            self.comparisons.push(Comparison { branch, value, address });
        }
    }

    fn call(&mut self, code: Range<Address>, flow: Flow, is_in_loop: bool, state: &mut State) {
        let (Flow::Call(target) | Flow::Jump(target)) = flow else { return };
        let inline_thunk = self.thunks.get(&code.start);
        let is_jump = matches!(flow, Flow::Jump(_)) || inline_thunk.is_some();
        let thunk = match target {
            Value::Address(address) => inline_thunk.or(self.thunks.get(&address)),
            _ => None,
        };
        let (target, guard) = match (self.cpu.guard_at(target), thunk) {
            (Some(GuardFunction::Check), _) => {
                self.checked.push(self.cpu.guarded_target(GuardFunction::Check, state));
                return;
            }
            (Some(function), _) => {
                (self.cpu.guarded_target(function, state), Some(Guard::ControlFlowGuard))
            }
            (None, Some(&register)) => (state.registers[register], Some(Guard::Retpoline)),
            (None, None) if self.checked.last() == Some(&target) => {
                (target, Some(Guard::ControlFlowGuard))
            }
            (None, None) => (target, None),
        };
        let arguments = if is_jump { self.cpu.arguments(state) } else { self.cpu.passed(state) };
        if matches!(target, Value::Pointer { .. } | Value::Slot(_)) {
            let call = IndirectCall { code, target, arguments, is_jump, is_in_loop, guard };
            self.calls.push(call);
        }
        if !is_jump {
            // The callee may leave a result, such as a fat pointer, where an argument points.
            for place in arguments {
                state.store(place, 2 * self.cpu.program.word, Value::Unknown);
            }
            self.cpu.leave(state);
            if let Value::Address(function) = target {
                let second = self.cpu.program.convention.register_use().second_result;
                for (word, register) in [(0, 0), (1, second)] {
                    state.registers[register] =
                        self.cpu.fresh(Derivation::Result { function, word });
                }
            }
        }
    }
}
