//! Tells quickly which code cannot refer into a table, and so need not be decoded.

use std::ops::Range;

use super::functions::is_function;
use crate::code::Program;
use crate::image::{Format, SectionKind};
use crate::model::Address;

/// How many places in the code are tested at once, without a branch.
const BLOCK: usize = 64;

/// Picks the x86-64 code that is worth decoding: that in which any four bytes, as a distance or as
/// an address, absolute or from the image's base, lead into a run of pointers to functions.
pub(super) struct CodeFilter<'p, 'a, 'f> {
    program: &'p Program<'a, 'f>,
    /// From the first to the last pointer among the constants.
    span: Range<Address>,
}

impl<'p, 'a, 'f> CodeFilter<'p, 'a, 'f> {
    pub fn new(program: &'p Program<'a, 'f>) -> Self {
        let places = || program.image.pointers_of(SectionKind::Constant).map(|(place, _)| place);
        let (first, last) = places().next().zip(places().last()).unwrap_or_default();
        Self { program, span: first..last + 3 * program.word }
    }

    pub fn may_refer(&self, run: &Range<Address>) -> bool {
        let image = self.program.image;
        self.has_operand::<1>(run, run.start + 4)
            || image.format == Format::Pe
                && (self.has_operand::<0>(run, image.base) || self.may_take_function(run))
            || self.program.has_absolute_operands && self.has_operand::<0>(run, Address::NULL)
    }

    /// Whether the code has the bytes of a `lea` that counts from itself and leads to code.
    fn may_take_function(&self, run: &Range<Address>) -> bool {
        const LEA: u8 = 0x8d;
        let code = self.program.code_in(run);
        memchr::memchr_iter(LEA, code).any(|at| {
            let Some(&[_, operands, a, b, c, d]) = code[at..].first_chunk() else { return false };
            let end = run.start + at as u64 + 6;
            let target = end.wrapping_add_signed(i32::from_le_bytes([a, b, c, d]).into());
            operands & 0b1100_0111 == 0b101 && self.program.code_at(target).is_some()
        })
    }

    /// An operand counts from `origin`, plus `STEP` times its place in `run`.
    fn has_operand<const STEP: u32>(&self, run: &Range<Address>, origin: Address) -> bool {
        // The last block may reach into the code that follows.
        let code = self.program.code_at(run.start).unwrap_or_default();
        let run_length = self.program.code_in(run).len();
        let length = u32::try_from(self.span.end - self.span.start).unwrap_or(u32::MAX);
        let origin = origin.wrapping_distance(self.span.start) as u32;
        let into_span = |bytes: [u8; 4], place: usize| {
            u32::from_le_bytes(bytes).wrapping_add(origin).wrapping_add(STEP * place as u32)
        };
        // Whole words at each of the four alignments are what the compiler vectorizes.
        let is_worth_a_look = |block: &[u8; BLOCK + 3], start: usize| {
            let mut any = false;
            for alignment in 0..4 {
                let (words, _) = block[alignment..alignment + BLOCK].as_chunks::<4>();
                for (index, &word) in words.iter().enumerate() {
                    any |= into_span(word, start + alignment + 4 * index) < length;
                }
            }
            any
        };
        let is_operand = |place: usize| {
            let offset = code[place..].first_chunk().map(|&bytes| into_span(bytes, place));
            offset.is_some_and(|it| it < length && self.is_in_run(self.span.start + u64::from(it)))
        };
        (0..run_length).step_by(BLOCK).any(|start| {
            code[start..].first_chunk().is_none_or(|block| is_worth_a_look(block, start))
                && (start..run_length.min(start + BLOCK)).any(is_operand)
        })
    }

    /// Whether a slot could be at `address`, and another before it.
    fn is_in_run(&self, address: Address) -> bool {
        let (image, word) = (self.program.image, self.program.word);
        let may_be_slot = |place| match image.pointer_at(place) {
            Some(pointer) => is_function(image, pointer),
            None => image.word_at(place) == Some(0),
        };
        address.is_multiple_of(word)
            && may_be_slot(address)
            && may_be_slot(address.wrapping_sub(word))
    }
}
