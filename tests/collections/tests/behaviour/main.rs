//! What batch calls, the collections and `#[interface]` do, seen from outside.

mod as_boxes_do;
mod calls;
mod closures;
mod elements;
mod instruction_sets;
mod model;
mod panics;
mod recursion;
mod results;
mod serialization;
mod side_effects;
mod slices;
mod slot_map;
mod storage;
mod tour;
mod traits;
mod workers;
