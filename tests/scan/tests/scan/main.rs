//! The scanner against compilers' own dumps, binutils, and programs that print their vtables.

mod bad_input;
mod calls;
mod clang_dump;
mod containers;
mod cpp;
mod debug_info;
mod ends;
mod hardened;
mod hierarchies;
mod libraries;
mod merging;
mod namesakes;
mod origins;
mod rust;

const ZOO: &str = include_str!("../../fixtures/zoo.cpp");

/// The seeds of the random tests. `VTABULA_SEEDS` asks for more of them.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("VTABULA_SEEDS").map_or(3, |count| count.parse().unwrap())
}
