//! What [`Results`](super::Results) needs of a call that has not run yet.

use alloc::vec::Vec;
use core::mem;
use core::ops::ControlFlow;

use super::buffer::{Buffer, Scratch};

/// Whether `len` results are so few that they are best kept in a [`Scratch`], and put in order as
/// they come. After a panic, nothing tells which of its places were written.
#[inline(always)]
pub(super) fn are_few<R>(len: usize) -> bool {
    const FEW: usize = 64;
    !mem::needs_drop::<R>() && len <= FEW.min(Scratch::capacity::<R>())
}

/// The call inside [`Results`](super::Results). A function that passes results on can name them as
/// `Results<'a, impl Produce<Item = R>>`.
pub trait Produce: Sized {
    /// The type of the results.
    type Item;

    /// Says whether the results come in the order of the elements, or in whichever is fastest.
    #[doc(hidden)]
    fn set_ordered(&mut self, is_ordered: bool);

    /// At most how many results there are, if that is certain.
    #[doc(hidden)]
    fn most_results(&self) -> Option<usize>;

    /// Whether to use [`Self::fill_few`].
    #[doc(hidden)]
    #[inline(always)]
    fn has_few_results(&self) -> bool {
        self.most_results().is_some_and(are_few::<Self::Item>)
    }

    /// Makes every call, and appends the results.
    ///
    /// # Safety
    /// [`Self::has_few_results`] holds, and `results` has the room of an empty `Scratch`.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn fill_few(self, results: &mut Buffer<'_, Self::Item>) {
        self.fold((), |(), result| results.checked_push(result));
    }

    /// Makes every call, and combines the results.
    #[doc(hidden)]
    fn fold<T>(self, initial: T, combine: impl FnMut(T, Self::Item) -> T) -> T;

    /// Whether [`Self::fold`] would be a plain loop over the elements.
    #[doc(hidden)]
    #[inline(always)]
    fn goes_one_by_one(&self) -> bool {
        false
    }

    /// As `fold`, in little code. It is for calls that [go one by one](Self::goes_one_by_one).
    #[doc(hidden)]
    #[inline(always)]
    fn fold_one_by_one<T>(self, initial: T, combine: impl FnMut(T, Self::Item) -> T) -> T {
        self.fold(initial, combine)
    }

    /// Makes calls until `visit` breaks, as [`Results`](super::Results) says of searches.
    #[doc(hidden)]
    fn search<B>(self, visit: impl FnMut(Self::Item) -> ControlFlow<B>) -> ControlFlow<B>;

    /// Makes every call, and appends the results.
    #[doc(hidden)]
    #[inline(always)]
    fn collect_into(self, target: &mut Vec<Self::Item>) {
        self.fold((), |(), result| target.push(result));
    }

    /// Makes every call, and drops the results.
    #[doc(hidden)]
    #[inline(always)]
    fn run(self) {
        self.fold((), |(), _| ());
    }

    /// As `fold`, through a `Vec` of all results.
    #[doc(hidden)]
    #[inline]
    fn fold_collected<T>(self, initial: T, combine: impl FnMut(T, Self::Item) -> T) -> T {
        let mut results = Vec::new();
        self.collect_into(&mut results);
        results.into_iter().fold(initial, combine)
    }
}
