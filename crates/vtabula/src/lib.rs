//! Fast dynamic dispatch.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod coerce;
#[cfg(feature = "cpp")]
pub mod cpp;
mod fat;
mod pointers;

pub use pointers::*;

#[cfg(feature = "cpp")]
pub use vtabula_macros::cpp;

/// What generated code calls. Not part of the API.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "cpp")]
    pub use {crate::cpp::private as cpp, vtabula_macros::cpp_continue};
}
