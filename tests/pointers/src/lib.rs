//! Runs the samples in the manual.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/containers.md")]
struct Containers;
