//! What the tests' host and plugins share. Implementations are here too, so that the same code can be
//! called directly, which gives the expected results.
#![deny(unsafe_code)]
#![allow(missing_docs)]

#[allow(unsafe_code)]
pub mod allocator;
pub mod objects;
pub mod standard;
pub mod values;
pub mod versions;
pub mod voices;
