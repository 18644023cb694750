//! Binds a C++ library from its headers, so that Rust can call and subclass its classes.
//!
//! A [`Builder`] in `build.rs` names the headers and the classes. It writes a `#[vtabula::cpp]` module,
//! and compiles a C++ *support file* through which that module reaches inline functions, templates and
//! exceptions.
//!
//! ```no_run
//! fn main() -> Result<(), vtabula_bind::Error> {
//!     vtabula_bind::Builder::new("tinyxml2")
//!         .header("tinyxml2.h")
//!         .class("tinyxml2::XMLDocument")
//!         .class("tinyxml2::XMLElement")
//!         .build()?;
//!     println!("cargo::rustc-link-lib=tinyxml2");
//!     Ok(())
//! }
//! ```
//!
//! The crate depends on `vtabula` with the feature `cpp`, and gets the module `tinyxml2` from
//! `include!(concat!(env!("OUT_DIR"), "/tinyxml2.rs"));`.
//!
//! Each call is `unsafe`, because a header does not say how long a pointer is valid. An [`Annotation`]
//! supplies what the header cannot.
//!
//! The crate loads libclang at run time. It needs version 18 or newer, and 21 for the members of a
//! template instance.
#![deny(unsafe_code)]
#![warn(missing_debug_implementations)]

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
// For the `vtabula` command.
#[doc(hidden)]
pub use read::suggest::near_names;
#[doc(hidden)]
pub use read::{Classes, Details, read_classes, read_named_classes};
