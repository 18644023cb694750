//! Puts a chunk's calls into groups of one type each, with no branch that depends on a call's type.
//!
//! Each function here writes every call's number to `order` once, group by group and rising within
//! each, and records where the groups end. Unsafe code relies on that.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ops::Range;

use super::chunk::CHUNK;
use super::type_index::MAX_TYPES;

/// A vector store may reach this far past the last number.
pub(super) const ROOM: usize = CHUNK + 32;

pub(super) type Numbers = [MaybeUninit<u16>; ROOM];

/// The most runs whose positions take the place of sorting.
pub(super) const MAX_RUNS: usize = 32;

/// Calls that come in this few stretches of one type need no sorting.
const FEW_STRETCHES: usize = 8;

/// Where each group ends in the order.
pub(super) struct Ends {
    ends: [u16; MAX_TYPES],
    len: usize,
}

impl Ends {
    #[inline(always)]
    pub fn new() -> Self {
        Self { ends: [0; MAX_TYPES], len: 0 }
    }

    #[inline(always)]
    fn push(&mut self, end: usize) {
        self.ends[self.len] = end as u16;
        self.len += 1;
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.ends[..self.len].iter().map(|&end| end.into())
    }
}

/// Groups the calls on the elements at `indices`, from each run's rising `positions`. `cursors` says
/// how many of those come before `indices`, and is moved past them.
pub(super) fn by_positions(
    positions: &[Vec<u32>],
    cursors: &mut [u32; MAX_RUNS],
    indices: Range<usize>,
    order: &mut Numbers,
    ends: &mut Ends,
) {
    const STEP: usize = 16;
    let is_before_end = |position: &u32| (*position as usize) < indices.end;
    let mut len = 0;
    for (positions, cursor) in positions.iter().zip(cursors) {
        let rest = &positions[*cursor as usize..];
        let steps = rest.chunks_exact(STEP).take_while(|step| is_before_end(&step[STEP - 1]));
        let whole = steps.count() * STEP;
        let count = whole + rest[whole..].iter().take(STEP).filter(|it| is_before_end(it)).count();
        for (place, position) in order[len..len + count].iter_mut().zip(rest) {
            place.write((position - indices.start as u32) as u16);
        }
        *cursor += count as u32;
        len += count;
        ends.push(len);
    }
    assert_eq!(len, indices.len(), "each position is in one run");
}

/// Groups calls by the ids of their types, which are from 1 to `types`.
pub(super) fn by_ids(ids: &[u8], types: usize, order: &mut Numbers, ends: &mut Ends) {
    if by_stretches(ids, order, ends) || avx512::by_selection(ids, types, order, ends) {
        return;
    }
    by_counting(ids, types, order, ends);
}

/// Leaves the calls in their order, if their types change only a few times.
fn by_stretches(ids: &[u8], order: &mut Numbers, ends: &mut Ends) -> bool {
    let mut end = 0;
    while end < ids.len() {
        if ends.len == FEW_STRETCHES {
            ends.len = 0;
            return false;
        }
        end += stretch_len(&ids[end..]);
        ends.push(end);
    }
    for (place, number) in order.iter_mut().zip(0..ids.len() as u16) {
        place.write(number);
    }
    true
}

/// How many ids equal the first, which there must be.
fn stretch_len(ids: &[u8]) -> usize {
    const BLOCK: usize = 16;
    let whole =
        ids.chunks_exact(BLOCK).take_while(|block| *block == [ids[0]; BLOCK]).count() * BLOCK;
    whole + ids[whole..].iter().take_while(|&&id| id == ids[0]).count()
}

/// A counting sort. Raising one count twice in a row has to wait for memory, so it works on four
/// quarters of the calls at once, each with counts of its own.
fn by_counting(ids: &[u8], types: usize, order: &mut Numbers, ends: &mut Ends) {
    const LANES: usize = 4;

    /// Visits each call with its lane. The last lane also has the calls that are left over.
    #[inline(always)]
    fn for_each_call(ids: &[u8], mut visit: impl FnMut(usize, usize, usize)) {
        let quarter = ids.len() / LANES;
        let lanes: [&[u8]; LANES] = core::array::from_fn(|lane| &ids[lane * quarter..][..quarter]);
        for index in 0..quarter {
            for (lane, id) in lanes.map(|ids| ids[index]).into_iter().enumerate() {
                visit(lane, lane * quarter + index, id.into());
            }
        }
        for (number, &id) in ids.iter().enumerate().skip(LANES * quarter) {
            visit(LANES - 1, number, id.into());
        }
    }

    let mut counts = [[0u16; MAX_TYPES + 1]; LANES];
    for_each_call(ids, |lane, _, id| counts[lane][id] += 1);
    // Each count turns into the next place for that lane and type.
    let (mut places, mut len) = (counts, 0);
    for id in 1..=types {
        for lane in &mut places {
            (lane[id], len) = (len, len + lane[id]);
        }
        ends.push(len.into());
    }
    for_each_call(ids, |lane, number, id| {
        order[usize::from(places[lane][id]) % CHUNK].write(number as u16);
        places[lane][id] += 1;
    });
}

#[rustversion::since(1.89)]
#[cfg(all(feature = "std", target_arch = "x86_64"))]
#[allow(clippy::incompatible_msrv, reason = "older compilers get the module below")]
mod avx512 {
    use core::arch::x86_64::{
        _mm512_add_epi16, _mm512_loadu_epi16, _mm512_mask_cmpeq_epi8_mask,
        _mm512_maskz_compress_epi16, _mm512_maskz_loadu_epi8, _mm512_set1_epi8, _mm512_set1_epi16,
        _mm512_storeu_epi16,
    };

    use super::{CHUNK, Ends, Numbers};
    use crate::batch::InstructionSet;

    /// With more types than this, counting is faster.
    const MAX_TYPES: usize = 32;

    /// Picks out each type's calls, 64 at a time, if the processor can.
    pub fn by_selection(ids: &[u8], types: usize, order: &mut Numbers, ends: &mut Ends) -> bool {
        let is_baseline = cfg!(all(target_feature = "avx512vbmi2", target_feature = "popcnt"));
        let applies = types <= MAX_TYPES
            && (is_baseline || InstructionSet::current() == InstructionSet::Avx512);
        if applies {
            // SAFETY: the build or that set has these features.
            unsafe { select(ids, types, order, ends) };
        }
        applies
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,popcnt")]
    fn select(ids: &[u8], types: usize, order: &mut Numbers, ends: &mut Ends) {
        assert!(ids.len() <= CHUNK);
        let first_numbers: [i16; 32] = core::array::from_fn(|number| number as i16);
        let mut len = 0;
        for id in 1..=types {
            let wanted = _mm512_set1_epi8(id as i8);
            // SAFETY: the array is one vector long.
            let mut numbers = unsafe { _mm512_loadu_epi16(first_numbers.as_ptr()) };
            let mut select_from = |block: &[u8], present: u64| {
                // SAFETY: the mask covers only the bytes of the block.
                let block = unsafe { _mm512_maskz_loadu_epi8(present, block.as_ptr().cast()) };
                let matches = _mm512_mask_cmpeq_epi8_mask(present, block, wanted);
                for half in [matches as u32, (matches >> 32) as u32] {
                    let selected = _mm512_maskz_compress_epi16(half, numbers);
                    // SAFETY: each call is selected once, so `len` is at most `CHUNK`, and the order
                    // has room for a vector more.
                    unsafe { _mm512_storeu_epi16(order.as_mut_ptr().add(len).cast(), selected) };
                    len += half.count_ones() as usize;
                    numbers = _mm512_add_epi16(numbers, _mm512_set1_epi16(32));
                }
            };
            let (blocks, rest) = ids.as_chunks::<64>();
            for block in blocks {
                select_from(block, u64::MAX);
            }
            if !rest.is_empty() {
                select_from(rest, (1 << rest.len()) - 1);
            }
            ends.push(len);
        }
    }
}

#[rustversion::attr(since(1.89), cfg(not(all(feature = "std", target_arch = "x86_64"))))]
mod avx512 {
    use super::{Ends, Numbers};

    pub fn by_selection(_: &[u8], _: usize, _: &mut Numbers, _: &mut Ends) -> bool {
        false
    }
}
