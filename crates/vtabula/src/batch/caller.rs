//! Makes one call on the elements of runs.

use core::ops::{ControlFlow, Range};

use super::argument::Shared;
use super::buffer::{Buffer, Scratch};
use super::instruction_set::InstructionSet;
use super::method::{Method, loops_at};
use super::sequence::run_ahead;
use super::view::Source;
use crate::collections::Run;

/// The parts of an [`Every`](super::every::Every) that make its calls.
///
/// # Safety
/// Each method needs that the runs are those of the call's collection, and that the elements it is
/// given are within them and have not been called yet.
pub(super) struct Caller<'a, S: Source, A: Shared, R> {
    pub method: Method<S, A::Values, R>,
    pub arguments: &'a mut A,
}

impl<S: Source, A: Shared, R> Caller<'_, S, A, R> {
    /// # Safety
    /// As the type says.
    #[inline(always)]
    pub unsafe fn call_one(&self, run: &Run<S::Object>, index: usize) -> R {
        // SAFETY: the call borrows the collection, and this element only once.
        unsafe { self.method.call(run.element(index), self.arguments.values()) }
    }

    /// Calls some of a run's elements, and appends the results.
    ///
    /// # Safety
    /// As the type says, and `results` has room.
    #[inline(always)]
    pub unsafe fn fill(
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
                let set = InstructionSet::for_elements(run.size(), self.method.takes_mut_self);
                loops.run_array(set, run.bytes(range), len, self.arguments, results);
            }
        }
    }

    /// Folds the results of all elements, through a small buffer.
    ///
    /// # Safety
    /// As the type says.
    #[inline(always)]
    pub unsafe fn fold<T>(
        mut self,
        runs: &[Run<S::Object>],
        initial: T,
        mut combine: impl FnMut(T, R) -> T,
    ) -> T {
        let mut stack = Scratch::EMPTY;
        let mut folded = initial;
        for run in runs {
            if run.len() == 1 {
                // SAFETY: it is the run's only element.
                folded = combine(folded, unsafe { self.call_one(run, 0) });
                continue;
            }
            let mut start = 0;
            while start < run.len() {
                let len = Scratch::capacity::<R>().min(run.len() - start);
                if len <= 1 {
                    // SAFETY: it is the run's next element.
                    folded = combine(folded, unsafe { self.call_one(run, start) });
                    start += 1;
                    continue;
                }
                let mut results = Buffer::new(stack.slots());
                // SAFETY: the range is the next part of the run, cut to the room.
                unsafe { self.fill(run, start..start + len, &mut results) };
                folded = results.fold(folded, &mut combine);
                start += len;
            }
        }
        folded
    }

    /// Searches the results of all elements, and runs ahead as a sequence's search does.
    ///
    /// # Safety
    /// As the type says.
    #[inline(always)]
    pub unsafe fn search<B>(
        mut self,
        runs: &[Run<S::Object>],
        mut visit: impl FnMut(R) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut stack = Scratch::EMPTY;
        let mut done = 0;
        for run in runs {
            if run.len() == 1 {
                // SAFETY: it is the run's only element.
                visit(unsafe { self.call_one(run, 0) })?;
                done += 1;
                continue;
            }
            let mut start = 0;
            while start < run.len() {
                let len = run_ahead(done).min(Scratch::capacity::<R>()).min(run.len() - start);
                if len <= 1 || self.method.mutates {
                    // SAFETY: it is the run's next element.
                    visit(unsafe { self.call_one(run, start) })?;
                    (start, done) = (start + 1, done + 1);
                    continue;
                }
                let mut results = Buffer::new(stack.slots());
                // SAFETY: the range is the next part of the run, cut to the room.
                unsafe { self.fill(run, start..start + len, &mut results) };
                results.search(&mut visit)?;
                (start, done) = (start + len, done + len);
            }
        }
        ControlFlow::Continue(())
    }
}
