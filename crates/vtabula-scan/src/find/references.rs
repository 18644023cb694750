//! What code and data refer to. That tells where one unnamed constant ends and the next begins.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::functions::is_function;
use crate::code::{Program, Reference, Run, Sweep, Use, in_parallel};
use crate::image::{Architecture, Format, Image, SectionKind};
use crate::model::Address;

/// How many bytes of code may lie between computing a slot's address and reading the slot.
const READ_WITHIN: u64 = 12;

#[derive(Default)]
pub(super) struct References {
    /// The constants whose address is taken, in order. A call through a slot takes no address.
    pub starts: Vec<Address>,
    /// The constants that code reads where they lie.
    reads: FxHashSet<Address>,
    /// The named functions that code calls, jumps to or takes the address of.
    pub used_functions: FxHashSet<Address>,
    /// In a Windows file, the functions whose address code takes.
    pub taken_functions: FxHashSet<Address>,
}

/// Which references are needed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    All,
    /// Those into runs of pointers to functions, which most code need not be decoded for.
    IntoTables,
}

impl References {
    pub fn find(image: &Image<'_>, extent: Extent) -> Self {
        let program = Program::new(image, &[]);
        let mut runs = program.code_runs();
        if extent == Extent::IntoTables && program.has_whole_addresses() {
            let sieve = Sieve::new(&program);
            runs.retain(|(run, _)| sieve.may_refer(run));
        }
        let mut found = Self::default();
        for part in in_parallel(&runs, |runs| Self::of_code(&program, runs, extent)) {
            found.starts.extend(part.starts);
            found.reads.extend(part.reads);
            found.used_functions.extend(part.used_functions);
            found.taken_functions.extend(part.taken_functions);
        }
        for section in image.sections() {
            if !matches!(section.kind, SectionKind::Metadata | SectionKind::Code) {
                let pointers = image.pointers_in(section.range.clone());
                found.starts.extend(pointers.filter_map(|(_, pointer)| pointer.address));
            }
        }

        let markers = image.symbols().iter().filter(|symbol| symbol.is_type_marker());
        let markers: FxHashSet<Address> = markers.filter_map(|symbol| symbol.address).collect();
        found.starts.retain(|at| image.is_in(SectionKind::Constant, *at) && !markers.contains(at));
        found.starts.sort_unstable();
        found.starts.dedup();
        found
    }

    fn of_code(program: &Program<'_, '_>, runs: &[Run], extent: Extent) -> Self {
        let (mut found, mut sweep) = (Self::default(), Sweep::strict(program));
        for (run, is_function) in runs {
            found.add(program.image, sweep.run(run, *is_function), extent);
        }
        found
    }

    /// Adds the references of one run of code.
    fn add(&mut self, image: &Image<'_>, all: &[Reference], extent: Extent) {
        let holds_function = |at| image.pointer_at(at).is_some_and(|to| is_function(image, to));
        for (index, &Reference { from, to, kind }) in all.iter().enumerate() {
            // AArch64 computes the address of a slot in order to read it at once.
            let is_only_read = || {
                let mut next = all[index + 1..]
                    .iter()
                    .take_while(|it| it.from.wrapping_distance(from) <= READ_WITHIN);
                image.architecture == Architecture::Aarch64
                    && next.any(|it| it.kind == Use::Access && it.to == to)
                    && holds_function(to)
                    && holds_function(to.wrapping_sub(image.pointer_size()))
            };
            match kind {
                Use::Call | Use::Jump => {}
                Use::Address
                    if image.format == Format::Pe && image.is_in(SectionKind::Code, to) =>
                {
                    self.taken_functions.insert(to);
                }
                _ if !image.is_in(SectionKind::Constant, to) => {}
                Use::Access => {
                    self.reads.insert(to);
                }
                Use::Address if is_only_read() => {}
                Use::Address => self.starts.push(to),
            }
        }
        if extent == Extent::All && !image.stripped {
            let code = all.iter().map(|it| it.to).filter(|&at| image.is_in(SectionKind::Code, at));
            self.used_functions.extend(code);
        }
    }

    /// The first start past `address`.
    pub fn start_after(&self, address: Address) -> Address {
        let next = self.starts.partition_point(|&start| start <= address);
        self.starts.get(next).copied().unwrap_or(Address::MAX)
    }

    /// Whether code reads what is at `place`, which may then be a constant of its own.
    pub fn is_read(&self, place: Address) -> bool {
        self.reads.contains(&place)
    }
}

/// How many places in the code are tested at once, without a branch.
const BLOCK: usize = 64;

/// Picks the x86-64 code that is worth decoding: that in which any four bytes, as a distance or as
/// an address, absolute or from the image's base, lead into a run of pointers to functions.
struct Sieve<'p, 'a, 'f> {
    program: &'p Program<'a, 'f>,
    /// From the first to the last pointer among the constants.
    span: Range<Address>,
}

impl<'p, 'a, 'f> Sieve<'p, 'a, 'f> {
    fn new(program: &'p Program<'a, 'f>) -> Self {
        let places = || program.image.pointers_of(SectionKind::Constant).map(|(place, _)| place);
        let (first, last) = places().next().zip(places().last()).unwrap_or_default();
        Self { program, span: first..last + 3 * program.word }
    }

    fn may_refer(&self, run: &Range<Address>) -> bool {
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
