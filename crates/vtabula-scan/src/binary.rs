use std::path::Path;

use crate::{Image, Result};

/// An open file, which owns the bytes that its images borrow.
pub struct Binary {}

#[expect(unused_variables)]
impl Binary {
    /// Maps the file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {})
    }

    /// One image per architecture: at least one, and several only for a universal Mach-O file.
    pub fn images(&self) -> Result<Vec<Image<'_>>> {
        Ok(Vec::new())
    }
}
