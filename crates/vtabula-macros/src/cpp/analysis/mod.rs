//! What follows from the declarations and their layouts. Each file adds methods to
//! [`Program`](super::program::Program) that answer one kind of question.

pub mod convention;
pub mod doubt;
pub mod lifetime;
pub mod parts;
mod promises;
mod rtti;
mod standard;
pub mod virtuals;
