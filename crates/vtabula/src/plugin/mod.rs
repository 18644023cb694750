//! Trait objects and functions that cross between Rust libraries, each of which may have its own
//! compiler, allocator and panic strategy.
//!
//! ```no_run
//! use vtabula::interface;
//! use vtabula::plugin::Plugin;
//!
//! // In a crate that the host and the plugins share:
//! #[interface(stable)]
//! pub trait Filter {
//!     fn name(&self) -> String;
//!     fn apply(&mut self, samples: &mut [f32]) -> Result<usize, String>;
//! }
//!
//! // In a plugin, which is a `cdylib`:
//! # struct Gain(f32);
//! # impl Filter for Gain {
//! #     fn name(&self) -> String { String::new() }
//! #     fn apply(&mut self, _: &mut [f32]) -> Result<usize, String> { Ok(0) }
//! # }
//! #[vtabula::export]
//! fn make_filter(gain: f32) -> Box<dyn Filter> {
//!     Box::new(Gain(gain))
//! }
//!
//! // In the host:
//! let plugin = unsafe { Plugin::load("plugins/libgain.so") }?;
//! let make = plugin.function::<fn(f32) -> Box<dyn Filter>>("make_filter")?;
//! let mut filter: Box<dyn Filter> = make.call((2.0,));
//! filter.apply(&mut [0.25, 0.5])?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! These types cross: numbers, `bool`, `char`, `str`, `String`, slices, arrays, `Vec`, `Box`, `Option`,
//! `Result`, tuples, references, borrowed closures, maps, sets, paths, `Cow<str>`, `Duration`,
//! `SystemTime`, `Range`, `io::Error`, `Box<dyn Error>`, `&mut dyn Write`, `&mut dyn Read`, the structs and
//! enums that derive [`Stable`], and the objects of stable interfaces in a `Box`, an `Arc`, an `Rc` or a
//! reference. The manual's `docs/plugins.md` has the rules.
//!
//! A `String` or a `Vec` is copied to the receiver's allocator, unless the plugin has
//! [`use_host_allocator!`](crate::use_host_allocator).

// The sender *lowers* a value to its C form, and the receiver *lifts* that to a value of its own.
// Neither lets a user's code unwind, so neither panics unless an array outgrows the address space.
// `description` spells out each type, and two sides whose descriptions agree have the same C forms.
//
// No impl can see a lifetime. So a description gives each borrow one of three: the call, for an
// argument; the borrow of `self`, for a result; or `'static`. The generated code on both sides builds
// only if the real signature allows that.

#![allow(missing_debug_implementations, reason = "most types here are for generated code alone")]

mod allocator;
pub(crate) mod bag;
mod borrows;
mod buffer;
mod call;
mod closure;
mod copies;
mod description;
mod error;
mod file;
mod function;
mod handle;
mod interface;
mod load;
mod loops;
mod object;
mod object_pointers;
mod panic;
mod pointer;
mod primitives;
mod scope;
mod standard;
mod thread_exit;
mod tuples;
mod value;
mod value_pointers;
mod writer;

pub use bag::Bag;
pub use error::Error;
pub use function::{Function, Signature};
pub use handle::Handle;
pub use interface::StableInterface;
pub use load::{InUse, Plugin};
pub use vtabula_description::{Error as DescriptionError, Mismatch};

pub use crate::Stable;

/// What generated code uses.
#[doc(hidden)]
pub mod private {
    pub use vtabula_description::Kind;

    pub use super::allocator::{Connect, HostAllocator, connect};
    pub use super::borrows::{borrows_objects, check_argument, check_result};
    pub use super::call::{Call, entry};
    pub use super::closure::Closure;
    pub use super::description::{Definition, Piece, Type, fingerprint};
    pub use super::function::Export;
    pub use super::handle::{Handle, call_exclusive, call_shared, has_method};
    pub use super::interface::{Exported, StandsFor};
    pub use super::loops::{Batched, Method};
    pub use super::object::Table;
    pub use super::pointer::{Objects, Pointee};
    pub use super::scope::Scope;
    pub use super::value::{
        Layout, Lift, Stable, StableTypesCannotImplementDrop, Static, Tagged, UNIT, Unit,
        unknown_tag,
    };
    pub use super::writer::{length, text};
    pub use crate::__plugin_symbol as symbol;
}
