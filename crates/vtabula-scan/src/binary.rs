use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use elsa::sync::FrozenVec;
use memmap2::Mmap;

use crate::{Image, Result, image};

/// An open file, which owns the bytes that its images borrow.
pub struct Binary {
    path: Option<PathBuf>,
    contents: Bytes,
    /// Debug files, members of thin archives, decompressed sections.
    kept: FrozenVec<Box<Bytes>>,
}

enum Bytes {
    Mapped(Mmap),
    Owned(Vec<u8>),
}

impl Bytes {
    fn map(path: &Path) -> io::Result<Self> {
        // Checked before opening, since opening a named pipe blocks.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            let what = if metadata.is_dir() { "a directory" } else { "a pipe or device" };
            return Err(io::Error::other(format!("it is {what}, not a file")));
        }
        // SAFETY: the map is only read. Like every tool that maps its input, this relies on no
        // other process rewriting the file in place meanwhile; linkers replace their output.
        unsafe { Mmap::map(&File::open(path)?) }.map(Self::Mapped)
    }

    fn as_slice(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Owned(bytes) => bytes,
        }
    }
}

impl Binary {
    /// Maps the file at `path`, which must not be rewritten while it is open. Separate debug
    /// information is looked for where debuggers look.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let contents = Bytes::map(path)?;
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Ok(Self { path: Some(path), contents, kept: FrozenVec::new() })
    }

    /// A binary that is in memory. No other file is ever opened for it.
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self { path: None, contents: Bytes::Owned(bytes), kept: FrozenVec::new() }
    }

    /// One image per architecture: at least one, and several only for a universal Mach-O file.
    pub fn images(&self) -> Result<Vec<Image<'_>>> {
        image::load(self, self.data())
    }

    /// The whole file.
    pub fn data(&self) -> &[u8] {
        self.contents.as_slice()
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Maps a file that belongs to this one.
    pub(crate) fn map_companion(&self, path: &Path) -> io::Result<&[u8]> {
        if self.path.is_none() {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(self.kept.push_get(Box::new(Bytes::map(path)?)).as_slice())
    }

    /// Keeps `bytes` for as long as the binary is open.
    pub(crate) fn keep(&self, bytes: Vec<u8>) -> &[u8] {
        self.kept.push_get(Box::new(Bytes::Owned(bytes))).as_slice()
    }

    /// A name from the file as text.
    pub(crate) fn text<'a>(&'a self, bytes: &'a [u8]) -> &'a str {
        str::from_utf8(bytes).unwrap_or_else(|_| {
            let replaced = String::from_utf8_lossy(bytes).into_owned();
            str::from_utf8(self.keep(replaced.into_bytes())).unwrap_or_default()
        })
    }
}
