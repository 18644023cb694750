//! Interfaces in a crate of their own, so that the tests implement and extend them from outside.
#![forbid(unsafe_code)]

use vtabula::interface;

/// A plain interface.
#[interface]
pub trait Shape {
    /// The area.
    fn area(&self) -> f32;
    /// Scales the shape up.
    fn grow(&mut self, by: f32);
}

/// A generic interface, to be a supertrait.
#[interface]
pub trait Convert<T> {
    /// The value as a `T`.
    fn convert(&self) -> T;
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/collections.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/interface.md")]
struct Attribute;
