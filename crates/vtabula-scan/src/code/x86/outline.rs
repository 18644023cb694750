//! Where each instruction sends control, as far as it alone tells.

use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic, OpKind, Register};

use super::extent;
use crate::code::outline::{Outline, Transfer};
use crate::code::{Program, Value};
use crate::model::Address;

pub(in crate::code) fn outline(
    program: &Program<'_, '_>,
    code: Range<Address>,
    found: &mut Vec<Outline>,
) {
    let bytes = program.code_at(code.start).unwrap_or_default();
    let mut decoder =
        Decoder::with_ip(program.word as u32 * 8, bytes, code.start.0, DecoderOptions::NONE);
    let mut instruction = Instruction::default();
    while decoder.can_decode() && code.contains(&Address(decoder.ip())) {
        decoder.decode_out(&mut instruction);
        let Range { start: address, end: next } = extent(&instruction);
        found.push(Outline { address, next, transfer: transfer(program, &instruction) });
    }
}

fn transfer(program: &Program<'_, '_>, instruction: &Instruction) -> Transfer {
    let is_indexed = instruction.memory_index_scale() >= 4;
    let is_fixed =
        matches!(instruction.memory_base(), Register::RIP | Register::None) && !is_indexed;
    let relocated = || program.relocated_operand(extent(instruction));
    let target = || match instruction.op0_kind() {
        OpKind::NearBranch32 | OpKind::NearBranch64 => {
            Some(relocated().unwrap_or(Address(instruction.near_branch_target())))
        }
        OpKind::Memory if is_fixed => {
            let place = relocated().unwrap_or(Address(instruction.memory_displacement64()));
            match program.constant_at(place, program.word) {
                Some(Value::Address(function)) => Some(function),
                _ => None,
            }
        }
        _ => None,
    };
    match instruction.flow_control() {
        FlowControl::Next if instruction.mnemonic() == Mnemonic::Nop => Transfer::Padding,
        FlowControl::Next if is_indexed => Transfer::IndexedLoad,
        // A system call has no operand.
        FlowControl::Call => target().map_or(Transfer::Next, Transfer::Call),
        FlowControl::IndirectCall => target().map_or(Transfer::IndirectCall, Transfer::Call),
        FlowControl::IndirectBranch if is_indexed => Transfer::Switch,
        FlowControl::UnconditionalBranch | FlowControl::IndirectBranch => {
            target().map_or(Transfer::IndirectJump, Transfer::Jump)
        }
        FlowControl::ConditionalBranch => target().map_or(Transfer::Next, Transfer::Branch),
        FlowControl::Return => Transfer::Return,
        FlowControl::Interrupt | FlowControl::Exception => Transfer::End,
        _ => Transfer::Next,
    }
}
