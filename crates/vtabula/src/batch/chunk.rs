//! Sorts about a thousand calls by their elements' types, and gives each type's to its loop.
//!
//! Nothing here is generic, so it is compiled once for all methods.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ops::Range;
use core::ptr::NonNull;
use core::slice;

use super::loops::{Scattered, ScatteredLoop};
use super::type_index::{MAX_TYPES, TypeIndex};

/// The most calls in a chunk. Bare metal has little stack.
pub(super) const CHUNK: usize = if cfg!(target_os = "none") { 128 } else { 1024 };

/// Calls that come in stretches of one type, this long on average, are not worth sorting.
const LONG_STRETCH: usize = 32;

/// The most runs whose positions take the place of sorting.
const MAX_RUNS: usize = 32;

/// Finds the loop of the method with this index, for the element with this address and tag.
pub(super) type FindLoop = unsafe fn(NonNull<u8>, NonNull<()>, usize) -> ScatteredLoop;

/// The calls of a sequence that are next. A call's *number* is its place in the chunk.
pub(super) struct Chunk {
    /// Invariant: `addresses` and `tags` are set up to here.
    len: usize,
    addresses: [MaybeUninit<NonNull<u8>>; CHUNK],
    tags: [MaybeUninit<NonNull<()>>; CHUNK],
    /// The calls' numbers, in the order they are made.
    order: [MaybeUninit<u16>; CHUNK],
    /// How many calls of the sequence came before.
    position: usize,
    /// While call number `n` of the sequence is on the element at index `n`: for each run, how many
    /// of its elements have been called.
    cursors: Option<[u32; MAX_RUNS]>,
    /// The types met so far. It is set up when a chunk first needs sorting.
    types: Option<TypeIndex>,
    /// The loop of each type in `types`.
    loops: [MaybeUninit<ScatteredLoop>; MAX_TYPES + 1],
}

/// # Safety
/// The first `len` values are set.
#[inline(always)]
unsafe fn first<T>(values: &[MaybeUninit<T>; CHUNK], len: usize) -> &[T] {
    // SAFETY: the caller vouches for the values.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), len) }
}

impl Chunk {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            len: 0,
            addresses: [MaybeUninit::uninit(); CHUNK],
            tags: [MaybeUninit::uninit(); CHUNK],
            order: [MaybeUninit::uninit(); CHUNK],
            position: 0,
            cursors: Some([0; MAX_RUNS]),
            types: None,
            loops: [MaybeUninit::uninit(); MAX_TYPES + 1],
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// How many calls of the sequence come before the next chunk.
    #[inline(always)]
    pub fn end_position(&self) -> usize {
        self.position.wrapping_add(self.len)
    }

    /// Sets the element of a call in the next chunk.
    ///
    /// # Safety
    /// `number` is less than [`CHUNK`].
    #[inline(always)]
    pub unsafe fn set(&mut self, number: usize, address: NonNull<u8>, tag: NonNull<()>) {
        // SAFETY: the caller vouches for the index.
        unsafe {
            self.addresses.get_unchecked_mut(number).write(address);
            self.tags.get_unchecked_mut(number).write(tag);
        }
    }

    /// Makes the calls that were set the current chunk.
    ///
    /// # Safety
    /// `len` calls were set. If `is_in_order`, they are on the elements at the indices from
    /// [`Self::end_position`] on.
    #[inline(always)]
    pub unsafe fn start(&mut self, len: usize, is_in_order: bool) {
        (self.position, self.len) = (self.end_position(), len);
        if !is_in_order {
            self.cursors = None;
        }
    }

    /// The calls' numbers, in the order they are made.
    ///
    /// # Safety
    /// [`Self::run`] has begun a call of this chunk.
    #[inline(always)]
    pub unsafe fn order(&self) -> &[u16] {
        // SAFETY: `run` sets the whole order before the first call.
        unsafe { first(&self.order, self.len) }
    }

    /// Makes every call once. Those on one element keep their order.
    ///
    /// # Safety
    /// 1. `find_loop` may be called with `method` and each element's address and tag, and the loop
    ///    that it gives with `calls`, but for their addresses.
    /// 2. `positions` are those of the container, and the same for each chunk.
    pub unsafe fn run(
        &mut self,
        calls: &mut Scattered,
        positions: Option<&[Vec<u32>]>,
        find_loop: FindLoop,
        method: usize,
    ) {
        // SAFETY: by the invariant.
        let (addresses, tags) =
            unsafe { (first(&self.addresses, self.len), first(&self.tags, self.len)) };
        calls.addresses = addresses.as_ptr();
        // SAFETY: (1).
        let loop_of = |number: usize| unsafe { find_loop(addresses[number], tags[number], method) };
        let order = &mut self.order;
        // SAFETY: callers pass a part of the order that is set, is of the loop's type, and is next.
        let mut run = |order: &_, part: Range<usize>, run_loop: ScatteredLoop| unsafe {
            run_loop(&first(order, part.end)[part.start..], calls);
        };

        if let (Some(positions), Some(cursors)) = (positions, &mut self.cursors)
            && positions.len() <= MAX_RUNS
        {
            let ends =
                order_by_runs(positions, cursors, self.position..self.position + self.len, order);
            let mut start = 0;
            for &end in &ends[..positions.len()] {
                if start < end {
                    // SAFETY: the order is set up to `end`.
                    let number = unsafe { first(order, end) }[start];
                    run(order, start..end, loop_of(number.into()));
                }
                start = end;
            }
            return;
        }

        if !has_long_stretches(tags) {
            let types = self.types.get_or_insert_with(TypeIndex::new);
            let on_new_type = |id: u8, number| {
                self.loops[usize::from(id)].write(loop_of(number));
            };
            if let Some(ends) = sort(addresses, tags, types, on_new_type, order) {
                for id in 1..=types.len() {
                    let part = usize::from(ends[id - 1])..usize::from(ends[id]);
                    if !part.is_empty() {
                        // SAFETY: a type's loop is set when it gets its id.
                        run(order, part, unsafe { self.loops[id].assume_init() });
                    }
                }
                return;
            }
            self.types = None;
        }

        for (number, place) in (0..).zip(&mut order[..self.len]) {
            place.write(number);
        }
        let mut start = 0;
        while start < self.len {
            let end = start + stretch_len(&tags[start..]);
            run(order, start..end, loop_of(start));
            start = end;
        }
    }
}

/// How many tags equal the first, which there must be.
#[inline]
fn stretch_len(tags: &[NonNull<()>]) -> usize {
    const BLOCK: usize = 8;
    let tag = tags[0];
    // With no branch inside, a block is compared in vector registers.
    let differences = |block: &[NonNull<()>]| {
        block.iter().fold(0, |bits, other| bits | (other.addr().get() ^ tag.addr().get()))
    };
    let blocks = tags.chunks_exact(BLOCK).take_while(|block| differences(block) == 0).count();
    blocks * BLOCK + tags[blocks * BLOCK..].iter().take_while(|&&other| other == tag).count()
}

/// Judges by the first few stretches. If later ones are short, that costs only time.
fn has_long_stretches(tags: &[NonNull<()>]) -> bool {
    const SAMPLE: usize = 4;
    let sample = &tags[..tags.len().min(SAMPLE * LONG_STRETCH)];
    let mut start = 0;
    for _ in 0..SAMPLE {
        if start < sample.len() {
            start += stretch_len(&sample[start..]);
        }
    }
    start == sample.len()
}

/// Writes the numbers of the calls on the elements at `indices` to `order`, run by run, and gives
/// where each run's end.
fn order_by_runs(
    positions: &[Vec<u32>],
    cursors: &mut [u32; MAX_RUNS],
    indices: Range<usize>,
    order: &mut [MaybeUninit<u16>; CHUNK],
) -> [usize; MAX_RUNS] {
    let (mut ends, mut len) = ([0; MAX_RUNS], 0);
    for ((positions, cursor), end) in positions.iter().zip(cursors).zip(&mut ends) {
        let start = len;
        for (&position, place) in positions[*cursor as usize..].iter().zip(&mut order[len..]) {
            if position as usize >= indices.end {
                break;
            }
            place.write((position as usize - indices.start) as u16);
            len += 1;
        }
        *cursor += (len - start) as u32;
        *end = len;
    }
    assert_eq!(len, indices.len(), "each position is in one run");
    ends
}

/// Writes the calls' numbers to `order`, sorted stably by the id of their type, and gives where each
/// id's end. Gives `None` if there are too many types.
///
/// It is a counting sort, with no branch that depends on a type that is already known.
#[inline(always)]
fn sort(
    addresses: &[NonNull<u8>],
    tags: &[NonNull<()>],
    types: &mut TypeIndex,
    mut on_new_type: impl FnMut(u8, usize),
    order: &mut [MaybeUninit<u16>; CHUNK],
) -> Option<[u16; MAX_TYPES + 1]> {
    let mut counts = [0u32; MAX_TYPES + 1];
    // Each call's id in the low byte, and above it how many calls of that type came before.
    let mut places = [MaybeUninit::uninit(); CHUNK];
    for (number, ((&address, &tag), place)) in
        addresses.iter().zip(tags).zip(&mut places).enumerate()
    {
        prefetch(address);
        let id = match types.at_home(tag) {
            Some(id) => id,
            None => types.find_or_add(tag, &mut |id| on_new_type(id, number))?,
        };
        let count = &mut counts[usize::from(id)];
        place.write(*count | u32::from(id));
        *count += 1 << 8;
    }

    let mut ends = [0; MAX_TYPES + 1];
    for id in 1..=types.len() {
        ends[id] = ends[id - 1] + (counts[id] >> 8) as u16;
        counts[id] = ends[id - 1].into();
    }
    // SAFETY: the first loop set a place per call.
    for (number, &place) in (0..).zip(unsafe { first(&places, tags.len()) }) {
        let at = counts[usize::from(place as u8)] + (place >> 8);
        order[at as usize % CHUNK].write(number);
    }
    Some(ends)
}

/// Starts to load an element while the chunk is being sorted.
#[inline(always)]
fn prefetch(_address: NonNull<u8>) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse", not(miri)))]
    // SAFETY: the target has SSE, and a prefetch cannot fault.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.as_ptr().cast());
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch cannot fault, and changes no register.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address.as_ptr(), options(nostack, readonly, preserves_flags));
    }
}
