//! The scanner against compilers' own dumps, binutils, and programs that print their vtables.

mod bad_input;
mod clang_dump;
mod containers;
mod cpp;
mod debug_info;
mod hierarchies;
mod libraries;
mod rust;

const ZOO: &str = include_str!("../../fixtures/zoo.cpp");
