//! What the model tells about size, hazards and compatibility.

pub mod check;
mod code;
mod copies;
mod declarations;
mod names;
pub mod size;
