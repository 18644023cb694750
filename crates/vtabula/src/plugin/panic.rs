//! A panic does not unwind into another library, whose runtime could not catch it. Its message
//! crosses as a value, and unwinding starts again there.

use alloc::boxed::Box;
use alloc::string::String;
use core::any::Any;
use core::mem;
use core::panic::AssertUnwindSafe;
use core::ptr::NonNull;
use std::panic::{catch_unwind, resume_unwind};

use super::allocator::{Free, GLOBAL};
use super::buffer::Buffer;
use super::scope::Scope;
use super::value::{Lift, Stable};

#[repr(C)]
struct Report {
    message: Buffer,
    /// For the report itself.
    free: Free,
}

/// A panic that was caught in some library. `Option<Panic>` is a pointer that may be null.
#[repr(transparent)]
pub struct Panic(NonNull<Report>);

/// Runs `work`, and sets `panic` only if that panics.
#[inline(always)]
pub(super) fn catch(panic: &mut Option<Panic>, work: impl FnOnce()) {
    // The panic goes on in the caller, who sees no more than if nothing had caught it.
    if let Err(payload) = catch_unwind(AssertUnwindSafe(work)) {
        *panic = Some(Panic::new(payload));
    }
}

/// Runs `work`, and gives the message of its panic, which ends here.
pub(super) fn catch_message<R>(work: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(message_of)
}

#[cold]
fn message_of(payload: Box<dyn Any + Send>) -> String {
    let text = payload.downcast_ref::<&str>().copied();
    let text = text.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    let message = String::from(text.unwrap_or("a panic whose payload is not text"));
    // A payload may panic when it is dropped, and so may the payload of that panic.
    if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        mem::forget(second);
    }
    message
}

impl Panic {
    #[cold]
    fn new(payload: Box<dyn Any + Send>) -> Self {
        // SAFETY: a `String` borrows nothing, and `into_message` lifts it once.
        let message = unsafe { message_of(payload).lower(Scope::Static) };
        Self(NonNull::from(Box::leak(Box::new(Report { message, free: GLOBAL.free }))))
    }

    /// After this, the library that panicked is not needed any more.
    #[cold]
    pub(super) fn into_message(self) -> String {
        // SAFETY: some library's `new` made the report, which this owns.
        unsafe {
            let Report { message, free } = self.0.read();
            free(self.0.as_ptr().cast(), size_of::<Report>(), align_of::<Report>());
            String::lift(message, Scope::Static)
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn resume(self) -> ! {
        resume(self.into_message())
    }
}

/// The panic hook does not run again: that of the library that panicked has had its turn.
pub(super) fn resume(message: String) -> ! {
    resume_unwind(Box::new(message))
}
