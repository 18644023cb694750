//! Containers of one trait object, and the casts and clones that work on all of them.
#![allow(dead_code)]

#[cfg(feature = "alloc")]
pub(crate) mod boxed;
mod clone;

pub use crate::coerce::CoerceFrom;
pub use clone::CloneDyn;
