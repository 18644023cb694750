//! Fast dynamic dispatch.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "alloc")]
pub mod batch;
mod coerce;
#[cfg(feature = "alloc")]
mod collections;
#[cfg(feature = "cpp")]
pub mod cpp;
mod fat;
mod pointers;

#[cfg(feature = "alloc")]
pub use batch::{Holds, Interface};
#[cfg(feature = "alloc")]
pub use collections::{PolyBag, PolyVec, poly_bag, poly_vec};
pub use pointers::*;
pub use vtabula_macros::interface;

#[cfg(feature = "cpp")]
pub use vtabula_macros::cpp;

/// What generated code calls. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::__if_alloc as if_alloc;
    #[cfg(feature = "alloc")]
    pub use crate::batch::private as batch;
    #[cfg(feature = "cpp")]
    pub use {crate::cpp::private as cpp, vtabula_macros::cpp_continue};
}

/// Keeps the batch half of `#[interface]`, which needs collections, where there are any.
#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_alloc {
    ($($items:tt)*) => { $($items)* };
}

#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_alloc {
    ($($items:tt)*) => {};
}
