//! Fast dynamic dispatch on stable Rust. Trait objects differ in where their vtable pointer lives:
//!
//! | It lives | In | Which buys |
//! |---|---|---|
//! | once per type | [`PolyBag`], [`PolyVec`], [`PolySlotMap`] | one indirect call per type, in loops that vectorize |
//! | where it is now | your slice of boxes, through [`Batch`] | one indirect call per type and thousand elements |
//! | in front of the value | [`ThinBox`], [`ThinRc`], [`ThinArc`] | one-word handles |
//! | beside the value | [`Inline`], [`Small`] | no allocation |
//! | beside the pointer | [`FatPtr`] | a look inside `&dyn` and `Box<dyn>` |
//! | in a table that two compilers agree on | the `plugin` module | loading Rust code at run time |
//! | where C++ puts it | the `cpp` module | calling and subclassing C++ classes |
//!
//! Start by putting [`#[interface]`](interface) on your trait. It also takes async methods.
//!
//! ```
//! use vtabula::{Batch, interface};
//!
//! #[interface(boxes)]
//! trait Shape {
//!     fn area(&self) -> f32;
//! }
//!
//! struct Square(f32);
//! impl Shape for Square {
//!     fn area(&self) -> f32 { self.0 * self.0 }
//! }
//!
//! let shapes: Vec<Box<dyn Shape>> = vec![Box::new(Square(1.0)), Box::new(Square(2.0))];
//! assert_eq!(shapes.batch().area().sum::<f32>(), 5.0);
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `alloc` | batch calls, the collections, the thin pointers and `Small` |
//! | `std` (default) | `alloc`, AVX2 and AVX-512 loops, and the `std::io` traits |
//! | `rayon` | parallel batch calls |
//! | `serde` | `Serialize` and `Deserialize` for the collections |
//! | `futures-core` | `Stream` for the pointers |
//! | `plugin` | `#[interface(stable)]`, `#[export]` and the `plugin` module |
//! | `cpp` | the C++ object model |
#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod async_call;
#[cfg(feature = "alloc")]
pub mod batch;
mod coerce;
#[cfg(feature = "alloc")]
mod collections;
mod const_message;
#[cfg(feature = "alloc")]
mod copy;
#[cfg(feature = "cpp")]
pub mod cpp;
mod fat;
#[cfg(feature = "plugin")]
pub mod plugin;
mod pointers;
mod returns;
mod standard;

#[cfg(feature = "alloc")]
pub use batch::{Batch, Boxes, Holds, Interface};
#[cfg(feature = "alloc")]
pub use collections::{
    Destination, PolyBag, PolySlotMap, PolyVec, poly_bag, poly_slot_map, poly_vec,
};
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
/// A call through `batch()` visits every element once, type by type. Each element gets a reborrow of
/// a `&mut` argument and a clone of any other. Through `calls()`, each call names its element and
/// brings its own arguments.
///
/// A method that returns `()` runs at once. Any other returns [`batch::Results`], which runs when it
/// is consumed or dropped.
///
/// A method is not batched if it takes `self` other than by reference, has a trait bound in a
/// `where` clause, has a macro in its signature, or is marked `#[interface(skip)]`. Calling one on a
/// view gives an error that says why.
///
/// # Options
/// - `boxes` makes every object carry its type's loops, through a hidden supertrait. Slices of boxes
///   then have [batch calls](Batch), and collections take boxes.
/// - `stable` lets objects cross between a host and its plugins. It needs the feature `plugin`, whose
///   module has the rules.
/// - `inherits(Iterator::Item)` names an associated type that a supertrait leaves open. It is needed
///   only if the trait does not mention the type, or if several supertraits could declare it.
/// - `skip(Supertrait)` leaves a supertrait out of batches. One that is less visible than the trait
///   needs this.
/// - `forward(Box, Small)` implements the trait for those pointers to an implementor.
/// - `crate = path` says where `vtabula` is. The macro's `unsafe` code trusts what it finds there, as
///   any macro trusts its paths.
///
/// # Async methods and `impl Trait`
/// rustc cannot put these in a vtable. `dyn = Name` declares a *twin* of the trait that it can, and
/// `dyn Name` implements the trait. A call keeps the implementor's future inside its own, so it
/// allocates only for one that does not fit.
///
/// ```
/// #[vtabula::interface(dyn = DynStore)]
/// trait Store {
///     async fn get(&self, key: u64) -> Option<u64>;
/// }
///
/// impl Store for Vec<u64> {
///     async fn get(&self, key: u64) -> Option<u64> { self.iter().copied().find(|&it| it == key) }
/// }
///
/// async fn has_seven(store: &dyn DynStore) -> bool {
///     store.get(7).await.is_some()
/// }
/// ```
///
/// - `send` makes the futures `Send`, and adds the supertraits that this takes.
/// - `room = 512` gives a future or `impl Trait` value that many bytes. It also goes on a method.
/// - `twins(Parent = DynParent)` names the twin of a supertrait.
pub use vtabula_macros::interface;

#[cfg(feature = "cpp")]
pub use vtabula_macros::cpp;

/// Use it in a crate with `crate-type = ["cdylib"]`. A host then finds the function by its name, with
/// [`Plugin::function`](plugin::Plugin::function). Its arguments are borrowed for the call, and its
/// result borrows nothing but what is `'static`. `crate = path` says where `vtabula` is.
///
/// ```
/// #[vtabula::export]
/// fn shout(text: &str) -> String {
///     text.to_uppercase()
/// }
/// ```
///
/// The host asks for it with `plugin.function::<fn(&str) -> String>("shout")`.
#[cfg(feature = "plugin")]
pub use vtabula_macros::export;

/// Each field has to be of a type that crosses, and the type itself cannot implement `Drop`. It is
/// converted field by field, so its layout does not matter. With `#[repr(C)]` and no pointers in it,
/// references to it cross without a copy. `#[vtabula(crate = path)]` says where `vtabula` is.
///
/// ```
/// #[derive(vtabula::Stable)]
/// pub enum Event<'a> {
///     Key { code: u32, text: &'a str },
///     Files(Vec<String>),
///     Quit,
/// }
/// ```
#[cfg(feature = "plugin")]
pub use vtabula_macros::Stable;

/// What generated code calls. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::async_call::{
        AsyncCall, FUTURE_ROOM, FirstPoll, Holder, VALUE_ROOM, move_by_words,
    };
    #[cfg(feature = "alloc")]
    pub use crate::batch::private as batch;
    pub use crate::coerce::{Coerce, InterfaceObject, ListsAnyAsSupertrait, auto_traits};
    #[cfg(feature = "alloc")]
    pub use crate::collections::Runs;
    #[cfg(feature = "plugin")]
    pub use crate::plugin::private as plugin;
    pub use crate::returns::Returns;
    pub use crate::{__if_alloc as if_alloc, __items as items};
    pub use vtabula_macros::{
        interface_methods, interface_subtrait, name_inherited_types_with_inherits,
    };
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

/// Lets one `cfg` stand before several items.
#[doc(hidden)]
#[macro_export]
macro_rules! __items {
    ($($items:tt)*) => { $($items)* };
}
