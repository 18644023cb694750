//! Calling conventions: where a function finds its arguments and its stack.

use super::program::Program;
use super::provenance::{Derivation, Provenance};
use super::state::{Origin, State, Value};

/// An instruction set, with the way that methods receive `this` there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Convention {
    SystemV,
    Windows64,
    Cdecl,
    Thiscall,
    Aapcs64,
}

/// The registers that a calling convention gives a role, by their index in [`State::registers`].
pub(super) struct RegisterUse {
    pub stack: usize,
    /// The first few arguments. Where there are fewer than four, the stack has the next.
    pub arguments: &'static [usize],
    /// The other registers that may hold an argument, if only of a private function.
    pub more_arguments: &'static [usize],
    /// Where the second word of a result is. The first is in register 0.
    pub second_result: usize,
    /// One bit for each register that a call preserves.
    pub preserved: u32,
}

// x86's registers, numbered as instructions encode them. 32-bit code uses the first eight.
const RCX: usize = 1;
const RDX: usize = 2;
const RBX: usize = 3;
const RSP: usize = 4;
const RBP: usize = 5;
const RSI: usize = 6;
const RDI: usize = 7;
const R8: usize = 8;
const R9: usize = 9;
const R12: usize = 12;
const R13: usize = 13;
const R14: usize = 14;
const R15: usize = 15;

const fn mask(registers: &[usize]) -> u32 {
    match registers {
        [] => 0,
        [first, rest @ ..] => 1 << *first | mask(rest),
    }
}

impl Convention {
    pub(super) fn register_use(self) -> RegisterUse {
        match self {
            Self::SystemV => RegisterUse {
                stack: RSP,
                arguments: &[RDI, RSI, RDX, RCX],
                more_arguments: &[R8, R9],
                second_result: RDX,
                preserved: const { mask(&[RBX, RSP, RBP, R12, R13, R14, R15]) },
            },
            Self::Windows64 => RegisterUse {
                stack: RSP,
                arguments: &[RCX, RDX, R8, R9],
                more_arguments: &[],
                second_result: RDX,
                preserved: const { mask(&[RBX, RSP, RBP, RSI, RDI, R12, R13, R14, R15]) },
            },
            Self::Cdecl => RegisterUse {
                stack: RSP,
                arguments: &[],
                more_arguments: &[RCX, RDX],
                second_result: RDX,
                preserved: const { mask(&[RBX, RSP, RBP, RSI, RDI]) },
            },
            Self::Thiscall => RegisterUse {
                stack: RSP,
                arguments: &[RCX],
                more_arguments: &[RDX],
                second_result: RDX,
                preserved: const { mask(&[RBX, RSP, RBP, RSI, RDI]) },
            },
            Self::Aapcs64 => RegisterUse {
                stack: 31,
                arguments: &[0, 1, 2, 3],
                more_arguments: &[4, 5, 6, 7],
                second_result: 1,
                preserved: const { mask(&[19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 31]) },
            },
        }
    }
}

impl Program<'_, '_> {
    /// The bytes that a call pushes.
    pub(super) fn return_address_bytes(&self) -> i64 {
        if self.convention == Convention::Aapcs64 { 0 } else { self.word as i64 }
    }

    /// The stack pointer just before the current function was called.
    pub fn callers_stack(&self) -> Value {
        Origin::STACK.at(self.return_address_bytes())
    }

    /// Whether the register with this number in DWARF moves as arguments are pushed. Offsets from
    /// it do not allow for that.
    pub fn pushes_arguments_on(&self, number: u16) -> bool {
        self.word == 4 && self.dwarf_register(number) == Some(self.convention.register_use().stack)
    }

    /// The index in [`State::registers`] of the general register that has this number in DWARF.
    pub fn dwarf_register(&self, number: u16) -> Option<usize> {
        const X86_64: [usize; 16] = [0, 2, 1, 3, 6, 7, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15];
        let number = usize::from(number);
        match self.convention {
            Convention::SystemV | Convention::Windows64 => X86_64.get(number).copied(),
            Convention::Cdecl | Convention::Thiscall => (number < 8).then_some(number),
            Convention::Aapcs64 => (number < 32).then_some(number),
        }
    }
}

/// Where a function is handed a value.
#[derive(Clone, Copy)]
pub(crate) enum Parameter {
    Register(usize),
    /// At an offset from the stack pointer on entry.
    Stack(i64),
}

impl Parameter {
    /// The parameter that `value` is on every path.
    pub fn of(provenance: &Provenance, value: Value) -> Option<Self> {
        let value = provenance.resolved(value);
        let Value::Pointer { offset: 0, .. } = value else { return None };
        match provenance.derivation(value)? {
            Derivation::Entry(register) => Some(Self::Register(register)),
            Derivation::Word(place) => {
                place.distance_from(Origin::STACK.at(0)).filter(|&at| at >= 0).map(Self::Stack)
            }
            _ => None,
        }
    }

    /// What a caller passes for it, in the state just before the call or jump.
    pub fn passed(self, program: &Program<'_, '_>, state: &State, is_jump: bool) -> Value {
        match self {
            Self::Register(register) => state.registers[register],
            Self::Stack(offset) => {
                let pushed = if is_jump { 0 } else { program.return_address_bytes() };
                let stack = state.registers[program.convention.register_use().stack];
                state.remembered(stack.offset_by(offset - pushed)).unwrap_or(Value::Unknown)
            }
        }
    }
}
