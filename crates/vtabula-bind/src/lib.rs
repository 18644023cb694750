//! C++ headers in, declarations for `#[vtabula::cpp]` out.
#![deny(unsafe_code)]
#![allow(dead_code, unused_imports)]

mod clang;
mod error;
mod read;
mod source;
mod text;

pub use error::{Error, Place};
pub use read::{Classes, Details, read_classes};
