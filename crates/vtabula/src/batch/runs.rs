//! Batch calls on a collection, whose elements lie in an array per type.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ops::{ControlFlow, Range};
use core::ptr::{self, NonNull};

use super::argument::Shared;
use super::buffer::{Buffer, Scratch, append_to, fold_or_drop};
use super::caller::Caller;
use super::container::Container;
use super::every::Every;
use super::lineage::Interface;
use super::produce::Produce;
use super::schedule::Schedule;
use super::view::Source;
use crate::PolyBag;
use crate::collections::{Order, Positions, Run};

/// A bag, with or without an order.
///
/// # Safety
/// The order, if any, names each element of the bag once.
pub unsafe trait Collection {
    type Object: ?Sized + Interface;

    fn bag(&self) -> &PolyBag<Self::Object>;

    #[inline(always)]
    fn order(&self) -> Option<&Order> {
        None
    }
}

/// A collection at the end of a chain of views.
#[repr(C)]
pub struct End<C>(C, [()]);

// SAFETY: `End` adds no bytes, and each method visits the elements as it says.
unsafe impl<C: Collection> Container for C {
    type Object = C::Object;
    type End = End<C>;

    #[inline(always)]
    fn end(this: *mut C) -> *mut End<C> {
        ptr::slice_from_raw_parts_mut(this.cast::<()>(), 0) as *mut End<C>
    }

    #[inline(always)]
    unsafe fn from_view<V: ?Sized>(view: NonNull<V>) -> NonNull<C> {
        view.cast()
    }

    #[inline(always)]
    unsafe fn len(this: NonNull<C>) -> usize {
        // SAFETY: the contract is the same.
        unsafe { this.as_ref() }.bag().len()
    }

    unsafe fn fill_range<S: Source<Container = C, Object = C::Object>, A: Shared, R>(
        call: &mut Every<S, A, R>,
        mut range: Range<usize>,
        results: &mut Buffer<'_, R>,
    ) {
        let mut caller = Caller { method: call.method, arguments: &mut call.arguments };
        // SAFETY: the call borrows the collection.
        for run in unsafe { call.container.as_ref() }.bag().runs() {
            let part = range.start.min(run.len())..range.end.min(run.len());
            // SAFETY: this is the part of the caller's range that lies in the run.
            unsafe { caller.fill(run, part, results) };
            range = range.start.saturating_sub(run.len())..range.end.saturating_sub(run.len());
        }
    }

    #[inline(always)]
    unsafe fn fill<S: Source<Container = C, Object = C::Object>, A: Shared, R>(
        call: Every<S, A, R>,
        results: &mut Buffer<'_, R>,
    ) {
        call.with_caller(
            #[inline(always)]
            |mut caller, runs| {
                for run in runs {
                    // SAFETY: each run is visited once and whole, and there is room.
                    unsafe { caller.fill(run, 0..run.len(), results) };
                }
            },
        );
    }

    #[inline(always)]
    unsafe fn fill_few<S: Source<Container = C, Object = C::Object>, A: Shared, R>(
        call: Every<S, A, R>,
        results: &mut Buffer<'_, R>,
    ) {
        // SAFETY: the contract is the same.
        unsafe {
            match call.order_to_restore() {
                Some(order) => call.place(order, results),
                None => Self::fill(call, results),
            }
        }
    }

    #[inline(always)]
    fn collect_into<S, A: Shared, R>(call: Every<S, A, R>, target: &mut Vec<R>)
    where
        S: Source<Container = C, Object = C::Object, Schedule: Schedule<A, R>>,
    {
        match call.order_to_restore() {
            Some(order) if !call.has_few_results() => {
                target.reserve(call.len());
                call.gather(order, |results| target.extend(results.values()));
            }
            // SAFETY: there is room for each element's result.
            order => append_to(
                target,
                call.len(),
                #[inline(always)]
                |results| unsafe {
                    match order {
                        Some(order) => call.place(order, results),
                        None => S::Schedule::fill(call, results),
                    }
                },
            ),
        }
    }

    #[inline(always)]
    fn fold<S, A: Shared, R, T>(
        call: Every<S, A, R>,
        initial: T,
        combine: impl FnMut(T, R) -> T,
    ) -> T
    where
        S: Source<Container = C, Object = C::Object, Schedule: Schedule<A, R>>,
    {
        match call.order_to_restore() {
            None if const { S::Schedule::IS_SEQUENTIAL } => {
                // SAFETY: these are the call's runs.
                call.with_caller(
                    #[inline(always)]
                    |caller, runs| unsafe { caller.fold(runs, initial, combine) },
                )
            }
            None => call.collection().bag().spare().with_room(call.len(), |mut results| {
                // SAFETY: there is room for each element's result.
                unsafe { S::Schedule::fill(call, &mut results) };
                results.fold(initial, combine)
            }),
            Some(order) if call.has_few_results() => {
                let mut stack = Scratch::EMPTY;
                let mut results = Buffer::new(stack.slots());
                // SAFETY: few results fit the stack.
                unsafe { call.place(order, &mut results) };
                results.fold(initial, combine)
            }
            Some(order) => {
                call.gather(order, |results| fold_or_drop(results.values(), initial, combine))
            }
        }
    }

    #[inline(always)]
    fn search<S: Source<Container = C, Object = C::Object>, A: Shared, R, B>(
        call: Every<S, A, R>,
        visit: impl FnMut(R) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Some(order) = call.order_to_restore() else {
            // SAFETY: these are the call's runs.
            return call.with_caller(
                #[inline(always)]
                |caller, runs| unsafe { caller.search(runs, visit) },
            );
        };
        // SAFETY: the order is the bag's, and nothing else calls its elements.
        unsafe {
            let (positions, len) = (Positions::new(call.collection().bag(), order), call.len());
            call.into_sequence(positions, 0..len).search(visit)
        }
    }
}

impl<S: Source<Container = C, Object = C::Object>, C: Collection, A: Shared, R> Every<S, A, R> {
    /// The result must not outlive the call's borrow of the container.
    #[inline(always)]
    fn collection<'a>(&self) -> &'a C {
        // SAFETY: by the invariant it is borrowed. Its elements lie behind raw pointers.
        unsafe { self.container.as_ref() }
    }

    /// The order that the results need, if it is not the one they are computed in.
    #[inline(always)]
    fn order_to_restore<'a>(&self) -> Option<&'a Order>
    where
        C: 'a,
    {
        self.collection().order().filter(|order| self.is_ordered && !order.is_storage_order())
    }

    /// Lends `work` the means to make the call, and the runs to make it on.
    #[inline(always)]
    fn with_caller<T>(self, work: impl FnOnce(Caller<'_, S, A, R>, &[Run<S::Object>]) -> T) -> T {
        // Loops get the arguments' address. Apart from those, the method stays a known constant.
        let (runs, method, mut arguments) =
            (self.collection().bag().runs(), self.method, self.arguments);
        let result = work(Caller { method, arguments: &mut arguments }, runs);
        // A panicking `Drop` leaks a value that is already being returned, so this comes first.
        drop(arguments);
        result
    }

    /// Calls the elements run by run, and appends the results in their order.
    ///
    /// # Safety
    /// There are [few results](Produce::has_few_results), `order` is the collection's, and `results` has
    /// room for them.
    #[inline(always)]
    unsafe fn place(self, order: &Order, results: &mut Buffer<'_, R>) {
        let (len, places) = (self.len(), results.spare());
        // SAFETY: the order gives each element a position of its own, below their number.
        self.with_caller(
            #[inline(always)]
            |mut caller, runs| unsafe {
                for (run, positions) in runs.iter().zip(order.positions()) {
                    if let [position] = positions[..] {
                        places.get_unchecked_mut(position as usize).write(caller.call_one(run, 0));
                        continue;
                    }
                    let mut stack = Scratch::EMPTY;
                    let mut computed = Buffer::new(stack.slots());
                    caller.fill(run, 0..positions.len(), &mut computed);
                    for (&position, result) in positions.iter().zip(computed.release()) {
                        places
                            .get_unchecked_mut(position as usize)
                            .write(result.assume_init_read());
                    }
                }
            },
        );
        // SAFETY: each of those places was written.
        unsafe { results.advance(len) };
    }
}

impl<S, C, A: Shared, R> Every<S, A, R>
where
    S: Source<Container = C, Object = C::Object, Schedule: Schedule<A, R>>,
    C: Collection,
{
    /// Computes all results run by run, and lends them to `consume` to take in their order.
    #[inline(never)]
    fn gather<T>(self, order: &Order, consume: impl FnOnce(Gathered<'_, R>) -> T) -> T {
        let bag = self.collection().bag();
        order.spare().with_room(
            bag.runs().len(),
            #[inline(always)]
            |mut starts| {
                let mut start = 0;
                for run in bag.runs() {
                    // SAFETY: a slot per run.
                    unsafe { starts.push(start) };
                    start += run.len();
                }
                bag.spare().with_room(
                    bag.len(),
                    #[inline(always)]
                    |mut results| {
                        // SAFETY: a slot per element.
                        unsafe { S::Schedule::fill(self, &mut results) };
                        consume(Gathered {
                            order,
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
    order: &'a Order,
    /// Where each run's results start.
    starts: &'a [MaybeUninit<usize>],
    results: &'a [MaybeUninit<R>],
}

impl<R> Gathered<'_, R> {
    /// Moves the results out, in the order of the elements.
    #[inline(always)]
    fn values(self) -> impl Iterator<Item = R> {
        // SAFETY: the slots name each element once, and so each result.
        self.order.slots().iter().map(move |slot| unsafe {
            let start = self.starts.get_unchecked(slot.run()).assume_init();
            self.results.get_unchecked(start + slot.index()).assume_init_read()
        })
    }
}
