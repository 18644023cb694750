//! What the collections and `#[interface]` do, seen from outside.

mod elements;
mod instruction_sets;
mod model;
mod panics;
mod parallel;
mod storage;
mod traits;
