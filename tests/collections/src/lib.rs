//! Traits and types that the tests share.
