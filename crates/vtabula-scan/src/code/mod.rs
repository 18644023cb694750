//! Reads machine code: what it refers to, and what it does with pointers.

mod aarch64;
mod blocks;
mod convention;
mod cpu;
mod guard;
mod indirect;
mod outline;
mod parallel;
mod program;
mod provenance;
mod references;
mod returns;
mod state;
mod thunks;
mod x86;

pub(crate) use blocks::Blocks;
pub(crate) use convention::{Convention, Parameter};
pub(crate) use cpu::{Cpu, Flow};
pub use indirect::Guard;
pub(crate) use indirect::{IndirectCall, IndirectCalls, Reach, SpecialCallees, Trace};
pub(crate) use outline::Transfer;
pub(crate) use parallel::in_parallel;
pub(crate) use program::{CodeRun, Program};
pub(crate) use provenance::{Derivation, Provenance};
pub(crate) use references::{Reference, Sweep, Use};
pub(crate) use returns::never_returns;
pub(crate) use state::{Origin, State, Value};
