//! Batch calls on rayon's threads.

use alloc::vec::Vec;
use core::mem;
use core::ops::Range;

use rayon::prelude::*;

use super::buffer::Buffer;
use super::call::{Call, Schedule};
use super::view::{Collection, Source};
use crate::collections::Run;

/// Spare pieces let a thread that finishes early take over work from one with slower types.
const PIECES_PER_THREAD: usize = 8;

/// The schedule of `par_batch()` and `par_batch_mut()`: pieces of each run, on rayon's threads.
pub enum Parallel {}

/// Part of a run, with its own arguments and its own part of the results.
struct Piece<'a, D: ?Sized, A, R> {
    run: &'a Run<D>,
    range: Range<usize>,
    arguments: A,
    results: Buffer<'a, R>,
}

// SAFETY: the other fields are `Send`. Of `run`, a thread reads the fields, which nothing writes
// meanwhile, and borrows the elements in `range`, which whoever made the parallel view allowed.
unsafe impl<D: ?Sized, A: Send, R: Send> Send for Piece<'_, D, A, R> {}

// SAFETY: the pieces cover each run once, and their results lie in the order of the runs.
#[diagnostic::do_not_recommend]
unsafe impl<A: Clone + Send, R: Send> Schedule<A, R> for Parallel {
    const IS_SEQUENTIAL: bool = false;

    #[expect(private_interfaces, reason = "as on the trait")]
    unsafe fn fill<S: Source>(call: Call<'_, S, A, R>, results: &mut Buffer<'_, R>) {
        let bag = call.collection.bag();
        let longest = bag.len().div_ceil(rayon::current_num_threads() * PIECES_PER_THREAD).max(1);
        let mut spare = results.spare();
        let mut pieces = Vec::new();
        for run in bag.runs() {
            for start in (0..run.len()).step_by(longest) {
                let range = start..start + longest.min(run.len() - start);
                let slots;
                (slots, spare) = spare.split_at_mut(range.len());
                let arguments = call.arguments.clone();
                pieces.push(Piece { run, range, arguments, results: Buffer::new(slots) });
            }
        }

        let method = &call.method;
        pieces.par_iter_mut().with_max_len(1).for_each(|piece| {
            let Piece { run, range, arguments, results } = piece;
            // SAFETY: the piece is part of one of the call's runs, overlaps no other, and has a
            // slot per element.
            unsafe { method.apply(run, range.clone(), arguments, results) };
        });

        // Dropping the arguments may panic, so it comes while the results still have an owner.
        let filled: Vec<_> = pieces.into_iter().map(|piece| piece.results).collect();
        filled.into_iter().for_each(mem::forget);
        // SAFETY: the pieces filled a slot per element, and have let go of them.
        unsafe { results.advance(bag.len()) };
    }
}
