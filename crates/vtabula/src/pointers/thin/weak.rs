//! The weak thin pointer.

use super::counts::{Counter, Counts};
use super::raw::Raw;
use crate::ThinShared;
use core::ffi::c_void;
use core::fmt;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;

/// A one-word pointer that does not keep the value alive. Name it as
/// [`ThinRcWeak`](crate::ThinRcWeak) or [`ThinArcWeak`](crate::ThinArcWeak).
///
/// ```
/// use std::fmt::Display;
/// use vtabula::{ThinRc, ThinRcWeak};
///
/// let strong: ThinRc<dyn Display> = ThinRc::new(42);
/// let weak: ThinRcWeak<dyn Display> = ThinRc::downgrade(&strong);
/// assert_eq!(weak.upgrade().unwrap().to_string(), "42");
/// drop(strong);
/// assert!(weak.upgrade().is_none());
/// ```
#[repr(transparent)]
pub struct ThinWeak<D: ?Sized, C: Counter> {
    /// Either dangling, or has the prefix `Counts<C>`, in which this handle owns one weak count.
    raw: Raw<D>,
    counter: PhantomData<C>,
}

impl<D: ?Sized, C: Counter> ThinWeak<D, C> {
    /// A pointer to nothing, which does not allocate and never upgrades.
    pub const fn new() -> Self {
        Self { raw: Raw::DANGLING, counter: PhantomData }
    }

    /// A strong pointer, unless the value is gone.
    #[inline]
    pub fn upgrade(&self) -> Option<ThinShared<D, C>> {
        // SAFETY: `upgrade` has counted it.
        self.counts()?.upgrade().then(|| unsafe { ThinShared::adopt(self.raw) })
    }

    /// The number of strong pointers to the value.
    pub fn strong_count(&self) -> usize {
        self.counts().map_or(0, Counts::strong) as usize
    }

    /// The number of weak pointers to the value, or zero if it is gone.
    pub fn weak_count(&self) -> usize {
        self.counts().map_or(0, Counts::weak) as usize
    }

    /// Whether both point to the same allocation, or both to none.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        self.as_ptr() == other.as_ptr()
    }

    /// The address where the value is or was.
    pub fn as_ptr(&self) -> *mut c_void {
        self.raw.as_ptr()
    }

    /// Turns the pointer into an address that is never null, for a C `void*` or an `AtomicPtr`.
    #[must_use = "the memory leaks unless this goes back to `from_raw`"]
    pub fn into_raw(self) -> *mut c_void {
        ManuallyDrop::new(self).as_ptr()
    }

    /// Takes a weak count back.
    ///
    /// # Safety
    /// `pointer` came from [`into_raw`](Self::into_raw) of the same type, and is used so only once.
    pub unsafe fn from_raw(pointer: *const c_void) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { Self::adopt(Raw::from_ptr(pointer)) }
    }

    /// # Safety
    /// The caller gives up a weak count of `raw`, or it dangles. Without a strong count, the header
    /// holds the layout.
    #[inline]
    pub(super) unsafe fn adopt(raw: Raw<D>) -> Self {
        Self { raw, counter: PhantomData }
    }

    #[inline]
    fn counts(&self) -> Option<&Counts<C>> {
        let allocated = self.raw.as_ptr() != Raw::<D>::DANGLING.as_ptr();
        // SAFETY: the weak count keeps the allocation.
        allocated.then(|| unsafe { self.raw.prefix().as_ref() })
    }
}

impl<D: ?Sized, C: Counter> Default for ThinWeak<D, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<D: ?Sized, C: Counter> Clone for ThinWeak<D, C> {
    #[inline]
    fn clone(&self) -> Self {
        if let Some(counts) = self.counts() {
            counts.clone_weak();
        }
        // SAFETY: just counted, or dangling.
        unsafe { Self::adopt(self.raw) }
    }
}

impl<D: ?Sized, C: Counter> Drop for ThinWeak<D, C> {
    #[inline]
    fn drop(&mut self) {
        if self.counts().is_some_and(Counts::release_weak) {
            // SAFETY: no handle is left, and the last strong one wrote the layout.
            drop(unsafe { self.raw.allocation::<Counts<C>>(self.raw.layout()) });
        }
    }
}

impl<D: ?Sized, C: Counter> fmt::Debug for ThinWeak<D, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(Weak)")
    }
}

// SAFETY: it upgrades to a `ThinShared`, which has the same bounds.
unsafe impl<D: ?Sized + Send + Sync, C: Counter + Sync> Send for ThinWeak<D, C> {}
// SAFETY: as for `Send`.
unsafe impl<D: ?Sized + Send + Sync, C: Counter + Sync> Sync for ThinWeak<D, C> {}
