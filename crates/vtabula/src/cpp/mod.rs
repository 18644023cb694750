//! Call and subclass C++ classes, declared with [`#[cpp]`](macro@crate::cpp).
//!
//! ```
//! #[vtabula::cpp]
//! unsafe mod plugin {
//!     pub struct Greeter;
//!
//!     impl Greeter {
//!         #[cpp(virtual)]
//!         fn drop(&mut self);
//!         #[cpp(pure)]
//!         pub safe fn greet(&self, times: i32) -> i32;
//!     }
//! }
//!
//! struct Loud(i32);
//!
//! #[vtabula::cpp]
//! impl plugin::GreeterImpl for Loud {
//!     fn greet(&self, times: i32) -> i32 {
//!         self.0 * times
//!     }
//! }
//!
//! // `into_raw` would give the `Greeter*` for C++ to call and `delete`.
//! let greeter: vtabula::cpp::Own<plugin::Greeter> = plugin::Greeter::subclass(Loud(3)).upcast();
//! assert_eq!(greeter.greet(2), 6);
//! ```
//!
//! | To | Use |
//! |---|---|
//! | build an object | an [`Init`], placed by [`Own::new`] or in a [`Local`] |
//! | derive from a class | [`Subclass`], or [`ScopedSubclass`] if the value borrows |
//! | call the base's version of a method | [`Super`] |
//! | cast | [`upcast`], [`dynamic_cast`], [`typeid()`] |
//! | pass text and numbers | [`StdString`], [`StdVector`] |
//! | catch and throw | [`Exception`] |
//!
//! # Unwinding
//!
//! A panic never enters C++: one that leaves an override or a closure aborts. An exception from a function
//! declared to return `Result` becomes an [`Exception`]. From any other it unwinds the Rust frames,
//! running their destructors, and aborts where it meets an override or the start of the thread.
//!
//! The manual's page `docs/cpp.md` is the guide, and `docs/cpp-reference.md` gives the rules for
//! declarations.
//!
#![doc = include_str!("options.md")]
#![warn(missing_debug_implementations)]

mod abort;
mod blueprint;
mod class;
mod closure;
mod destructors;
mod exception;
mod heap;
mod indirect;
mod init;
mod local;
mod overrides;
mod own;
mod place;
#[doc(hidden)]
pub mod private;
mod range;
mod rtti;
mod scalar;
mod scoped;
pub mod standard;
mod subclass;
mod symbols;
mod tables;
mod target;
mod thrown;

pub use class::{Class, Concrete, Delete, Polymorphic, Upcast, VirtualDestructor, upcast};
pub use exception::{Downcast, Exception};
pub use init::{Either, Init, TryInit};
pub use local::Local;
pub use overrides::AbortOnUnbound;
pub use own::{Own, UniquePtr};
pub use range::Iter;
pub use rtti::{Rtti, TypeInfo, complete_object, dynamic_cast, typeid};
pub use scalar::Scalar;
pub use scoped::ScopedSubclass;
pub use standard::{StdString, StdVector};
pub use subclass::{Subclass, Super};
