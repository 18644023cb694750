//! The thunks that hardened code calls in place of a register, against speculative execution.

use rustc_hash::FxHashMap;

use super::convention::Convention;
use super::program::Program;
use super::x86;
use crate::image::{SectionKind, signed};
use crate::model::Address;

/// x86's registers in the order of their numbers, without the letter that gives their width.
const X86_REGISTERS: [&str; 16] =
    ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "8", "9", "10", "11", "12", "13", "14", "15"];
/// How GCC's and clang's names for the thunks start. The register follows.
const X86_NAMES: [&str; 2] = ["__x86_indirect_thunk_", "__llvm_retpoline_"];
const AARCH64_NAMES: [&str; 2] = ["__call_indirect_x", "__llvm_slsblr_thunk_x"];

/// The address of each thunk, with the register that it jumps to.
pub(super) fn find(program: &Program<'_, '_>) -> FxHashMap<Address, usize> {
    let mut thunks = FxHashMap::default();
    for symbol in program.image.symbols() {
        if let Some(register) = named_register(symbol.name, program.convention) {
            thunks.extend(program.address_of_symbol(symbol).map(|address| (address, register)));
        }
    }
    if program.convention != Convention::Aapcs64 {
        thunks.extend(retpolines(program));
    }
    thunks
}

fn named_register(symbol: &str, convention: Convention) -> Option<usize> {
    let after = |names: [&str; 2]| names.iter().find_map(|name| symbol.strip_prefix(name));
    if convention == Convention::Aapcs64 {
        // GCC's thunks are local to a function, and have its number after the register's.
        after(AARCH64_NAMES)?.split('_').next()?.parse().ok().filter(|&register| register < 31)
    } else {
        let register = after(X86_NAMES)?.strip_prefix(['r', 'e'])?;
        X86_REGISTERS.iter().position(|&name| name == register)
    }
}

/// A retpoline calls past an endless loop, to code that replaces the return address by a register.
fn retpolines(program: &Program<'_, '_>) -> Vec<(Address, usize)> {
    const PAUSE_LFENCE: [u8; 5] = [0xf3, 0x90, 0x0f, 0xae, 0xe8];
    const CALL: u8 = 0xe8;
    const CALL_LENGTH: usize = 5;

    let mut found = Vec::new();
    for section in program.image.sections_of(SectionKind::Code) {
        found.extend(memchr::memmem::find_iter(section.data, &PAUSE_LFENCE).filter_map(|trap| {
            let start = trap.checked_sub(CALL_LENGTH)?;
            let distance = signed(section.data[start..].strip_prefix(&[CALL])?, 4)?;
            let code = section.data.get(trap.checked_add_signed(distance as isize)?..)?;
            let register = x86::returns_to_register(code, program.word)?;
            Some((section.range.start + start as u64, register))
        }));
    }
    found
}
