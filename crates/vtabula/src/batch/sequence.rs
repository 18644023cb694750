//! Calls in a given order, on elements of any types. A few are made one by one. More are taken a
//! chunk at a time, and each chunk goes to the loops type by type.

use alloc::vec::Vec;
use core::mem::{self, MaybeUninit};
use core::ops::ControlFlow;
use core::ptr;

use super::buffer::{Buffer, append_to, drop_all};
use super::chunk::{CHUNK, Chunk};
use super::container::{Locate, Located};
use super::loops::Scattered;
use super::method::{Method, loops_at};
use super::nesting;
use super::view::Source;

/// Whether calls with this size hint are faster one by one than sorted.
#[inline(always)]
pub(super) fn are_too_few_to_sort((_, at_most): (usize, Option<usize>)) -> bool {
    at_most.is_some_and(|len| len <= 64)
}

/// A search makes this many calls one by one. After that, it [runs ahead](run_ahead).
const SEARCH_START: usize = 64;

/// How many calls a search makes at once, having made `done`. So it makes at most twice as many as
/// a plain loop, and less than a chunk more.
#[inline(always)]
pub(super) fn run_ahead(done: usize) -> usize {
    done.min(CHUNK)
}

/// The keys and arguments of a sequence.
pub(super) trait Calls {
    type Key;
    /// What a call brings itself: its `Values`, or `()` if all calls share them.
    type Own;
    type Values;

    fn next(&mut self) -> Option<(Self::Key, Self::Own)>;
    fn size_hint(&self) -> (usize, Option<usize>);

    /// Whether the calls are known to change their type so seldom that sorting them would not pay.
    #[inline(always)]
    fn are_predictable(&self) -> bool {
        false
    }

    /// The arguments of a call that is made at once.
    fn values(&self, own: Self::Own) -> Self::Values;

    /// Appends a call's arguments, if they are its own.
    ///
    /// # Safety
    /// There is room.
    unsafe fn push_own(own: Self::Own, arguments: &mut Buffer<'_, Self::Values>);

    /// Appends the arguments of `count` calls, if they are shared.
    ///
    /// # Safety
    /// There is room, and each call is done with its arguments before the next reads its own.
    unsafe fn push_shared(&self, count: usize, arguments: &mut Buffer<'_, Self::Values>);
}

/// Invariant: the method may be called on each element that the calls name, as often as they do.
pub(super) struct Sequence<S: Source, L, C: Calls, R> {
    locator: L,
    method: Method<S, C::Values, R>,
    calls: C,
}

/// Why a chunk ended.
enum Stop<Key> {
    Full,
    NoMoreCalls,
    Missing(Key),
}

/// Runs the method `$chunked` with the largest chunk whose arguments and results take at most 32 KiB
/// of the stack each. Where even a small one would take more, copying outweighs dispatch, and
/// `$one_by_one` runs.
macro_rules! with_chunk_size {
    ($sequence:ident.$chunked:ident($($argument:expr),*), else $one_by_one:expr) => {
        if const { Self::LARGEST_VALUE <= 32 } {
            $sequence.$chunked::<CHUNK, _>($($argument),*)
        } else if const { Self::LARGEST_VALUE <= 128 } {
            $sequence.$chunked::<{ CHUNK / 4 }, _>($($argument),*)
        } else if const { Self::LARGEST_VALUE <= 512 } {
            $sequence.$chunked::<{ CHUNK / 16 }, _>($($argument),*)
        } else {
            $one_by_one
        }
    };
}

/// Where a sequence's results go.
trait Sink<R> {
    /// The most calls to make next, having made `done`.
    fn limit(&self, _done: usize) -> usize {
        CHUNK
    }

    /// Lends `fill` room for `len` results, which is at most `N`, and takes them. Returns whether
    /// it wants more.
    fn take<const N: usize>(&mut self, len: usize, fill: impl FnOnce(&mut Buffer<'_, R>)) -> bool;
}

impl<S, L, C, R> Sequence<S, L, C, R>
where
    S: Source,
    L: Locate<Object = S::Object>,
    C: Calls<Key = L::Key>,
{
    const LARGEST_VALUE: usize = if size_of::<C::Values>() > size_of::<R>() {
        size_of::<C::Values>()
    } else {
        size_of::<R>()
    };

    /// # Safety
    /// The type's invariant holds.
    #[inline(always)]
    pub unsafe fn new(locator: L, method: Method<S, C::Values, R>, calls: C) -> Self {
        Self { locator, method, calls }
    }

    #[inline(always)]
    pub fn goes_one_by_one(&self) -> bool {
        are_too_few_to_sort(self.calls.size_hint())
            || !nesting::has_room()
            || self.calls.are_predictable()
    }

    /// Makes the next call through its element's vtable.
    #[inline(always)]
    fn call_next(&mut self) -> Option<R> {
        loop {
            let (key, own) = self.calls.next()?;
            match self.locator.locate(key) {
                Some(Located { object, .. }) => {
                    // SAFETY: by the invariant.
                    return Some(unsafe { self.method.call(object, self.calls.values(own)) });
                }
                None if L::SKIPS_MISSING => {}
                None => self.locator.missing(key),
            }
        }
    }

    #[inline(always)]
    pub fn fold_one_by_one<T>(mut self, initial: T, mut combine: impl FnMut(T, R) -> T) -> T {
        let mut folded = initial;
        while let Some(result) = self.call_next() {
            folded = combine(folded, result);
        }
        // A panicking `Drop` leaks a value that is already being returned, so this comes first.
        drop(self);
        folded
    }

    /// Appends the results.
    ///
    /// # Safety
    /// `results` has room for them, and the calls' size hint is exact.
    #[inline(always)]
    pub unsafe fn fill(self, results: &mut Buffer<'_, R>) {
        // SAFETY: the caller gives the room.
        let push = |results: &mut Buffer<'_, R>, result| unsafe { results.push(result) };
        if self.goes_one_by_one() {
            return self.fold_one_by_one((), |(), result| push(results, result));
        }
        // With a buffer of its own for this path, `results` can stay in registers on the other.
        let mut more = Buffer::new(results.spare());
        with_chunk_size!(
            self.run_chunks(&mut more),
            else self.fold_one_by_one((), |(), result| push(&mut more, result))
        );
        let count = more.release().len();
        drop(more);
        // SAFETY: `more` has let go of that many values.
        unsafe { results.advance(count) };
    }

    /// Appends the results.
    #[inline(always)]
    pub fn collect_into(mut self, target: &mut Vec<R>) {
        let (at_least, goes_one_by_one) = (self.calls.size_hint().0, self.goes_one_by_one());
        if goes_one_by_one {
            // The buffer's length stays in a register, where that of a `Vec` would not.
            let mut has_ended = false;
            append_to(target, at_least, |results| {
                for _ in 0..at_least {
                    let Some(result) = self.call_next() else {
                        has_ended = true;
                        break;
                    };
                    // SAFETY: there is room for `at_least` results.
                    unsafe { results.push(result) };
                }
            });
            if !has_ended {
                self.fold_one_by_one((), |(), result| target.push(result));
            }
            return;
        }
        target.reserve(at_least);
        with_chunk_size!(
            self.run_chunks(target),
            else self.fold_one_by_one((), |(), result| target.push(result))
        );
    }

    #[inline(always)]
    pub fn fold<T>(self, initial: T, combine: impl FnMut(T, R) -> T) -> T {
        if self.goes_one_by_one() {
            return self.fold_one_by_one(initial, combine);
        }
        let mut sink = Folding { folded: Some(initial), combine };
        with_chunk_size!(
            self.run_chunks(&mut sink),
            else return self.fold_one_by_one(sink.take_folded(), sink.combine)
        );
        sink.take_folded()
    }

    #[inline(always)]
    pub fn search<B>(mut self, mut visit: impl FnMut(R) -> ControlFlow<B>) -> ControlFlow<B> {
        let may_run_ahead =
            Self::LARGEST_VALUE <= 512 && !self.method.mutates && !self.goes_one_by_one();
        let mut done = 0;
        while !may_run_ahead || done < SEARCH_START {
            let Some(result) = self.call_next() else { return ControlFlow::Continue(()) };
            if let found @ ControlFlow::Break(_) = visit(result) {
                // As in `fold_one_by_one`.
                drop(self);
                return found;
            }
            done += 1;
        }
        let mut sink = Searching { found: ControlFlow::Continue(()), visit };
        with_chunk_size!(self.run_chunks(&mut sink), else unreachable!());
        sink.found
    }

    /// Makes the calls, at most `N` at a time.
    #[inline(never)]
    fn run_chunks<const N: usize, Target: Sink<R>>(mut self, sink: &mut Target) {
        let _counted = nesting::Counted::new();
        let mut chunk = Chunk::new();
        let mut slots = [const { MaybeUninit::uninit() }; N];
        // SAFETY: the tables are those of the container's elements.
        let loop_of = |table| unsafe { loops_at::<S>(table, self.method.index) }.scattered;
        let by_runs = chunk.number_runs(self.locator.runs().map(|table| table.map(loop_of)));
        let mut done = 0;
        loop {
            let mut arguments = Buffer::new(&mut slots[..sink.limit(done).min(N)]);
            let stop = if by_runs {
                self.take_calls::<true>(&mut chunk, &mut arguments)
            } else {
                self.take_calls::<false>(&mut chunk, &mut arguments)
            };
            done += chunk.len();
            // SAFETY: the chunk and the arguments were just filled, with at most `N` calls.
            let wants_more = sink.take::<N>(chunk.len(), |results| unsafe {
                self.make_calls(&mut chunk, &mut arguments, results);
            });
            match stop {
                Stop::Full if wants_more => {}
                Stop::Missing(key) if wants_more => self.locator.missing(key),
                _ => return,
            }
        }
    }

    /// Takes as many of the next calls as the empty `arguments` has room for. `BY_RUNS` says whether
    /// the chunk has numbered the runs.
    #[inline(always)]
    fn take_calls<const BY_RUNS: bool>(
        &mut self,
        chunk: &mut Chunk,
        arguments: &mut Buffer<'_, C::Values>,
    ) -> Stop<L::Key> {
        let (locator, method, start) = (self.locator, self.method.index, chunk.clear());
        let (room, mut len, mut is_in_order) = (arguments.room(), 0, L::HAS_POSITIONS);
        let stop = loop {
            if len == room {
                break Stop::Full;
            }
            let Some((key, own)) = self.calls.next() else { break Stop::NoMoreCalls };
            let element = match locator.locate(key) {
                Some(element) => element,
                None if L::SKIPS_MISSING => continue,
                None => break Stop::Missing(key),
            };
            is_in_order &= L::is_at(key, start + len);
            let (address, tag) = (element.object.cast(), element.tag);
            // SAFETY: there is room for the arguments, and that is no more than a chunk. By the
            // invariant the element may be borrowed, and has the method.
            let has_room_for_types = unsafe {
                C::push_own(own, arguments);
                if BY_RUNS {
                    chunk.set_in_run(len, address, element.run);
                    true
                } else {
                    let find_loop = || loops_at::<S>(L::table(address, tag), method).scattered;
                    chunk.set(len, address, tag, find_loop)
                }
            };
            len += 1;
            if !has_room_for_types {
                break Stop::Full;
            }
        };
        // SAFETY: that many calls were set, and they are made one after the other.
        unsafe {
            chunk.set_len(len, is_in_order);
            self.calls.push_shared(len, arguments);
        }
        stop
    }

    /// # Safety
    /// The chunk and the arguments come from [`Self::take_calls`], and `results` has room for the calls.
    #[inline(always)]
    unsafe fn make_calls(
        &self,
        chunk: &mut Chunk,
        arguments: &mut Buffer<'_, C::Values>,
        results: &mut Buffer<'_, R>,
    ) {
        let calls = Scattered {
            addresses: ptr::null(),
            arguments: arguments.release().as_ptr().cast(),
            results: results.spare().as_mut_ptr().cast(),
            started: 0,
        };
        // SAFETY: the guard runs only if a call panics.
        let mut running = scopeguard::guard((chunk, calls), |(chunk, calls)| unsafe {
            Self::drop_interrupted(chunk.order(), &calls);
        });
        let (chunk, calls) = &mut *running;
        // SAFETY: by the invariant, and the arrays have an entry per call. If all calls return,
        // each has written its result.
        unsafe {
            chunk.run(calls, self.locator.positions());
            results.advance(chunk.len());
        }
        mem::forget(running);
    }

    /// Drops the results of the calls that finished, and the arguments of those that did not begin.
    ///
    /// # Safety
    /// The calls ran in `order` until one panicked.
    unsafe fn drop_interrupted(order: &[u16], calls: &Scattered) {
        let (begun, waiting) = order.split_at(calls.started);
        let finished = &begun[..begun.len().saturating_sub(1)];
        // SAFETY: these calls wrote their results, and those still have their arguments.
        unsafe {
            let (results, arguments) =
                (calls.results.cast::<R>(), calls.arguments.cast::<C::Values>());
            drop_all(finished.iter().map(|&number| results.add(number.into()).read()));
            drop_all(waiting.iter().map(|&number| arguments.add(number.into()).read()));
        }
    }
}

impl<R> Sink<R> for Vec<R> {
    #[inline(always)]
    fn take<const N: usize>(&mut self, len: usize, fill: impl FnOnce(&mut Buffer<'_, R>)) -> bool {
        append_to(self, len, fill);
        true
    }
}

impl<R> Sink<R> for Buffer<'_, R> {
    #[inline(always)]
    fn take<const N: usize>(&mut self, len: usize, fill: impl FnOnce(&mut Buffer<'_, R>)) -> bool {
        assert!(len <= self.room());
        fill(self);
        true
    }
}

struct Folding<T, F> {
    /// `None` only while `combine` runs.
    folded: Option<T>,
    combine: F,
}

impl<T, F> Folding<T, F> {
    #[inline(always)]
    fn take_folded(&mut self) -> T {
        self.folded.take().expect("`combine` is not running")
    }
}

impl<R, T, F: FnMut(T, R) -> T> Sink<R> for Folding<T, F> {
    #[inline(always)]
    fn take<const N: usize>(&mut self, _: usize, fill: impl FnOnce(&mut Buffer<'_, R>)) -> bool {
        let mut slots = [const { MaybeUninit::uninit() }; N];
        let mut results = Buffer::new(&mut slots);
        fill(&mut results);
        self.folded = Some(results.fold(self.take_folded(), &mut self.combine));
        true
    }
}

struct Searching<B, F> {
    found: ControlFlow<B>,
    visit: F,
}

impl<R, B, F: FnMut(R) -> ControlFlow<B>> Sink<R> for Searching<B, F> {
    #[inline(always)]
    fn limit(&self, done: usize) -> usize {
        run_ahead(SEARCH_START + done)
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self, _: usize, fill: impl FnOnce(&mut Buffer<'_, R>)) -> bool {
        let mut slots = [const { MaybeUninit::uninit() }; N];
        let mut results = Buffer::new(&mut slots);
        fill(&mut results);
        self.found = results.search(&mut self.visit);
        self.found.is_continue()
    }
}
