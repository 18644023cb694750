//! What a user does with the results of a batch call.

use alloc::vec::{self, Vec};
use core::cmp::Ordering;
use core::fmt;
use core::iter::Sum;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::ControlFlow::{Break, Continue};

use super::adapters::FilterMap;
use super::buffer::{Buffer, Scratch};
use super::produce::Produce;

/// A batch call that runs when it is consumed or dropped.
///
/// Results come in the order of the container's `iter()`, or of the list that `calls` was given.
/// The calls themselves are made type by type.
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
/// assert_eq!(parcels.batch().grams().filter(|&grams| grams < 10).count(), 2);
/// assert!(parcels.batch().grams().any(|grams| grams > 100));
/// ```
///
/// # Dropping
/// Dropping it makes every call, and drops the results: `let _ = sinks.batch().flush();` flushes.
/// If a panic drops it, it makes none. That exception needs the feature `std`.
///
/// # Searches
/// [`any`](Self::any), [`all`](Self::all), [`find`](Self::find), [`find_map`](Self::find_map),
/// [`position`](Self::position) and [`try_for_each`](Self::try_for_each) stop early, and give the answer
/// that an iterator would. Nothing else stops early.
/// - A method that takes `&mut self`, or has a `&mut` written in its arguments' types, is called one element at a
///   time, in the order of the results. It changes exactly the elements that a plain loop would.
/// - Any other method may run ahead. It is called at most twice as often as in a plain loop, and on
///   fewer than 1,024 more elements.
///
/// A search runs on the caller's thread, also in a parallel view.
pub struct Results<'a, P: Produce> {
    /// Invariant: it is taken only where `self` is then forgotten or dropped.
    call: ManuallyDrop<P>,
    /// A destructor that runs during a panic may make batch calls of its own.
    started_while_panicking: bool,
    container: PhantomData<&'a ()>,
}

#[inline(always)]
fn is_panicking() -> bool {
    #[cfg(feature = "std")]
    return std::thread::panicking();
    #[cfg(not(feature = "std"))]
    false
}

impl<'a, P: Produce> Results<'a, P> {
    #[inline(always)]
    pub(super) fn new(call: P) -> Self {
        let call = ManuallyDrop::new(call);
        Self { call, started_while_panicking: is_panicking(), container: PhantomData }
    }

    #[inline(always)]
    fn into_call(self) -> P {
        // SAFETY: `self` is never dropped.
        unsafe { ManuallyDrop::take(&mut ManuallyDrop::new(self).call) }
    }

    /// Wraps the call in another, which stays under the container's borrow.
    #[inline(always)]
    pub(super) fn adapt<Q: Produce>(self, wrap: impl FnOnce(P) -> Q) -> Results<'a, Q> {
        let Self { started_while_panicking, container, .. } = self;
        let call = ManuallyDrop::new(wrap(self.into_call()));
        Results { call, started_while_panicking, container }
    }

    #[inline(always)]
    pub(crate) fn with_order(mut self, is_ordered: bool) -> Self {
        self.call.set_ordered(is_ordered);
        self
    }

    /// Gives the results in whichever order is fastest. For a `PolyVec` that is type by type, which
    /// saves putting them in order.
    #[inline(always)]
    pub fn unordered(self) -> Self {
        self.with_order(false)
    }

    /// Passes each result through `change`, as [`Iterator::map`] does.
    #[inline(always)]
    pub fn map<T, F: FnMut(P::Item) -> T>(
        self,
        mut change: F,
    ) -> Results<'a, impl Produce<Item = T> + use<P, T, F>> {
        self.adapt(|call| FilterMap { call, change: move |result| Some(change(result)) })
    }

    /// Leaves out the results that `keep` rejects, as [`Iterator::filter`] does.
    #[inline(always)]
    pub fn filter<F: FnMut(&P::Item) -> bool>(
        self,
        mut keep: F,
    ) -> Results<'a, impl Produce<Item = P::Item> + use<P, F>> {
        self.adapt(|call| FilterMap { call, change: move |result| Some(result).filter(&mut keep) })
    }

    /// Keeps what `change` makes of each result, if anything, as [`Iterator::filter_map`] does.
    #[inline(always)]
    pub fn filter_map<T, F: FnMut(P::Item) -> Option<T>>(
        self,
        change: F,
    ) -> Results<'a, impl Produce<Item = T> + use<P, T, F>> {
        self.adapt(|call| FilterMap { call, change })
    }

    /// Replaces the contents of `target` with the results, reusing its allocation. If the method
    /// panics, `target` is left empty.
    #[inline(always)]
    pub fn collect_into_vec(self, target: &mut Vec<P::Item>) {
        let call = self.into_call();
        target.clear();
        let mut target = scopeguard::guard(target, Vec::clear);
        call.collect_into(&mut target);
        mem::forget(target);
    }

    /// The results in a new `Vec`.
    #[inline(always)]
    pub fn into_vec(self) -> Vec<P::Item> {
        let mut results = Vec::new();
        self.collect_into_vec(&mut results);
        results
    }

    /// The results in any collection, as [`Iterator::collect`] gives them. Every call is made first, into a
    /// `Vec`. To stop at an error, use [`try_for_each`](Self::try_for_each).
    #[inline]
    pub fn collect<C: FromIterator<P::Item>>(self) -> C {
        self.into_vec().into_iter().collect()
    }

    /// Combines the results one by one, as [`Iterator::fold`] does. `combine` runs between loops, so
    /// later elements may have been called by then.
    #[inline(always)]
    pub fn fold<T>(self, initial: T, combine: impl FnMut(T, P::Item) -> T) -> T {
        self.into_call().fold(initial, combine)
    }

    /// Passes each result to `visit`, in the way of [`fold`](Self::fold).
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(P::Item)) {
        self.fold((), |(), result| visit(result));
    }

    /// Adds the results up, as [`Iterator::sum`] does and in the same order, so that a sum of
    /// floats is the one that a plain loop gives.
    #[inline(always)]
    pub fn sum<T: Sum<P::Item>>(self) -> T {
        // `T::sum` is not inlined if it has the whole call inside. A few calls would notice that, and
        // a plain loop would reach the method through a second pointer.
        if self.call.has_few_results() {
            let mut stack = Scratch::EMPTY;
            let mut summands = Buffer::new(stack.slots());
            // SAFETY: the results are few, and the buffer is an empty `Scratch`.
            unsafe { self.into_call().fill_few(&mut summands) };
            return summands.drain().sum();
        }
        if self.call.goes_one_by_one() {
            return T::sum(Summands::<P, true>::new(self));
        }
        T::sum(Summands::<P, false>::new(self))
    }

    /// The number of results, as [`Iterator::count`] gives it. Put [`filter`](Self::filter) first to
    /// count some of them.
    #[inline(always)]
    pub fn count(self) -> usize {
        self.fold(0, |count, _| count + 1)
    }

    /// The least result, or the first of several, as [`Iterator::min`] gives it.
    #[inline(always)]
    pub fn min(self) -> Option<P::Item>
    where
        P::Item: Ord,
    {
        self.min_by(Ord::cmp)
    }

    /// The greatest result, or the last of several, as [`Iterator::max`] gives it.
    #[inline(always)]
    pub fn max(self) -> Option<P::Item>
    where
        P::Item: Ord,
    {
        self.max_by(Ord::cmp)
    }

    /// The least result, or the first of several, as [`Iterator::min_by`] gives it.
    #[inline(always)]
    pub fn min_by(
        self,
        mut compare: impl FnMut(&P::Item, &P::Item) -> Ordering,
    ) -> Option<P::Item> {
        self.best(|best, next| compare(best, next).is_gt())
    }

    /// The greatest result, or the last of several, as [`Iterator::max_by`] gives it.
    #[inline(always)]
    pub fn max_by(
        self,
        mut compare: impl FnMut(&P::Item, &P::Item) -> Ordering,
    ) -> Option<P::Item> {
        self.best(|best, next| compare(best, next).is_le())
    }

    #[inline(always)]
    fn best(self, mut is_beaten: impl FnMut(&P::Item, &P::Item) -> bool) -> Option<P::Item> {
        let mut best = None;
        self.for_each(|next| {
            if best.as_ref().is_none_or(|best| is_beaten(best, &next)) {
                best = Some(next);
            }
        });
        best
    }

    /// Whether `test` accepts any result. It is a [search](Self#searches).
    #[inline(always)]
    pub fn any(self, mut test: impl FnMut(P::Item) -> bool) -> bool {
        self.find_map(|result| test(result).then_some(())).is_some()
    }

    /// Whether `test` accepts every result. It is a [search](Self#searches).
    #[inline(always)]
    pub fn all(self, mut test: impl FnMut(P::Item) -> bool) -> bool {
        !self.any(|result| !test(result))
    }

    /// The first result that `test` accepts. It is a [search](Self#searches).
    #[inline(always)]
    pub fn find(self, mut test: impl FnMut(&P::Item) -> bool) -> Option<P::Item> {
        self.find_map(|result| test(&result).then_some(result))
    }

    /// How many results come before the first that `test` accepts. It is a [search](Self#searches).
    #[inline(always)]
    pub fn position(self, mut test: impl FnMut(P::Item) -> bool) -> Option<usize> {
        let mut rejected = 0;
        let is_found = self.any(|result| {
            let is_accepted = test(result);
            rejected += usize::from(!is_accepted);
            is_accepted
        });
        is_found.then_some(rejected)
    }

    /// The first `Some` that `find` gives for a result. It is a [search](Self#searches).
    #[inline(always)]
    pub fn find_map<T>(self, mut find: impl FnMut(P::Item) -> Option<T>) -> Option<T> {
        self.into_call().search(|result| find(result).map_or(Continue(()), Break)).break_value()
    }

    /// Passes results to `visit` until it fails. It is a [search](Self#searches).
    ///
    /// # Errors
    /// The first error of `visit`.
    #[inline(always)]
    pub fn try_for_each<E>(self, mut visit: impl FnMut(P::Item) -> Result<(), E>) -> Result<(), E> {
        self.find_map(|result| visit(result).err()).map_or(Ok(()), Err)
    }

    /// Makes every call, and drops the results.
    #[inline(always)]
    pub fn run(self) {
        self.into_call().run();
    }
}

impl<P: Produce> Drop for Results<'_, P> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `self` is being dropped.
        let call = unsafe { ManuallyDrop::take(&mut self.call) };
        if self.started_while_panicking || !is_panicking() {
            call.run();
        }
    }
}

impl<P: Produce> fmt::Debug for Results<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Results").finish_non_exhaustive()
    }
}

impl<P: Produce> IntoIterator for Results<'_, P> {
    type Item = P::Item;
    type IntoIter = vec::IntoIter<P::Item>;

    /// Runs the whole call into a new `Vec`, and iterates over that.
    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.into_vec().into_iter()
    }
}

/// The iterator that `Sum` asks for. The sums of numbers only fold it, which needs no `Vec`.
struct Summands<'a, P: Produce, const ONE_BY_ONE: bool> {
    pending: Option<Results<'a, P>>,
    ready: vec::IntoIter<P::Item>,
}

impl<'a, P: Produce, const ONE_BY_ONE: bool> Summands<'a, P, ONE_BY_ONE> {
    #[inline(always)]
    fn new(results: Results<'a, P>) -> Self {
        Self { pending: Some(results), ready: vec::IntoIter::default() }
    }
}

impl<P: Produce, const ONE_BY_ONE: bool> Iterator for Summands<'_, P, ONE_BY_ONE> {
    type Item = P::Item;

    fn next(&mut self) -> Option<P::Item> {
        if let Some(results) = self.pending.take() {
            self.ready = results.into_iter();
        }
        self.ready.next()
    }

    #[inline(always)]
    fn fold<T, F: FnMut(T, P::Item) -> T>(self, initial: T, combine: F) -> T {
        match self.pending {
            Some(results) if ONE_BY_ONE => results.into_call().fold_one_by_one(initial, combine),
            Some(results) => results.fold(initial, combine),
            None => self.ready.fold(initial, combine),
        }
    }
}
