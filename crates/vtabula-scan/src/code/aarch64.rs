//! AArch64, decoded by yaxpeax-arm.

use std::ops::Range;

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand, SIMDSizeCode, SizeCode};

use super::cpu::{Cpu, Flow};
use super::outline::{Outline, Transfer};
use super::program::Program;
use super::references::Use;
use super::state::{State, Value};
use crate::model::Address;

/// The register number that means the stack pointer in some operands and zero in others.
const SP_OR_ZERO: u16 = 31;

fn decode(code: &[u8]) -> Option<Instruction> {
    InstDecoder::default().decode(&mut U8Reader::new(code)).ok()
}

pub(super) fn outline(program: &Program<'_, '_>, code: Range<Address>, found: &mut Vec<Outline>) {
    let words = program.code_at(code.start).unwrap_or_default().chunks_exact(4);
    let addresses = code.start.onwards(4).take_while(|address| code.contains(address));
    found.extend(addresses.zip(words).map(|(address, word)| Outline {
        address,
        next: address.wrapping_add(4),
        transfer: transfer(program, address, word),
    }));
}

fn transfer(program: &Program<'_, '_>, address: Address, code: &[u8]) -> Transfer {
    use Opcode::*;
    let Some(Instruction { opcode, operands }) = decode(code) else { return Transfer::Next };
    let to = |transfer: fn(Address) -> Transfer| {
        let target = operands.iter().find_map(|operand| match *operand {
            Operand::PCOffset(offset) => Some(address.wrapping_add_signed(offset)),
            _ => None,
        });
        let relocated = program.relocated_operand(address..address.saturating_add(4));
        relocated.or(target).map_or(Transfer::Next, transfer)
    };
    match (opcode, operands) {
        (B, _) => to(Transfer::Jump),
        (BL, _) => to(Transfer::Call),
        (Bcc(_) | BCcc(_) | CBZ | CBNZ | TBZ | TBNZ, _) => to(Transfer::Branch),
        (BR | BRAA | BRAB | BRAAZ | BRABZ, _) => Transfer::IndirectJump,
        (BLR | BLRAA | BLRAB | BLRAAZ | BLRABZ, _) => Transfer::IndirectCall,
        (RET | RETAA | RETAB, _) => Transfer::Return,
        (BRK | UDF | HLT, _) => Transfer::End,
        (HINT, _) => Transfer::Padding,
        (_, [_, Operand::RegRegOffset(..), ..]) => Transfer::IndexedLoad,
        _ => Transfer::Next,
    }
}

pub(super) fn step(cpu: &mut Cpu<'_, '_>, address: Address, state: &mut State) -> Flow {
    let Some(bytes) = cpu.program.code_at(address) else { return Flow::Stop };
    // What the decoder does not know, such as SVE, is stepped over.
    let Some(instruction) = decode(bytes) else { return Flow::Next };
    let operand = cpu.program.relocated_operand(address..address.saturating_add(4));
    let relocated = operand.map(Value::Address);
    Step { cpu, state, address, relocated }.run(instruction.opcode, instruction.operands)
}

fn width(operand: Operand) -> u64 {
    match operand {
        Operand::Register(SizeCode::X, _) | Operand::SIMDRegister(SIMDSizeCode::D, _) => 8,
        Operand::SIMDRegister(SIMDSizeCode::Q, _) => 16,
        _ => 4,
    }
}

struct Step<'s, 'a, 'f> {
    cpu: &'s mut Cpu<'a, 'f>,
    state: &'s mut State,
    address: Address,
    /// In an object file, the whole address of which this instruction holds a part.
    relocated: Option<Value>,
}

impl Step<'_, '_, '_> {
    fn run(&mut self, opcode: Opcode, operands: [Operand; 4]) -> Flow {
        use Opcode::*;
        let [first, second, third, _] = operands;
        match opcode {
            B | BR | BRAA | BRAB | BRAAZ | BRABZ => return Flow::Jump(self.read(first)),
            BL | BLR | BLRAA | BLRAB | BLRAAZ | BLRABZ => return Flow::Call(self.read(first)),
            RET | RETAA | RETAB => return Flow::Return,
            BRK | UDF | HLT => return Flow::Stop,
            Bcc(condition) | BCcc(condition) => {
                return self.branch(first, (condition < 2).then_some(condition == 0));
            }
            CBZ | CBNZ => {
                self.state.compared = Some((self.read(first), Value::Number(0)));
                return self.branch(second, Some(opcode == CBZ));
            }
            TBZ | TBNZ => return self.branch(third, None),
            ADR => {
                let value = self.read(second);
                let value = self.cpu.touch(value, Use::Address);
                self.write(first, value);
            }
            ADRP => {
                self.address = self.address.masked(!0xfff);
                let page = self.read(second);
                self.write(first, page);
            }
            ADD => {
                let (base, index) = (self.read(second), self.read(third));
                let sum = self.relocated.unwrap_or_else(|| self.cpu.sum(base, index, 1));
                let sum = self.cpu.touch(sum, Use::Address);
                self.write(first, sum);
            }
            SUB => {
                let difference = match self.read(third) {
                    Value::Number(number) => {
                        self.read(second).offset_by((number as i64).wrapping_neg())
                    }
                    _ => Value::Unknown,
                };
                self.write(first, difference);
            }
            SUBS => {
                self.state.compared = Some((self.read(second), self.read(third)));
                self.write(first, Value::Unknown);
            }
            ORR if matches!(second, Operand::Register(_, SP_OR_ZERO)) => self.copy(first, third),
            MOVZ => self.copy(first, second),
            CSEL => {
                let (a, b) = (self.read(second), self.read(third));
                let value = self.cpu.either(a, b);
                self.write(first, value);
            }
            LDR | LDUR | LDRSW | LDURSW => {
                let width = if matches!(opcode, LDR | LDUR) { width(first) } else { 4 };
                let place = self.place(second);
                let value = self.cpu.load(self.state, place, width);
                self.write(first, value);
            }
            LDP | STP => {
                let (place, width) = (self.place(third), width(first));
                for (register, place) in [(first, place), (second, place.offset_by(width as i64))] {
                    if opcode == LDP {
                        let value = self.cpu.load(self.state, place, width);
                        self.write(register, value);
                    } else {
                        self.store(place, width, register);
                    }
                }
            }
            LDNP | LDPSW | LDXP | LDAXP => {
                self.place(third);
                self.write(first, Value::Unknown);
                self.write(second, Value::Unknown);
            }
            STR | STUR | STLR | STRB | STURB | STRH | STURH => {
                let width = if matches!(opcode, STR | STUR | STLR) { width(first) } else { 1 };
                let place = self.place(second);
                self.store(place, width, first);
            }
            // Signing or authenticating a pointer leaves it the same pointer.
            PACDA | PACDZA | AUTDA | AUTDZA | AUTIA | AUTIZA | XPACD | XPACI | HINT => {}
            CCMP | CCMN | FCMP | FCMPE | FCCMP | FCCMPE => self.state.compared = None,
            _ => {
                if matches!(opcode, ADDS | ANDS | BICS | ADCS | SBCS) {
                    self.state.compared = None;
                }
                self.place(second);
                self.write(first, Value::Unknown);
            }
        }
        Flow::Next
    }

    fn copy(&mut self, to: Operand, from: Operand) {
        let value = self.read(from);
        self.write(to, value);
    }

    fn store(&mut self, place: Value, width: u64, from: Operand) {
        let value = self.read(from);
        self.cpu.store(self.state, place, width, value);
    }

    fn branch(&mut self, target: Operand, if_equal: Option<bool>) -> Flow {
        match self.read(target) {
            Value::Address(target) => Flow::Branch { target, if_equal },
            _ => Flow::Next,
        }
    }

    fn read(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Register(_, SP_OR_ZERO) => Value::Number(0),
            Operand::Register(SizeCode::X, register)
            | Operand::RegisterOrSP(SizeCode::X, register)
            | Operand::RegShift(_, 0, SizeCode::X, register) => {
                self.cpu.register(self.state, register.into())
            }
            Operand::Immediate(number) => Value::Number(number.into()),
            Operand::Imm64(number) => Value::Number(number),
            Operand::ImmShift(number, shift) => Value::Number(u64::from(number) << shift),
            Operand::PCOffset(offset) => {
                self.relocated.unwrap_or(Value::Address(self.address.wrapping_add_signed(offset)))
            }
            _ => Value::Unknown,
        }
    }

    fn write(&mut self, operand: Operand, value: Value) {
        match operand {
            Operand::Register(_, SP_OR_ZERO) => {}
            Operand::Register(size, register) | Operand::RegisterOrSP(size, register) => {
                let whole = size == SizeCode::X || matches!(value, Value::Number(_));
                self.state.registers[usize::from(register)] =
                    if whole { value } else { Value::Unknown };
            }
            _ => {}
        }
    }

    /// The address of a memory operand. Updates its base register where the operand says to.
    fn place(&mut self, operand: Operand) -> Value {
        let (register, before, after) = match operand {
            Operand::RegPreIndex(register, offset, update) => {
                (register, offset, update.then_some(offset))
            }
            Operand::RegPostIndex(register, offset) => (register, 0, Some(offset)),
            Operand::PCOffset(_) => {
                let place = self.read(operand);
                return self.cpu.touch(place, Use::Access);
            }
            Operand::RegRegOffset(base, index, _, _, shift) if self.cpu.provenance.is_some() => {
                let base = self.cpu.register(self.state, base.into());
                // Only the origin of the index matters, so its width is ignored.
                let index = self.read(Operand::Register(SizeCode::X, index));
                return self.cpu.sum(base, index, 1 << shift.min(4));
            }
            _ => return Value::Unknown,
        };
        let base = self.cpu.register(self.state, register.into());
        let place = self.relocated.unwrap_or(base.offset_by(before.into()));
        self.state.registers[usize::from(register)] = base.offset_by(after.unwrap_or(0).into());
        self.cpu.touch(place, Use::Access)
    }
}
