//! Reference counting, for one thread or many.
//!
//! The file depends on `core` alone, so that the model checker compiles it over its own atomics.

use core::cell::Cell;
use core::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};

/// The most strong pointers, and the most weak ones, to one value. The upper half of the range
/// absorbs the threads that have added one and not yet seen that it was too many.
const LIMIT: u32 = i32::MAX as u32;

/// The weak count while `is_unique` looks at the strong count.
const LOCKED: u32 = u32::MAX;

/// `AtomicU32`, or a `Cell<u32>` that ignores the orderings. Other crates cannot name this trait.
pub trait Counter {
    fn new(count: u32) -> Self;
    fn load(&self, order: Ordering) -> u32;
    fn store(&self, count: u32, order: Ordering);
    /// Adds one, and returns the count before.
    fn increment(&self, order: Ordering) -> u32;
    /// Subtracts one, and returns the count before.
    fn decrement(&self, order: Ordering) -> u32;
    /// Stores `new` if the count is `old`, and says whether it was.
    fn replace(&self, old: u32, new: u32, order: Ordering) -> bool;
    /// Lets another thread finish.
    fn wait() {
        core::hint::spin_loop();
    }
}

/// Implements `Counter` for a type with the methods of `AtomicU32`.
#[cfg(target_has_atomic = "32")]
macro_rules! atomic_counter {
    ($atomic:ty { $($items:tt)* }) => {
        impl Counter for $atomic {
            #[inline]
            fn new(count: u32) -> Self { Self::new(count) }
            #[inline]
            fn load(&self, order: Ordering) -> u32 { self.load(order) }
            #[inline]
            fn store(&self, count: u32, order: Ordering) { self.store(count, order) }
            #[inline]
            fn increment(&self, order: Ordering) -> u32 { self.fetch_add(1, order) }
            #[inline]
            fn decrement(&self, order: Ordering) -> u32 { self.fetch_sub(1, order) }
            #[inline]
            fn replace(&self, old: u32, new: u32, order: Ordering) -> bool {
                self.compare_exchange(old, new, order, Ordering::Relaxed).is_ok()
            }
            $($items)*
        }
    };
}

#[cfg(target_has_atomic = "32")]
atomic_counter!(core::sync::atomic::AtomicU32 {});

impl Counter for Cell<u32> {
    #[inline]
    fn new(count: u32) -> Self {
        Self::new(count)
    }

    #[inline]
    fn load(&self, _: Ordering) -> u32 {
        self.get()
    }

    #[inline]
    fn store(&self, count: u32, _: Ordering) {
        self.set(count);
    }

    #[inline]
    fn increment(&self, _: Ordering) -> u32 {
        self.replace(self.get() + 1)
    }

    #[inline]
    fn decrement(&self, _: Ordering) -> u32 {
        self.replace(self.get() - 1)
    }

    #[inline]
    fn replace(&self, old: u32, new: u32, _: Ordering) -> bool {
        let matches = self.get() == old;
        if matches {
            self.set(new);
        }
        matches
    }
}

/// The strong pointers keep the value. The weak ones keep the memory, and all strong pointers
/// together count as one more of them.
///
/// At 32 bits each, the counts and the vtable pointer take no more room than the counts of std.
pub struct Counts<C> {
    strong: C,
    weak: C,
}

impl<C: Counter> Counts<C> {
    /// With `strong` zero, the caller holds the one weak pointer, until it calls `publish`.
    #[inline]
    pub fn new(strong: u32) -> Self {
        Self { strong: C::new(strong), weak: C::new(1) }
    }

    /// Turns the weak pointer from `new(0)` into the first strong one, once the value is written.
    #[inline]
    pub fn publish(&self) {
        self.strong.store(1, Release);
    }

    #[inline]
    pub fn strong(&self) -> u32 {
        self.strong.load(Relaxed)
    }

    /// The number of weak pointers, or zero once the value is gone.
    #[inline]
    pub fn weak(&self) -> u32 {
        let weak = self.weak.load(Acquire);
        if weak == LOCKED || self.strong() == 0 { 0 } else { weak - 1 }
    }

    /// The caller has a strong pointer.
    #[inline]
    pub fn clone_strong(&self) {
        add_one(&self.strong);
    }

    /// The caller has a weak pointer, so the count is not locked.
    #[inline]
    pub fn clone_weak(&self) {
        add_one(&self.weak);
    }

    /// Whether that was the last strong pointer. If so, the caller owns the value and one weak count.
    #[inline]
    pub fn release_strong(&self) -> bool {
        release(&self.strong)
    }

    /// Whether that was the last pointer of all. If so, the caller owns the memory.
    #[inline]
    pub fn release_weak(&self) -> bool {
        // Most values never have a weak pointer, and whoever holds the only count has no rival. While
        // there are strong pointers, their shared count makes the caller's at least the second.
        self.weak.load(Acquire) == 1 || release(&self.weak)
    }

    /// Releases the caller's strong pointer only if it is the last, as `release_strong` would.
    #[inline]
    pub fn release_if_last(&self) -> bool {
        self.strong.replace(1, 0, Acquire)
    }

    /// Adds a weak pointer. The caller has a strong one.
    #[inline]
    pub fn downgrade(&self) {
        loop {
            match self.weak.load(Relaxed) {
                LOCKED => C::wait(),
                LIMIT.. => overflow(),
                // Acquires the unlocking in `is_unique`.
                count if self.weak.replace(count, count + 1, Acquire) => return,
                _ => {}
            }
        }
    }

    /// Adds a strong pointer unless the value is gone. The caller has a weak one.
    #[inline]
    pub fn upgrade(&self) -> bool {
        loop {
            match self.strong.load(Relaxed) {
                0 => return false,
                LIMIT.. => overflow(),
                // Acquires the value from `publish`.
                count if self.strong.replace(count, count + 1, Acquire) => return true,
                _ => {}
            }
        }
    }

    /// Whether the caller's strong pointer is the only pointer of either kind.
    #[inline]
    pub fn is_unique(&self) -> bool {
        // Without the lock, another thread could hide between the two loads by trading its strong
        // pointer for a weak one.
        if !self.weak.replace(1, LOCKED, Acquire) {
            return false;
        }
        let unique = self.strong.load(Acquire) == 1;
        self.weak.store(1, Release);
        unique
    }
}

#[inline]
fn add_one(counter: &impl Counter) {
    // Past `LIMIT` the sign bit is set, which the increment itself reports on x86.
    if counter.increment(Relaxed).wrapping_add(1).cast_signed() < 0 {
        counter.decrement(Relaxed);
        overflow();
    }
}

/// Whoever releases last sees all that the others did.
#[inline]
fn release(counter: &impl Counter) -> bool {
    let last = counter.decrement(Release) == 1;
    if last {
        // A load rather than a fence, which ThreadSanitizer does not understand.
        counter.load(Acquire);
    }
    last
}

#[cold]
fn overflow() -> ! {
    panic!("too many pointers to one value: the limit is {LIMIT}")
}
