//! What only a 64-bit Windows function's unwind data refers to: the further parts of the function,
//! and the funclets that run its destructors, `catch` blocks, `__except` filters and `__finally`
//! blocks. A linker drops them with it.

use crate::Image;
use crate::image::{Architecture, SectionKind, pdata, signed};
use crate::model::Address;

/// The flags of x64's `UNWIND_INFO` for a function with a handler.
const HAS_HANDLER: u8 = 0b011;
/// The versions of the `FuncInfo` that `__CxxFrameHandler3` reads.
const FUNC_INFO_MAGIC: std::ops::RangeInclusive<u32> = 0x1993_0520..=0x1993_0522;

/// Each function with a piece of code that its unwind data keeps alive.
pub(super) fn links(image: &Image<'_>) -> Vec<(Address, Address)> {
    let mut links = Vec::new();
    // Funclets can share their parent's data, which then is read for the parent alone.
    let mut seen = rustc_hash::FxHashSet::default();
    // Records can overlap, and so describe far more than the file could honestly hold.
    let mut allowance = image.sections().iter().map(|section| section.data.len()).sum();
    for entry in &image.unwind_entries {
        let (function, Some(record)) = (entry.code.start, entry.record) else { continue };
        let mut reader = Reader { image, allowance: &mut allowance, at: record };
        if let Some(parent) = pdata::parent(image, record) {
            links.push((parent, function));
            continue;
        }
        let Some(data) = reader.handler_data() else { continue };
        let mut funclets = Vec::new();
        if reader.scope_table(&mut funclets).is_none() {
            funclets.clear();
            reader.at = data;
            let Some(func_info) = reader.address().filter(|&it| seen.insert(it)) else { continue };
            reader.at = func_info;
            if reader.func_info(&mut funclets).is_none() {
                continue;
            }
        }
        if funclets.iter().all(|&funclet| image.is_in(SectionKind::Code, funclet)) {
            links.extend(funclets.into_iter().map(|funclet| (function, funclet)));
        }
    }
    links
}

struct Reader<'r, 'a> {
    image: &'r Image<'a>,
    allowance: &'r mut usize,
    at: Address,
}

impl Reader<'_, '_> {
    fn byte(&mut self) -> Option<u8> {
        *self.allowance = self.allowance.checked_sub(1)?;
        let byte = *self.image.bytes_from(self.at).first()?;
        self.at += 1;
        Some(byte)
    }

    fn word(&mut self) -> Option<u32> {
        *self.allowance = self.allowance.checked_sub(1)?;
        let word = signed(self.image.bytes_from(self.at), 4)?;
        self.at += 4;
        Some(word as u32)
    }

    fn address(&mut self) -> Option<Address> {
        Some(self.image.base.wrapping_add(self.word()?.into()))
    }

    fn skip_words(&mut self, count: u32) {
        self.at = self.at.wrapping_add(4 * u64::from(count));
    }

    /// Runs `read` at the address that comes next.
    fn follow(&mut self, read: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let target = self.address()?;
        let back = std::mem::replace(&mut self.at, target);
        read(self)?;
        self.at = back;
        Some(())
    }

    /// A number whose trailing one bits say how many more bytes it has.
    fn compressed(&mut self) -> Option<u32> {
        let first = self.byte()?;
        let more = first.trailing_ones();
        if more >= 4 {
            return self.word();
        }
        let mut number = u32::from(first);
        for index in 1..=more {
            number |= u32::from(self.byte()?) << (8 * index);
        }
        Some(number >> (more + 1))
    }

    /// Reads an unwind record up to its handler's data, and returns the address of that.
    fn handler_data(&mut self) -> Option<Address> {
        let header = self.word()?;
        if self.image.architecture == Architecture::X86_64 {
            let [version_and_flags, _, codes, _] = header.to_le_bytes();
            self.skip_words(u32::from(codes).div_ceil(2));
            if version_and_flags >> 3 & HAS_HANDLER == 0 {
                return None;
            }
        } else {
            let (has_handler, has_one_epilogue) = (header >> 20 & 1 != 0, header >> 21 & 1 != 0);
            let (mut epilogues, mut code_words) = (header >> 22 & 31, header >> 27);
            if (epilogues, code_words) == (0, 0) {
                let extension = self.word()?;
                epilogues = extension & 0xffff;
                code_words = extension >> 16 & 0xff;
            }
            self.skip_words(code_words + if has_one_epilogue { 0 } else { epilogues });
            if !has_handler {
                return None;
            }
        }
        self.skip_words(1);
        Some(self.at)
    }

    /// The data of `__C_specific_handler`: the code of each `__try`, with its filter or
    /// `__finally`. `None` if the data is of another kind.
    fn scope_table(&mut self, funclets: &mut Vec<Address>) -> Option<()> {
        /// Stands in for a filter that accepts every exception.
        const EXECUTE_HANDLER: u64 = 1;

        let scopes = self.word()?;
        for _ in 0..scopes {
            let (start, end, funclet) = (self.address()?, self.address()?, self.address()?);
            self.skip_words(1);
            let is_code = |address| self.image.is_in(SectionKind::Code, address);
            if start >= end || !is_code(start) || !is_code(end - 1) {
                return None;
            }
            if funclet.wrapping_distance(self.image.base) > EXECUTE_HANDLER {
                funclets.push(funclet);
            }
        }
        Some(())
    }

    fn func_info(&mut self, funclets: &mut Vec<Address>) -> Option<()> {
        let start = self.at;
        if !FUNC_INFO_MAGIC.contains(&(self.word()? & 0x1fff_ffff)) {
            self.at = start;
            return self.compressed_func_info(funclets);
        }
        let states = self.word()?;
        self.follow(|map| {
            (0..states).try_for_each(|_| {
                map.skip_words(1);
                funclets.extend(Some(map.address()?).filter(|&action| action != map.image.base));
                Some(())
            })
        })?;
        let try_blocks = self.word()?;
        self.follow(|map| {
            (0..try_blocks).try_for_each(|_| {
                map.skip_words(3);
                let catches = map.word()?;
                map.follow(|handlers| {
                    (0..catches).try_for_each(|_| {
                        handlers.skip_words(3);
                        funclets.push(handlers.address()?);
                        handlers.skip_words(1);
                        Some(())
                    })
                })
            })
        })
    }

    /// The form that `__CxxFrameHandler4` reads.
    fn compressed_func_info(&mut self, funclets: &mut Vec<Address>) -> Option<()> {
        let header = self.byte()?;
        let [has_flags, has_unwind_map, has_try_blocks] = [4, 8, 16].map(|bit| header & bit != 0);
        if has_flags {
            self.compressed()?;
        }
        if has_unwind_map {
            self.follow(|map| {
                (0..map.compressed()?).try_for_each(|_| map.compressed_action(funclets))
            })?;
        }
        if has_try_blocks {
            self.follow(|map| {
                (0..map.compressed()?).try_for_each(|_| {
                    (0..3).try_for_each(|_| map.compressed().map(drop))?;
                    map.follow(|all| {
                        (0..all.compressed()?).try_for_each(|_| all.compressed_catch(funclets))
                    })
                })
            })?;
        }
        Some(())
    }

    /// Nothing, a destructor and the place of its object, or a funclet.
    fn compressed_action(&mut self, funclets: &mut Vec<Address>) -> Option<()> {
        let kind = self.compressed()? & 3;
        if kind != 0 {
            funclets.push(self.address()?);
        }
        if matches!(kind, 1 | 2) {
            self.compressed()?;
        }
        Some(())
    }

    fn compressed_catch(&mut self, funclets: &mut Vec<Address>) -> Option<()> {
        let header = self.byte()?;
        let [has_adjectives, has_type, has_object, continues_at_address] =
            [1, 2, 4, 8].map(|bit| header & bit != 0);
        if has_adjectives {
            self.compressed()?;
        }
        self.skip_words(has_type.into());
        if has_object {
            self.compressed()?;
        }
        funclets.push(self.address()?);
        for _ in 0..header >> 4 & 3 {
            if continues_at_address {
                self.word()?;
            } else {
                self.compressed()?;
            }
        }
        Some(())
    }
}
