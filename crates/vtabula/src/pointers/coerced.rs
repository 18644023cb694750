//! A value together with its vtable, on its way into a container.

use crate::CoerceFrom;
use crate::fat::{Metadata, split};
use core::fmt;
use core::marker::PhantomData;
use core::ptr::NonNull;

/// Coerces a value to any trait object, for a trait that has no `#[interface]`.
///
/// Every container converts from the result with `from` or `into`.
///
/// ```
/// use std::hash::{DefaultHasher, Hasher};
/// use vtabula::{Inline, coerce};
///
/// let mut hasher = Inline::<_, 80>::from(coerce!(DefaultHasher::new() => dyn Hasher));
/// hasher.write_u8(7);
/// ```
///
/// The target may also be a struct that ends in a trait object, such as `Mutex<dyn Trait>`.
#[macro_export]
macro_rules! coerce {
    ($value:expr => $target:ty) => {
        match ($value, ::core::marker::PhantomData::<$target>) {
            // SAFETY: the closure is the coercion alone. No code of the caller is in the block.
            (value, target) => unsafe { $crate::Coerced::by(value, target, |pointer| pointer) },
        }
    };
}

/// A `T`, and the vtable that makes it a `D`. Made by [`coerce!`](crate::coerce!).
#[must_use = "convert it into a container with `from` or `into`"]
pub struct Coerced<T, D: ?Sized> {
    value: T,
    metadata: Metadata<D>,
}

impl<T, D: ?Sized> Coerced<T, D> {
    #[inline]
    pub(super) fn new(value: T) -> Self
    where
        D: CoerceFrom<T>,
    {
        // SAFETY: `CoerceFrom` makes the same promise.
        unsafe { Self::by(value, PhantomData, D::coerce) }
    }

    /// # Safety
    /// `coerce` returns its argument, changed by nothing but an unsizing coercion.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn by(value: T, _: PhantomData<D>, coerce: impl FnOnce(*mut T) -> *mut D) -> Self {
        // SAFETY: a coercion keeps the address, which is not null.
        let pointer = unsafe { NonNull::new_unchecked(coerce(NonNull::dangling().as_ptr())) };
        Self { value, metadata: split(pointer).1 }
    }

    #[inline]
    pub(super) fn into_parts(self) -> (T, Metadata<D>) {
        (self.value, self.metadata)
    }
}

impl<T: fmt::Debug, D: ?Sized> fmt::Debug for Coerced<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Coerced").field(&self.value).finish()
    }
}
