//! Moves values of unknown type into a `Box`.

use crate::fat::{join, split};
use alloc::alloc::{Layout, alloc, handle_alloc_error};
use alloc::boxed::Box;
use core::ptr::{self, NonNull};

/// Memory as `Box` would get it: none for a size of zero.
#[inline]
pub(super) fn allocate(layout: Layout) -> NonNull<u8> {
    let start = match layout.size() {
        0 => ptr::without_provenance_mut(layout.align()),
        // SAFETY: the size is not zero.
        _ => unsafe { alloc(layout) },
    };
    NonNull::new(start).unwrap_or_else(|| handle_alloc_error(layout))
}

/// Moves a value out of its storage, which the caller still has to free.
///
/// # Safety
/// The caller owns `value`, which is not pinned, and neither uses nor drops it afterwards.
pub(crate) unsafe fn move_into_box<D: ?Sized>(value: NonNull<D>) -> Box<D> {
    let (source, metadata) = split(value);
    // SAFETY: the value is live.
    let layout = Layout::for_value(unsafe { value.as_ref() });
    let target = allocate(layout);
    // SAFETY: `target` is fresh memory with the value's layout, which is what `Box` will free.
    unsafe {
        target.copy_from_nonoverlapping(source, layout.size());
        Box::from_raw(join(target, metadata).as_ptr())
    }
}
