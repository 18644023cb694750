//! Batch calls on rayon's threads.

use alloc::vec::Vec;
use core::ops::Range;
use core::{iter, mem};

use rayon::prelude::*;

use super::argument::{ListItem, Shared};
use super::buffer::Buffer;
use super::container::{Container, Keyed, Locate};
use super::every::Every;
use super::listed::{Listed, Pairs};
use super::method::Method;
use super::pace;
use super::schedule::{Schedule, ScheduleList};
use super::sequence::Sequence;
use super::view::{Key, Source};

/// Spare pieces let a thread that finishes early take over work from one with slower types.
const PIECES_PER_THREAD: usize = 8;

/// A list is read so many calls at a time, which bounds the memory that sharing them out takes.
const LIST_BLOCK: usize = 1 << 16;

/// The schedule of `par_batch()`, `par_calls()` and their `_mut` forms. A long call is cut into
/// pieces for rayon's threads, and a short one stays on the caller's.
#[derive(Debug)]
pub enum Parallel {}

fn piece_count() -> usize {
    rayon::current_num_threads() * PIECES_PER_THREAD
}

/// Something that reaches into a container from another thread.
struct Piece<T>(T);

// SAFETY: this module puts in only arguments that are `Send`, and pointers to a container. Through
// those a thread reads what nothing writes meanwhile, and borrows the elements of its own piece,
// which whoever made the parallel view allowed.
unsafe impl<T> Send for Piece<T> {}

// SAFETY: the pieces cover the storage order once, and their results lie in that order.
#[diagnostic::do_not_recommend]
unsafe impl<A: Shared + Clone + Send, R: Send> Schedule<A, R> for Parallel {
    const IS_SEQUENTIAL: bool = false;

    #[inline(always)]
    unsafe fn fill<S: Source>(mut call: Every<S, A, R>, results: &mut Buffer<'_, R>) {
        let (method, len) = (call.method.address(), call.len());
        // SAFETY: each element is called once, in order, and the caller gives the room.
        unsafe {
            let done = match pace::was_short(method, len) {
                Some(true) => return S::Container::fill(call, results),
                Some(false) => 0,
                None => pace::start_here(method, len, &mut |range| {
                    S::Container::fill_range(&mut call, range, results);
                }),
            };
            if done < len {
                spread(&call, done..len, results);
            }
        }
    }
}

/// Calls the elements in `range` on rayon's threads, and appends the results.
///
/// # Safety
/// As for [`Container::fill_range`].
unsafe fn spread<S: Source, A: Shared + Clone + Send, R: Send>(
    call: &Every<S, A, R>,
    range: Range<usize>,
    results: &mut Buffer<'_, R>,
) {
    let longest = range.len().div_ceil(piece_count());
    let slots = results.spare()[..range.len()].chunks_mut(longest);
    let mut buffers: Vec<_> = slots.map(Buffer::new).collect();
    let copy = || Piece(Every { arguments: call.arguments.clone(), ..*call });
    let mut pieces: Vec<_> = iter::repeat_with(copy).take(buffers.len()).collect();

    let work = pieces.par_iter_mut().zip(&mut buffers).enumerate().with_max_len(1);
    work.for_each(|(number, (piece, results))| {
        let start = range.start + number * longest;
        // SAFETY: this part of the range overlaps no other, and has a slot per element.
        unsafe { S::Container::fill_range(&mut piece.0, start..start + results.room(), results) };
    });

    // Dropping the arguments may panic, so it comes while the results still have an owner.
    drop(pieces);
    buffers.into_iter().for_each(mem::forget);
    // SAFETY: the pieces filled a slot per element, and have let go of them.
    unsafe { results.advance(range.len()) };
}

#[diagnostic::do_not_recommend]
impl<V: Send, R: Send> ScheduleList<V, R> for Parallel {
    const IS_SEQUENTIAL: bool = false;

    fn collect_into<S, I>(calls: Listed<S, I, V, R>, target: &mut Vec<R>)
    where
        S: Source<Container: Keyed>,
        I: Iterator<Item: ListItem<Key<S>, V>>,
    {
        let Listed { locator, method, items } = calls;
        let mut calls = items.map(ListItem::split);
        loop {
            let block: Vec<_> = calls.by_ref().take(LIST_BLOCK).collect();
            let is_last = block.len() < LIST_BLOCK;
            // SAFETY: these are the next of the listed calls.
            unsafe { make_block(locator, method, block, target) };
            if is_last {
                return;
            }
        }
    }
}

/// Makes the calls, on rayon's threads if they are long enough, and appends the results.
///
/// # Safety
/// The parts come from a [`Listed`] of a parallel view.
unsafe fn make_block<S: Source, L: Locate<Object = S::Object>, V: Send, R: Send>(
    locator: L,
    method: Method<S, V, R>,
    calls: Vec<(L::Key, V)>,
    target: &mut Vec<R>,
) {
    let (len, mut rest) = (calls.len(), calls.into_iter());
    let mut make_here = |range: Range<usize>| {
        let calls = Pairs(rest.by_ref().take(range.len()));
        // SAFETY: these are some of the listed calls.
        unsafe { Sequence::new(locator, method, calls) }.collect_into(target);
    };
    match pace::was_short(method.address(), len) {
        Some(true) => make_here(0..len),
        Some(false) => {}
        None => _ = pace::start_here(method.address(), len, &mut make_here),
    }
    if rest.len() > 0 {
        // SAFETY: these are the other listed calls.
        unsafe { spread_list(locator, method, rest, target) };
    }
}

/// Makes the calls on rayon's threads, and appends the results.
///
/// # Safety
/// The parts come from a [`Listed`] of a parallel view.
unsafe fn spread_list<S: Source, L: Locate<Object = S::Object>, V: Send, R: Send>(
    locator: L,
    method: Method<S, V, R>,
    calls: impl ExactSizeIterator<Item = (L::Key, V)>,
    target: &mut Vec<R>,
) {
    let (len, count) = (calls.len(), piece_count());
    let mut pieces: Vec<_> = (0..count).map(|_| Piece((locator, method, Vec::new()))).collect();
    let mut piece_of_call = Vec::with_capacity(len);
    let mut missing = None;
    for (key, values) in calls {
        let Some(element) = locator.locate(key) else {
            missing = Some(key);
            break;
        };
        let piece = piece_of_element(element.object.addr().get(), len, count);
        let Piece((_, _, list)) = &mut pieces[piece];
        list.push((key, values));
        piece_of_call.push(piece);
    }

    let run = |piece: Piece<(L, _, Vec<_>)>| {
        let Piece((locator, method, list)) = piece;
        let mut results = Vec::new();
        // SAFETY: these are listed calls, and no other piece has their elements.
        unsafe { Sequence::new(locator, method, Pairs(list.into_iter())) }
            .collect_into(&mut results);
        results.into_iter()
    };
    let mut results: Vec<_> = pieces.into_par_iter().with_max_len(1).map(run).collect();
    let next = |piece: usize| results[piece].next().expect("a result per call");
    target.extend(piece_of_call.into_iter().map(next));
    if let Some(key) = missing {
        locator.missing(key);
    }
}

/// The piece, out of `count`, for all calls on the element at `address`.
fn piece_of_element(address: usize, calls: usize, count: usize) -> usize {
    // Many short calls must not share cache lines between threads. Few long ones must not share a
    // thread.
    let neighbourhood = if calls > 1024 { address / 128 } else { address };
    let hash = (neighbourhood as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
    ((hash * count as u64) >> 32) as usize
}
