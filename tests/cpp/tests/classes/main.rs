//! Rust calls C++ and C++ calls Rust. These tests run on every target, with every compiler.

mod calling;
mod conventions;
mod hierarchies;
mod subclassing;
mod unwinding;
