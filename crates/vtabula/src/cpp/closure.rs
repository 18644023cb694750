//! A Rust closure that C++ function objects share. `vtabula/calls.h` has the C++ side.

use alloc::boxed::Box;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::time::Duration;
use core::{mem, ptr};

use super::abort::{abort_on_unwind, fail};
use super::init::init;

use super::{Concrete, Init, Local};

/// `vtabula_1::closure`, and what follows it. A *share* is one count in `owners`.
///
/// It is no `Arc`, because the last owner may have to wait for a call before it can have a `&mut`.
#[derive(Debug)]
#[repr(C)]
pub struct Shared<H> {
    call: *const (),
    retain: unsafe extern "C" fn(*const Self),
    release: unsafe extern "C" fn(*const Self),
    owners: AtomicUsize,
    holder: H,
}

/// The function that `VTABULA_CLOSURE` defines.
pub type Constructor = unsafe extern "C-unwind" fn(result: *mut (), closure: *const ());

/// The way from C++'s pointer to the closure.
pub trait Holder: Sized {
    /// The closure.
    type Closure;

    /// Calls `call` with the closure. That lives until `call` returns, even if every function object is
    /// destroyed meanwhile, as when a handler replaces itself.
    ///
    /// # Safety
    /// A function object owns `shared` when this starts.
    unsafe fn with<R>(shared: *const Shared<Self>, call: impl FnOnce(&Self::Closure) -> R) -> R;

    /// Offers a call that is running on this thread the share that an owner gives up. Says whether it
    /// took it.
    fn leave_share_to_call(&self) -> bool {
        false
    }

    /// Whether a call is running that has no share.
    fn is_in_unshared_call(&self) -> bool {
        false
    }
}

/// A number that no other live thread has, that is not 0, and whose two lowest bits are clear.
/// `ThreadId` would cost a call.
#[inline(always)]
fn this_thread() -> usize {
    std::thread_local!(static MARK: u32 = const { 0 });
    MARK.with(|mark| ptr::from_ref(mark).addr())
}

/// Waits for calls on other threads. It polls, because waking it would slow every call.
fn wait_while(is_running: impl Fn() -> bool) {
    while is_running() {
        std::thread::sleep(Duration::from_micros(50));
    }
}

/// A closure that lives as long as any function object or call.
///
/// A call takes a share in it, which costs two atomic operations. The first thread to call it avoids
/// them from then on: it sets `RUNNING` during a call, and the last owner waits for that to clear.
#[derive(Debug)]
pub struct Owned<F> {
    closure: F,
    /// That thread or 0, with [`RUNNING`] and [`HAS_SHARE`]. Once set, only that thread changes it.
    first_caller: AtomicUsize,
}

/// The first caller is in a marked call.
const RUNNING: usize = 1;
/// An owner has left its share to that call.
const HAS_SHARE: usize = 2;

impl<F> Holder for Owned<F> {
    type Closure = F;

    #[inline(always)]
    unsafe fn with<R>(shared: *const Shared<Self>, call: impl FnOnce(&F) -> R) -> R {
        // SAFETY: it is alive now. A share or the mark keeps it so for as long as these are used.
        let Self { closure, first_caller } = unsafe { &(*shared).holder };
        if size_of::<F>() == 0 && !mem::needs_drop::<F>() {
            return call(closure);
        }
        let (thread, known) = (this_thread(), first_caller.load(Relaxed));
        if known != thread {
            if known == 0 {
                _ = first_caller.compare_exchange(0, thread, Relaxed, Relaxed);
            }
            // SAFETY: it is alive, and the share that is given up is the one that is taken.
            unsafe {
                retain(shared);
                let result = call(closure);
                return release_after(shared, result);
            }
        }
        first_caller.store(thread | RUNNING, Relaxed);
        let result = call(closure);
        let has_share = first_caller.load(Relaxed) & HAS_SHARE != 0;
        first_caller.store(thread, Release);
        // SAFETY: the share is this call's.
        if has_share { unsafe { release_after(shared, result) } } else { result }
    }

    fn leave_share_to_call(&self) -> bool {
        let running_here = this_thread() | RUNNING;
        let is_taken = self.first_caller.load(Relaxed) == running_here;
        if is_taken {
            self.first_caller.store(running_here | HAS_SHARE, Relaxed);
        }
        is_taken
    }

    fn is_in_unshared_call(&self) -> bool {
        self.first_caller.load(Acquire) & RUNNING != 0
    }
}

/// A closure that lives for a scope. Function objects may outlive it, so the scope's end revokes it.
#[derive(Debug)]
pub struct Lent<F> {
    closure: *const F,
    /// The scope's thread, or 0 once the scope has ended.
    scope_thread: AtomicUsize,
    /// [`REVOKED`], and the number of calls that are running on other threads.
    state: AtomicUsize,
}

const REVOKED: usize = 1 << (usize::BITS - 1);

/// It cannot unwind, so a call needs no frame for it.
#[cold]
extern "C" fn refuse_late_call() -> ! {
    fail("C++ called a closure after the end of the scope that it was lent for")
}

impl<F> Holder for Lent<F> {
    type Closure = F;

    #[inline(always)]
    unsafe fn with<R>(shared: *const Shared<Self>, call: impl FnOnce(&F) -> R) -> R {
        // SAFETY: it is alive now, and the scope has a share in it until every call has ended.
        let Self { closure, scope_thread, state } = unsafe { &(*shared).holder };
        if scope_thread.load(Relaxed) == this_thread() {
            // SAFETY: the scope is further up this thread's stack, so it cannot end during the call.
            return call(unsafe { &**closure });
        }
        if state.fetch_add(1, Acquire) & REVOKED != 0 {
            refuse_late_call();
        }
        let _running = scopeguard::guard((), |()| _ = state.fetch_sub(1, Release));
        // SAFETY: the scope has not ended, and `revoke` waits for this call.
        call(unsafe { &**closure })
    }
}

impl<F> Lent<F> {
    fn new(closure: &F) -> Self {
        Self { closure, scope_thread: AtomicUsize::new(this_thread()), state: AtomicUsize::new(0) }
    }

    /// Once this returns, nothing uses the closure.
    fn revoke(&self) {
        self.scope_thread.store(0, Relaxed);
        self.state.fetch_or(REVOKED, Relaxed);
        wait_while(|| self.state.load(Acquire) != REVOKED);
    }
}

/// Takes a share.
///
/// # Safety
/// `shared` is alive.
unsafe extern "C" fn retain<H>(shared: *const Shared<H>) {
    // SAFETY: as the caller promises. Each share takes memory, so their number cannot overflow.
    unsafe { (*shared).owners.fetch_add(1, Relaxed) };
}

/// Gives a share up. The last one drops the closure.
///
/// # Safety
/// The caller has a share, and does not use it again.
unsafe extern "C" fn release<H: Holder>(shared: *const Shared<H>) {
    // SAFETY: the share keeps it alive, and after the last one nothing else frees it.
    let Shared { owners, holder, .. } = unsafe { &*shared };
    if holder.leave_share_to_call() || owners.fetch_sub(1, AcqRel) != 1 {
        return;
    }
    // Such a call is on another thread, or it would have taken the share.
    wait_while(|| holder.is_in_unshared_call());
    // SAFETY: `Share::first` made it, and no owner or call is left.
    abort_on_unwind(|| drop(unsafe { Box::from_raw(shared.cast_mut()) }));
}

/// [`release`] at the end of a call. The result passes through it, so that the caller needs no frame.
///
/// # Safety
/// As for [`release`].
#[cold]
#[inline(never)]
#[allow(improper_ctypes_definitions, reason = "it is `extern` only so that it cannot unwind")]
unsafe extern "C" fn release_after<H: Holder, R>(shared: *const Shared<H>, result: R) -> R {
    // SAFETY: the same contract.
    unsafe { release(shared) };
    result
}

/// The share of the code that makes a closure.
struct Share<H: Holder>(*const Shared<H>);

impl<H: Holder> Share<H> {
    fn first(holder: H, call: *const ()) -> Self {
        let owners = AtomicUsize::new(1);
        Self(Box::into_raw(Box::new(Shared { call, retain, release, owners, holder })))
    }

    fn holder(&self) -> &H {
        // SAFETY: the share keeps it alive.
        unsafe { &(*self.0).holder }
    }

    /// # Safety
    /// `constructor` builds a `T`, whose calls fit the `call` that this was made with.
    unsafe fn build<T>(&self, constructor: Constructor, place: *mut T) {
        // SAFETY: as the caller promises. The function object takes a share of its own.
        unsafe { constructor(place.cast(), self.0.cast()) }
    }
}

impl<H: Holder> Drop for Share<H> {
    fn drop(&mut self) {
        // SAFETY: this is a share.
        unsafe { release(self.0) }
    }
}

/// Builds a `T` that owns `closure`.
///
/// # Safety
/// `constructor` builds a `T`. `call` has the signature that it expects, and takes an [`Owned<F>`].
/// The closure may be called and dropped on any thread on which C++ uses a `T`.
#[inline]
pub unsafe fn closure<T, F: 'static>(
    closure: F,
    call: *const (),
    constructor: Constructor,
) -> impl Init<T> {
    let owned = Owned { closure, first_caller: AtomicUsize::new(0) };
    // SAFETY: as the caller promises.
    unsafe { init(move |place| Share::first(owned, call).build(constructor, place)) }
}

/// Runs `scope` with a `T` that borrows `closure`.
///
/// # Safety
/// As for [`closure`], but `call` takes a [`Lent<F>`].
#[inline]
pub unsafe fn closure_scoped<T: Concrete, F, R>(
    closure: F,
    call: *const (),
    constructor: Constructor,
    scope: impl FnOnce(&T) -> R,
) -> R {
    let share = Share::first(Lent::new(&closure), call);
    // The scope cannot reach this guard to forget it, and unwinding drops it before `closure`.
    let _loan = scopeguard::guard(share.holder(), Lent::revoke);
    // SAFETY: as the caller promises.
    let build = unsafe { init(|place| share.build(constructor, place)) };
    scope(core::pin::pin!(Local::new()).build(build))
}
