//! What Rust may do with a C++ class, and the names that it derives. Only vtabula's own crates use this.
//!
//! The `#[cpp]` macro and the header reader must agree on these rules, so both take them from here.
//! Each rule takes facts, which the macro finds in declarations and the reader in a header.

pub mod calls;
pub mod names;
mod ownership;
mod pointers;
mod triviality;

pub use ownership::Deletion;
pub use pointers::{Contents, holds_pointer};
pub use triviality::{Constructor, OwnMembers, Triviality};
