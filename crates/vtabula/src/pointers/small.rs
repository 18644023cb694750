//! A trait object stored in place if it fits, and on the heap if not.

use super::owner::Owner;
use super::place::Place;
use crate::fat::Metadata;
use crate::{CloneDyn, CrossCast, Inline, ThinBox};
use core::alloc::Layout;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

/// An [`Inline`] that spills to the heap when a value is too large or too strictly aligned.
///
/// It is as large as the `Inline`, if `N` is at least a word.
///
/// ```
/// use std::fmt::Debug;
/// use vtabula::Small;
///
/// let short: Small<dyn Debug, 16> = Small::new([0_u8; 16]);
/// let long: Small<dyn Debug, 16> = Small::new([0_u8; 17]);
/// assert!(Small::is_inline(&short) && !Small::is_inline(&long));
/// ```
pub struct Small<D: ?Sized, const N: usize, A = usize>(Storage<D, N, A>);

/// The tag takes no room: it is the null value of the `Inline`'s vtable pointer.
enum Storage<D: ?Sized, const N: usize, A> {
    Inline(Inline<D, N, A>),
    Heap(ThinBox<D>),
}

/// Evaluates one expression for whichever container is in use.
macro_rules! either {
    ($storage:expr, $container:ident => $result:expr) => {
        match $storage {
            Storage::Inline($container) => $result,
            Storage::Heap($container) => $result,
        }
    };
}

constructors!([const N: usize, A] Small<D, N, A>);

impl<D: ?Sized, const N: usize, A> Small<D, N, A> {
    /// Whether the value is stored in place.
    pub fn is_inline(this: &Self) -> bool {
        matches!(this.0, Storage::Inline(_))
    }

    /// Finds the value without making a reference to it. The result is writable if `this` is.
    ///
    /// # Safety
    /// `this` points to a live `Self`, which may be read.
    #[inline]
    pub(crate) unsafe fn object(this: NonNull<Self>) -> NonNull<D> {
        // SAFETY: the container is live. An `Inline` keeps its value in an `UnsafeCell`, so a shared
        // reference to it neither reads the value nor forbids writing to it.
        unsafe {
            match (*this.as_ptr()).0 {
                Storage::Inline(ref inline) => Inline::object(inline.into()),
                Storage::Heap(ref boxed) => ThinBox::object(boxed.into()),
            }
        }
    }
}

impl<D: ?Sized + CrossCast, const N: usize, A> Small<D, N, A> {
    /// The same value as an `E`, if its type [declares](crate::cross_cast!) that.
    pub fn cross_cast<E: ?Sized + 'static>(self) -> Result<Small<E, N, A>, Self> {
        either!(self.0, container => container.cross_cast::<E>().map(Small::from).map_err(Self::from))
    }
}

owner_methods!([const N: usize, A] Small<D, N, A>);

impl<D: ?Sized, const N: usize, A> From<Inline<D, N, A>> for Small<D, N, A> {
    #[inline]
    fn from(inline: Inline<D, N, A>) -> Self {
        Self(Storage::Inline(inline))
    }
}

/// Keeps the allocation.
impl<D: ?Sized, const N: usize, A> From<ThinBox<D>> for Small<D, N, A> {
    #[inline]
    fn from(boxed: ThinBox<D>) -> Self {
        Self(Storage::Heap(boxed))
    }
}

impl<D: ?Sized, const N: usize, A> Place<D> for Small<D, N, A> {
    #[inline]
    unsafe fn emplace(
        layout: Layout,
        metadata: Metadata<D>,
        write: impl FnOnce(NonNull<u8>),
    ) -> Self {
        if Inline::<D, N, A>::fits(layout) {
            // SAFETY: it fits, and the caller promises the rest.
            Self(Storage::Inline(unsafe { Inline::emplace(metadata, write) }))
        } else {
            // SAFETY: passed on to the caller.
            Self(Storage::Heap(unsafe { ThinBox::emplace(layout, metadata, write) }))
        }
    }
}

impl<D: ?Sized, const N: usize, A> Owner for Small<D, N, A> {
    #[inline]
    fn give_up<R>(self, take: impl FnOnce(NonNull<D>) -> R) -> R {
        either!(self.0, container => container.give_up(take))
    }
}

impl<D: ?Sized, const N: usize, A> Deref for Small<D, N, A> {
    type Target = D;

    #[inline]
    fn deref(&self) -> &D {
        either!(&self.0, container => container)
    }
}

impl<D: ?Sized, const N: usize, A> DerefMut for Small<D, N, A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut D {
        either!(&mut self.0, container => container)
    }
}

impl<D: ?Sized + CloneDyn, const N: usize, A> Clone for Small<D, N, A> {
    #[inline]
    fn clone(&self) -> Self {
        either!(&self.0, container => container.clone().into())
    }
}

forward_shared!([const N: usize, A] Small<D, N, A>);
forward_unique!([const N: usize, A] Small<D, N, A>);
forward_pinning!([const N: usize, A] Small<D, N, A>);
