//! Takes a batch call to the loops of each run.

use core::marker::PhantomData;
use core::ops::Range;

use super::buffer::Buffer;
use super::instruction_set::InstructionSet;
use super::view::{Collection, Source};
use crate::collections::Run;

/// The `dyn` type of a source's elements.
pub(super) type Object<S> = <<S as Source>::Collection as Collection>::Object;

/// One call of one method, on a collection that is borrowed as the method needs.
pub struct Call<'a, S: Source, A, R> {
    pub(super) collection: &'a S::Collection,
    pub(super) method: Method<S, A, R>,
    pub(super) arguments: A,
}

/// A method that takes the arguments `A` and gives `R`.
pub(super) struct Method<S, A, R> {
    /// Invariant: in the table that `S` leads to, the loops here have those types.
    index: usize,
    set: InstructionSet,
    types: PhantomData<fn(A) -> (S, R)>,
}

impl<S: Source, A, R> Method<S, A, R> {
    /// # Safety
    /// `index` upholds the field's invariant.
    #[inline(always)]
    pub unsafe fn new(index: usize) -> Self {
        Self { index, set: InstructionSet::current(), types: PhantomData }
    }

    /// Calls the method on some of a run's elements, and appends the results.
    ///
    /// # Safety
    /// 1. `run` belongs to the collection of this method's [`Call`].
    /// 2. `range` is within the run, and the call has visited none of it.
    /// 3. `results` has room for it.
    #[inline(always)]
    pub unsafe fn apply(
        &self,
        run: &Run<Object<S>>,
        range: Range<usize>,
        arguments: &mut A,
        results: &mut Buffer<'_, R>,
    ) {
        // SAFETY: the invariant gives the loops and their types; the caller vouches for the rest.
        unsafe {
            let loops = S::table(run.table()).loops.get_unchecked(self.index);
            let elements = (run.address(range.start), range.end - range.start);
            loops.run(self.set, elements, arguments, results);
        }
    }
}

/// How the loops of a call with the arguments `A` and the result `R` are run.
///
/// # Safety
/// The methods do as they say.
#[diagnostic::on_unimplemented(
    message = "this batch call cannot run in parallel",
    note = "its arguments must be `Clone + Send`, which `&mut` is not, and its result `Send`"
)]
pub unsafe trait Schedule<A, R> {
    /// Whether the call may be cut into chunks that [`Method::apply`] runs on the caller's thread.
    #[doc(hidden)]
    const IS_SEQUENTIAL: bool;

    /// Appends every element's result, run by run.
    ///
    /// # Safety
    /// `results` has room for them, and `Self` is the schedule of `S`.
    #[doc(hidden)]
    #[expect(private_interfaces, reason = "only this crate calls or implements it")]
    unsafe fn fill<S: Source>(call: Call<'_, S, A, R>, results: &mut Buffer<'_, R>);
}

/// The schedule of `batch()` and `batch_mut()`: one type after another, on the caller's thread.
pub enum Sequential {}

// SAFETY: it visits each run once, in order.
unsafe impl<A, R> Schedule<A, R> for Sequential {
    const IS_SEQUENTIAL: bool = true;

    #[inline(always)]
    #[expect(private_interfaces, reason = "as on the trait")]
    unsafe fn fill<S: Source>(mut call: Call<'_, S, A, R>, results: &mut Buffer<'_, R>) {
        for run in call.collection.bag().runs() {
            // SAFETY: each run is visited once and whole, and the caller gives the room.
            unsafe { call.method.apply(run, 0..run.len(), &mut call.arguments, results) };
        }
    }
}
