//! Batch calls on a bag of plugins' objects, whose loops are in other libraries.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ops::{ControlFlow, Range};
use core::ptr::{self, NonNull};

use super::argument::Shared;
use super::buffer::{Buffer, Scratch, append_to};
use super::container::Container;
use super::every::Every;
use super::instruction_set::{InstructionSet, Loop, compile};
use super::produce::Produce;
use super::schedule::Schedule;
use super::view::Source;
use crate::plugin::bag::Run;
use crate::plugin::{Bag, StableInterface};

/// Calls `visit` on each index below `len`, in a loop that is tuned as a batch call's is for elements
/// of `size` bytes.
#[inline]
pub(crate) fn for_each_index<F: FnMut(usize)>(len: usize, size: usize, mut visit: F) {
    struct Visit<F>(F);

    impl<F: FnMut(usize)> Loop for Visit<F> {
        type Elements = usize;
        type Arguments = F;
        type Result = ();

        #[cfg_attr(not(debug_assertions), inline(always))]
        unsafe fn run(len: usize, visit: &mut F, _: &mut [MaybeUninit<()>]) {
            for index in 0..len {
                visit(index);
            }
        }
    }

    let run = compile::<Visit<F>>()[InstructionSet::for_elements(size, true) as usize];
    // SAFETY: the processor has the set, and this loop asks nothing more.
    unsafe { run(len, &mut visit, &mut []) }
}

/// A bag at the end of a chain of views.
#[repr(C)]
pub struct End<D: ?Sized>(Bag<D>, [()]);

impl<D, S, A: Shared, R> Every<S, A, R>
where
    D: ?Sized + StableInterface,
    S: Source<Container = Bag<D>, Object = D>,
{
    /// The result must not outlive the call's borrow of the bag.
    #[inline(always)]
    fn plugin_runs<'a>(&self) -> &'a [Run]
    where
        D: 'a,
    {
        // SAFETY: by the invariant it is borrowed. Its elements lie behind raw pointers.
        unsafe { self.container.as_ref() }.runs()
    }

    /// # Safety
    /// The element is one of the bag's, and has not been called yet.
    #[inline(always)]
    unsafe fn call_through_proxy(&self, run: &Run, index: usize) -> R {
        // SAFETY: the call borrows the bag, and this element only once.
        unsafe { self.method.call(run.element(index), self.arguments.values()) }
    }

    /// Calls some of a run's elements, and appends the results.
    ///
    /// # Safety
    /// As for `call_through_proxy`, and `results` has room.
    #[inline]
    unsafe fn fill_across(&self, run: &Run, range: Range<usize>, results: &mut Buffer<'_, R>) {
        let len = range.len();
        // SAFETY: the contract is the same. A stable interface inherits no batch methods, so the index
        // is one of its own. If the loop returns, it has written each result.
        unsafe {
            match (len > 1).then(|| run.find_loop::<D>(self.method.index)).flatten() {
                Some(found) => {
                    let places = NonNull::from(results.spare()).cast::<R>();
                    found.run(range, self.arguments.values(), places);
                    results.advance(len);
                }
                None => range.for_each(|index| results.push(self.call_through_proxy(run, index))),
            }
        }
    }
}

// SAFETY: `End` adds no bytes, and each method visits the elements as it says.
unsafe impl<D: ?Sized + StableInterface> Container for Bag<D> {
    type Object = D;
    type End = End<D>;

    #[inline(always)]
    fn end(this: *mut Self) -> *mut End<D> {
        ptr::slice_from_raw_parts_mut(this.cast::<()>(), 0) as *mut End<D>
    }

    #[inline(always)]
    unsafe fn from_view<V: ?Sized>(view: NonNull<V>) -> NonNull<Self> {
        view.cast()
    }

    #[inline(always)]
    unsafe fn len(this: NonNull<Self>) -> usize {
        // SAFETY: the contract is the same.
        unsafe { this.as_ref() }.len()
    }

    unsafe fn fill_range<S: Source<Container = Self, Object = D>, A: Shared, R>(
        call: &mut Every<S, A, R>,
        mut range: Range<usize>,
        results: &mut Buffer<'_, R>,
    ) {
        for run in call.plugin_runs() {
            let part = range.start.min(run.len())..range.end.min(run.len());
            // SAFETY: this is the part of the caller's range that lies in the run.
            unsafe { call.fill_across(run, part, results) };
            range = range.start.saturating_sub(run.len())..range.end.saturating_sub(run.len());
        }
    }

    #[inline]
    unsafe fn fill<S: Source<Container = Self, Object = D>, A: Shared, R>(
        mut call: Every<S, A, R>,
        results: &mut Buffer<'_, R>,
    ) {
        // SAFETY: the contract is the same.
        unsafe { Self::fill_range(&mut call, 0..usize::MAX, results) }
    }

    #[inline]
    fn collect_into<S, A: Shared, R>(call: Every<S, A, R>, target: &mut Vec<R>)
    where
        S: Source<Container = Self, Object = D, Schedule: Schedule<A, R>>,
    {
        // SAFETY: there is room for each element's result.
        append_to(target, call.len(), |results| unsafe { Self::fill(call, results) });
    }

    #[inline]
    fn fold<S, A: Shared, R, T>(
        call: Every<S, A, R>,
        initial: T,
        mut combine: impl FnMut(T, R) -> T,
    ) -> T
    where
        S: Source<Container = Self, Object = D, Schedule: Schedule<A, R>>,
    {
        let room = Scratch::capacity::<R>();
        if room == 0 {
            return call.fold_collected(initial, combine);
        }
        let (mut stack, mut folded) = (Scratch::EMPTY, initial);
        for run in call.plugin_runs() {
            for start in (0..run.len()).step_by(room) {
                let mut results = Buffer::new(stack.slots());
                let range = start..start + room.min(run.len() - start);
                // SAFETY: the range is the next part of the run, cut to the room.
                unsafe { call.fill_across(run, range, &mut results) };
                folded = results.fold(folded, &mut combine);
            }
        }
        // A panicking `Drop` leaks a value that is already being returned, so this comes first.
        drop(call);
        folded
    }

    #[inline]
    fn search<S: Source<Container = Self, Object = D>, A: Shared, R, B>(
        call: Every<S, A, R>,
        mut visit: impl FnMut(R) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let found = call.plugin_runs().iter().try_for_each(|run| {
            // SAFETY: each element comes once.
            (0..run.len())
                .try_for_each(|index| visit(unsafe { call.call_through_proxy(run, index) }))
        });
        // As in `fold`.
        drop(call);
        found
    }
}
