//! Which constants have their address taken. That tells where one unnamed constant ends and the
//! next begins.
//!
//! Code is searched for the few instruction forms that compute an address, which is many times
//! faster than decoding all of it. A chance match must also land in a constant section to count.

use super::code::Arm;
use super::{Architecture, Image, Section, SectionKind, signed};

pub(super) fn find(image: &Image<'_>) -> Vec<u64> {
    let constants = || image.sections_of(SectionKind::Constant);
    let (Some(first), Some(last)) = (constants().next(), constants().last()) else {
        return Vec::new();
    };
    let span = first.range.start..last.range.end;
    let mut found = Vec::new();
    visit(image, |_, address| {
        if span.contains(&address) && image.is_in(SectionKind::Constant, address) {
            found.push(address);
        }
    });
    found.sort_unstable();
    found.dedup();
    found
}

/// Calls `note` with each address that data holds or code computes, after where it does so.
fn visit(image: &Image<'_>, mut note: impl FnMut(u64, u64)) {
    for section in image.sections().iter().filter(|s| s.kind != SectionKind::Metadata) {
        for (place, pointer) in image.pointers_in(section.range.clone()) {
            pointer.address.into_iter().for_each(|address| note(place, address));
        }
        if section.kind != SectionKind::Code || !image.is_linked() {
            continue;
        }
        let note = &mut |address| note(section.range.start, address);
        if image.architecture == Architecture::Aarch64 {
            arm_addresses(section, note);
        } else {
            x86_lea(image, section, note);
            if image.fixed_address {
                x86_immediates(section, note);
            }
        }
    }
}

impl Image<'_> {
    /// Calls `note` with a place and an address for each reference of any kind, direct calls and
    /// jumps included. The place of an instruction is only known to be in its section.
    pub(crate) fn visit_uses(&self, mut note: impl FnMut(u64, u64)) {
        visit(self, &mut note);
        for section in self.sections_of(SectionKind::Code).filter(|_| self.is_linked()) {
            let (start, code) = (section.range.start, section.data);
            if self.architecture == Architecture::Aarch64 {
                let instructions = Arm::all(code).zip((start..).step_by(4));
                let targets = instructions.filter_map(|(instruction, pc)| instruction.call(pc));
                targets.for_each(|target| note(start, target));
                continue;
            }
            for at in memchr::memchr2_iter(0xe8, 0xe9, code) {
                let distance = signed(&code[at + 1..], 4).unwrap_or(0);
                note(start, (start + at as u64 + 5).wrapping_add_signed(distance));
            }
        }
    }
}

/// `lea reg, [rip + x]`, and on 32-bit x86 `lea reg, [got + x]`.
fn x86_lea(image: &Image<'_>, section: &Section<'_>, note: &mut impl FnMut(u64)) {
    let code = section.data;
    for at in memchr::memchr_iter(0x8d, code) {
        let Some([modrm, operand @ ..]) = code.get(at + 1..at + 6) else { continue };
        let origin = match (image.architecture, image.got_base) {
            (Architecture::X86_64, _)
                if modrm & 0xc7 == 5 && at > 0 && code[at - 1] & 0xfb == 0x48 =>
            {
                section.range.start + at as u64 + 6
            }
            (Architecture::X86, Some(got)) if modrm >> 6 == 2 && modrm & 7 != 4 => got,
            _ => continue,
        };
        note(image.wrap(origin.wrapping_add_signed(signed(operand, 4).unwrap_or(0))));
    }
}

/// The absolute addresses in `mov`, `push` and indexed operands.
fn x86_immediates(section: &Section<'_>, note: &mut impl FnMut(u64)) {
    for window in section.data.windows(11) {
        let (before, operand) = window.split_at(7);
        let is_operand = matches!(before[6], 0x68 | 0xb8..=0xbf)
            || (before[5] & 0xc7 == 4 && before[6] & 7 == 5)
            // A store, whose destination takes one, two, three, five or six bytes.
            || [5, 4, 3, 1, 0].iter().any(|&at| before[at] == 0xc7 && before[at + 1] & 0x38 == 0);
        if is_operand {
            note((signed(operand, 4).unwrap_or(0) as u32).into());
        }
    }
}

/// `adr`, and `adrp` followed by `add`.
fn arm_addresses(section: &Section<'_>, note: &mut impl FnMut(u64)) {
    let mut pages = [None; 32];
    for (instruction, pc) in Arm::all(section.data).zip((section.range.start..).step_by(4)) {
        if let Some(page) = instruction.adrp(pc) {
            pages[instruction.destination()] = Some(page);
        } else if let Some(address) = instruction.adr(pc) {
            note(address);
        } else if let Some(offset) = instruction.add()
            && let Some(page) = pages[instruction.source()]
        {
            note(page + offset);
            // Compilers nearly always complete an address in place, and then the page is gone.
            pages[instruction.destination()] = None;
        }
    }
}
