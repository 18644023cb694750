//! What the model tells about size, hazards, compatibility and virtual calls.

// The hidden modules are for the `vtabula` command alone.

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
