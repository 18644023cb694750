//! Steps through machine code, whatever its instruction set, keeping track of pointers.

use super::convention::Convention;
use super::program::Program;
use super::provenance::{Derivation, Provenance};
use super::references::Use;
use super::state::{Origin, State, Value};
use super::{aarch64, guard, x86};
use crate::image::GuardFunction;
use crate::model::Address;

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    Call(Value),
    Jump(Value),
    /// A conditional jump. `if_equal` is whether equal operands take it, where equality decides.
    Branch {
        target: Address,
        if_equal: Option<bool>,
    },
    Return,
    /// A trap, or bytes that are no instruction.
    Stop,
}

/// Runs the instructions of one program on abstract states.
pub(crate) struct Cpu<'a, 'f> {
    pub program: &'a Program<'a, 'f>,
    /// Addresses that the instructions run so far have computed or accessed, if they are being
    /// recorded.
    pub touched: Option<Vec<(Address, Use)>>,
    /// How each pointer was made, if that is being recorded. Only the stack is remembered then, so
    /// that every other word that is read shows as a load.
    pub(super) provenance: Option<Provenance>,
    /// The number of the latest origin.
    origins: usize,
    pub(super) x86: x86::Context<'a>,
}

impl<'a, 'f> Cpu<'a, 'f> {
    pub fn new(program: &'a Program<'a, 'f>) -> Self {
        let origins = Origin::THIS.number();
        Self { program, touched: None, provenance: None, origins, x86: x86::Context::new() }
    }

    /// The state at a method's first instruction. Provenance starts anew there.
    pub fn method_entry(&mut self) -> State {
        let (register_use, word) = (self.program.convention.register_use(), self.program.word);
        let mut state = State::new(word);
        if let Some(provenance) = &mut self.provenance {
            provenance.restart(match register_use.arguments.first() {
                Some(&register) => Derivation::Entry(register),
                None => Derivation::Word(Origin::STACK.at(word as i64)),
            });
        }
        for &register in register_use.arguments.iter().chain(register_use.more_arguments) {
            state.registers[register] = self.fresh(Derivation::Entry(register));
        }
        state.registers[register_use.stack] = Origin::STACK.at(0);
        match register_use.arguments.first() {
            Some(&register) => state.registers[register] = Origin::THIS.at(0),
            None => state.store(Origin::STACK.at(word as i64), word, Origin::THIS.at(0)),
        }
        state
    }

    /// The state where nothing is known of the way there.
    pub(super) fn unknown_entry(&mut self) -> State {
        let mut state = State::new(self.program.word);
        state.registers[self.stack_register()] = self.fresh(Derivation::Frame);
        state
    }

    pub(super) fn stack_register(&self) -> usize {
        self.program.convention.register_use().stack
    }

    /// Runs the instruction at `address`. Gives the address after it, and where control goes.
    pub fn step(&mut self, address: Address, state: &mut State) -> (Address, Flow) {
        let (next, flow) = self.step_into_guards(address, state);
        (next, self.without_guard(flow, state))
    }

    /// Like [`step`](Self::step), but a call to Control Flow Guard shows as one.
    pub(super) fn step_into_guards(
        &mut self,
        address: Address,
        state: &mut State,
    ) -> (Address, Flow) {
        match self.program.convention {
            Convention::Aapcs64 => (address.wrapping_add(4), aarch64::step(self, address, state)),
            _ => x86::step(self, address, state),
        }
    }

    /// The function of Control Flow Guard that a call to `target` reaches.
    pub(super) fn guard_at(&self, target: Value) -> Option<GuardFunction> {
        let Program { image, guards, .. } = self.program;
        match target {
            Value::Guard(guard) => Some(guard),
            Value::Address(address) if !guards.is_empty() => {
                guard::behind_thunk(image, guards, address)
            }
            _ => None,
        }
    }

    pub(super) fn is_guard_thunk(&self, address: Address) -> bool {
        self.guard_at(Value::Address(address)) == Some(GuardFunction::Dispatch)
    }

    /// The target that a function of Control Flow Guard is handed.
    pub(super) fn guarded_target(&self, guard: GuardFunction, state: &State) -> Value {
        let (rax, rcx, x9, x15) = (0, 1, 9, 15);
        state.registers[match (guard, self.program.convention) {
            (GuardFunction::Check, Convention::Aapcs64) => x15,
            (GuardFunction::Dispatch, Convention::Aapcs64) => x9,
            (GuardFunction::Check, _) => rcx,
            (GuardFunction::Dispatch, _) => rax,
        }]
    }

    /// Where control would go if Control Flow Guard were off.
    fn without_guard(&self, flow: Flow, state: &State) -> Flow {
        let (Flow::Call(target) | Flow::Jump(target)) = flow else { return flow };
        let guarded = || self.guarded_target(GuardFunction::Dispatch, state);
        match (self.guard_at(target), flow) {
            (Some(GuardFunction::Check), Flow::Call(_)) => Flow::Next,
            (Some(GuardFunction::Dispatch), Flow::Call(_)) => Flow::Call(guarded()),
            (Some(GuardFunction::Dispatch), _) => Flow::Jump(guarded()),
            _ => flow,
        }
    }

    /// Pushes a return address, where calls do that.
    pub fn enter(&self, state: &mut State) {
        let stack = &mut state.registers[self.stack_register()];
        *stack = stack.offset_by(-self.program.return_address_bytes());
    }

    /// The first few arguments, in the state at a function's first instruction.
    pub fn arguments(&self, state: &State) -> [Value; 4] {
        self.arguments_above(state, 1)
    }

    /// The first few arguments, in the state just before a call.
    pub(super) fn passed(&self, state: &State) -> [Value; 4] {
        self.arguments_above(state, 0)
    }

    /// `skipped` words lie on the stack before the first argument there.
    fn arguments_above(&self, state: &State, skipped: u64) -> [Value; 4] {
        let register_use = self.program.convention.register_use();
        std::array::from_fn(|index| match index.checked_sub(register_use.arguments.len()) {
            None => state.registers[register_use.arguments[index]],
            Some(on_stack) => {
                let offset = (on_stack as u64 + skipped) * self.program.word;
                let place = state.registers[register_use.stack].offset_by(offset as i64);
                state.remembered(place).unwrap_or(Value::Unknown)
            }
        })
    }

    /// Forgets the registers that a call may have changed.
    pub fn leave(&mut self, state: &mut State) {
        let preserved = self.program.convention.register_use().preserved;
        for (index, register) in state.registers.iter_mut().enumerate() {
            if preserved >> index & 1 == 0 {
                *register = Value::Unknown;
            }
        }
        state.registers[0] = self.fresh(Derivation::Opaque);
        state.compared = None;
    }

    pub(super) fn touch(&mut self, value: Value, kind: Use) -> Value {
        if let (Some(touched), Value::Address(address)) = (&mut self.touched, value) {
            touched.push((address, kind));
        }
        value
    }

    /// A pointer that equals no other.
    pub(super) fn fresh(&mut self, derivation: Derivation) -> Value {
        match &mut self.provenance {
            Some(provenance) => provenance.add(derivation),
            None => {
                self.origins = self.origins.wrapping_add(1);
                Origin::numbered(self.origins).at(0)
            }
        }
    }

    /// What a register holds. For the sake of provenance, even an unknown value gets an origin,
    /// which its copies then share.
    pub(super) fn register(&mut self, state: &mut State, index: usize) -> Value {
        if self.provenance.is_some() && state.registers[index] == Value::Unknown {
            let is_stack = index == self.stack_register();
            state.registers[index] =
                self.fresh(if is_stack { Derivation::Frame } else { Derivation::Opaque });
        }
        state.registers[index]
    }

    /// `base + index * scale`.
    pub(super) fn sum(&mut self, base: Value, index: Value, scale: u8) -> Value {
        match (base, index) {
            (
                Value::Pointer { origin: base, offset: start },
                Value::Pointer { origin: index, offset: step },
            ) if self.provenance.is_some() => {
                let offset = start.wrapping_add(step.wrapping_mul(scale.into()));
                self.fresh(Derivation::Sum { base, index, scale }).offset_by(offset)
            }
            _ if scale == 1 => base.plus(index),
            _ => Value::Unknown,
        }
    }

    /// The result of a conditional move.
    pub(super) fn either(&mut self, a: Value, b: Value) -> Value {
        self.provenance.as_mut().map_or(Value::Unknown, |provenance| provenance.either(a, b))
    }

    pub(super) fn store(&mut self, state: &mut State, place: Value, width: u64, value: Value) {
        match &mut self.provenance {
            Some(provenance) if !provenance.is_in_frame(place) => {
                provenance.data_accesses.push(place)
            }
            _ => state.store(place, width, value),
        }
    }

    pub(super) fn load(&mut self, state: &mut State, place: Value, width: u64) -> Value {
        let whole = width == self.program.word;
        if let Some(provenance) = &mut self.provenance
            && place.origin().is_some()
            && !provenance.is_in_frame(place)
        {
            let list = if whole { &mut provenance.reads } else { &mut provenance.data_accesses };
            list.push(place);
        }
        let known = match place {
            Value::Address(address) => self.program.constant_at(address, width),
            _ => None,
        };
        match known.or_else(|| state.remembered(place).filter(|_| whole)) {
            Some(value) => value,
            None if whole => self.fresh(Derivation::Word(place)),
            None if width == 4 && self.provenance.is_some() => {
                self.fresh(Derivation::HalfWord(place))
            }
            None => Value::Unknown,
        }
    }
}
