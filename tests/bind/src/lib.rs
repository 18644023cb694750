//! Runs generated bindings against the C++ in `fixtures/`.
#![allow(clippy::undocumented_unsafe_blocks)]

include!(concat!(env!("OUT_DIR"), "/awkward.rs"));
include!(concat!(env!("OUT_DIR"), "/bare.rs"));
include!(concat!(env!("OUT_DIR"), "/calls.rs"));
include!(concat!(env!("OUT_DIR"), "/lending.rs"));
include!(concat!(env!("OUT_DIR"), "/objects.rs"));
include!(concat!(env!("OUT_DIR"), "/standard.rs"));
include!(concat!(env!("OUT_DIR"), "/traps.rs"));
include!("../released/shop.rs");

/// Stands for a type that bindgen or cxx has already declared.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair(pub i32, pub i32);

#[cfg(test)]
mod tests {
    mod awkward;
    mod bare;
    mod calls;
    mod lending;
    mod manual;
    mod objects;
    mod released;
    mod standard;
    mod traps;
}
