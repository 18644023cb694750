//! What the model tells about size, hazards and compatibility.

pub mod check;
mod code;
mod copies;
mod declarations;
pub mod diff;
mod hierarchy;
mod names;
pub mod size;
