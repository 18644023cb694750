//! The C++ that `#[cpp]` declarations link to. A generator puts it in its support file; a file that is
//! written by hand includes it from this package's `include` folder.

/// `vtabula/calls.h`, which defines `VTABULA_BRIDGE`, `VTABULA_CLOSURE` and `VTABULA_RANGE`. It needs no
/// other header.
pub const CALLS: &str = include_str!("../include/vtabula/calls.h");
