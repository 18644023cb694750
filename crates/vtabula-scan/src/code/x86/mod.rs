//! x86 and x86-64, decoded by iced-x86.

mod outline;
mod step;
mod sweep;

use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};

pub(super) use self::outline::outline;
pub(super) use self::step::{Context, step};
pub(super) use self::sweep::sweep;
use super::references::Use;
use crate::model::Address;

const ESP: usize = 4;
const EBP: usize = 5;

/// A register's index in the state. The first eight vector registers have two 64-bit lanes there.
fn index(register: Register) -> Option<usize> {
    let full = register.full_register();
    if full.is_gpr64() {
        Some(full.number()).filter(|&number| number < 16)
    } else {
        (full.is_zmm() && full.number() < 8).then(|| 16 + 2 * full.number())
    }
}

fn extent(instruction: &Instruction) -> Range<Address> {
    Address(instruction.ip())..Address(instruction.next_ip())
}

/// What an instruction does with the address in its memory operand. `is_displacement` says that
/// the address is the operand's constant part, so that a base register is an index.
fn memory_use(instruction: &Instruction, is_displacement: bool) -> Use {
    let has_base = !matches!(instruction.memory_base(), Register::None | Register::RIP);
    let is_indexed = instruction.memory_index() != Register::None || is_displacement && has_base;
    // An index into small numbers often starts above 0, from an address before the array.
    let is_array = is_indexed && instruction.memory_size().size() >= 4;
    if is_array || instruction.mnemonic() == Mnemonic::Lea { Use::Address } else { Use::Access }
}

/// The register that `code` puts in place of its return address, if it then returns.
pub(super) fn returns_to_register(code: &[u8], word: u64) -> Option<usize> {
    let mut decoder = Decoder::new(word as u32 * 8, code, DecoderOptions::NONE);
    let (store, exit) = (decoder.decode(), decoder.decode());
    let replaces = store.mnemonic() == Mnemonic::Mov
        && store.op0_kind() == OpKind::Memory
        && (index(store.memory_base()), store.memory_displacement64()) == (Some(ESP), 0);
    index(store.op1_register()).filter(|_| replaces && exit.mnemonic() == Mnemonic::Ret)
}
