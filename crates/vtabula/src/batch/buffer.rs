//! Room for results, which owns those written so far.

use alloc::vec::Vec;
use core::mem::{self, MaybeUninit};
use core::{ptr, slice};

/// Stack space for results on their way elsewhere. It stays well inside the first-level cache.
#[repr(C, align(64))]
struct Scratch(MaybeUninit<[u8; 4096]>);

/// Slots that fill from the front. Dropping it, as a panic does, drops the filled ones.
pub(crate) struct Buffer<'a, R> {
    slots: &'a mut [MaybeUninit<R>],
    /// Invariant: this many slots at the front hold values, which `self` owns.
    len: usize,
}

impl<'a, R> Buffer<'a, R> {
    /// The most results that [`Self::with_capacity`] keeps on the stack, if it can keep one.
    pub const CHUNK: usize = match size_of::<Scratch>().checked_div(size_of::<R>()) {
        Some(0) => 1,
        Some(count) => count,
        None => usize::MAX,
    };

    #[inline(always)]
    pub fn new(slots: &'a mut [MaybeUninit<R>]) -> Self {
        Self { slots, len: 0 }
    }

    /// Lends a temporary buffer to `work`: on the stack if it fits, else on the heap.
    #[inline(always)]
    pub fn with_capacity<T>(capacity: usize, work: impl FnOnce(Buffer<'_, R>) -> T) -> T {
        let (mut stack, mut heap) = (Scratch(MaybeUninit::uninit()), Vec::new());
        let fits = (1..=size_of::<Scratch>()).contains(&size_of::<R>())
            && align_of::<R>() <= align_of::<Scratch>();
        let slots = if fits && capacity <= Self::CHUNK {
            // SAFETY: `stack` is aligned for `R` and has room for `CHUNK` of them.
            unsafe { slice::from_raw_parts_mut(stack.0.as_mut_ptr().cast(), capacity) }
        } else {
            heap.reserve_exact(capacity);
            &mut heap.spare_capacity_mut()[..capacity]
        };
        work(Buffer::new(slots))
    }

    #[inline(always)]
    pub fn room(&self) -> usize {
        self.slots.len() - self.len
    }

    /// The empty slots.
    #[inline(always)]
    pub fn spare(&mut self) -> &mut [MaybeUninit<R>] {
        // SAFETY: by the invariant `len` is within `slots`.
        unsafe { self.slots.get_unchecked_mut(self.len..) }
    }

    /// # Safety
    /// The first `count` of the [spare](Self::spare) slots hold values that nothing else owns.
    #[inline(always)]
    pub unsafe fn advance(&mut self, count: usize) {
        self.len += count;
    }

    /// # Safety
    /// There is room.
    #[inline(always)]
    pub unsafe fn push(&mut self, value: R) {
        // SAFETY: the caller vouches for the slot, which then holds a value.
        unsafe {
            self.spare().get_unchecked_mut(0).write(value);
            self.advance(1);
        }
    }

    /// Empties the buffer and passes its values to the caller, who must move or drop each.
    #[inline(always)]
    pub fn release(&mut self) -> &[MaybeUninit<R>] {
        // SAFETY: by the invariant `len` is within `slots`.
        unsafe { self.slots.get_unchecked(..mem::take(&mut self.len)) }
    }

    /// Moves the values out, in order.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = R> {
        // SAFETY: each released value is read once.
        self.release().iter().map(|slot| unsafe { slot.assume_init_read() })
    }
}

impl<R> Drop for Buffer<'_, R> {
    #[inline(always)]
    fn drop(&mut self) {
        let values = ptr::slice_from_raw_parts_mut(self.slots.as_mut_ptr().cast::<R>(), self.len);
        // SAFETY: by the invariant these hold values that `self` owns.
        unsafe { values.drop_in_place() }
    }
}
