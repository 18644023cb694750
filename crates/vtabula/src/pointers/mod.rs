//! Containers of one trait object, and the casts and clones that work on all of them.

#[macro_use]
mod forward;
#[macro_use]
pub(crate) mod owner;

#[cfg(feature = "alloc")]
pub(crate) mod boxed;
mod call_once;
mod clone;
mod coerced;
mod cross_cast;
mod fat_ptr;
mod inline;
#[cfg(feature = "alloc")]
#[macro_use]
pub(crate) mod place;
#[cfg(feature = "alloc")]
mod small;
#[cfg(feature = "alloc")]
pub(crate) mod thin;

pub use crate::coerce::{CoerceFrom, Downcast};
pub use call_once::CallOnce;
pub use clone::CloneDyn;
pub use coerced::Coerced;
pub use cross_cast::{CastAnswer, CrossCast, CrossCastExt};
pub use fat_ptr::{FatPtr, Vtable};
pub use inline::{Align8, Align16, Align32, Align64, Inline};
#[cfg(feature = "alloc")]
pub use {boxed::clone_box, small::Small, thin::*};
