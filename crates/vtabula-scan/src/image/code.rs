//! The few fixed instruction sequences that linkers and compilers put in front of a function.

use super::{Architecture, Format, Image, Pointer, signed};
use crate::model::Address;

/// An AArch64 instruction.
#[derive(Clone, Copy)]
struct Arm(u32);

impl Arm {
    const BTI_C: u32 = 0xd503_245f;

    fn all(code: &[u8]) -> impl Iterator<Item = Self> {
        code.chunks_exact(4).map(|bytes| Self(signed(bytes, 4).unwrap_or(0) as u32))
    }

    fn destination(self) -> usize {
        (self.0 & 31) as usize
    }

    fn source(self) -> usize {
        (self.0 >> 5 & 31) as usize
    }

    fn immediate(self) -> u64 {
        (self.0 >> 10 & 0xfff).into()
    }

    fn pc_offset(self) -> i64 {
        (i64::from((self.0 << 8) as i32 >> 13) << 2) | i64::from(self.0 >> 29 & 3)
    }

    /// The page that an `adrp` at `pc` computes.
    fn adrp(self, pc: Address) -> Option<Address> {
        (self.0 & 0x9f00_0000 == 0x9000_0000)
            .then(|| pc.masked(!0xfff).wrapping_add_signed(self.pc_offset() << 12))
    }

    fn sub(self) -> Option<u64> {
        (self.0 & 0xffc0_0000 == 0xd100_0000).then(|| self.immediate())
    }

    /// The offset of a 64-bit `ldr`.
    fn ldr(self) -> Option<u64> {
        (self.0 & 0xffc0_0000 == 0xf940_0000).then(|| self.immediate() * 8)
    }

    /// Whether it is a `br`, or one that authenticates its target.
    fn is_br(self) -> bool {
        self.0 & 0xfeff_f000 == 0xd61f_0000
    }

    /// Where a `b` at `pc` leads.
    fn branch(self, pc: Address) -> Option<Address> {
        (self.0 >> 26 == 0b101).then(|| pc.wrapping_add_signed(((self.0 << 6) as i32 >> 4).into()))
    }
}

impl<'a> Image<'a> {
    /// The address and code of the function at `address`, past any landing pad for indirect calls.
    fn past_landing_pad(&self, address: Address) -> (Address, &'a [u8]) {
        let code = self.bytes_from(address);
        let has_pad = match self.architecture {
            Architecture::Aarch64 => code.starts_with(&Arm::BTI_C.to_le_bytes()),
            _ => matches!(code, [0xf3, 0x0f, 0x1e, 0xfa | 0xfb, ..]),
        };
        if has_pad { (address + 4, &code[4..]) } else { (address, code) }
    }

    /// Where the PLT entry, Mach-O stub or PE import thunk at `address` leads.
    pub(crate) fn stub_target(&self, address: Address) -> Option<Pointer<'_>> {
        let section = self.section_at(address)?.name;
        let is_stub_section = section.contains("plt") && !section.starts_with(".text")
            || section.ends_with("stubs")
            || section == "__symbol_stub";
        if !self.is_linked() || !is_stub_section && self.format != Format::Pe {
            return None;
        }
        let target = self.pointer_at(self.jump_slot(address)?)?;
        // PE keeps its thunks among the functions, and those may jump through variables too.
        (is_stub_section || target.address.is_none()).then_some(target)
    }

    /// The address of the pointer that the code at `address` jumps through.
    pub(crate) fn jump_slot(&self, address: Address) -> Option<Address> {
        let (pc, code) = self.past_landing_pad(address);
        if self.architecture == Architecture::Aarch64 {
            let mut code = Arm::all(code);
            let slot = code.next()?.adrp(pc)?.wrapping_add(code.next()?.ldr()?);
            // An `add` and an authentication may come first.
            return code.take(3).any(Arm::is_br).then_some(slot);
        }
        let (end, code) = code.strip_prefix(&[0xf2]).map_or((pc + 6, code), |rest| (pc + 7, rest));
        let (origin, operand) = match (self.architecture, code) {
            (Architecture::X86_64, [0xff, 0x25, operand @ ..]) => (end, operand),
            (Architecture::X86, [0xff, 0x25, operand @ ..]) => (Address::NULL, operand),
            (Architecture::X86, [0xff, 0xa3, operand @ ..]) => (self.got_base?, operand),
            _ => return None,
        };
        Some(Address(self.wrap(origin.wrapping_add_signed(signed(operand, 4)?).0)))
    }

    /// Where the code at `address` goes, if it starts with a direct jump.
    pub(crate) fn jump_target(&self, address: Address) -> Option<Address> {
        match (self.architecture, self.bytes_from(address)) {
            (Architecture::Aarch64, code) => Arm::all(code).next()?.branch(address),
            (_, [0xe9, operand @ ..]) => {
                Some((address + 5).wrapping_add_signed(signed(operand, 4)?))
            }
            (_, &[0xeb, operand, ..]) => {
                Some((address + 2).wrapping_add_signed((operand as i8).into()))
            }
            _ => None,
        }
    }

    /// The amount and the destination, if the code at `address` adds to `this` and then jumps.
    pub(crate) fn adjusting_jump(&self, address: Address) -> Option<(i64, Address)> {
        let (pc, code) = self.past_landing_pad(address);
        let (amount, length) = match self.architecture {
            Architecture::Aarch64 => {
                let first = Arm::all(code).next()?;
                if first.source() != 0 || first.destination() != 0 {
                    return None;
                }
                (-(first.sub()? as i64), 4)
            }
            _ => self.x86_adjustment(code)?,
        };
        Some((amount, self.jump_target(pc + length)?))
    }

    /// The amount and the instruction's length, if `code` starts by adding a constant to `this`.
    fn x86_adjustment(&self, code: &[u8]) -> Option<(i64, u64)> {
        const REX_W: &[u8] = &[0x48];
        const WITH_IMMEDIATE_8: u8 = 0x83;
        const WITH_IMMEDIATE_32: u8 = 0x81;
        /// The bits that turn the ModRM byte of an `add` into that of a `sub`.
        const SUB: u8 = 0x28;

        // `this` is in rcx or ecx on Windows, in rdi on 64-bit Unix, and at `[esp + 4]` on 32-bit
        // Unix.
        let (prefix, modrm_of_add, addressing): (&[u8], u8, &[u8]) =
            match (self.architecture, self.format) {
                (Architecture::X86_64, Format::Pe) => (REX_W, 0xc1, &[]),
                (Architecture::X86_64, _) => (REX_W, 0xc7, &[]),
                (_, Format::Pe) => (&[], 0xc1, &[]),
                _ => (&[], 0x44, &[0x24, 0x04]),
            };
        let [opcode, modrm, rest @ ..] = code.strip_prefix(prefix)? else { return None };
        let immediate = rest.strip_prefix(addressing)?;
        let (value, width) = match *opcode {
            WITH_IMMEDIATE_8 => ((*immediate.first()? as i8).into(), 1),
            WITH_IMMEDIATE_32 => (signed(immediate, 4)?, 4),
            _ => return None,
        };
        let length = (code.len() - immediate.len() + width) as u64;
        match modrm ^ modrm_of_add {
            0 => Some((value, length)),
            SUB => Some((-value, length)),
            _ => None,
        }
    }
}
