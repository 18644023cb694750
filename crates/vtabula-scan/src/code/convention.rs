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

impl Convention {
    pub(super) fn register_use(self) -> RegisterUse {
        match self {
            Self::SystemV => RegisterUse {
                stack: 4,
                arguments: &[7, 6, 2, 1],
                more_arguments: &[8, 9],
                second_result: 2,
                preserved: 0xf038,
            },
            Self::Windows64 => RegisterUse {
                stack: 4,
                arguments: &[1, 2, 8, 9],
                more_arguments: &[],
                second_result: 2,
                preserved: 0xf0f8,
            },
            Self::Cdecl => RegisterUse {
                stack: 4,
                arguments: &[],
                more_arguments: &[1, 2],
                second_result: 2,
                preserved: 0xf8,
            },
            Self::Thiscall => RegisterUse {
                stack: 4,
                arguments: &[1],
                more_arguments: &[2],
                second_result: 2,
                preserved: 0xf8,
            },
            Self::Aapcs64 => RegisterUse {
                stack: 31,
                arguments: &[0, 1, 2, 3],
                more_arguments: &[4, 5, 6, 7],
                second_result: 1,
                preserved: 0xbff8_0000,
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
