//! What the model tells about size, hazards and compatibility.

pub mod calls;
pub mod check;
mod copies;
pub mod diff;
mod hierarchy;
#[doc(hidden)]
pub mod methods;
pub mod size;
#[doc(hidden)]
pub mod words;
