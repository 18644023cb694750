//! Reads machine code: what it refers to, and what it does with pointers.

mod aarch64;
mod cpu;
mod program;
mod references;
mod state;
mod x86;

pub(super) use cpu::{Cpu, Flow};
pub(super) use program::Program;
pub(super) use references::{Reference, Use, references};
pub(super) use state::{Origin, State, Value};
