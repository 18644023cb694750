//! What every container does alike once it can lend its value or give it up.
//!
//! A method of a container hides any method of `D` with its name. So each stands in an `impl` that is
//! bounded by the supertrait which asks for it: method lookup passes over an `impl` whose bounds fail,
//! but not over a method whose own `where` clause does.
//!
//! Each macro takes the generic parameters other than `D`, in brackets, and the container's type.

use core::ops::DerefMut;
use core::ptr::NonNull;

/// The only owner of a value.
pub(crate) trait Owner: DerefMut + Sized {
    /// Makes `take` the owner of the value, which it moves out or drops. Then frees the storage,
    /// even if `take` panics.
    fn give_up<R>(self, take: impl FnOnce(NonNull<Self::Target>) -> R) -> R;
}

/// Downcasts for a container that derefs to `D`.
macro_rules! ref_downcasts {
    ([$($generics:tt)*] $container:ty) => {
        impl<D: ?Sized + $crate::Downcast, $($generics)*> $container {
            /// Whether the value is a `T`. Like every downcast, it needs a trait that
            /// [has](crate::Downcast) a type id.
            #[inline]
            pub fn is<T: core::any::Any>(&self) -> bool
            where
                D: $crate::CoerceFrom<T>,
            {
                D::is_coerced_from(self)
            }

            /// The value, if it [`is`](Self::is) a `T`.
            #[inline]
            pub fn downcast_ref<T: core::any::Any>(&self) -> Option<&T>
            where
                D: $crate::CoerceFrom<T>,
            {
                // SAFETY: the value is a `T`.
                self.is::<T>().then(|| unsafe { &*core::ptr::from_ref::<D>(self).cast::<T>() })
            }
        }
    };
}

/// Downcasts for a container that derefs mutably to `D`.
macro_rules! mut_downcasts {
    ([$($generics:tt)*] $container:ty) => {
        ref_downcasts!([$($generics)*] $container);

        impl<D: ?Sized + $crate::Downcast, $($generics)*> $container {
            /// The value, if it [`is`](Self::is) a `T`.
            #[inline]
            pub fn downcast_mut<T: core::any::Any>(&mut self) -> Option<&mut T>
            where
                D: $crate::CoerceFrom<T>,
            {
                // SAFETY: the value is a `T`, and the pointer comes from a mutable borrow.
                self.is::<T>().then(|| unsafe { &mut *core::ptr::from_mut::<D>(self).cast::<T>() })
            }
        }
    };
}

/// The ways to consume an [`Owner`] of `D`.
macro_rules! owner_methods {
    ([$($generics:tt)*] $container:ty) => {
        mut_downcasts!([$($generics)*] $container);

        impl<D: ?Sized + $crate::Downcast, $($generics)*> $container {
            /// Moves the value out if it [`is`](Self::is) a `T`, and gives the container back if not.
            #[inline]
            pub fn downcast<T: core::any::Any>(self) -> Result<T, Self>
            where
                D: $crate::CoerceFrom<T>,
            {
                if !self.is::<T>() {
                    return Err(self);
                }
                // SAFETY: the value is a `T`, and ours to move.
                Ok(Owner::give_up(self, |value| unsafe { value.cast::<T>().read() }))
            }
        }

        impl<D: ?Sized + $crate::pointers::call_once::MayBeClosure, $($generics)*> $container {
            /// Calls a [`CallOnce`](crate::CallOnce) closure where it lies, with a tuple of arguments.
            #[inline]
            pub fn call_once<Arguments, Output>(self, arguments: Arguments) -> Output
            where
                D: $crate::CallOnce<Arguments, Output>,
            {
                // SAFETY: the value is ours to consume, and nothing touches it afterwards.
                Owner::give_up(self, |mut value| unsafe { value.as_mut().call_in_place(arguments) })
            }
        }

        #[cfg(feature = "alloc")]
        impl<D: ?Sized, $($generics)*> $container {
            /// Moves the value into a new `Box`.
            pub fn into_box(this: Self) -> alloc::boxed::Box<D> {
                $crate::pointers::place::Place::take_from(this)
            }
        }
    };
}
