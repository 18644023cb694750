//! Moves values of unknown type into and out of a `Box`.

use super::owner::Owner;
use super::place::{Allocation, Place};
use crate::CloneDyn;
use crate::fat::{Metadata, join};
use alloc::boxed::Box;
use core::alloc::Layout;
use core::mem;
use core::ptr::NonNull;

/// Clones a trait object into a `Box`, which is all that `impl Clone for Box<dyn Trait>` needs.
///
/// ```
/// trait Shape: vtabula::CloneDyn {}
///
/// impl Clone for Box<dyn Shape> {
///     fn clone(&self) -> Self {
///         vtabula::clone_box(&**self)
///     }
/// }
/// ```
pub fn clone_box<D: ?Sized + CloneDyn>(value: &D) -> Box<D> {
    Box::clone_of(value)
}

/// Moves a value out of its storage, which the caller still has to free.
///
/// # Safety
/// As for [`Place::move_from`].
pub(crate) unsafe fn move_into_box<D: ?Sized>(value: NonNull<D>) -> Box<D> {
    // SAFETY: passed on to the caller.
    unsafe { Box::move_from(value) }
}

impl<D: ?Sized> Place<D> for Box<D> {
    #[inline]
    unsafe fn emplace(
        layout: Layout,
        metadata: Metadata<D>,
        write: impl FnOnce(NonNull<u8>),
    ) -> Self {
        let allocation = Allocation::new(layout);
        let start = allocation.start();
        write(start);
        mem::forget(allocation);
        // SAFETY: the memory holds a value, and has the layout that `Box` will free.
        unsafe { Box::from_raw(join(start, metadata).as_ptr()) }
    }
}

impl<D: ?Sized> Owner for Box<D> {
    #[inline]
    fn give_up<R>(self, take: impl FnOnce(NonNull<D>) -> R) -> R {
        let layout = Layout::for_value::<D>(&self);
        // SAFETY: a box is never null.
        let value = unsafe { NonNull::new_unchecked(Box::into_raw(self)) };
        // SAFETY: the box allocated it with this layout, and is gone.
        let _allocation = unsafe { Allocation::adopt(value.cast(), layout) };
        take(value)
    }
}
