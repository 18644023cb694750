//! A call on every element of a container, with arguments that they share.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};
use core::ptr::NonNull;

use super::argument::Shared;
use super::buffer::Buffer;
use super::container::{Container, Locate};
use super::method::Method;
use super::produce::{Produce, are_few};
use super::results::Results;
use super::sampling::seldom_changes_type;
use super::schedule::Schedule;
use super::sequence::{Calls, Sequence};
use super::view::Source;

/// A call that has not run yet.
///
/// Invariant: while it exists, the container is borrowed as the method needs.
pub struct Every<S: Source, A: Shared, R> {
    pub(super) container: NonNull<S::Container>,
    pub(super) method: Method<S, A::Values, R>,
    pub(super) arguments: A,
    /// Whether results come in the order of the elements, and not in storage order.
    pub(super) is_ordered: bool,
}

// SAFETY: it stands for a `&` or a `&mut` to the container, and for the arguments.
unsafe impl<S: Source<Container: Send + Sync>, A: Shared + Send, R> Send for Every<S, A, R> {}

/// Starts the call of a view's method.
///
/// # Safety
/// 1. `view` is a view with the source `S`, and is borrowed for `'a` as the method's receiver is.
/// 2. `method` was made for that receiver, and `arguments` as its loops expect them.
#[inline(always)]
pub unsafe fn every<'a, S, V: ?Sized, A: Shared, R>(
    view: NonNull<V>,
    method: Method<S, A::Values, R>,
    arguments: A,
) -> Results<'a, Every<S, A, R>>
where
    S: Source<Schedule: Schedule<A, R>>,
{
    // SAFETY: it is a view of that container (1).
    let container = unsafe { S::Container::from_view(view) };
    Results::new(Every { container, method, arguments, is_ordered: true })
}

impl<S: Source, A: Shared, R> Every<S, A, R> {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        // SAFETY: by the invariant.
        unsafe { S::Container::len(self.container) }
    }

    /// The same call, with its arguments borrowed.
    #[inline(always)]
    pub(super) fn by_ref(&self) -> Every<S, &A, R> {
        let Self { container, method, is_ordered, .. } = *self;
        Every { container, method, arguments: &self.arguments, is_ordered }
    }

    /// The calls on the elements at `indices`, in that order.
    ///
    /// # Safety
    /// `locator` is the container's, and none of these elements is called in another way.
    #[inline(always)]
    pub(super) unsafe fn into_sequence<L: Locate<Object = S::Object, Key = usize>>(
        self,
        locator: L,
        indices: Range<usize>,
    ) -> Sequence<S, L, Indices<L, A>, R> {
        let calls = Indices { locator, indices, arguments: self.arguments };
        // SAFETY: by the invariant, and each element is called once.
        unsafe { Sequence::new(locator, self.method, calls) }
    }
}

impl<S: Source<Schedule: Schedule<A, R>>, A: Shared, R> Produce for Every<S, A, R> {
    type Item = R;

    #[inline(always)]
    fn set_ordered(&mut self, is_ordered: bool) {
        self.is_ordered = is_ordered;
    }

    #[inline(always)]
    fn collect_into(self, target: &mut Vec<R>) {
        S::Container::collect_into(self, target);
    }

    #[inline(always)]
    fn most_results(&self) -> Option<usize> {
        Some(self.len())
    }

    #[inline(always)]
    fn has_few_results(&self) -> bool {
        S::Schedule::IS_SEQUENTIAL && are_few::<R>(self.len())
    }

    #[inline(always)]
    unsafe fn fill_few(self, results: &mut Buffer<'_, R>) {
        // SAFETY: the contract is the same.
        unsafe { S::Container::fill_few(self, results) }
    }

    #[inline(always)]
    fn fold<T>(self, initial: T, combine: impl FnMut(T, R) -> T) -> T {
        S::Container::fold(self, initial, combine)
    }

    #[inline(always)]
    fn goes_one_by_one(&self) -> bool {
        S::Schedule::IS_SEQUENTIAL && S::Container::goes_one_by_one(self)
    }

    #[inline(always)]
    fn fold_one_by_one<T>(self, initial: T, combine: impl FnMut(T, R) -> T) -> T {
        S::Container::fold_one_by_one(self, initial, combine)
    }

    #[inline(always)]
    fn search<B>(self, visit: impl FnMut(R) -> ControlFlow<B>) -> ControlFlow<B> {
        S::Container::search(self, visit)
    }

    #[inline(always)]
    fn run(mut self) {
        if const { size_of::<R>() == 0 } {
            let mut nowhere = Vec::new();
            // SAFETY: a `Vec` has room for any number of values without a size.
            unsafe { S::Schedule::fill(self, &mut Buffer::new(nowhere.spare_capacity_mut())) };
        } else {
            self.is_ordered = false;
            self.fold((), |(), _| ());
        }
    }
}

/// A call on each element in a range.
pub(super) struct Indices<L, A> {
    locator: L,
    indices: Range<usize>,
    arguments: A,
}

impl<L: Locate<Key = usize>, A: Shared> Calls for Indices<L, A> {
    type Key = usize;
    type Own = ();
    type Values = A::Values;

    #[inline(always)]
    fn next(&mut self) -> Option<(usize, ())> {
        self.indices.next().map(|index| (index, ()))
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }

    #[inline(always)]
    fn are_predictable(&self) -> bool {
        seldom_changes_type(self.locator, self.indices.clone())
    }

    #[inline(always)]
    fn values(&self, (): ()) -> A::Values {
        self.arguments.values()
    }

    #[inline(always)]
    unsafe fn push_own((): (), _: &mut Buffer<'_, A::Values>) {}

    #[inline(always)]
    unsafe fn push_shared(&self, count: usize, arguments: &mut Buffer<'_, A::Values>) {
        for _ in 0..count {
            // SAFETY: the contract is the same, and the slot then holds a value.
            unsafe {
                self.arguments.write_values(arguments.spare().as_mut_ptr().cast());
                arguments.advance(1);
            }
        }
    }
}
