//! Runs one instruction on an abstract state.

use std::ops::Range;

use iced_x86::{
    ConditionCode, Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory,
    InstructionInfoOptions, Mnemonic, OpAccess, OpKind, Register,
};

use super::{EBP, ESP, extent, index, memory_use};
use crate::code::{Cpu, Derivation, Flow, Program, State, Use, Value};
use crate::image::SectionKind;
use crate::model::Address;

/// What is reused from one instruction to the next.
pub(in crate::code) struct Context<'a> {
    /// A decoder over one section, and that section's address.
    decoder: Option<(Decoder<'a>, Address)>,
    info: InstructionInfoFactory,
}

impl<'a> Context<'a> {
    pub fn new() -> Self {
        Self { decoder: None, info: InstructionInfoFactory::new() }
    }

    /// `None` where there is no valid instruction. Writing in place spares a slow copy.
    fn decode(
        &mut self,
        program: &Program<'a, '_>,
        address: Address,
        instruction: &mut Instruction,
    ) -> Option<()> {
        let covers = |(decoder, start): &(Decoder<'_>, Address)| {
            address.wrapping_distance(*start) < decoder.max_position() as u64
        };
        if !self.decoder.as_ref().is_some_and(covers) {
            let section = program.image.section_at(address);
            let section = section.filter(|section| section.kind == SectionKind::Code)?;
            let decoder = Decoder::new(program.word as u32 * 8, section.data, DecoderOptions::NONE);
            self.decoder = Some((decoder, section.range.start));
        }
        let (decoder, start) = self.decoder.as_mut()?;
        decoder.set_position((address - *start) as usize).ok()?;
        decoder.set_ip(address.0);
        decoder.decode_out(instruction);
        (!instruction.is_invalid()).then_some(())
    }
}

pub(in crate::code) fn step(
    cpu: &mut Cpu<'_, '_>,
    address: Address,
    state: &mut State,
) -> (Address, Flow) {
    let instruction = &mut Instruction::default();
    match cpu.x86.decode(cpu.program, address, instruction) {
        Some(()) => (extent(instruction).end, Step { cpu, state, instruction }.run()),
        None => (address.wrapping_add(1), Flow::Stop),
    }
}

struct Step<'s, 'a, 'f> {
    cpu: &'s mut Cpu<'a, 'f>,
    state: &'s mut State,
    instruction: &'s Instruction,
}

impl Step<'_, '_, '_> {
    fn run(&mut self) -> Flow {
        let instruction = self.instruction;
        match instruction.flow_control() {
            FlowControl::Next => self.compute(),
            FlowControl::Call | FlowControl::IndirectCall => return self.call(),
            FlowControl::UnconditionalBranch | FlowControl::IndirectBranch => {
                return Flow::Jump(self.read(0));
            }
            FlowControl::ConditionalBranch => {
                let Value::Address(target) = self.read(0) else { return Flow::Next };
                let if_equal = match instruction.condition_code() {
                    ConditionCode::e => Some(true),
                    ConditionCode::ne => Some(false),
                    _ => None,
                };
                return Flow::Branch { target, if_equal };
            }
            FlowControl::Return => return Flow::Return,
            FlowControl::Interrupt | FlowControl::Exception => return Flow::Stop,
            _ => {}
        }
        Flow::Next
    }

    /// 32-bit code learns its own address by a call: to the next instruction, or to a thunk that
    /// loads its return address.
    fn call(&mut self) -> Flow {
        let (target, next) = (self.read(0), extent(self.instruction).end);
        if let (4, Value::Address(address)) = (self.cpu.program.word, target) {
            if address == next {
                self.push(target);
                return Flow::Next;
            }
            let mut first = Instruction::default();
            self.cpu.x86.decode(self.cpu.program, address, &mut first);
            if first.mnemonic() == Mnemonic::Mov
                && first.op0_kind() == OpKind::Register
                && (first.memory_base(), first.memory_displacement32()) == (Register::ESP, 0)
                && let Some(register) = index(first.op0_register())
            {
                self.state.registers[register] = Value::Address(next);
                return Flow::Next;
            }
        }
        Flow::Call(target)
    }

    fn compute(&mut self) {
        let instruction = self.instruction;
        let word = self.cpu.program.word;
        if instruction.rflags_modified() != 0 {
            self.state.compared = None;
        }
        match instruction.mnemonic() {
            Mnemonic::Nop | Mnemonic::Endbr64 | Mnemonic::Endbr32 => {}
            Mnemonic::Mov | Mnemonic::Movsxd | Mnemonic::Movq => {
                let value = self.read(1);
                self.write(0, [value, Value::Unknown]);
            }
            Mnemonic::Lea => {
                let value = self.place();
                self.write(0, [value, Value::Unknown]);
            }
            Mnemonic::Add => {
                let (base, index) = (self.read(0), self.read(1));
                let sum = self.cpu.sum(base, index, 1);
                self.write(0, [sum, Value::Unknown]);
            }
            Mnemonic::Sub if instruction.try_immediate(1).is_ok() => {
                let difference =
                    self.read(0).offset_by(self.signed(instruction.immediate(1)).wrapping_neg());
                self.write(0, [difference, Value::Unknown]);
            }
            Mnemonic::Cmove
            | Mnemonic::Cmovne
            | Mnemonic::Cmova
            | Mnemonic::Cmovae
            | Mnemonic::Cmovb
            | Mnemonic::Cmovbe
            | Mnemonic::Cmovg
            | Mnemonic::Cmovge
            | Mnemonic::Cmovl
            | Mnemonic::Cmovle => {
                let (old, new) = (self.read(0), self.read(1));
                let value = self.cpu.either(old, new);
                self.write(0, [value, Value::Unknown]);
            }
            Mnemonic::Cmp => self.state.compared = Some((self.read(0), self.read(1))),
            Mnemonic::Test if instruction.op0_register() == instruction.op1_register() => {
                self.state.compared = Some((self.read(0), Value::Number(0)));
            }
            Mnemonic::Push => {
                let value = self.read(0);
                self.push(value);
            }
            Mnemonic::Pop => {
                let value = self.pop();
                self.write(0, [value, Value::Unknown]);
            }
            Mnemonic::Leave => {
                self.state.registers[ESP] = self.state.registers[EBP];
                self.state.registers[EBP] = self.pop();
            }
            // Optimizers store a vptr and the next field with one vector instruction.
            Mnemonic::Punpcklqdq | Mnemonic::Movlhps | Mnemonic::Movhps | Mnemonic::Pinsrq
                if word == 8 && instruction.op0_kind() == OpKind::Register =>
            {
                let (old, new) = (self.read(0), self.read(1));
                let low =
                    instruction.mnemonic() == Mnemonic::Pinsrq && instruction.immediate8() == 0;
                self.write(0, if low { [new, Value::Unknown] } else { [old, new] });
            }
            Mnemonic::Movups | Mnemonic::Movaps | Mnemonic::Movdqa | Mnemonic::Movdqu
                if word == 8 && instruction.op1_kind() == OpKind::Register =>
            {
                let lanes = index(instruction.op1_register()).map_or([Value::Unknown; 2], |low| {
                    [0, 1].map(|lane| self.state.registers[low + lane])
                });
                self.write(0, lanes);
            }
            _ => self.forget_results(),
        }
    }

    fn forget_results(&mut self) {
        let instruction = self.instruction;
        let place = instruction.op_kinds().any(|kind| kind == OpKind::Memory).then(|| self.place());
        let info =
            self.cpu.x86.info.info_options(instruction, InstructionInfoOptions::NO_MEMORY_USAGE);
        let writes =
            |access| !matches!(access, OpAccess::None | OpAccess::Read | OpAccess::CondRead);
        let writes_memory = instruction.op0_kind() == OpKind::Memory && writes(info.op0_access());
        let mut moves_stack = false;
        for used in info.used_registers().iter().filter(|used| writes(used.access())) {
            match index(used.register()) {
                Some(ESP) => moves_stack = true,
                Some(low @ 16..) => self.state.registers[low..low + 2].fill(Value::Unknown),
                Some(register) => self.state.registers[register] = Value::Unknown,
                None => {}
            }
        }
        if moves_stack {
            // An aligned stack pointer is still a pointer.
            self.state.registers[ESP] = self.cpu.fresh(Derivation::Frame);
        }
        if let Some(place) = place.filter(|_| writes_memory) {
            self.store(place, instruction.memory_size().size() as u64, Value::Unknown);
        }
    }

    fn store(&mut self, place: Value, width: u64, value: Value) {
        self.cpu.store(self.state, place, width, value);
    }

    fn signed(&self, number: u64) -> i64 {
        if self.cpu.program.word == 4 { i64::from(number as i32) } else { number as i64 }
    }

    /// What an object file's relocation puts in the immediate operand, or else in the displacement.
    fn relocated(&self, immediate: bool) -> Option<Value> {
        let Range { start, end } = extent(self.instruction);
        let mut operands = self.cpu.program.relocated_operands(start..end).peekable();
        operands.peek()?;
        let has_displacement = self.instruction.op_kinds().any(|kind| kind == OpKind::Memory);
        let wide = |kind| matches!(kind, OpKind::Immediate32 | OpKind::Immediate32to64);
        let ends_in_immediate = self.instruction.op_kinds().any(wide);
        let in_immediate = |place| !has_displacement || ends_in_immediate && place + 4 == end;
        operands
            .find(|operand| in_immediate(operand.0) == immediate)
            .map(|operand| Value::Address(operand.1))
    }

    fn register(&mut self, register: Register) -> Value {
        match index(register) {
            Some(index) if register.size() as u64 >= self.cpu.program.word => {
                self.cpu.register(self.state, index)
            }
            _ => Value::Unknown,
        }
    }

    /// The address of the memory operand.
    fn place(&mut self) -> Value {
        let instruction = self.instruction;
        let displacement = instruction.memory_displacement64();
        let start = match (self.relocated(false), instruction.memory_base()) {
            _ if matches!(instruction.segment_prefix(), Register::FS | Register::GS) => {
                Value::Unknown
            }
            (Some(value), _) => value,
            (None, Register::RIP | Register::None) => Value::Address(Address(displacement)),
            (None, base) if self.cpu.program.may_be_address(displacement) => {
                let kind = memory_use(instruction, true);
                self.cpu
                    .touch(Value::Address(Address(displacement)), kind)
                    .plus(self.register(base))
            }
            (None, base) => self.register(base).offset_by(self.signed(displacement)),
        };
        self.cpu.touch(start, memory_use(instruction, false));
        match instruction.memory_index() {
            Register::None => start,
            index => {
                let index = self.register(index);
                self.cpu.sum(start, index, instruction.memory_index_scale() as u8)
            }
        }
    }

    fn read(&mut self, operand: u32) -> Value {
        let instruction = self.instruction;
        match instruction.op_kind(operand) {
            OpKind::Register => self.register(instruction.op_register(operand)),
            OpKind::Memory => {
                let place = self.place();
                self.cpu.load(self.state, place, instruction.memory_size().size() as u64)
            }
            OpKind::NearBranch32 | OpKind::NearBranch64 => self
                .relocated(true)
                .unwrap_or(Value::Address(Address(instruction.near_branch_target()))),
            _ => match (self.relocated(true), instruction.try_immediate(operand)) {
                (Some(value), _) => value,
                (None, Ok(number)) if self.cpu.program.may_be_address(number) => {
                    self.cpu.touch(Value::Address(Address(number)), Use::Address)
                }
                (None, Ok(number)) => Value::Number(self.signed(number) as u64),
                (None, Err(_)) => Value::Unknown,
            },
        }
    }

    /// Writes an operand. Only a vector has a second lane.
    fn write(&mut self, operand: u32, lanes: [Value; 2]) {
        let (instruction, word) = (self.instruction, self.cpu.program.word);
        if instruction.op_kind(operand) == OpKind::Memory {
            let place = self.place();
            match instruction.memory_size().size() as u64 {
                16 => {
                    self.store(place, 8, lanes[0]);
                    self.store(place.offset_by(8), 8, lanes[1]);
                }
                width => self.store(place, width, lanes[0]),
            }
            return;
        }
        let register = instruction.op_register(operand);
        // Writing the low half of a register clears the rest, so a small constant stays whole.
        let whole = register.size() as u64 >= word
            || register.is_gpr32() && matches!(lanes[0], Value::Address(_) | Value::Number(_));
        match index(register) {
            Some(low @ 16..) => self.state.registers[low..low + 2].copy_from_slice(&lanes),
            Some(index) => {
                self.state.registers[index] = if whole { lanes[0] } else { Value::Unknown }
            }
            None => {}
        }
    }

    fn push(&mut self, value: Value) {
        let word = self.cpu.program.word;
        let top = self.state.registers[ESP].offset_by(-(word as i64));
        self.state.registers[ESP] = top;
        self.store(top, word, value);
    }

    fn pop(&mut self) -> Value {
        let (top, word) = (self.state.registers[ESP], self.cpu.program.word);
        self.state.registers[ESP] = top.offset_by(word as i64);
        self.cpu.load(self.state, top, word)
    }
}
