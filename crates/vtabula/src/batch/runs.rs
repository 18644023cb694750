//! Batch calls on a collection, whose elements lie in an array per type.

use alloc::vec::Vec;
use core::mem::{self, MaybeUninit};
use core::ops::{ControlFlow, Range};
use core::ptr::{self, NonNull};

use super::argument::Shared;
use super::buffer::{Buffer, Scratch, append_to, fold_or_drop};
use super::container::Container;
use super::every::Every;
use super::lineage::Interface;
use super::method::loops_at;
use super::schedule::Schedule;
use super::sequence::run_ahead;
use super::view::Source;
use crate::PolyBag;
use crate::collections::{Order, Positions, Run};

/// Up to this many results are put in order as they come. More are put in order afterwards.
const FEW_RESULTS: usize = 32;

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
        for run in call.bag().runs() {
            let part = range.start.min(run.len())..range.end.min(run.len());
            // SAFETY: this is the part of the caller's range that lies in the run.
            unsafe { call.fill_from_run(run, part, results) };
            range = range.start.saturating_sub(run.len())..range.end.saturating_sub(run.len());
        }
    }

    #[inline(always)]
    unsafe fn fill<S: Source<Container = C, Object = C::Object>, A: Shared, R>(
        mut call: Every<S, A, R>,
        results: &mut Buffer<'_, R>,
    ) {
        for run in call.bag().runs() {
            // SAFETY: each run is visited once and whole, and the caller gives the room.
            unsafe { call.fill_from_run(run, 0..run.len(), results) };
        }
    }

    #[inline(always)]
    fn collect_into<S, A: Shared, R>(call: Every<S, A, R>, target: &mut Vec<R>)
    where
        S: Source<Container = C, Object = C::Object, Schedule: Schedule<A, R>>,
    {
        match call.order_to_restore() {
            // SAFETY: there is room for each element's result.
            None => append_to(
                target,
                call.len(),
                #[inline(always)]
                |results| unsafe { S::Schedule::fill(call, results) },
            ),
            Some(order) if call.has_few_results() => {
                // SAFETY: as above.
                append_to(
                    target,
                    call.len(),
                    #[inline(always)]
                    |results| unsafe { call.place(order, results) },
                );
            }
            Some(order) => {
                target.reserve(call.len());
                call.gather(order, |results| target.extend(results.values()));
            }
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
            None if const { S::Schedule::IS_SEQUENTIAL } => call.fold_runs(initial, combine),
            None => call.bag().spare().with_room(call.len(), |mut results| {
                // SAFETY: there is room for each element's result.
                unsafe { S::Schedule::fill(call, &mut results) };
                results.fold(initial, combine)
            }),
            Some(order) if call.has_few_results() => {
                let mut stack = Scratch::new();
                let mut results = Buffer::new(stack.slots());
                // SAFETY: the test includes that the results fit the stack.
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
        mut call: Every<S, A, R>,
        visit: impl FnMut(R) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let found = match call.order_to_restore() {
            None => call.search_runs(visit),
            // SAFETY: the order is the bag's, and nothing else calls its elements.
            Some(order) => unsafe {
                call.sequence(Positions::new(call.bag(), order), 0..call.len()).search(visit)
            },
        };
        // A panicking `Drop` leaks a value that is already being returned, so this comes first.
        drop(call);
        found
    }
}

impl<S: Source<Container = C, Object = C::Object>, C: Collection, A: Shared, R> Every<S, A, R> {
    /// The result must not outlive the call's borrow of the container.
    #[inline(always)]
    fn collection<'a>(&self) -> &'a C {
        // SAFETY: by the invariant it is borrowed. Its elements lie behind raw pointers.
        unsafe { self.container.as_ref() }
    }

    #[inline(always)]
    fn bag<'a>(&self) -> &'a PolyBag<S::Object>
    where
        C: 'a,
    {
        self.collection().bag()
    }

    /// The order that the results need, if it is not the one they are computed in.
    #[inline(always)]
    fn order_to_restore<'a>(&self) -> Option<&'a Order>
    where
        C: 'a,
    {
        self.collection().order().filter(|order| self.is_ordered && !order.is_storage_order())
    }

    /// # Safety
    /// `run` is the collection's, and `index` is within it and has not been called yet.
    #[inline(always)]
    unsafe fn call_one(&self, run: &Run<S::Object>, index: usize) -> R {
        // SAFETY: by the invariant the element may be borrowed, as it is only once.
        unsafe { self.method.call(run.element(index), self.arguments.values()) }
    }

    /// Calls some of a run's elements, and appends the results.
    ///
    /// # Safety
    /// 1. `run` is the collection's, and `range` is within it and has not been called yet.
    /// 2. `results` has room for it.
    #[inline(always)]
    unsafe fn fill_from_run(
        &mut self,
        run: &Run<S::Object>,
        range: Range<usize>,
        results: &mut Buffer<'_, R>,
    ) {
        let len = range.end - range.start;
        // SAFETY: the caller vouches for the elements and the room, and the method for the types.
        // The table is used only if the run has elements.
        unsafe {
            if len == 1 {
                results.push(self.call_one(run, range.start));
            } else if len > 1 {
                let loops = loops_at::<S>(run.table(), self.method.index);
                loops.run_array(run.bytes(range), len, &mut self.arguments, results);
            }
        }
    }

    /// Folds the results in storage order, through a small buffer.
    #[inline(always)]
    fn fold_runs<T>(mut self, initial: T, mut combine: impl FnMut(T, R) -> T) -> T {
        let mut stack = Scratch::new();
        let capacity = Scratch::capacity::<R>();
        let mut folded = initial;
        for run in self.bag().runs() {
            if run.len() == 1 {
                // SAFETY: it is the run's only element.
                folded = combine(folded, unsafe { self.call_one(run, 0) });
                continue;
            }
            if capacity == 0 {
                for index in 0..run.len() {
                    // SAFETY: each element comes once.
                    folded = combine(folded, unsafe { self.call_one(run, index) });
                }
                continue;
            }
            let mut start = 0;
            while start < run.len() {
                let end = start + capacity.min(run.len() - start);
                let mut results = Buffer::new(stack.slots());
                // SAFETY: the range is the next part of the run, cut to the room.
                unsafe { self.fill_from_run(run, start..end, &mut results) };
                folded = results.fold(folded, &mut combine);
                start = end;
            }
        }
        // As in `search`.
        drop(self);
        folded
    }

    /// Searches the results in storage order, and runs ahead as a sequence's search does.
    #[inline(always)]
    fn search_runs<B>(&mut self, mut visit: impl FnMut(R) -> ControlFlow<B>) -> ControlFlow<B> {
        let mut stack = Scratch::new();
        let capacity = Scratch::capacity::<R>();
        let mut done = 0;
        for run in self.bag().runs() {
            let mut start = 0;
            while start < run.len() {
                let len = run_ahead(done).min(capacity).min(run.len() - start);
                if len <= 1 || self.method.mutates {
                    // SAFETY: it is the run's next element.
                    visit(unsafe { self.call_one(run, start) })?;
                    (start, done) = (start + 1, done + 1);
                    continue;
                }
                let mut results = Buffer::new(stack.slots());
                // SAFETY: the range is the next part of the run, cut to the room.
                unsafe { self.fill_from_run(run, start..start + len, &mut results) };
                results.search(&mut visit)?;
                (start, done) = (start + len, done + len);
            }
        }
        ControlFlow::Continue(())
    }
}

impl<S, C, A: Shared, R> Every<S, A, R>
where
    S: Source<Container = C, Object = C::Object, Schedule: Schedule<A, R>>,
    C: Collection,
{
    /// Whether to [`place`](Self::place) the results. If so, they fit a [`Scratch`].
    #[inline(always)]
    fn has_few_results(&self) -> bool {
        let most = FEW_RESULTS.min(Scratch::capacity::<R>());
        // After a panic, nothing tells which places were written.
        S::Schedule::IS_SEQUENTIAL && !mem::needs_drop::<R>() && self.len() <= most
    }

    /// Calls the elements run by run, and appends the results in their order.
    ///
    /// # Safety
    /// There are [few results](Self::has_few_results), `order` is the collection's, and `results` has
    /// room for them.
    #[inline(always)]
    unsafe fn place(mut self, order: &Order, results: &mut Buffer<'_, R>) {
        let places = results.spare();
        // SAFETY: the order gives each element a position of its own, below their number.
        unsafe {
            for (run, positions) in self.bag().runs().iter().zip(order.positions()) {
                if let [position] = positions[..] {
                    places.get_unchecked_mut(position as usize).write(self.call_one(run, 0));
                    continue;
                }
                let mut stack = Scratch::new();
                let mut computed = Buffer::new(stack.slots());
                self.fill_from_run(run, 0..positions.len(), &mut computed);
                for (&position, result) in positions.iter().zip(computed.release()) {
                    places.get_unchecked_mut(position as usize).write(result.assume_init_read());
                }
            }
            results.advance(self.len());
        }
    }

    /// Computes all results run by run, and lends them to `consume` to take in their order.
    #[inline]
    fn gather<T>(self, order: &Order, consume: impl FnOnce(Gathered<'_, R>) -> T) -> T {
        let bag = self.bag();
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
