//! Finds every address that the code refers to.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::cpu::{Cpu, Flow};
use super::program::{Convention, Program};
use super::state::Value;
use super::x86;

/// The instruction at `from` refers to `to`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    pub from: u64,
    pub to: u64,
    pub kind: Use,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Call,
    /// A jump, which may land in the middle of a function.
    Jump,
    /// The address is computed, read or written.
    Address,
}

/// Every reference from code to the image or an import, but for jumps within a known function.
pub(crate) fn references(program: &Program<'_, '_>) -> Vec<Reference> {
    let operands = program.code_sections().flat_map(|code| program.relocated_operands(code));
    let mut references: Vec<_> =
        operands.map(|(from, to)| Reference { from, to, kind: Use::Address }).collect();
    let mut cpu = Cpu::new(program);
    for (range, is_function) in program.code_runs() {
        let found = |reference: Reference| {
            let is_local = is_function && range.contains(&reference.to);
            if !is_local && program.image.section_at(reference.to).is_some() {
                references.push(reference);
            }
        };
        if !program.is_object
            && matches!(program.convention, Convention::SystemV | Convention::Windows64)
        {
            let code = program.code_at(range.start).unwrap_or_default();
            let length = code.len().min((range.end - range.start) as usize);
            x86::sweep(program, range.start, &code[..length], found);
        } else {
            sweep_with_registers(&mut cpu, range.clone(), found);
        }
    }
    references
}

/// AArch64 and 32-bit x86 build an address in several instructions, which may be far apart.
/// In an object file, each instruction has to be read together with its relocations.
fn sweep_with_registers(
    cpu: &mut Cpu<'_, '_>,
    range: Range<u64>,
    mut found: impl FnMut(Reference),
) {
    /// The most forward jumps whose states are kept at once.
    const PENDING_JUMPS: usize = 4096;

    let mut state = cpu.method_entry();
    // Code that no earlier jump leads to is a loop body, a `switch` case or a landing pad. It starts
    // from the last state within the function's body, before an epilogue restored the registers.
    let mut in_body = state.clone();
    let mut at_jump_target = FxHashMap::default();
    let mut from = range.start;
    cpu.touched = Some(Vec::new());
    while range.contains(&from) {
        if let Some(earlier) = at_jump_target.remove(&from) {
            state = earlier;
        }
        let (next, flow) = cpu.step(from, &mut state);
        for to in cpu.touched.iter_mut().flat_map(|touched| touched.drain(..)) {
            found(Reference { from, to, kind: Use::Address });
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
        from = next;
    }
}
