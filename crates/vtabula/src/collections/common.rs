//! What `PolyBag` and `PolyVec` do alike.

use core::fmt;
use core::panic::{RefUnwindSafe, UnwindSafe};

use super::visit::{RunMut, RunRef};
use super::{PolyBag, PolyVec};
#[cfg(feature = "rayon")]
use crate::batch::Parallel;
use crate::batch::{Sequential, View, view, view_mut};
use crate::{Holds, Interface};

macro_rules! common {
    ($collection:ident) => {
        impl<D: ?Sized + Interface> $collection<D> {
            /// Lends a view with the trait's `&self` methods. Each calls the method on every
            /// element, with one indirect call per type. [`interface`](crate::interface) has the
            /// rules.
            #[inline]
            pub fn batch(&self) -> &View<Self> {
                // SAFETY: the loops run on this thread.
                unsafe { view::<Self, Sequential>(self) }
            }

            /// As [`batch`](Self::batch), with the `&mut self` methods too.
            #[inline]
            pub fn batch_mut(&mut self) -> &mut View<Self> {
                // SAFETY: the loops run on this thread.
                unsafe { view_mut::<Self, Sequential>(self) }
            }

            /// As [`batch`](Self::batch), on rayon's threads. The results and their order are the
            /// same; side effects come in any order. Arguments must be `Clone + Send`.
            #[cfg(feature = "rayon")]
            pub fn par_batch(&self) -> &View<Self, Parallel>
            where
                D: Sync,
            {
                // SAFETY: the elements may be shared with other threads.
                unsafe { view::<Self, Parallel>(self) }
            }

            /// As [`par_batch`](Self::par_batch), with the `&mut self` methods too.
            #[cfg(feature = "rayon")]
            pub fn par_batch_mut(&mut self) -> &mut View<Self, Parallel>
            where
                D: Send + Sync,
            {
                // SAFETY: the elements may be shared with other threads, and sent to them.
                unsafe { view_mut::<Self, Parallel>(self) }
            }
        }

        impl<D: ?Sized> $collection<D> {
            /// Whether there are no elements.
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// As [`retain_mut`](Self::retain_mut), for a test that only reads.
            pub fn retain(&mut self, mut keep: impl FnMut(&D) -> bool) {
                self.retain_mut(|element| keep(element));
            }

            #[track_caller]
            pub(super) fn check_marks(&self, is_kept: &[bool]) {
                assert_eq!(is_kept.len(), self.len(), "there must be one mark per element");
            }

            #[doc(hidden)]
            pub fn __runs(&self) -> impl Iterator<Item = RunRef<'_, D>> {
                self.runs().iter().map(RunRef::new)
            }

            #[doc(hidden)]
            pub fn __runs_mut(&mut self) -> impl Iterator<Item = RunMut<'_, D>> {
                // SAFETY: a `RunMut` changes only the elements.
                unsafe { self.runs_mut() }.iter_mut().map(RunMut::new)
            }
        }

        impl<D: ?Sized + Holds<T>, T: 'static> Extend<T> for $collection<D> {
            fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
                let values = values.into_iter();
                self.reserve::<T>(values.size_hint().0);
                let run = self.run_for::<T>();
                // SAFETY: that is the run of `T`, and pushing moves no run.
                values.for_each(|value| unsafe { self.push_to(run, value) });
            }
        }

        impl<D: ?Sized + Holds<T>, T: 'static> FromIterator<T> for $collection<D> {
            fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
                let mut collection = Self::new();
                collection.extend(values);
                collection
            }
        }

        impl<D: ?Sized> Default for $collection<D> {
            fn default() -> Self {
                Self::new()
            }
        }

        impl<D: ?Sized + fmt::Debug> fmt::Debug for $collection<D> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self).finish()
            }
        }

        // As for `Vec<Box<D>>`.
        impl<D: ?Sized> Unpin for $collection<D> {}
        impl<D: ?Sized + UnwindSafe> UnwindSafe for $collection<D> {}
        impl<D: ?Sized + RefUnwindSafe> RefUnwindSafe for $collection<D> {}
    };
}

common!(PolyBag);
common!(PolyVec);

/// Declares `Iter` and `IterMut` over the calling module's `Pointers`, which must point at each of
/// the collection's elements once.
macro_rules! borrowing_iterators {
    ($collection:ident) => {
        borrowing_iterators!(@one $collection, Iter, "Borrows", as_ref, Sync, []);
        borrowing_iterators!(@one $collection, IterMut, "Mutably borrows", as_mut, Send, [mut]);

        impl<D: ?Sized> Clone for Iter<'_, D> {
            fn clone(&self) -> Self {
                Self { pointers: self.pointers.clone() }
            }
        }

        impl<D: ?Sized> ExactSizeIterator for IntoIter<D> {}
        impl<D: ?Sized> core::iter::FusedIterator for IntoIter<D> {}
    };
    (@one $collection:ident, $name:ident, $verb:literal, $borrow:ident, $to_send:ident, [$($mut:tt)?]) => {
        #[doc = concat!($verb, " the elements of a `", stringify!($collection), "`.")]
        #[must_use = "iterators do nothing unless consumed"]
        pub struct $name<'a, D: ?Sized> {
            pointers: Pointers<'a, D>,
        }

        // SAFETY: it stands for references to the elements, and has their auto traits.
        unsafe impl<D: ?Sized + $to_send> Send for $name<'_, D> {}
        // SAFETY: as for `Send`.
        unsafe impl<D: ?Sized + Sync> Sync for $name<'_, D> {}

        impl<'a, D: ?Sized> $name<'a, D> {
            #[inline]
            pub(super) fn new(collection: &'a $($mut)? $collection<D>) -> Self {
                Self { pointers: Pointers::new(collection) }
            }
        }

        impl<'a, D: ?Sized> Iterator for $name<'a, D> {
            type Item = &'a $($mut)? D;

            #[inline]
            fn next(&mut self) -> Option<Self::Item> {
                // SAFETY: each element comes once, and `new` borrowed them all in this way.
                self.pointers.next().map(|$($mut)? element| unsafe { element.$borrow() })
            }

            #[inline]
            fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
                // SAFETY: as in `next`.
                self.pointers.nth(skipped).map(|$($mut)? element| unsafe { element.$borrow() })
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.pointers.size_hint()
            }
        }

        impl<D: ?Sized> ExactSizeIterator for $name<'_, D> {}
        impl<D: ?Sized> core::iter::FusedIterator for $name<'_, D> {}

        impl<'a, D: ?Sized> IntoIterator for &'a $($mut)? $collection<D> {
            type Item = &'a $($mut)? D;
            type IntoIter = $name<'a, D>;

            #[inline]
            fn into_iter(self) -> $name<'a, D> {
                $name::new(self)
            }
        }
    };
}
pub(super) use borrowing_iterators;
