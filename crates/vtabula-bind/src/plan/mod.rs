//! Decides what both files hold. Facts and clang's rejections go in, and a [`Plan`] comes out.
//!
//! | Word | Meaning |
//! |---|---|
//! | shim | A C function in the support file that does one thing for Rust, such as calling a method |
//! | piece | A part of the support file that clang can accept or reject by itself |
//! | draft | One attempt at a plan. It leaves out the pieces that clang rejected in earlier ones |
//! | finding | What clang said of an earlier draft: that it rejects a piece, or how it mangles a class |
//! | inquiry | What a draft needs from the next reading of the headers, such as a template instance |
//! | promise | An [`Annotation`](crate::Annotation), with what it inherits from its class |
//! | plain struct | A class that Rust mirrors with `#[repr(C)]` and copies. Any other is *opaque* |
//! | hierarchy | The opaque classes that are declared with their bases, fields and virtual functions |
//! | family | Virtual functions that override one another, and so share a name in Rust |
//! | bridge | C++ through which Rust calls and overrides a virtual function that it cannot reach directly |
//! | owner | The class whose members are being bound |
//! | copier | A copy or move constructor |
//! | helper | A function of a standard type that suits Rust, and that its header does not declare |

// What a plan consists of.
pub mod model;
pub mod spelling;
pub mod support;

// Questions about facts.
mod allocators;
mod classify;
mod containers;
mod names;
mod overloads;
mod parts;
mod safety;

// What is settled before the first draft.
mod calls;
mod context;
mod families;
mod hierarchy;
mod select;
mod storage;

// One draft.
mod aliases;
mod allocation;
mod assignment;
mod checks;
mod class;
mod closures;
mod constants;
mod copiers;
mod data;
mod draft;
mod functions;
mod helpers;
mod hiding;
mod instances;
mod lifetime;
mod members;
mod module;
mod nested;
mod operators;
mod ranges;
mod runtime;
mod signature;
mod standard;
mod type_names;
mod types;
mod values;
mod vocabulary;

pub use context::Context;
pub use module::{Plan, plan};
pub use select::select;
