//! The future of an async method that is called through `dyn`.
//!
//! It starts as the call's arguments. Its first poll trades those for a [`Room`], and makes one
//! indirect call, which builds the callee's future in that room and polls it.
#![allow(missing_debug_implementations, reason = "only generated code uses these types")]

mod opaque;
#[cfg(feature = "alloc")]
mod spilled;

use core::cell::UnsafeCell;
use core::marker::{PhantomData, PhantomPinned};
use core::mem::MaybeUninit;
use core::pin::Pin;
use core::ptr;
use core::task::{Context, Poll};

use crate::coerce::auto_traits::{self, HeldBy};
#[cfg(feature = "alloc")]
use spilled::Spilled;

pub use opaque::{Holder, VALUE_ROOM, move_by_words};

/// The bytes that an `async fn`'s future has, unless its interface says otherwise.
pub const FUTURE_ROOM: usize = size_of::<[usize; 32]>();

const ROOM_ALIGN: usize = align_of::<Bytes<0>>();

#[repr(C, align(8))]
struct Bytes<const N: usize>(UnsafeCell<MaybeUninit<[u8; N]>>);

/// The bytes of a room that an `F` takes, with those that it may have to skip to be aligned.
const fn room_for<F>() -> usize {
    size_of::<F>() + align_of::<F>().saturating_sub(ROOM_ALIGN)
}

/// Space for one future, which has the auto traits in the list `Auto`. It is always pinned.
struct Room<R, const N: usize, Auto> {
    /// Invariant: if there is one, it is for a future in `bytes`, which the room owns and does not
    /// outlive.
    occupant: Option<Occupant<R, N, Auto>>,
    bytes: Bytes<N>,
    /// The future may be `!Send`.
    _local: PhantomData<*mut ()>,
    /// It may point into itself.
    _pinned: PhantomPinned,
}

/// The room's functions for one type of future.
struct Occupant<R, const N: usize, Auto> {
    poll: Resume<R, N, Auto>,
    vacate: unsafe fn(&mut Room<R, N, Auto>),
}

type Resume<R, const N: usize, Auto> =
    unsafe fn(&mut Room<R, N, Auto>, &mut Context<'_>) -> Poll<R>;

// SAFETY: `FirstPoll::start` takes only a future that is `Send`.
unsafe impl<R, const N: usize> Send for Room<R, N, auto_traits::Send> {}

impl<R, const N: usize, Auto> Room<R, N, Auto> {
    /// Where an `F` lies, if it fits.
    #[inline(always)]
    fn place<F>(&self) -> *mut F {
        let start = self.bytes.0.get().cast::<u8>();
        if const { align_of::<F>() <= ROOM_ALIGN } {
            return start.cast();
        }
        start.wrapping_add(start.addr().wrapping_neg() % align_of::<F>()).cast()
    }

    /// # Safety
    /// The room holds an `F`.
    #[inline(always)]
    unsafe fn poll<F: Future<Output = R>>(&mut self, context: &mut Context<'_>) -> Poll<R> {
        // SAFETY: the room owns it, and is pinned.
        unsafe { Pin::new_unchecked(&mut *self.place::<F>()) }.poll(context)
    }

    /// Also drops the future if it is ready, which saves an indirect call.
    ///
    /// # Safety
    /// The room holds an `F`.
    #[inline(always)]
    unsafe fn poll_and_vacate<F: Future<Output = R>>(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<R> {
        // SAFETY: the contract is the same.
        let poll = unsafe { self.poll::<F>(context) };
        if poll.is_ready() {
            // SAFETY: the contract is the same.
            unsafe { self.vacate::<F>() };
        }
        poll
    }

    /// # Safety
    /// The room holds an `F`.
    #[inline(always)]
    unsafe fn vacate<F>(&mut self) {
        self.occupant = None;
        // SAFETY: the room has just given it up.
        unsafe { self.place::<F>().drop_in_place() }
    }
}

impl<R, const N: usize, Auto> Drop for Room<R, N, Auto> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(Occupant { vacate, .. }) = self.occupant {
            // SAFETY: by the invariant.
            unsafe { vacate(self) }
        }
    }
}

/// What a callee needs to start its future: an empty room, and the task's context.
pub struct FirstPoll<'poll, 'waker, 'call, R, const N: usize, Auto> {
    /// Invariant: it is pinned and empty. It is used or dropped only while a future that outlives
    /// `'call` is valid.
    room: &'poll mut Room<R, N, Auto>,
    context: &'poll mut Context<'waker>,
    call: PhantomData<fn(&'call ()) -> &'call ()>,
}

impl<'poll, 'waker, R, const N: usize, Auto> FirstPoll<'poll, 'waker, 'static, R, N, Auto> {
    /// Lets the future borrow. A signature cannot name the time in which all of a call's inputs are
    /// valid, so `AsyncCall` has no parameter for it.
    ///
    /// # Safety
    /// The result goes to a function that takes any `'call` which its inputs outlive. The `AsyncCall`
    /// is known only as an `impl Future` that captures those inputs' lifetimes.
    #[inline(always)]
    pub unsafe fn borrowing<'call>(self) -> FirstPoll<'poll, 'waker, 'call, R, N, Auto> {
        FirstPoll { room: self.room, context: self.context, call: PhantomData }
    }
}

impl<'call, R, const N: usize, Auto> FirstPoll<'_, '_, 'call, R, N, Auto> {
    /// Builds a future in the room, or on the heap if it does not fit, and polls it.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub fn start<F>(self, build: impl FnOnce() -> F) -> Poll<R>
    where
        F: Future<Output = R> + 'call,
        Auto: HeldBy<F>,
    {
        const {
            let holds_either = room_for::<F>() <= N || room_for::<Spilled<F>>() <= N;
            assert!(holds_either, "`room` must be at least three words");
        };
        // SAFETY: the future fits, or its owner does, which has the future's auto traits.
        unsafe {
            if const { room_for::<F>() <= N } {
                self.start_in_room(build, Room::poll_and_vacate::<F>)
            } else {
                let room = self.room.place::<u8>().addr();
                // A plain poll is a tail call, so deep layers do not overflow the return predictor.
                self.start_in_room(|| Spilled::new(build, room), Room::poll::<Spilled<F>>)
            }
        }
    }

    /// Builds a future in the room, and polls it. Fails the build if it does not fit.
    #[cfg(not(feature = "alloc"))]
    #[inline(always)]
    pub fn start<F>(self, build: impl FnOnce() -> F) -> Poll<R>
    where
        F: Future<Output = R> + 'call,
        Auto: HeldBy<F>,
    {
        const {
            if room_for::<F>() > N {
                crate::const_message::Message::new()
                    .text("this method's future needs ")
                    .number(room_for::<F>())
                    .text(" bytes, and has room for ")
                    .number(N)
                    .text(": raise `room` in `#[interface]`, or turn on vtabula's feature `alloc`")
                    .panic();
            }
        };
        // SAFETY: just checked.
        unsafe { self.start_in_room(build, Room::poll_and_vacate::<F>) }
    }

    /// # Safety
    /// An `F` fits the room and has its auto traits, and `resume` polls one.
    #[inline(always)]
    unsafe fn start_in_room<F>(
        self,
        build: impl FnOnce() -> F,
        resume: Resume<R, N, Auto>,
    ) -> Poll<R>
    where
        F: Future<Output = R> + 'call,
    {
        let Self { room, context, .. } = self;
        // SAFETY: the room is empty, and the future fits. The room owns it from before the poll, and so
        // drops it after a panic. By the invariant, the room may forget its lifetime.
        unsafe {
            room.place::<F>().write(build());
            room.occupant = Some(Occupant { poll: resume, vacate: Room::vacate::<F> });
            room.poll_and_vacate::<F>(context)
        }
    }
}

/// A call of an async method through `dyn`. `Start` makes the indirect call.
pub struct AsyncCall<Start, R, const N: usize, Auto>(State<Start, R, N, Auto>);

enum State<Start, R, const N: usize, Auto> {
    Waiting(Start),
    Started(Room<R, N, Auto>),
}

impl<Start, R, const N: usize, Auto> AsyncCall<Start, R, N, Auto>
where
    Start: FnOnce(FirstPoll<'_, '_, 'static, R, N, Auto>) -> Poll<R>,
{
    /// The future that calls `start` when it is first polled.
    #[inline(always)]
    pub fn new(start: Start) -> Self {
        Self(State::Waiting(start))
    }
}

impl<Start, R, const N: usize, Auto> Future for AsyncCall<Start, R, N, Auto>
where
    Start: FnOnce(FirstPoll<'_, '_, 'static, R, N, Auto>) -> Poll<R>,
{
    type Output = R;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<R> {
        // SAFETY: only `Start` is moved out, and that is never pinned.
        let state = unsafe { &mut self.get_unchecked_mut().0 };
        match state {
            State::Waiting(start) => {
                // SAFETY: the state is overwritten next, without being dropped.
                let start = unsafe { ptr::read(start) };
                let empty = Room {
                    occupant: None,
                    bytes: Bytes(UnsafeCell::new(MaybeUninit::uninit())),
                    _local: PhantomData,
                    _pinned: PhantomPinned,
                };
                // SAFETY: it is valid for writes, and what it held has been moved out.
                unsafe { ptr::write(state, State::Started(empty)) };
                let State::Started(room) = state else { unreachable!() };
                start(FirstPoll { room, context, call: PhantomData })
            }
            State::Started(room) => {
                let occupant = room.occupant.as_ref().expect("a call was polled after it finished");
                // SAFETY: by the room's invariant.
                unsafe { (occupant.poll)(room, context) }
            }
        }
    }
}
