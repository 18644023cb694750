//! A Rust closure that C++ function objects share. `vtabula/calls.h` has the C++ side.

use alloc::sync::Arc;
use core::ptr;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::time::Duration;

use super::exception::abort_on_unwind;
use super::init::init;
use super::tables::fail;
use super::{Concrete, Init, Local};

/// `vtabula_1::closure`, and what follows it. C++ holds the pointer of an `Arc`.
#[repr(C)]
pub struct Shared<H> {
    call: *const (),
    retain: unsafe extern "C" fn(*const Self),
    release: unsafe extern "C" fn(*const Self),
    holder: H,
}

/// The function that `VTABULA_CLOSURE` defines.
pub type Constructor = unsafe extern "C-unwind" fn(result: *mut (), closure: *const ());

/// The way from C++'s pointer to the closure.
pub trait Holder: Sized {
    /// The closure.
    type Closure;

    /// Calls `call` with the closure, which lives until that returns.
    fn with<R>(&self, call: impl FnOnce(&Self::Closure) -> R) -> R;
}

/// A closure that lives as long as any function object.
pub struct Owned<F>(F);

impl<F> Holder for Owned<F> {
    type Closure = F;

    #[inline(always)]
    fn with<R>(&self, call: impl FnOnce(&F) -> R) -> R {
        call(&self.0)
    }
}

/// A closure that lives for a scope. Function objects may outlive it, so the scope's end revokes it.
pub struct Lent<F> {
    closure: *const F,
    /// The scope's thread, or 0 once the scope has ended.
    home: AtomicUsize,
    /// [`REVOKED`], and the number of calls that are running on other threads.
    state: AtomicUsize,
}

const REVOKED: usize = 1 << (usize::BITS - 1);

/// A number that no other live thread has, and that is not 0. `ThreadId` would cost a call.
#[inline(always)]
fn this_thread() -> usize {
    std::thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| ptr::from_ref(mark).addr())
}

/// It cannot unwind, so a call needs no frame for it.
#[cold]
extern "C" fn refuse_late_call() -> ! {
    fail("C++ called a closure after the end of the scope that it was lent for")
}

impl<F> Holder for Lent<F> {
    type Closure = F;

    #[inline(always)]
    fn with<R>(&self, call: impl FnOnce(&F) -> R) -> R {
        if self.home.load(Relaxed) == this_thread() {
            // SAFETY: the scope is further up this thread's stack, so it cannot end during the call.
            return call(unsafe { &*self.closure });
        }
        if self.state.fetch_add(1, Acquire) & REVOKED != 0 {
            refuse_late_call();
        }
        let _running = scopeguard::guard((), |()| _ = self.state.fetch_sub(1, Release));
        // SAFETY: the scope has not ended, and `revoke` waits for this call.
        call(unsafe { &*self.closure })
    }
}

impl<F> Lent<F> {
    fn new(closure: &F) -> Self {
        Self { closure, home: AtomicUsize::new(this_thread()), state: AtomicUsize::new(0) }
    }

    /// Once this returns, nothing uses the closure.
    fn revoke(&self) {
        self.home.store(0, Relaxed);
        self.state.fetch_or(REVOKED, Relaxed);
        while self.state.load(Acquire) != REVOKED {
            std::thread::sleep(Duration::from_micros(50));
        }
    }
}

impl<H> Shared<H> {
    fn new(holder: H, call: *const ()) -> Arc<Self> {
        unsafe extern "C" fn retain<H>(shared: *const Shared<H>) {
            // SAFETY: C++ copies only a function object that is alive.
            unsafe { Arc::increment_strong_count(shared) }
        }
        unsafe extern "C" fn release<H>(shared: *const Shared<H>) {
            // SAFETY: each function object gives up the count that it took.
            abort_on_unwind(|| unsafe { Arc::decrement_strong_count(shared) });
        }
        Arc::new(Self { call, retain, release, holder })
    }

    /// # Safety
    /// `constructor` builds a `T`, whose calls fit `self.call`.
    unsafe fn build<T>(self: &Arc<Self>, constructor: Constructor, place: *mut T) {
        // SAFETY: as the caller promises. The function object takes a count of its own.
        unsafe { constructor(place.cast(), Arc::as_ptr(self).cast()) }
    }
}

/// What C++ passed to a closure's entry.
///
/// # Safety
/// `shared` is a `Shared<H>` that lives for `'a`.
#[inline(always)]
pub unsafe fn holder<'a, H>(shared: *mut u8) -> &'a H {
    // SAFETY: as the caller promises.
    unsafe { &(*shared.cast::<Shared<H>>()).holder }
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
    // SAFETY: as the caller promises.
    unsafe { init(move |place| Shared::new(Owned(closure), call).build(constructor, place)) }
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
    let lent = Lent::new(&closure);
    // The scope cannot reach this guard to forget it, and unwinding drops it before `closure`.
    let shared = scopeguard::guard(Shared::new(lent, call), |shared| shared.holder.revoke());
    // SAFETY: as the caller promises.
    let build = unsafe { init(|place| Shared::build(&shared, constructor, place)) };
    scope(core::pin::pin!(Local::new()).build(build))
}
