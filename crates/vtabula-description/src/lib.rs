//! Reads and compares the descriptions that a plugin carries: one for each function that it exports,
//! with every type that the function reaches. vtabula's `docs/plugin-format.md` specifies them.
//!
//! ```
//! use vtabula_description::{Description, compare};
//!
//! let of = |function: &str| {
//!     Description::parse(&format!("vtabula plugin description 1\ntarget any\n{function}\n"))
//! };
//! let (host, plugin) = (of("fn gain(f32) -> f32")?, of("fn gain(f64) -> f32")?);
//! assert_eq!(
//!     compare(&host, &plugin).mismatches[0].to_string(),
//!     "function `gain` differs: the host has `fn gain(f32) -> f32`, the plugin has `fn gain(f64) -> f32`",
//! );
//! # Ok::<(), vtabula_description::Error>(())
//! ```
#![forbid(unsafe_code)]

mod compare;
mod elf;
mod model;
mod parse;
mod search;
#[cfg(test)]
mod tests;

pub use compare::{Comparison, Growth, Mismatch, Side, compare};
#[doc(hidden)]
pub use elf::is_truncated;
pub use model::{Definition, Description, Kind, Line, Member};
pub use parse::{Error, find};
#[doc(hidden)]
pub use search::occurrences;

/// What a description starts with, before its version.
pub const HEADING: &str = "vtabula plugin description ";

/// The version of the format that plugins are built with.
pub const VERSION: u32 = 1;

/// The most structs, enums and interfaces that one function may reach.
pub const MOST_DEFINITIONS: usize = 2000;
