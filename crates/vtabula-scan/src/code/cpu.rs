//! Steps through machine code, whatever its instruction set, keeping track of pointers.

use super::program::{Convention, Program};
use super::references::Use;
use super::state::{Origin, State, Value};
use super::{aarch64, guard, x86};
use crate::image::Guard;

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    Call(Value),
    Jump(Value),
    /// A conditional jump. `if_equal` is whether equal operands take it, where equality decides.
    Branch {
        target: u64,
        if_equal: Option<bool>,
    },
    Return,
    /// A trap, or bytes that are no instruction.
    Stop,
}

/// The registers that a calling convention gives a role, by their index in [`State::registers`].
struct Roles {
    stack: usize,
    /// Further arguments are passed on the stack.
    arguments: &'static [usize],
    /// One bit for each register that a call preserves.
    preserved: u32,
}

impl Convention {
    fn roles(self) -> Roles {
        let (stack, arguments, preserved): (_, &[_], _) = match self {
            Self::SystemV => (4, &[7, 6, 2, 1], 0xf038),
            Self::Windows64 => (4, &[1, 2, 8, 9], 0xf0f8),
            Self::Cdecl => (4, &[], 0xf8),
            Self::Thiscall => (4, &[1], 0xf8),
            Self::Aapcs64 => (31, &[0, 1, 2, 3], 0xbff8_0000),
        };
        Roles { stack, arguments, preserved }
    }
}

/// Runs the instructions of one program on abstract states.
pub(crate) struct Cpu<'a, 'f> {
    pub program: &'a Program<'a, 'f>,
    /// Addresses that the instructions run so far have computed or accessed, if anyone listens.
    pub touched: Option<Vec<(u64, Use)>>,
    pub(super) x86: x86::Context<'a>,
}

impl<'a, 'f> Cpu<'a, 'f> {
    pub fn new(program: &'a Program<'a, 'f>) -> Self {
        Self { program, touched: None, x86: x86::Context::new() }
    }

    /// The state at a method's first instruction.
    pub fn method_entry(&self) -> State {
        let (roles, word) = (self.program.convention.roles(), self.program.word);
        let mut state = State::new(word);
        for &register in roles.arguments {
            state.registers[register] = state.fresh_pointer();
        }
        state.registers[roles.stack] = Origin::STACK.at(0);
        match roles.arguments.first() {
            Some(&register) => state.registers[register] = Origin::THIS.at(0),
            None => state.store(Origin::STACK.at(word as i64), word, Origin::THIS.at(0)),
        }
        state
    }

    /// Runs the instruction at `address`. Gives the address after it, and where control goes.
    pub fn step(&mut self, address: u64, state: &mut State) -> (u64, Flow) {
        let (next, flow) = match self.program.convention {
            Convention::Aapcs64 => (address.wrapping_add(4), aarch64::step(self, address, state)),
            _ => x86::step(self, address, state),
        };
        (next, self.without_guard(flow, state))
    }

    /// Where control would go if Control Flow Guard were off.
    fn without_guard(&self, flow: Flow, state: &State) -> Flow {
        let Program { image, guards, .. } = self.program;
        let (Flow::Call(target) | Flow::Jump(target)) = flow else { return flow };
        let guard = match target {
            Value::Guard(guard) => Some(guard),
            Value::Address(address) if !guards.is_empty() => {
                guard::behind_thunk(image, guards, address)
            }
            _ => None,
        };
        let rax = state.registers[0];
        match (guard, flow) {
            (Some(Guard::Check), Flow::Call(_)) => Flow::Next,
            (Some(Guard::Dispatch), Flow::Call(_)) => Flow::Call(rax),
            (Some(Guard::Dispatch), _) => Flow::Jump(rax),
            _ => flow,
        }
    }

    /// Pushes a return address, where calls do that.
    pub fn enter(&self, state: &mut State) {
        if self.program.convention != Convention::Aapcs64 {
            let stack = &mut state.registers[self.program.convention.roles().stack];
            *stack = stack.offset_by(-(self.program.word as i64));
        }
    }

    /// The first few arguments, in the state at a function's first instruction.
    pub fn arguments(&self, state: &State) -> [Value; 4] {
        let roles = self.program.convention.roles();
        std::array::from_fn(|index| match index.checked_sub(roles.arguments.len()) {
            None => state.registers[roles.arguments[index]],
            Some(on_stack) => {
                let offset = (on_stack as u64 + 1) * self.program.word;
                let place = state.registers[roles.stack].offset_by(offset as i64);
                state.remembered(place).unwrap_or(Value::Unknown)
            }
        })
    }

    /// Forgets the registers that a call may have changed.
    pub fn leave(&self, state: &mut State) {
        let preserved = self.program.convention.roles().preserved;
        for (index, register) in state.registers.iter_mut().enumerate() {
            if preserved >> index & 1 == 0 {
                *register = Value::Unknown;
            }
        }
        state.registers[0] = state.fresh_pointer();
        state.compared = None;
    }

    pub(super) fn touch(&mut self, value: Value, kind: Use) -> Value {
        if let (Some(touched), Value::Address(address)) = (&mut self.touched, value) {
            touched.push((address, kind));
        }
        value
    }

    pub(super) fn load(&self, state: &mut State, place: Value, width: u64) -> Value {
        let whole = width == self.program.word;
        let known = match place {
            Value::Address(address) => self.program.constant_at(address, width),
            _ => None,
        };
        match known.or_else(|| state.remembered(place).filter(|_| whole)) {
            Some(value) => value,
            None if whole => state.fresh_pointer(),
            None => Value::Unknown,
        }
    }
}
