//! What follows from the declarations and their layouts. Each file adds methods to
//! [`Program`](super::program::Program) that answer one kind of question.

pub mod construction;
pub mod convention;
pub mod ownership;
mod pointers;
mod rtti;
mod standard;
mod threads;
pub mod uncertain_result;
pub mod virtuals;
