//! Rust calls C++ and C++ calls Rust. These tests run on every target, with every compiler.

mod bridges;
mod calling;
mod closures;
mod conventions;
mod hierarchies;
mod ranges;
mod results;
mod scopes;
#[cfg(has_standard)]
mod standard;
mod subclassing;
mod unwinding;
