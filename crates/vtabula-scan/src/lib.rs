//! Finds the Rust and C++ vtables in a binary, which is only ever read, never loaded or run.
//!
//! A [`Binary`] holds one [`Image`] per architecture, and [`scan`] turns an image into a [`Model`].
//! The modules of [`analysis`] then measure, check or compare models, and find virtual calls.
//!
//! ```
//! use vtabula_scan::{Binary, Options, scan};
//!
//! let binary = Binary::open(std::env::current_exe()?)?;
//! for image in binary.images()? {
//!     for table in scan(&image, Options::default()).vtables {
//!         println!("{:#x} {:?}", table.address, table.type_name);
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations)]

pub mod analysis;
mod binary;
mod code;
mod debug;
pub mod demangle;
mod error;
mod find;
mod graph;
pub mod image;
pub mod model;
#[doc(hidden)]
pub mod names;

pub use binary::Binary;
pub use error::{Error, Result};
pub use find::{Options, scan};
pub use image::Image;
pub use model::Model;
