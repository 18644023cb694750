//! Room for results, which owns those written so far.

use alloc::vec::Vec;
use core::iter;
use core::mem::{self, MaybeUninit};
use core::ops::ControlFlow;
use core::{ptr, slice};

/// A call on a tree has a few for each level, and in a debug build one for each path that it could take.
const SCRATCH_BYTES: usize = if cfg!(debug_assertions) { 256 } else { 1024 };

/// Stack space for values on their way elsewhere.
#[repr(C, align(64))]
pub(super) struct Scratch(MaybeUninit<[u8; SCRATCH_BYTES]>);

impl Scratch {
    /// A function would take the room several times over in a debug build.
    pub const EMPTY: Self = Self(MaybeUninit::uninit());

    /// How many values of `R` it holds, which may be none.
    pub const fn capacity<R>() -> usize {
        match size_of::<Self>().checked_div(size_of::<R>()) {
            _ if align_of::<R>() > align_of::<Self>() => 0,
            Some(count) => count,
            None => usize::MAX,
        }
    }

    #[inline(always)]
    pub fn slots<R>(&mut self) -> &mut [MaybeUninit<R>] {
        match Self::capacity::<R>() {
            0 => &mut [],
            // SAFETY: `self` is aligned for `R`, and has room for that many.
            count => unsafe { slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), count) },
        }
    }
}

/// Slots that fill from the front. Dropping it, as a panic does, drops the filled ones.
pub struct Buffer<'a, R> {
    slots: &'a mut [MaybeUninit<R>],
    /// Invariant: this many slots at the front hold values, which `self` owns.
    len: usize,
}

impl<'a, R> Buffer<'a, R> {
    #[inline(always)]
    pub fn new(slots: &'a mut [MaybeUninit<R>]) -> Self {
        Self { slots, len: 0 }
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

    /// # Panics
    /// If there is no room.
    #[inline(always)]
    pub fn checked_push(&mut self, value: R) {
        self.slots[self.len].write(value);
        self.len += 1;
    }

    /// Empties the buffer and passes its values to the caller, who must move or drop each.
    #[inline(always)]
    pub fn release(&mut self) -> &[MaybeUninit<R>] {
        // SAFETY: by the invariant `len` is within `slots`.
        unsafe { self.slots.get_unchecked(..mem::take(&mut self.len)) }
    }

    /// Moves the values out, in order. Those left in the iterator leak.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = R> {
        // SAFETY: each released value is read once.
        self.release().iter().map(|slot| unsafe { slot.assume_init_read() })
    }

    /// Empties the buffer into `combine`.
    #[inline(always)]
    pub fn fold<T>(&mut self, initial: T, combine: impl FnMut(T, R) -> T) -> T {
        fold_or_drop(self.drain(), initial, combine)
    }

    /// Empties the buffer into `visit`. Once that breaks, the other values are dropped.
    #[inline(always)]
    pub fn search<B>(&mut self, visit: impl FnMut(R) -> ControlFlow<B>) -> ControlFlow<B> {
        let mut values = scopeguard::guard(self.drain(), drop_all);
        let found = iter::from_fn(|| values.next()).try_for_each(visit);
        // A panicking `Drop` leaks a value that is already being returned, so this comes first.
        drop(values);
        found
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

/// Lends `fill` room for `additional` values behind those of `target`, and keeps what it writes.
#[inline(always)]
pub(super) fn append_to<R>(
    target: &mut Vec<R>,
    additional: usize,
    fill: impl FnOnce(&mut Buffer<'_, R>),
) {
    target.reserve(additional);
    let start = target.len();
    let mut results = Buffer::new(target.spare_capacity_mut());
    fill(&mut results);
    let len = start + results.release().len();
    drop(results);
    // SAFETY: the buffer has let go of that many values.
    unsafe { target.set_len(len) };
}

/// Folds values that would leak if left in their iterator, and drops the rest after a panic.
#[inline(always)]
pub(super) fn fold_or_drop<R, T>(
    values: impl Iterator<Item = R>,
    initial: T,
    combine: impl FnMut(T, R) -> T,
) -> T {
    if !mem::needs_drop::<R>() {
        return values.fold(initial, combine);
    }
    let mut values = scopeguard::guard(values, drop_all);
    // Only `next` is sure to leave the iterator fit for the guard.
    iter::from_fn(|| values.next()).fold(initial, combine)
}

/// Drops every value, and goes on if one of them panics, as a slice does.
#[inline(always)]
pub(super) fn drop_all<R>(values: impl Iterator<Item = R>) {
    if mem::needs_drop::<R>() {
        let mut values = scopeguard::guard(values, |rest| rest.for_each(drop));
        iter::from_fn(|| values.next()).for_each(drop);
    }
}
