use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use elsa::sync::FrozenVec;
use memmap2::Mmap;

use crate::{Image, Result, image};

/// An open file, which owns the bytes that its images borrow.
///
/// ```no_run
/// let mut binary = vtabula_scan::Binary::open("libzoo.so")?;
/// binary.add_debug_path("libzoo.debug");
/// for image in binary.images()? {
///     println!("{} for {}", image.format.name(), image.architecture.name());
/// }
/// # Ok::<(), vtabula_scan::Error>(())
/// ```
pub struct Binary {
    path: Option<PathBuf>,
    contents: Bytes,
    /// Whether this file and its companions are mapped, which only [`Binary::map`] allows.
    is_mapped: bool,
    /// Debug files, members of thin archives, decompressed sections.
    kept: FrozenVec<Box<Bytes>>,
    /// Where the user says that debug information is, and whether any was found there.
    debug_paths: Vec<(PathBuf, AtomicBool)>,
}

enum Bytes {
    Mapped { map: Mmap, path: PathBuf, version: Version },
    Owned(Vec<u8>),
}

/// What tells a file from an earlier state of itself.
#[derive(PartialEq)]
struct Version {
    length: u64,
    modified: Option<SystemTime>,
}

impl Version {
    fn of(metadata: &Metadata) -> Self {
        Self { length: metadata.len(), modified: metadata.modified().ok() }
    }
}

impl Bytes {
    /// # Safety
    /// If `map` is set, the file must not change while the result lives.
    unsafe fn load(path: &Path, map: bool) -> io::Result<Self> {
        // Checked before opening, since opening a named pipe blocks.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            let what = if metadata.is_dir() { "a directory" } else { "a pipe or device" };
            return Err(io::Error::other(format!("it is {what}, not a file")));
        }
        if !map {
            return std::fs::read(path).map(Self::Owned);
        }
        // SAFETY: the caller promises that the file stays as it is.
        let map = unsafe { Mmap::map(&File::open(path)?) }?;
        Ok(Self::Mapped { map, path: path.to_owned(), version: Version::of(&metadata) })
    }

    /// The path of a mapped file, if it now holds something else.
    fn changed_file(&self) -> Option<&Path> {
        let Self::Mapped { path, version, .. } = self else { return None };
        (Version::of(&path.metadata().ok()?) != *version).then_some(path)
    }

    fn as_slice(&self) -> &[u8] {
        match self {
            Self::Mapped { map, .. } => map,
            Self::Owned(bytes) => bytes,
        }
    }
}

impl std::fmt::Debug for Binary {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Binary").field("path", &self.path()).finish_non_exhaustive()
    }
}

impl Binary {
    /// Reads the file at `path` into memory. Separate debug information is looked for where
    /// debuggers look.
    ///
    /// # Errors
    /// If `path` is not a regular file that can be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: nothing is mapped.
        unsafe { Self::load(path.as_ref(), false) }
    }

    /// Like [`open`](Self::open), but maps files instead of copying them, so that only the parts
    /// that are used cost time and memory.
    ///
    /// # Safety
    /// Neither the file nor those that it refers to (debug files, members of a thin archive) may be
    /// changed in place or truncated while the result lives. Deleting or replacing them is
    /// harmless.
    pub unsafe fn map(path: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: the caller's promise is the one that `load` asks for.
        unsafe { Self::load(path.as_ref(), true) }
    }

    /// # Safety
    /// That of [`map`](Self::map), if `is_mapped` is set.
    unsafe fn load(path: &Path, is_mapped: bool) -> Result<Self> {
        // SAFETY: the caller's promise covers this file.
        let contents = unsafe { Bytes::load(path, is_mapped) }?;
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Ok(Self { path: Some(path), contents, is_mapped, ..Self::from_bytes(Vec::new()) })
    }

    /// A binary that is in memory. No other file is ever opened for it.
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self {
            path: None,
            contents: Bytes::Owned(bytes),
            is_mapped: false,
            kept: FrozenVec::new(),
            debug_paths: Vec::new(),
        }
    }

    /// Looks for debug information at `path` before anywhere else: a separate debug file, a PDB, a
    /// `.dwp` file, a `.dSYM` bundle, or a folder of such files, `.dwo` files or object files. What
    /// belongs to another build is passed over.
    pub fn add_debug_path(&mut self, path: impl Into<PathBuf>) {
        self.debug_paths.push((path.into(), AtomicBool::new(false)));
    }

    /// Those of the [added paths](Self::add_debug_path) from which a scan has taken something.
    pub fn used_debug_paths(&self) -> impl Iterator<Item = &Path> {
        let used = self.debug_paths.iter().filter(|(_, is_used)| is_used.load(Ordering::Relaxed));
        used.map(|(path, _)| path.as_path())
    }

    /// The first result of `find` on an added path, which then counts as used.
    pub(crate) fn in_debug_paths<T>(&self, mut find: impl FnMut(&Path) -> Option<T>) -> Option<T> {
        self.debug_paths.iter().find_map(|(path, is_used)| {
            find(path).inspect(|_| is_used.store(true, Ordering::Relaxed))
        })
    }

    /// One image per architecture: at least one, and several only for a universal Mach-O file.
    ///
    /// # Errors
    /// If the file is no binary, is of a kind that is not supported, or is damaged.
    pub fn images(&self) -> Result<Vec<Image<'_>>> {
        image::load(self, self.data())
    }

    /// A mapped file, this or one that it refers to, that has changed since it was opened. Only the
    /// `vtabula` command uses this, as it cannot keep other programs from writing.
    #[doc(hidden)]
    pub fn changed_file(&self) -> Option<&Path> {
        self.contents.changed_file().or_else(|| self.kept.iter().find_map(Bytes::changed_file))
    }

    /// The whole file.
    pub fn data(&self) -> &[u8] {
        self.contents.as_slice()
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Opens a file that belongs to this one.
    pub(crate) fn open_companion(&self, path: &Path) -> io::Result<&[u8]> {
        if self.path.is_none() {
            return Err(io::ErrorKind::NotFound.into());
        }
        // SAFETY: `is_mapped` is set only by `map`, whose caller's promise covers companions.
        let bytes = unsafe { Bytes::load(path, self.is_mapped) }?;
        Ok(self.kept.push_get(Box::new(bytes)).as_slice())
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
