//! Finds references without following registers.

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};

use super::memory_use;
use crate::code::{Program, Reference, Use};
use crate::model::Address;

/// The references of x86-64 code, whose instructions each hold a whole address.
pub(in crate::code) fn sweep(
    program: &Program<'_, '_>,
    start: Address,
    code: &[u8],
    mut found: impl FnMut(Reference),
) {
    let mut decoder = Decoder::with_ip(64, code, start.0, DecoderOptions::NONE);
    let mut instruction = Instruction::default();
    // MSVC indexes an array from a register that holds the image's base.
    let (base, mut has_base) = (program.image.base.0, false);
    while decoder.can_decode() {
        decoder.decode_out(&mut instruction);
        let from = Address(instruction.ip());
        let mut refer = |to, kind| found(Reference { from, to: Address(to), kind });
        if instruction.op0_kind() == OpKind::NearBranch64 {
            let kind = if instruction.is_call_near() { Use::Call } else { Use::Jump };
            refer(instruction.near_branch64(), kind);
            continue;
        }
        let absolute = program.has_absolute_operands;
        if instruction.is_ip_rel_memory_operand()
            || absolute && instruction.memory_displ_size() >= 4
        {
            refer(instruction.memory_displacement64(), memory_use(&instruction, true));
            has_base |= base != 0 && instruction.memory_displacement64() == base;
        } else if has_base
            && instruction.memory_displ_size() >= 4
            && !matches!(instruction.memory_base(), Register::RSP | Register::None)
        {
            let address = base.wrapping_add(instruction.memory_displacement64());
            if program.code_at(Address(address)).is_none() {
                refer(address, memory_use(&instruction, true));
            }
        }
        if absolute
            && matches!(instruction.mnemonic(), Mnemonic::Mov | Mnemonic::Push)
            && let Ok(immediate) = instruction.try_immediate(instruction.op_count() - 1)
        {
            refer(immediate, Use::Address);
        }
    }
}
