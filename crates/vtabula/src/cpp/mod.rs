//! Call and subclass C++ classes.

#[doc(hidden)]
pub mod private {}
