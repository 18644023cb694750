//! Decides what both files hold. Facts and clang's rejections go in, and a [`Plan`] comes out.

// What a plan consists of.
pub mod model;
pub mod spelling;
pub mod support;

// Questions about facts.
mod classify;
mod containers;
mod names;
mod operators;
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
mod data;
mod draft;
mod functions;
mod helpers;
mod hiding;
mod instances;
mod lifetime;
mod members;
mod module;
mod ranges;
mod runtime;
mod signature;
mod standard;
mod traits;
mod types;
mod values;
mod vocabulary;

pub use context::Context;
pub use module::{Plan, plan};
pub use select::select;
