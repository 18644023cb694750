//! Memory that a collection keeps between batch calls, so that they allocate nothing once warm.

use alloc::alloc::Layout;
use alloc::boxed::Box;
use core::mem::MaybeUninit;
use core::slice;

use super::buffer::{Buffer, Scratch};
use crate::pointers::place::Allocation;

/// At most one allocation, which a call takes while it runs. A call that finds it taken, by another
/// thread or by the call around it, makes its own.
pub(crate) struct Spare(Slot);

impl Spare {
    pub const fn new() -> Self {
        Self(Slot::new())
    }

    /// Lends `work` room for `len` values: on the stack if they fit there.
    #[inline(always)]
    pub fn with_room<R, T>(&self, len: usize, work: impl FnOnce(Buffer<'_, R>) -> T) -> T {
        let mut stack = Scratch::EMPTY;
        let mut heap = scopeguard::guard(None, |heap| {
            if let Some(allocation) = heap {
                self.0.put(allocation);
            }
        });
        let slots = if len <= Scratch::capacity::<R>() {
            &mut stack.slots()[..len]
        } else {
            let layout = Layout::array::<R>(len).expect("capacity overflow");
            let start = heap.insert(self.take(layout)).start().cast::<MaybeUninit<R>>();
            // SAFETY: the allocation fits that layout, and is ours until `work` returns.
            unsafe { slice::from_raw_parts_mut(start.as_ptr(), len) }
        };
        work(Buffer::new(slots))
    }

    fn take(&self, needed: Layout) -> Box<Allocation> {
        let kept = self.0.take();
        let had = kept.as_ref().map_or(Layout::new::<()>(), |kept| kept.layout());
        match kept {
            Some(kept) if had.size() >= needed.size() && had.align() >= needed.align() => kept,
            _ => {
                drop(kept);
                // Doubling keeps a growing collection from allocating in every call.
                let size = if needed.size() > had.size() {
                    needed.size().max(had.size() * 2)
                } else {
                    had.size()
                };
                let roomy = Layout::from_size_align(size, needed.align().max(had.align()));
                Box::new(Allocation::new(roomy.unwrap_or(needed)))
            }
        }
    }
}

#[cfg(target_has_atomic = "ptr")]
use atomic::Slot;

#[cfg(target_has_atomic = "ptr")]
mod atomic {
    use core::ptr::{self, NonNull};
    use core::sync::atomic::{AtomicPtr, Ordering::AcqRel};

    use super::{Allocation, Box};

    /// Invariant: null, or a box that it owns.
    pub struct Slot(AtomicPtr<Allocation>);

    impl Slot {
        pub const fn new() -> Self {
            Self(AtomicPtr::new(ptr::null_mut()))
        }

        pub fn take(&self) -> Option<Box<Allocation>> {
            self.replace(ptr::null_mut())
        }

        pub fn put(&self, allocation: Box<Allocation>) {
            self.replace(Box::into_raw(allocation));
        }

        fn replace(&self, new: *mut Allocation) -> Option<Box<Allocation>> {
            // SAFETY: by the invariant, and only one thread gets each pointer.
            NonNull::new(self.0.swap(new, AcqRel)).map(|old| unsafe { Box::from_raw(old.as_ptr()) })
        }
    }

    impl Drop for Slot {
        #[inline]
        fn drop(&mut self) {
            if !self.0.get_mut().is_null() {
                self.take();
            }
        }
    }
}

/// A target with no atomic swap cannot share the allocation, and so keeps none.
#[cfg(not(target_has_atomic = "ptr"))]
struct Slot;

#[cfg(not(target_has_atomic = "ptr"))]
impl Slot {
    const fn new() -> Self {
        Self
    }

    fn take(&self) -> Option<Box<Allocation>> {
        None
    }

    fn put(&self, _: Box<Allocation>) {}
}
