//! Runs the samples in the manual, and has a trait for the tests to inherit from across crates.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/async.md")]
struct Manual;

/// What [`Source`] reads.
#[derive(Debug, PartialEq)]
pub struct Page(pub u32);

/// Its signature has a path that means something else in another crate.
#[vtabula::interface(dyn = DynSource, send, crate = ::vtabula)]
pub trait Source {
    /// Reads one page.
    async fn read(&self, number: u32) -> crate::Page;
}
