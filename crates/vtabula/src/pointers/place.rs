//! Puts a value, a clone or another container's value into a container with room for any.

use super::owner::Owner;
use crate::copy::copy_value;
use crate::fat::{Metadata, split};
use crate::{CloneDyn, Coerced};
use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use core::ptr::{self, NonNull};

/// A container that can make room for a value of any size.
pub(crate) trait Place<D: ?Sized>: Sized {
    /// Makes room, and has `write` fill it. If `write` panics, frees the room and drops nothing.
    ///
    /// # Safety
    /// `layout` and `metadata` are those of one type, and `write` writes a value of it.
    unsafe fn emplace(
        layout: Layout,
        metadata: Metadata<D>,
        write: impl FnOnce(NonNull<u8>),
    ) -> Self;

    #[inline]
    fn holding<T>(coerced: Coerced<T, D>) -> Self {
        let (value, metadata) = coerced.into_parts();
        // SAFETY: all three are for `T`.
        unsafe { Self::emplace(Layout::new::<T>(), metadata, |room| room.cast().write(value)) }
    }

    #[inline]
    fn clone_of(value: &D) -> Self
    where
        D: CloneDyn,
    {
        let (layout, metadata) = (Layout::for_value(value), split(value.into()).1);
        // SAFETY: `CloneDyn` is sealed, and writes a value of the same type.
        unsafe { Self::emplace(layout, metadata, |room| value.clone_one(room.as_ptr())) }
    }

    /// # Safety
    /// The caller owns `value`, which is not pinned, and neither uses nor drops it afterwards.
    #[inline]
    unsafe fn move_from(value: NonNull<D>) -> Self {
        let (source, metadata) = split(value);
        // SAFETY: the value is live, and the room is fresh memory of its size.
        unsafe {
            let layout = Layout::for_value(value.as_ref());
            Self::emplace(layout, metadata, |room| copy_value(source, room, layout.size()))
        }
    }

    #[inline]
    fn take_from(owner: impl Owner<Target = D>) -> Self {
        // SAFETY: `give_up` hands over the value.
        owner.give_up(|value| unsafe { Self::move_from(value) })
    }
}

/// Heap memory that is freed on drop, and so on a panic. As in `Box`, zero bytes take none.
pub(crate) struct Allocation {
    start: NonNull<u8>,
    layout: Layout,
}

impl Allocation {
    #[inline]
    pub(crate) fn new(layout: Layout) -> Self {
        let start = match layout.size() {
            0 => ptr::without_provenance_mut(layout.align()),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc(layout) },
        };
        Self { start: NonNull::new(start).unwrap_or_else(|| handle_alloc_error(layout)), layout }
    }

    /// # Safety
    /// The caller owns `start`, which `new` or `Box` allocated with `layout`.
    #[inline]
    pub(crate) unsafe fn adopt(start: NonNull<u8>, layout: Layout) -> Self {
        Self { start, layout }
    }

    #[inline]
    pub(crate) fn start(&self) -> NonNull<u8> {
        self.start
    }

    #[inline]
    pub(crate) fn layout(&self) -> Layout {
        self.layout
    }
}

impl Drop for Allocation {
    #[inline]
    fn drop(&mut self) {
        if self.layout.size() != 0 {
            // SAFETY: both constructors take ownership of memory with this layout.
            unsafe { dealloc(self.start.as_ptr(), self.layout) }
        }
    }
}

/// The constructors of a [`Place`].
macro_rules! constructors {
    ([$($generics:tt)*] $container:ty) => {
        impl<D: ?Sized, $($generics)*> $container {
            /// Stores `value` as the trait object `D`.
            #[inline]
            pub fn new<T>(value: T) -> Self
            where
                D: $crate::CoerceFrom<T>,
            {
                Place::holding($crate::Coerced::new(value))
            }
        }

        impl<T, D: ?Sized, $($generics)*> From<$crate::Coerced<T, D>> for $container {
            #[inline]
            fn from(coerced: $crate::Coerced<T, D>) -> Self {
                Place::holding(coerced)
            }
        }

        /// Moves the value, and frees the box.
        impl<D: ?Sized, $($generics)*> From<alloc::boxed::Box<D>> for $container {
            fn from(boxed: alloc::boxed::Box<D>) -> Self {
                Place::take_from(boxed)
            }
        }
    };
}
