//! Reads C++ headers and writes `#[vtabula::cpp]` declarations, so that Rust can call and subclass
//! the classes in them. It needs libclang 18 or newer, which it loads at run time, and 21 for the
//! members of a template instance.
//!
//! In `build.rs`:
//!
//! ```no_run
//! # fn main() -> Result<(), vtabula_bind::Error> {
//! vtabula_bind::Builder::new("tinyxml2")
//!     .header("tinyxml2.h")
//!     .class("tinyxml2::XMLDocument")
//!     .class("tinyxml2::XMLVisitor")
//!     .annotate("tinyxml2::XMLDocument::ErrorID", |it| it.safe())
//!     .build()?;
//! println!("cargo::rustc-link-lib=tinyxml2");
//! # Ok(())
//! # }
//! ```
//!
//! The crate then has `include!(concat!(env!("OUT_DIR"), "/tinyxml2.rs"));`.
//!
//! [`read_classes`] gives a header's classes as the layout engine's model.
#![deny(unsafe_code)]

mod annotation;
mod builder;
mod cargo;
mod clang;
mod compiler;
mod emit;
mod error;
mod generate;
mod plan;
mod read;
mod text;
mod verify;

pub use annotation::Annotation;
pub use builder::{Bindings, Builder, Skipped};
pub use error::{Error, Place};
#[doc(hidden)]
pub use read::suggest::near_names;
pub use read::{Classes, Details, read_classes, read_named_classes};
