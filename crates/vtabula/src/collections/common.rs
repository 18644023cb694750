//! What the collections do alike.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::{fmt, mem};

use super::destination::{Destination, Store, adopt, push_to};
use super::run::Removal;
use super::{PolyBag, PolySlotMap, PolyVec};
#[cfg(feature = "rayon")]
use crate::batch::Parallel;
use crate::batch::private::{EveryElement, ListedCalls};
use crate::batch::{CallsView, Produce, Results, Sequential, View, view, view_mut};
use crate::poly_slot_map::Key;
use crate::{Boxes, Holds, Interface};

/// Declares the four methods that lend one kind of view.
macro_rules! views {
    ($view:ident, $mode:ident, $(#[$doc:meta])* $shared:ident, $exclusive:ident,
     $parallel:ident, $parallel_exclusive:ident) => {
        $(#[$doc])*
        #[inline]
        pub fn $shared(&self) -> &$view<Self> {
            // SAFETY: the loops run on this thread.
            unsafe { view::<$mode, Self, Sequential>(self) }
        }

        #[doc = concat!("As [`", stringify!($shared), "`](Self::", stringify!($shared), "), with the `&mut self` methods too.")]
        #[inline]
        pub fn $exclusive(&mut self) -> &mut $view<Self> {
            // SAFETY: the collection owns its elements, and the loops run on this thread.
            unsafe { view_mut::<$mode, Self, Sequential>(self) }
        }

        #[doc = concat!("As [`", stringify!($shared), "`](Self::", stringify!($shared), "), on rayon's threads if the call is long enough to gain by that.")]
        /// The results and their order are the same. Side effects come in any order.
        #[cfg(feature = "rayon")]
        #[inline]
        pub fn $parallel(&self) -> &$view<Self, Parallel>
        where
            D: Sync,
        {
            // SAFETY: the elements may be shared with other threads.
            unsafe { view::<$mode, Self, Parallel>(self) }
        }

        #[doc = concat!("As [`", stringify!($parallel), "`](Self::", stringify!($parallel), "), with the `&mut self` methods too.")]
        #[cfg(feature = "rayon")]
        #[inline]
        pub fn $parallel_exclusive(&mut self) -> &mut $view<Self, Parallel>
        where
            D: Send + Sync,
        {
            // SAFETY: the elements may be shared with other threads, and sent to them.
            unsafe { view_mut::<$mode, Self, Parallel>(self) }
        }
    };
}

/// What all three have.
macro_rules! common {
    ($collection:ident $(, $key:ident)?) => {
        impl<D: ?Sized + Interface $(, $key: Key)?> $collection<D $(, $key)?> {
            views!(View, EveryElement,
                /// Lends a view with the trait's `&self` methods. Each calls the method on every
                /// element, with one indirect call per type. [`interface`](crate::interface) has the
                /// rules.
                batch, batch_mut, par_batch, par_batch_mut
            );

            /// Drops the elements for which a batch call gives `false`, as in
            /// `particles.retain_batch(|all| all.step())`. If the call panics, they all stay.
            ///
            /// # Panics
            /// If there is not one result per element, as after a `filter`.
            #[track_caller]
            pub fn retain_batch<P: Produce<Item = bool>>(
                &mut self,
                call: impl for<'a> FnOnce(&'a mut View<Self>) -> Results<'a, P>,
            ) {
                self.retain_with(|this, marks| {
                    call(this.batch_mut()).with_order(true).collect_into_vec(marks);
                });
            }
        }

        impl<D: ?Sized $(, $key: Key)?> $collection<D $(, $key)?> {
            /// Whether there are no elements.
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Drops the elements whose mark is `false`. The marks are in the order of
            /// [`iter`](Self::iter), as a batch call's results are.
            ///
            /// # Panics
            /// If there is not one mark per element.
            #[inline]
            #[track_caller]
            pub fn retain_marked(&mut self, is_kept: &[bool]) {
                assert_eq!(is_kept.len(), self.len(), "there must be one mark per element");
                if is_kept.contains(&false) || self.is_disturbed() {
                    self.remove_unmarked(is_kept, Removal::Drop);
                }
            }

            /// Has `mark` fill an empty `Vec` that is kept between calls, and retains by that.
            #[inline]
            #[track_caller]
            pub(super) fn retain_with(&mut self, mark: impl FnOnce(&mut Self, &mut Vec<bool>)) {
                // SAFETY: the marks say nothing about the elements.
                let mut marks = mem::take(unsafe { &mut self.bag_mut().marks });
                marks.clear();
                mark(self, &mut marks);
                self.retain_marked(&marks);
                // SAFETY: as above.
                unsafe { self.bag_mut().marks = marks };
            }

            /// Moves the elements that `is_moved` accepts into another collection, in the order of
            /// [`iter`](Self::iter), and boxes none. If it panics, those it accepted so far have moved.
            pub fn move_if(
                &mut self,
                target: &mut impl Destination<D>,
                mut is_moved: impl FnMut(&D) -> bool,
            ) {
                let is_kept = alloc::vec![true; self.len()];
                let mut state = scopeguard::guard((self, is_kept), |(this, is_kept)| {
                    this.remove_unmarked(&is_kept, Removal::Forget);
                });
                let (this, is_kept) = &mut *state;
                for (element, is_kept) in this.movables().zip(is_kept) {
                    // SAFETY: it is borrowed with `self`. If it moves, the guard forgets it here.
                    unsafe {
                        if is_moved(element.object().as_ref()) {
                            adopt(target, &element);
                            *is_kept = false;
                        }
                    }
                }
            }
        }

        // As for `Vec<Box<D>>`.
        impl<D: ?Sized $(, $key: Key)?> Unpin for $collection<D $(, $key)?> {}
        impl<D: ?Sized + UnwindSafe $(, $key: Key)?> UnwindSafe for $collection<D $(, $key)?> {}
        impl<D: ?Sized + RefUnwindSafe $(, $key: Key)?> RefUnwindSafe for $collection<D $(, $key)?> {}
    };
}

common!(PolyBag);
common!(PolyVec);
common!(PolySlotMap, K);

/// What the two have whose elements have indices or keys.
macro_rules! keyed {
    ($collection:ident $(, $key:ident)?) => {
        impl<D: ?Sized + Interface $(, $key: Key)?> $collection<D $(, $key)?> {
            views!(CallsView, ListedCalls,
                /// Lends a view with the trait's `&self` methods. Each takes a list of calls: an
                /// element's index or key and the arguments in a tuple, or the index or key alone if
                /// there are no arguments. Results come in the order of the list, and the calls on one
                /// element keep their order.
                ///
                /// A call that names no element panics, after those before it have been made.
                calls, calls_mut, par_calls, par_calls_mut
            );
        }

        impl<D: ?Sized $(, $key: Key)?> $collection<D $(, $key)?> {
            /// The same elements, type by type. Iterating over these predicts better.
            #[inline]
            pub fn as_bag(&self) -> &PolyBag<D> {
                &self.bag
            }

            /// All elements of type `T`, in the order that a batch call meets them.
            ///
            /// # Panics
            /// As [`PolyBag::run`] does.
            #[inline]
            #[track_caller]
            pub fn run<T: 'static>(&self) -> &[T]
            where
                D: Holds<T>,
            {
                self.bag.run()
            }

            /// As [`run`](Self::run), to change.
            #[inline]
            #[track_caller]
            pub fn run_mut<T: 'static>(&mut self) -> &mut [T]
            where
                D: Holds<T>,
            {
                self.bag.run_mut()
            }
        }
    };
}

keyed!(PolyVec);
keyed!(PolySlotMap, K);

/// What the two have that are filled by pushing.
macro_rules! pushed {
    ($collection:ident) => {
        impl<D: ?Sized> $collection<D> {
            /// Packs the values in `boxes`, and frees the boxes.
            pub fn from_boxes(boxes: impl IntoIterator<Item = Box<D>>) -> Self
            where
                D: Boxes + 'static,
            {
                let mut collection = Self::new();
                boxes.into_iter().for_each(|boxed| collection.push_box(boxed));
                collection
            }

            /// As [`retain_mut`](Self::retain_mut), for a test that only reads.
            pub fn retain(&mut self, mut keep: impl FnMut(&D) -> bool) {
                self.retain_mut(|element| keep(element));
            }
        }

        impl<D: ?Sized + Holds<T>, T: 'static> Extend<T> for $collection<D> {
            #[track_caller]
            fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
                let values = values.into_iter();
                self.reserve::<T>(values.size_hint().0);
                // SAFETY: finding a run adds no element.
                let run = unsafe { self.bag_mut() }.run_for::<T>();
                // SAFETY: that is the run of `T`, and pushing moves no run.
                values.for_each(|value| _ = unsafe { push_to(self, run, value) });
            }
        }

        impl<D: ?Sized + Holds<T>, T: 'static> FromIterator<T> for $collection<D> {
            #[track_caller]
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
    };
}

pushed!(PolyBag);
pushed!(PolyVec);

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

        borrowing_iterators!(@debug Iter<'_, D>, IterMut<'_, D>, IntoIter<D>);

        impl<D: ?Sized> ExactSizeIterator for IntoIter<D> {}
        impl<D: ?Sized> core::iter::FusedIterator for IntoIter<D> {}
    };
    (@debug $($name:ident<$($lifetime:lifetime,)? D>),*) => {$(
        impl<D: ?Sized> core::fmt::Debug for $name<$($lifetime,)? D> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).field("len", &self.len()).finish_non_exhaustive()
            }
        }
    )*};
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
