//! Calls through a twin, each compared with the same call on the implementor itself.
#![forbid(unsafe_code)]

mod lifecycle;
mod memory;
mod opaque_results;
mod signatures;
mod supertraits;
mod support;
mod threads;
