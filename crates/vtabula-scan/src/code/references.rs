//! Finds every address that the code refers to.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::convention::Convention;
use super::cpu::{Cpu, Flow};
use super::program::{CodeRun, Program};
use super::state::Value;
use super::x86;
use crate::model::Address;

/// The instruction at `from` refers to `to`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    pub from: Address,
    pub to: Address,
    pub kind: Use,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Call,
    /// A jump, which may land in the middle of a function.
    Jump,
    /// The address is computed, or an index is added to it.
    Address,
    /// What is at the address is read or written.
    Access,
}

/// In bytes, on x86.
const LONGEST_INSTRUCTION: u64 = 15;

/// Reads all code from start to end.
pub(crate) struct Sweep<'a, 'f> {
    cpu: Cpu<'a, 'f>,
    /// Whether code that no jump leads to may take over the registers of the code before it. That
    /// finds more references, and some that are not there.
    guesses: bool,
    found: Vec<Reference>,
}

impl<'a, 'f> Sweep<'a, 'f> {
    /// A sweep that would rather report a reference too many than miss one.
    pub fn generous(program: &'a Program<'a, 'f>) -> Self {
        Self { cpu: Cpu::new(program), guesses: true, found: Vec::new() }
    }

    /// A sweep that follows only registers, along the paths that the code can take. 32-bit x86 is
    /// the exception: one register holds its base address throughout a function.
    pub fn strict(program: &'a Program<'a, 'f>) -> Self {
        Self { guesses: program.convention != Convention::Aapcs64, ..Self::generous(program) }
    }

    /// The references from one of [`Program::code_runs`] to the image or an import, but for those
    /// within a known function.
    pub fn run(&mut self, CodeRun { range, is_function }: &CodeRun) -> &[Reference] {
        let program = self.cpu.program;
        self.found.clear();
        let operands = program.relocated_operands(range.clone());
        self.found.extend(operands.map(|(from, to)| Reference { from, to, kind: Use::Address }));
        let found = |reference: Reference| {
            let is_local = *is_function && range.contains(&reference.to);
            if !is_local && program.image.section_at(reference.to).is_some() {
                self.found.push(reference);
            }
        };
        if program.has_whole_addresses() {
            x86::sweep(program, range.start, program.code_in(range), found);
        } else {
            sweep_with_registers(&mut self.cpu, range.clone(), self.guesses, found);
        }
        if program.marks_addresses {
            self.keep_marked(range);
        }
        &self.found
    }

    /// Makes the addresses exactly those that relocations mark. Decoding takes any number in the
    /// image's range for one, and misses those of the tables among the instructions.
    fn keep_marked(&mut self, range: &Range<Address>) {
        let is_branch = |reference: &Reference| matches!(reference.kind, Use::Call | Use::Jump);
        let operands: Vec<Reference> = self.found.extract_if(.., |it| !is_branch(it)).collect();
        for (place, pointer) in self.cpu.program.image.pointers_in(range.clone()) {
            let Some(to) = pointer.address else { continue };
            let before = &operands[..operands.partition_point(|operand| operand.from < place)];
            let mut near =
                before.iter().rev().take_while(|it| place - it.from < LONGEST_INSTRUCTION);
            let in_table =
                if self.cpu.program.code_at(to).is_some() { Use::Jump } else { Use::Address };
            let unseen = Reference { from: place, to, kind: in_table };
            self.found.push(near.find(|operand| operand.to == to).copied().unwrap_or(unseen));
        }
    }
}

/// AArch64 and 32-bit x86 build an address in several instructions, which may be far apart.
/// In an object file, each instruction has to be read together with its relocations.
fn sweep_with_registers(
    cpu: &mut Cpu<'_, '_>,
    range: Range<Address>,
    guesses: bool,
    mut found: impl FnMut(Reference),
) {
    /// The most forward jumps whose states are kept at once.
    const PENDING_JUMPS: usize = 4096;

    let mut state = cpu.method_entry();
    // Code that no earlier jump leads to is a loop body, a `switch` case or a landing pad. It
    // starts from the last state within the function's body, before an epilogue restored the
    // registers.
    let mut in_body = state.clone();
    let mut at_jump_target = FxHashMap::default();
    let mut from = range.start;
    cpu.touched = Some(Vec::new());
    while range.contains(&from) {
        // No instruction starts with an address, so this is an entry of a `switch` table.
        if cpu.program.marks_addresses && cpu.program.image.pointer_at(from).is_some() {
            from += cpu.program.word;
            continue;
        }
        if let Some(earlier) = at_jump_target.remove(&from) {
            state = earlier;
        }
        let (next, flow) = cpu.step(from, &mut state);
        for (to, kind) in cpu.touched.iter_mut().flat_map(|touched| touched.drain(..)) {
            found(Reference { from, to, kind });
        }
        match flow {
            Flow::Next => {}
            Flow::Call(target) => {
                if let Value::Address(to) = target {
                    found(Reference { from, to, kind: Use::Call });
                }
                cpu.leave(&mut state);
                in_body.clone_from(&state);
            }
            Flow::Jump(Value::Address(to)) | Flow::Branch { target: to, .. } => {
                found(Reference { from, to, kind: Use::Jump });
                if range.contains(&to) {
                    in_body.clone_from(&state);
                    if to > from && at_jump_target.len() < PENDING_JUMPS {
                        at_jump_target.entry(to).or_insert_with(|| state.clone());
                    }
                } else if matches!(flow, Flow::Jump(_)) {
                    state.clone_from(&in_body);
                }
            }
            Flow::Jump(_) => in_body.clone_from(&state),
            Flow::Return | Flow::Stop => state.clone_from(&in_body),
        }
        if !guesses {
            // What a call or a store through another pointer did to memory is not known.
            state.memory.clear();
        }
        if !guesses && matches!(flow, Flow::Jump(_) | Flow::Return | Flow::Stop) {
            state = cpu.method_entry();
        }
        from = next;
    }
}
