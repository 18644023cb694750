//! The two formats. A reader knows nothing of the binary, and holds no more than one entry for each
//! instruction that ran, however long the file is.

pub mod callgrind;
pub mod perf;

/// An index into a profile's list of programs and libraries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub usize);
