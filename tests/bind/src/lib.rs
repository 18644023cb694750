//! Runs generated bindings against the C++ in `fixtures/`.
//!
//! A class that C++ cannot allocate has constructors, and putting it on the heap is an error at build time:
//!
//! ```
//! vtabula::cpp::Own::new(unsafe { bind_tests::awkward::Guarded::new() });
//! let _ = unsafe { bind_tests::awkward::Placed::new() };
//! ```
//!
//! ```compile_fail,E0080
//! vtabula::cpp::Own::new(unsafe { bind_tests::awkward::Placed::new() });
//! ```
#![allow(clippy::undocumented_unsafe_blocks)]

macro_rules! include_generated {
    ($($module:literal)*) => {
        $(include!(concat!(env!("OUT_DIR"), "/", $module, ".rs"));)*
    };
}

include_generated!("conventions" "values");
#[cfg(not(is_cross))]
include_generated!("awkward" "bare" "calls" "everyday" "hidden" "lending" "objects" "standard" "traps");
#[cfg(not(is_cross))]
include_generated!("naming" "ranges" "vocabulary");
#[cfg(fits_released)]
include!("../released/shop.rs");

/// Stands for a struct that bindgen or cxx has already declared.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair(pub i32, pub i32);

/// Stands for such an enum.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Color(pub i32);

#[cfg(test)]
#[path = "tests/conventions.rs"]
mod convention_tests;
#[cfg(test)]
#[path = "tests/values.rs"]
mod value_tests;

#[cfg(all(test, not(is_cross)))]
mod tests {
    mod awkward;
    mod bare;
    mod calls;
    mod everyday;
    mod hidden;
    mod lending;
    mod manual;
    mod naming;
    mod objects;
    mod ranges;
    #[cfg(fits_released)]
    mod released;
    mod standard;
    mod traps;
    mod vocabulary;
}
