//! The command, run as its users run it.

#[path = "../support/mod.rs"]
mod support;

mod shell;
