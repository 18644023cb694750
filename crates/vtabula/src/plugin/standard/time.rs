//! `Duration` and `SystemTime`.

use core::time::Duration;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::plugin::description::{Piece, Type};
use crate::plugin::scope::Scope;
use crate::plugin::value::{Lift, Stable};

// SAFETY: it has the form of its seconds and nanoseconds.
unsafe impl Stable for Duration {
    type Abi = <(u64, u32) as Stable>::Abi;
    const TYPE: Type = &[Piece::Text("Duration")];
    const IS_COPY: bool = true;

    #[inline]
    unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        unsafe { (self.as_secs(), self.subsec_nanos()).lower(scope) }
    }

    #[inline]
    unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        unsafe { Self::lower(*self, scope) }
    }
}

// SAFETY: it borrows nothing.
unsafe impl Lift<'_> for Duration {
    #[inline]
    unsafe fn lift(abi: Self::Abi, scope: Scope<'_>) -> Self {
        // SAFETY: the contract is the same.
        let (seconds, nanoseconds) = unsafe { Lift::lift(abi, scope) };
        Self::new(seconds, nanoseconds)
    }
}

/// How long after the Unix epoch a time is, or else how long before.
type AfterOrBefore = Result<Duration, Duration>;

// SAFETY: it has the form of `AfterOrBefore`.
unsafe impl Stable for SystemTime {
    type Abi = <AfterOrBefore as Stable>::Abi;
    const TYPE: Type = &[Piece::Text("SystemTime")];
    const IS_COPY: bool = true;

    unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi {
        let distance = self.duration_since(UNIX_EPOCH).map_err(|earlier| earlier.duration());
        // SAFETY: the contract is the same.
        unsafe { distance.lower(scope) }
    }

    unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        unsafe { Self::lower(*self, scope) }
    }
}

// SAFETY: it borrows nothing. The sender has the same target, so its time is in range here.
unsafe impl Lift<'_> for SystemTime {
    unsafe fn lift(abi: Self::Abi, scope: Scope<'_>) -> Self {
        // SAFETY: the contract is the same.
        match unsafe { AfterOrBefore::lift(abi, scope) } {
            Ok(after) => UNIX_EPOCH + after,
            Err(before) => {
                // On Windows, the earliest times are further back than one subtraction reaches.
                let half = Duration::from_secs(before.as_secs() / 2);
                UNIX_EPOCH - half - (before - half)
            }
        }
    }
}
