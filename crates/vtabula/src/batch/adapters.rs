//! Calls that pass another call's results on, changed.

use core::ops::ControlFlow;

use super::argument::Shared;
use super::container::Keyed;
use super::every::Every;
use super::produce::Produce;
use super::results::Results;
use super::schedule::Schedule;
use super::view::{Key, Source};

/// Gives what `change` makes of each result, if anything.
pub(super) struct FilterMap<P, F> {
    pub call: P,
    pub change: F,
}

impl<P: Produce, T, F: FnMut(P::Item) -> Option<T>> Produce for FilterMap<P, F> {
    type Item = T;

    #[inline(always)]
    fn set_ordered(&mut self, is_ordered: bool) {
        self.call.set_ordered(is_ordered);
    }

    #[inline(always)]
    fn most_results(&self) -> Option<usize> {
        self.call.most_results()
    }

    #[inline(always)]
    fn fold<U>(self, initial: U, combine: impl FnMut(U, T) -> U) -> U {
        self.call.fold(initial, change_and_combine(self.change, combine))
    }

    #[inline(always)]
    fn goes_one_by_one(&self) -> bool {
        self.call.goes_one_by_one()
    }

    #[inline(always)]
    fn fold_one_by_one<U>(self, initial: U, combine: impl FnMut(U, T) -> U) -> U {
        self.call.fold_one_by_one(initial, change_and_combine(self.change, combine))
    }

    #[inline(always)]
    fn search<B>(self, mut visit: impl FnMut(T) -> ControlFlow<B>) -> ControlFlow<B> {
        let Self { call, mut change } = self;
        call.search(|result| change(result).map_or(ControlFlow::Continue(()), &mut visit))
    }
}

#[inline(always)]
fn change_and_combine<R, T, U>(
    mut change: impl FnMut(R) -> Option<T>,
    mut combine: impl FnMut(U, T) -> U,
) -> impl FnMut(U, R) -> U {
    move |folded, result| match change(result) {
        Some(changed) => combine(folded, changed),
        None => folded,
    }
}

/// A call whose results come with their elements' keys.
pub struct WithKeys<S: Source, A: Shared, R>(Every<S, A, R>);

impl<'a, S, A: Shared, R> Results<'a, Every<S, A, R>>
where
    S: Source<Container: Keyed, Schedule: Schedule<A, R>>,
{
    /// Pairs each result with its element's key in a `PolySlotMap`, or with its index.
    #[inline]
    pub fn with_keys(self) -> Results<'a, WithKeys<S, A, R>> {
        self.adapt(WithKeys)
    }
}

impl<S: Source<Container: Keyed>, A: Shared, R> WithKeys<S, A, R> {
    /// A function that pairs the next result with its key.
    #[inline(always)]
    fn pairing<'a>(&self) -> impl FnMut(R) -> (Key<S>, R) + use<'a, S, A, R>
    where
        S::Container: 'a,
    {
        // SAFETY: callers use it only while the call runs.
        let mut keys = unsafe { S::Container::keys::<'a>(self.0.container, self.0.is_ordered) };
        move |result| (keys.next().expect("there is a key per element"), result)
    }
}

impl<S, A: Shared, R> Produce for WithKeys<S, A, R>
where
    S: Source<Container: Keyed, Schedule: Schedule<A, R>>,
{
    type Item = (Key<S>, R);

    #[inline(always)]
    fn set_ordered(&mut self, is_ordered: bool) {
        self.0.set_ordered(is_ordered);
    }

    #[inline(always)]
    fn most_results(&self) -> Option<usize> {
        self.0.most_results()
    }

    #[inline(always)]
    fn fold<T>(self, initial: T, mut combine: impl FnMut(T, Self::Item) -> T) -> T {
        let mut pair = self.pairing();
        self.0.fold(initial, |folded, result| combine(folded, pair(result)))
    }

    #[inline(always)]
    fn search<B>(self, mut visit: impl FnMut(Self::Item) -> ControlFlow<B>) -> ControlFlow<B> {
        let mut pair = self.pairing();
        self.0.search(|result| visit(pair(result)))
    }
}
