//! Aborts with a message, where there is no way to return or to unwind.

use core::mem;
use std::io::Write;

/// Stops the program, where C++ has asked for what cannot be done.
pub(super) fn fail(message: &str) -> ! {
    let _ = writeln!(std::io::stderr(), "vtabula: {message}");
    std::process::abort()
}

/// Stops a panic or a C++ exception from leaving `body`.
///
/// An `extern "C"` function does so in practice, but the language promises it only for a panic.
#[inline(always)]
pub fn abort_on_unwind<R>(body: impl FnOnce() -> R) -> R {
    struct Guard;

    impl Drop for Guard {
        #[cold]
        fn drop(&mut self) {
            fail(
                "a panic or C++ exception cannot unwind out of a subclass's override, a closure, or their `drop`",
            )
        }
    }

    let guard = Guard;
    let result = body();
    mem::forget(guard);
    result
}
