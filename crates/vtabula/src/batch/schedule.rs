//! On which threads a call runs.

use alloc::vec::Vec;

use super::argument::{ListItem, Shared};
use super::buffer::Buffer;
use super::container::{Container, Keyed};
use super::every::Every;
use super::listed::Listed;
use super::view::{Key, Source};

/// How a call on every element is run, if it has the arguments `A` and the result `R`.
///
/// # Safety
/// The methods do as they say.
#[diagnostic::on_unimplemented(
    message = "this batch call cannot run in parallel",
    note = "its arguments must be `Clone + Send`, which `&mut` is not, and its result `Send`"
)]
pub unsafe trait Schedule<A: Shared, R>: Sized {
    /// Whether the container may run the call piece by piece on the caller's thread.
    const IS_SEQUENTIAL: bool;

    /// Appends every element's result, in storage order.
    ///
    /// # Safety
    /// `results` has room for them.
    unsafe fn fill<S: Source<Schedule = Self>>(call: Every<S, A, R>, results: &mut Buffer<'_, R>);
}

/// How a list of calls is run, if each has the arguments `V` and the result `R`.
#[diagnostic::on_unimplemented(
    message = "these calls cannot run in parallel",
    note = "their arguments and results must be `Send`"
)]
pub trait ScheduleList<V, R>: Sized {
    /// As [`Schedule::IS_SEQUENTIAL`].
    const IS_SEQUENTIAL: bool;

    /// Appends the calls' results, in the order of the list.
    fn collect_into<S, I>(calls: Listed<S, I, V, R>, target: &mut Vec<R>)
    where
        S: Source<Schedule = Self, Container: Keyed>,
        I: Iterator<Item: ListItem<Key<S>, V>>;
}

/// The schedule of `batch()`, `calls()` and their `_mut` forms: all on the caller's thread.
#[derive(Debug)]
pub enum Sequential {}

// SAFETY: the container does the same.
unsafe impl<A: Shared, R> Schedule<A, R> for Sequential {
    const IS_SEQUENTIAL: bool = true;

    #[inline(always)]
    unsafe fn fill<S: Source>(call: Every<S, A, R>, results: &mut Buffer<'_, R>) {
        // SAFETY: the contract is the same.
        unsafe { S::Container::fill(call, results) }
    }
}

impl<V, R> ScheduleList<V, R> for Sequential {
    const IS_SEQUENTIAL: bool = true;

    #[inline(always)]
    fn collect_into<S, I>(calls: Listed<S, I, V, R>, target: &mut Vec<R>)
    where
        S: Source<Container: Keyed>,
        I: Iterator<Item: ListItem<Key<S>, V>>,
    {
        calls.into_sequence().collect_into(target);
    }
}
