/// Why a file could not be read at all. What is missing from a file that could be read in part is
/// in [`Model::problems`](crate::Model::problems).
///
/// Messages do not repeat the file's path, and may quote text from the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not open or map the file.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file is something else, such as "a linker script".
    #[error("not an ELF, Mach-O or PE binary: it is {0}")]
    NotABinary(String),
    /// A binary of a kind that is not read, such as one for another processor.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// The headers describe more than the file holds.
    #[error("the file is cut short: it has {actual} bytes, and its headers describe {expected}")]
    Truncated {
        /// The least length that the headers call for.
        expected: u64,
        /// The file's length.
        actual: u64,
    },
    /// The headers make no sense.
    #[error("the file is corrupt or cut short: {0}")]
    Corrupt(String),
}

#[doc(hidden)]
impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::Corrupt(error.to_string())
    }
}

/// A result whose error is this crate's.
pub type Result<T> = std::result::Result<T, Error>;
