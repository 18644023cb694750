//! Decides whether a call is long enough to be worth waking other threads.
//!
//! The number of elements cannot tell, as a method may take a nanosecond or a second. So a call
//! starts on its own thread, under a clock. Reading the clock costs more than a short call does, so
//! the verdict then stands for the next few calls of that method and about that size.

use core::cell::Cell;
use core::ops::Range;
use std::time::{Duration, Instant};

/// Waking the threads takes about a third of this.
const WORTH_SPREADING: Duration = Duration::from_micros(50);

/// A shorter time says more about the clock and the caches than about the method.
const RELIABLE: Duration = Duration::from_micros(5);

/// For how many later calls a verdict stands.
const REUSES: u8 = 15;

#[derive(Clone, Copy)]
struct Verdict {
    method: usize,
    len: usize,
    is_short: bool,
    reuses_left: u8,
}

std::thread_local! {
    static VERDICTS: [Cell<Option<Verdict>>; 31] = const { [const { Cell::new(None) }; 31] };
}

#[inline]
fn with_verdict<T>(method: usize, work: impl FnOnce(&Cell<Option<Verdict>>) -> T) -> T {
    VERDICTS.with(|verdicts| work(&verdicts[method % verdicts.len()]))
}

/// Whether `len` calls of `method` were short lately, if that is known.
#[inline]
pub(super) fn was_short(method: usize, len: usize) -> Option<bool> {
    with_verdict(method, |place| {
        let verdict = place.get()?;
        let applies = verdict.method == method && len / 2 <= verdict.len && verdict.len / 2 <= len;
        let reuses_left = verdict.reuses_left.checked_sub(1).filter(|_| applies)?;
        place.set(Some(Verdict { reuses_left, ..verdict }));
        Some(verdict.is_short)
    })
}

/// Has `make` make the first of `len` calls, in growing steps, until the rest look worth spreading
/// over the threads. Returns how many it made.
pub(super) fn start_here(method: usize, len: usize, make: &mut dyn FnMut(Range<usize>)) -> usize {
    let start = Instant::now();
    let (mut done, mut step_start) = (0, start);
    while done < len {
        let step = done.clamp(1, len - done);
        make(done..done + step);
        done += step;
        let now = Instant::now();
        let took = now - step_start;
        step_start = now;
        let rest = took.as_secs_f64() * (len - done) as f64 / step as f64;
        if took >= RELIABLE && rest >= WORTH_SPREADING.as_secs_f64() {
            break;
        }
    }
    let is_short = done == len && step_start - start < 2 * WORTH_SPREADING;
    with_verdict(method, |place| {
        place.set(Some(Verdict { method, len, is_short, reuses_left: REUSES }));
    });
    done
}
