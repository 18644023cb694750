//! Collects and folds the results of a batch call.

use alloc::vec::{self, Vec};
use core::iter::{self, Sum};
use core::mem::{self, MaybeUninit};
use core::ptr;

use super::buffer::Buffer;
use super::call::{Call, Method, Schedule};
use super::view::{Collection, Source};
use crate::collections::Slot;

/// A batch call that has not run yet, with results of type `R`.
///
/// Each way to consume it calls the method once on every element, type by type. A `PolyVec`'s
/// results then come in the order of its elements, unless you ask for them
/// [`unordered`](Self::unordered). A `PolyBag`'s come in the order of its `iter()`.
///
/// ```
/// # use vtabula::{interface, PolyVec};
/// #[interface]
/// trait Weight {
///     fn grams(&self) -> u32;
/// }
/// # impl Weight for u8 { fn grams(&self) -> u32 { (*self).into() } }
/// # impl Weight for u32 { fn grams(&self) -> u32 { *self } }
///
/// let mut parcels: PolyVec<dyn Weight> = PolyVec::new();
/// parcels.push(1u8);
/// parcels.push(500u32);
/// parcels.push(2u8);
/// assert_eq!(parcels.batch().grams().into_vec(), [1, 500, 2]);
/// assert_eq!(parcels.batch().grams().unordered().into_vec(), [1, 2, 500]);
/// assert_eq!(parcels.batch().grams().unordered().sum::<u32>(), 503);
/// assert_eq!(parcels.batch().grams().fold(0, u32::max), 500);
/// ```
#[must_use = "the method is not called until its results are collected or folded"]
pub struct Results<'a, S: Source, A, R> {
    call: Call<'a, S, A, R>,
    is_ordered: bool,
}

/// Starts the call of a view's method.
///
/// # Safety
/// 1. `view` is a view with the source `S`. If the method takes `&mut self`, it is reborrowed from
///    a `&mut`.
/// 2. The method at `index` of the view's trait takes `A`, and gives `R` for a receiver that is
///    borrowed for `'a`.
#[inline(always)]
pub unsafe fn call<'a, S: Source, V: ?Sized, A, R>(
    view: &'a V,
    index: usize,
    arguments: A,
) -> Results<'a, S, A, R> {
    // SAFETY: a view has the layout of its collection (1), and (2) is what `Method` asks.
    let (collection, method) = unsafe { (&*ptr::from_ref(view).cast(), Method::new(index)) };
    Results { call: Call { collection, method, arguments }, is_ordered: true }
}

impl<'a, S: Source, A, R> Results<'a, S, A, R> {
    /// Gives the results type by type, as they are computed. For a `PolyVec` that saves putting
    /// them in order, and the temporary memory it takes.
    #[inline]
    pub fn unordered(self) -> Self {
        Self { is_ordered: false, ..self }
    }

    /// The order that the results need, if it is not the one they are computed in.
    #[inline(always)]
    fn order(&self) -> Option<&'a [Slot]> {
        self.call.collection.slots().filter(|_| self.is_ordered)
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.call.collection.bag().len()
    }
}

impl<S: Source, A, R> Results<'_, S, A, R>
where
    S::Schedule: Schedule<A, R>,
{
    /// Replaces the contents of `target` with the results, reusing its allocation. If the method
    /// panics, `target` is left empty.
    #[inline(always)]
    pub fn collect_into_vec(self, target: &mut Vec<R>) {
        let len = self.len();
        target.clear();
        target.reserve(len);
        if let Some(slots) = self.order() {
            return self.gather(slots, |results| target.extend(results.values()));
        }
        let mut results = Buffer::new(target.spare_capacity_mut());
        // SAFETY: `reserve` made the room.
        unsafe { S::Schedule::fill(self.call, &mut results) };
        mem::forget(results);
        // SAFETY: `fill` wrote `len` values, and the buffer has let go of them.
        unsafe { target.set_len(len) };
    }

    /// The results in a new `Vec`.
    #[inline]
    pub fn into_vec(self) -> Vec<R> {
        let mut results = Vec::new();
        self.collect_into_vec(&mut results);
        results
    }

    /// The results in any collection, as [`Iterator::collect`] gives them.
    #[inline]
    pub fn collect<C: FromIterator<R>>(self) -> C {
        self.into_vec().into_iter().collect()
    }

    /// Combines the results one by one, as [`Iterator::fold`] does. Without an order to restore, a
    /// sequential call passes them through a small buffer, so `combine` runs between loops.
    #[inline]
    pub fn fold<T>(self, initial: T, mut combine: impl FnMut(T, R) -> T) -> T {
        if let Some(slots) = self.order() {
            return self.gather(slots, |results| fold_or_drop(results.values(), initial, combine));
        }
        if !S::Schedule::IS_SEQUENTIAL {
            return self.into_vec().into_iter().fold(initial, combine);
        }
        let capacity = self.len().min(Buffer::<R>::CHUNK);
        let Call { collection, method, mut arguments } = self.call;
        Buffer::with_capacity(capacity, |mut chunk| {
            let mut folded = initial;
            for run in collection.bag().runs() {
                let mut start = 0;
                while start < run.len() {
                    if chunk.room() == 0 {
                        folded = fold_or_drop(chunk.drain(), folded, &mut combine);
                    }
                    let end = start + chunk.room().min(run.len() - start);
                    // SAFETY: the range is the next part of the run, cut to the room that is left.
                    unsafe { method.apply(run, start..end, &mut arguments, &mut chunk) };
                    start = end;
                }
            }
            // A panicking `Drop` leaks a value that is already being returned, so this comes first.
            drop(arguments);
            fold_or_drop(chunk.drain(), folded, combine)
        })
    }

    /// Passes each result to `visit`, in the way of [`fold`](Self::fold).
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(R)) {
        self.fold((), |(), result| visit(result));
    }

    /// Adds the results up, as [`Iterator::sum`] does and in the same order, so that a sum of
    /// floats is the one that a plain loop gives.
    #[inline]
    pub fn sum<T: Sum<R>>(self) -> T {
        T::sum(Summands { pending: Some(self), ready: vec::IntoIter::default() })
    }

    /// Runs the call and drops its results.
    #[inline]
    pub fn run(self) {
        if size_of::<R>() > 0 {
            return self.unordered().for_each(drop);
        }
        // SAFETY: the buffer has a slot per element.
        Buffer::with_capacity(self.len(), |mut all| unsafe {
            S::Schedule::fill(self.call, &mut all)
        });
    }

    /// Computes all results, and lends them to `consume` for the order of `slots`.
    #[inline(always)]
    fn gather<T>(self, slots: &[Slot], consume: impl FnOnce(Gathered<'_, R>) -> T) -> T {
        let runs = self.call.collection.bag().runs();
        Buffer::with_capacity(
            runs.len(),
            #[inline(always)]
            |mut starts| {
                let mut start = 0;
                for run in runs {
                    // SAFETY: a slot per run.
                    unsafe { starts.push(start) };
                    start += run.len();
                }
                Buffer::with_capacity(
                    slots.len(),
                    #[inline(always)]
                    |mut results| {
                        // SAFETY: a collection has a slot per element.
                        unsafe { S::Schedule::fill(self.call, &mut results) };
                        consume(Gathered {
                            slots,
                            starts: starts.release(),
                            results: results.release(),
                        })
                    },
                )
            },
        )
    }
}

/// A call's results, which lie run by run.
struct Gathered<'a, R> {
    slots: &'a [Slot],
    /// Where each run's results start.
    starts: &'a [MaybeUninit<usize>],
    results: &'a [MaybeUninit<R>],
}

impl<R> Gathered<'_, R> {
    /// Moves the results out, in the order of the slots.
    #[inline(always)]
    fn values(self) -> impl Iterator<Item = R> {
        // SAFETY: the slots name each element once, and so each result.
        self.slots.iter().map(move |slot| unsafe {
            let start = self.starts.get_unchecked(slot.run()).assume_init();
            self.results.get_unchecked(start + slot.index()).assume_init_read()
        })
    }
}

/// Folds values that would leak if left in their iterator, and drops the rest after a panic.
#[inline(always)]
fn fold_or_drop<R, T>(
    values: impl Iterator<Item = R>,
    initial: T,
    combine: impl FnMut(T, R) -> T,
) -> T {
    if !mem::needs_drop::<R>() {
        return values.fold(initial, combine);
    }
    let mut values = scopeguard::guard(values, |rest| rest.for_each(drop));
    // Only `next` is sure to leave the iterator fit for the guard.
    iter::from_fn(|| values.next()).fold(initial, combine)
}

/// The iterator that `Sum` asks for. The standard sums only fold it, which needs no `Vec`.
struct Summands<'a, S: Source, A, R> {
    pending: Option<Results<'a, S, A, R>>,
    ready: vec::IntoIter<R>,
}

impl<S: Source, A, R> Iterator for Summands<'_, S, A, R>
where
    S::Schedule: Schedule<A, R>,
{
    type Item = R;

    fn next(&mut self) -> Option<R> {
        if let Some(results) = self.pending.take() {
            self.ready = results.into_vec().into_iter();
        }
        self.ready.next()
    }

    #[inline]
    fn fold<T, F: FnMut(T, R) -> T>(self, initial: T, combine: F) -> T {
        match self.pending {
            Some(results) => results.fold(initial, combine),
            None => self.ready.fold(initial, combine),
        }
    }
}

impl<S: Source, A, R> IntoIterator for Results<'_, S, A, R>
where
    S::Schedule: Schedule<A, R>,
{
    type Item = R;
    type IntoIter = vec::IntoIter<R>;

    /// Runs the whole call into a new `Vec`, and iterates over that.
    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.into_vec().into_iter()
    }
}
