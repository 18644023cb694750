//! Seeded random C++ hierarchies, their source text, and clang's opinion of their layouts.

pub mod generate;
pub mod oracle;
pub mod shapes;
pub mod source;
