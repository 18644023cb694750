//! What the model tells about size, hazards and compatibility.

mod bases;
pub mod check;
mod code;
mod copies;
mod declarations;
pub mod diff;
mod hierarchy;
mod names;
pub mod size;

pub use bases::with_declared_bases;
