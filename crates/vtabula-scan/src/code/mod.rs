//! Reads machine code: what it refers to, and what it does with pointers.

mod aarch64;
mod cpu;
mod guard;
mod program;
mod references;
mod state;
mod x86;

pub(crate) use cpu::{Cpu, Flow};
pub(crate) use program::Program;
pub(crate) use references::{Reference, Sweep, Use};
pub(crate) use state::{Origin, State, Value};
