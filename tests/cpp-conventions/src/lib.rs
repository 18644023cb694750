//! The generated signatures, and the tally that both languages keep while they call each other.

use std::cell::RefCell;

/// One signature, with a call of it by each route.
pub struct Case {
    /// The name of its class in both generated files.
    pub name: &'static str,
    /// The number of its arguments and results.
    pub values: usize,
    /// Rust calls a virtual method of C++.
    pub virtual_call: fn(),
    /// Rust calls a function by its symbol. A signature with a bridge has neither this nor a shim.
    pub free_call: Option<fn()>,
    /// Rust calls a shim.
    pub shim_call: Option<fn()>,
    /// C++ calls an override.
    pub override_call: fn(),
}

/// What a call has shown.
#[derive(Debug, Default, PartialEq)]
pub struct Tally {
    /// The number of values that arrived as they were sent.
    pub right: usize,
    /// The seeds of those that did not.
    pub wrong: Vec<i32>,
    /// Constructions less destructions.
    pub live_objects: i32,
}

thread_local! {
    /// The tally of this thread.
    pub static TALLY: RefCell<Tally> = RefCell::default();
}

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn report(is_right: bool, seed: i32) {
    TALLY.with_borrow_mut(|tally| if is_right { tally.right += 1 } else { tally.wrong.push(seed) });
}

#[unsafe(no_mangle)]
extern "C" fn count_objects(change: i32) {
    TALLY.with_borrow_mut(|tally| tally.live_objects += change);
}

trait Number: Copy + PartialEq {
    /// Negative, or for an unsigned type large, so that the high bits matter.
    fn from_seed(seed: i32) -> Self;

    fn is_from_seed(self, seed: i32) -> bool {
        self == Self::from_seed(seed)
    }
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Number for $number {
            fn from_seed(seed: i32) -> Self {
                -(seed * 3 + 1) as Self
            }
        }
    )*};
}

numbers!(i8 u8 i16 u16 i32 u32 i64 i128 f32 f64);

impl Number for bool {
    fn from_seed(seed: i32) -> Self {
        seed % 2 != 0
    }
}

#[allow(warnings, clippy::all, clippy::undocumented_unsafe_blocks)]
mod generated {
    use std::mem::zeroed;
    use std::pin::pin;

    use vtabula::cpp::{Init, Local};

    use super::{Case, Number, report};

    include!(concat!(env!("OUT_DIR"), "/signatures.rs"));
}

pub use generated::CASES;
