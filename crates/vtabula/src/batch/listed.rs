//! A list of calls, each of which names its element and brings its own arguments.

use alloc::vec::Vec;
use core::ops::ControlFlow;
use core::ptr::NonNull;

use super::argument::ListItem;
use super::buffer::Buffer;
use super::container::{Container, Keyed};
use super::method::Method;
use super::produce::Produce;
use super::results::Results;
use super::schedule::ScheduleList;
use super::sequence::{Calls, Sequence, are_too_few_to_sort};
use super::view::{Key, Source};

type Locator<S> = <<S as Source>::Container as Keyed>::Locator;

/// Calls that have not run yet.
///
/// Invariant: while it exists, the container is borrowed as the method needs, and the method may be
/// called on one element again and again.
pub struct Listed<S: Source<Container: Keyed>, I, V, R> {
    pub(super) locator: Locator<S>,
    pub(super) method: Method<S, V, R>,
    pub(super) items: I,
}

// SAFETY: it stands for a `&` or a `&mut` to the container, and for the list.
unsafe impl<S: Source<Container: Keyed + Send + Sync>, I: Send, V, R> Send for Listed<S, I, V, R> {}

/// Starts the calls of a view's method.
///
/// # Safety
/// 1. `view` is a view with the source `S`, and is borrowed for `'a` as the method's receiver is.
/// 2. `method` was made for that receiver. If that is a `&mut`, the method takes `V` and gives `R`
///    however briefly it is borrowed.
#[inline(always)]
pub unsafe fn listed<'a, S, View: ?Sized, I, V, R>(
    view: NonNull<View>,
    method: Method<S, V, R>,
    items: I,
) -> Results<'a, Listed<S, I, V, R>>
where
    S: Source<Container: Keyed, Schedule: ScheduleList<V, R>>,
    I: Iterator<Item: ListItem<Key<S>, V>>,
{
    // SAFETY: it is a view of that container, which stays borrowed (1).
    let locator = unsafe { S::Container::locator(S::Container::from_view(view)) };
    Results::new(Listed { locator, method, items })
}

impl<S: Source<Container: Keyed>, I: Iterator<Item: ListItem<Key<S>, V>>, V, R> Listed<S, I, V, R> {
    #[inline(always)]
    pub(super) fn into_sequence(
        self,
    ) -> Sequence<S, Locator<S>, impl Calls<Key = Key<S>, Values = V>, R> {
        // SAFETY: by the invariant.
        unsafe { Sequence::new(self.locator, self.method, Pairs(self.items.map(ListItem::split))) }
    }
}

impl<S, I, V, R> Produce for Listed<S, I, V, R>
where
    S: Source<Container: Keyed, Schedule: ScheduleList<V, R>>,
    I: Iterator<Item: ListItem<Key<S>, V>>,
{
    type Item = R;

    /// Results are written to their places as they are computed, so their order costs nothing.
    #[inline(always)]
    fn set_ordered(&mut self, _: bool) {}

    /// The list's size hint may be wrong.
    #[inline(always)]
    fn most_results(&self) -> Option<usize> {
        None
    }

    #[inline(always)]
    fn collect_into(self, target: &mut Vec<R>) {
        S::Schedule::collect_into(self, target);
    }

    #[inline(always)]
    fn fold<T>(self, initial: T, combine: impl FnMut(T, R) -> T) -> T {
        if const { S::Schedule::IS_SEQUENTIAL } {
            self.into_sequence().fold(initial, combine)
        } else {
            self.fold_collected(initial, combine)
        }
    }

    #[inline(always)]
    fn goes_one_by_one(&self) -> bool {
        S::Schedule::IS_SEQUENTIAL && are_too_few_to_sort(self.items.size_hint())
    }

    #[inline(always)]
    fn fold_one_by_one<T>(self, initial: T, combine: impl FnMut(T, R) -> T) -> T {
        self.into_sequence().fold_one_by_one(initial, combine)
    }

    #[inline(always)]
    fn search<B>(self, visit: impl FnMut(R) -> ControlFlow<B>) -> ControlFlow<B> {
        self.into_sequence().search(visit)
    }
}

/// Calls from an iterator over their keys and arguments.
pub(super) struct Pairs<I>(pub I);

impl<I: Iterator<Item = (K, V)>, K, V> Calls for Pairs<I> {
    type Key = K;
    type Own = V;
    type Values = V;

    #[inline(always)]
    fn next(&mut self) -> Option<(K, V)> {
        self.0.next()
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }

    #[inline(always)]
    fn values(&self, own: V) -> V {
        own
    }

    #[inline(always)]
    unsafe fn push_own(own: V, arguments: &mut Buffer<'_, V>) {
        // SAFETY: the contract is the same.
        unsafe { arguments.push(own) };
    }

    #[inline(always)]
    unsafe fn push_shared(&self, _: usize, _: &mut Buffer<'_, V>) {}
}
