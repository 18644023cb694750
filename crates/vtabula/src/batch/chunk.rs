//! About a thousand calls, which are sorted by their elements' types and given to those types' loops.
//!
//! Nothing here is generic, so it is compiled once for all methods.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ptr::NonNull;
use core::slice;

use super::grouping::{self, Ends, MAX_RUNS, Numbers};
use super::loops::{Scattered, ScatteredLoop};
use super::type_index::{MAX_TYPES, TypeIndex};

/// The most calls in a chunk. Bare metal has little stack.
pub(super) const CHUNK: usize = if cfg!(target_os = "none") { 128 } else { 1024 };

/// The calls of a sequence that are next. A call's *number* is its place in the chunk.
pub(super) struct Chunk {
    /// Invariant: `addresses` and `ids` are set up to here.
    len: usize,
    addresses: [MaybeUninit<NonNull<u8>>; CHUNK],
    /// The id of each element's type.
    ids: [MaybeUninit<u8>; CHUNK],
    /// The calls' numbers, in the order they are made.
    order: Numbers,
    /// How many calls of the sequence came before.
    position: usize,
    /// While call number `n` of the sequence is on the element at index `n`: for each run, how many
    /// of its elements have been called.
    cursors: Option<[u32; MAX_RUNS]>,
    /// If the ids are those of a collection's runs: how many there are.
    runs: Option<usize>,
    /// If not: the types met so far.
    types: TypeIndex,
    /// Invariant: it has the loop of each id that an element can have.
    loops: [MaybeUninit<ScatteredLoop>; MAX_TYPES + 1],
}

/// # Safety
/// The first `len` values are set.
#[inline(always)]
unsafe fn first<T>(values: &[MaybeUninit<T>], len: usize) -> &[T] {
    // SAFETY: the caller vouches for the values.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), len) }
}

impl Chunk {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            len: 0,
            addresses: [const { MaybeUninit::uninit() }; CHUNK],
            ids: [const { MaybeUninit::uninit() }; CHUNK],
            order: [const { MaybeUninit::uninit() }; grouping::ROOM],
            position: 0,
            cursors: Some([0; MAX_RUNS]),
            runs: None,
            types: TypeIndex::new(),
            loops: [const { MaybeUninit::uninit() }; MAX_TYPES + 1],
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Empties the chunk, and gives how many calls of the sequence come before its next ones.
    #[inline(always)]
    pub fn clear(&mut self) -> usize {
        if self.types.is_full() {
            self.types = TypeIndex::new();
        }
        (self.position, self.len) = (self.position.wrapping_add(self.len), 0);
        self.position
    }

    /// Gives each of a collection's runs an id, if there are enough ids. That saves looking types up.
    #[inline(always)]
    pub fn number_runs(
        &mut self,
        loops: impl ExactSizeIterator<Item = Option<ScatteredLoop>>,
    ) -> bool {
        self.runs = Some(loops.len()).filter(|runs| (1..=MAX_TYPES).contains(runs));
        if self.runs.is_some() {
            for (place, run_loop) in self.loops[1..].iter_mut().zip(loops) {
                *place = run_loop.map_or(MaybeUninit::uninit(), MaybeUninit::new);
            }
        }
        self.runs.is_some()
    }

    /// Sets the element of a call, which lies in `run`.
    ///
    /// # Safety
    /// `number` is less than [`CHUNK`], and [`Self::number_runs`] gave `run` an id and a loop.
    #[inline(always)]
    pub unsafe fn set_in_run(&mut self, number: usize, address: NonNull<u8>, run: usize) {
        prefetch(address);
        // SAFETY: the caller vouches for the index.
        unsafe {
            self.addresses.get_unchecked_mut(number).write(address);
            self.ids.get_unchecked_mut(number).write(run as u8 + 1);
        }
    }

    /// Sets the element of a call. Returns whether the chunk could take another type after this one.
    ///
    /// # Safety
    /// `number` is less than [`CHUNK`], the runs have no ids, and each `set` since `clear` has returned true.
    #[inline(always)]
    pub unsafe fn set(
        &mut self,
        number: usize,
        address: NonNull<u8>,
        tag: NonNull<()>,
        find_loop: impl FnOnce() -> ScatteredLoop,
    ) -> bool {
        prefetch(address);
        // SAFETY: the caller vouches for the index.
        let id = unsafe {
            self.addresses.get_unchecked_mut(number).write(address);
            self.ids.get_unchecked_mut(number)
        };
        if let Some(known) = self.types.at_home(tag) {
            id.write(known);
            return true;
        }
        let (found, is_new) = self.types.find_or_add(tag);
        if is_new {
            self.loops[usize::from(found)].write(find_loop());
        }
        id.write(found);
        !self.types.is_full()
    }

    /// Makes the calls that were set the chunk's.
    ///
    /// # Safety
    /// `len` calls were set. If `is_in_order`, they are on the elements at the indices from the one
    /// that [`Self::clear`] gave.
    #[inline(always)]
    pub unsafe fn set_len(&mut self, len: usize, is_in_order: bool) {
        self.len = len;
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
    /// 1. The loops that were set may be called with `calls`, but for their addresses.
    /// 2. `positions` are those of the container, and the same for each chunk.
    pub unsafe fn run(&mut self, calls: &mut Scattered, positions: Option<&[Vec<u32>]>) {
        // SAFETY: by the invariant.
        let ids = unsafe { first(&self.ids, self.len) };
        let mut ends = Ends::new();
        match (positions, &mut self.cursors) {
            (Some(positions), Some(cursors)) if positions.len() <= MAX_RUNS => {
                let indices = self.position..self.position + self.len;
                grouping::by_positions(positions, cursors, indices, &mut self.order, &mut ends);
            }
            _ => grouping::by_ids(
                ids,
                self.runs.unwrap_or(self.types.len()),
                &mut self.order,
                &mut ends,
            ),
        }

        calls.addresses = self.addresses.as_ptr().cast();
        // SAFETY: the grouping has set a number per call.
        let order = unsafe { first(&self.order, self.len) };
        let mut start = 0;
        for end in ends.iter() {
            if let group @ [number, ..] = &order[start..end] {
                let id = usize::from(ids[usize::from(*number)]);
                // SAFETY: the calls of a group have one type, and each is in one group (1).
                unsafe { self.loops[id].assume_init()(group, calls) };
            }
            start = end;
        }
    }
}

/// Starts to load an element while the chunk is being filled and sorted.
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
        core::arch::asm!(
            "prfm pldl1keep, [{}]",
            in(reg) _address.as_ptr(),
            options(nostack, readonly, preserves_flags),
        );
    }
}
