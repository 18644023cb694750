//! Fast dynamic dispatch on stable Rust. Trait objects differ in where their vtable pointer lives:
//!
//! | It lives | In | Which buys |
//! |---|---|---|
//! | once per type | [`PolyBag`], [`PolyVec`] | one indirect call per type, in loops that vectorize |
//! | in front of the value | [`ThinBox`], [`ThinRc`], [`ThinArc`] | one-word handles |
//! | beside the value | [`Inline`], [`Small`] | no allocation |
//! | beside the pointer | [`FatPtr`] | a look inside `&dyn` and `Box<dyn>` |
//! | where C++ puts it | the `cpp` module | calling and subclassing C++ classes |
//!
//! Start by putting [`#[interface]`](interface) on your trait.
//!
//! | Feature | Adds |
//! |---|---|
//! | `alloc` | the collections, the thin pointers and `Small` |
//! | `std` (default) | `alloc`, AVX2 loops, and the `std::io` traits |
//! | `rayon` | parallel batch calls |
//! | `cpp` | the C++ object model |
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
/// Implementors need no attribute, and may live in any crate.
///
/// ```
/// use vtabula::{PolyVec, interface};
///
/// #[interface]
/// trait Shape {
///     fn area(&self) -> f32;
///     fn grow(&mut self, by: f32);
/// }
///
/// struct Square(f32);
/// impl Shape for Square {
///     fn area(&self) -> f32 { self.0 * self.0 }
///     fn grow(&mut self, by: f32) { self.0 += by }
/// }
///
/// let mut shapes: PolyVec<dyn Shape> = PolyVec::new();
/// shapes.push(Square(1.0));
/// shapes.batch_mut().grow(2.0);
/// assert_eq!(shapes.batch().area().into_vec(), [9.0]);
/// ```
///
/// # Batch calls
/// A call visits every element once, type by type. One that returns `()`, or takes anything by
/// `&mut`, runs at once and returns any results as a `Vec`. Any other returns [`batch::Results`].
/// Each element gets a reborrow of a `&mut` argument and a clone of any other.
///
/// A method is not batched if it takes `self` other than by reference, has a trait bound in a
/// `where` clause, takes a `&'a mut` whose lifetime has a name, has a macro in its signature, or is
/// marked `#[interface(skip)]`.
///
/// # Options
/// - `inherits(Iterator::Item)` names an associated type that a supertrait leaves open.
/// - `skip(Supertrait)` leaves a supertrait out of batches. One that is less visible than the trait
///   needs this.
/// - `crate = path` says where `vtabula` is.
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
