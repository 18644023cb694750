//! A future that did not fit its room.

use core::alloc::Layout;
use core::marker::PhantomData;
use core::pin::Pin;
use core::task::{Context, Poll};

use crate::pointers::place::Allocation;

/// A `Pin<Box<F>>`, but for the size of its allocation.
pub(super) struct Spilled<F> {
    /// Invariant: it starts with a pinned `F`, which `self` owns.
    allocation: Allocation,
    future: PhantomData<F>,
}

impl<F> Spilled<F> {
    /// Builds the future on the heap. `room` is the address that it was meant for.
    ///
    /// In layers of middleware and in recursion, many futures of one size are alive at once, and glibc
    /// keeps only seven blocks of each size at hand. So bits of that address, which differ from layer to
    /// layer, pick one of four sizes. For mimalloc and jemalloc those are all in one class.
    #[inline(always)]
    pub fn new(build: impl FnOnce() -> F, room: usize) -> Self {
        const GLIBC_STEP: usize = 16;
        const CLASS_STEP: usize = 64;
        let padding = GLIBC_STEP + room % CLASS_STEP / GLIBC_STEP * GLIBC_STEP;
        let size = size_of::<F>().next_multiple_of(CLASS_STEP) + padding;
        let layout = Layout::from_size_align(size, align_of::<F>());
        let allocation = Allocation::new(layout.expect("no future is near `isize::MAX` bytes"));
        // SAFETY: the memory is fresh, and large and aligned enough.
        unsafe { allocation.start().cast().write(build()) };
        Self { allocation, future: PhantomData }
    }
}

impl<F: Future> Future for Spilled<F> {
    type Output = F::Output;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        // SAFETY: by the invariant.
        unsafe { Pin::new_unchecked(self.allocation.start().cast::<F>().as_mut()) }.poll(context)
    }
}

impl<F> Drop for Spilled<F> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: by the invariant. The allocation is freed next, also after a panic.
        unsafe { self.allocation.start().cast::<F>().drop_in_place() }
    }
}
