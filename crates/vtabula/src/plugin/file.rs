//! Has the system load a private copy of a plugin's file.
//!
//! The system gives back the old library for a path that it has loaded before. And a library that is
//! overwritten in place changes under its running code, where the system allows that at all.

use alloc::format;
use alloc::string::{String, ToString};
use core::error::Error;
use core::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use libloading::Library;
use vtabula_description::occurrences;

use super::copies;

/// Where a copy is made.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// In the folder for temporary files. It stays there for backtraces, debuggers and profilers.
    Temporary,
    /// Beside the original, where it finds the same neighbours. It goes as soon as it can, before a
    /// search of that folder takes it for another plugin.
    Beside,
}

/// Dropping this leaves the library loaded.
pub(super) struct LoadedCopy {
    pub library: ManuallyDrop<Library>,
    path: PathBuf,
}

impl LoadedCopy {
    /// Loads a copy of the file at `original`, which has these `bytes`.
    ///
    /// # Safety
    /// The library's initializers may run.
    pub unsafe fn of(original: &Path, bytes: &[u8]) -> Result<Self, String> {
        // SAFETY: the contract is the same.
        let load = |place| unsafe { Self::at(place, original, bytes) };
        if finds_neighbours(bytes) {
            // Anyone could put a neighbour in the temporary folder.
            return load(Place::Beside);
        }
        // That folder may forbid running code, and a DLL does not say whether it needs neighbours.
        load(Place::Temporary).or_else(|first| {
            load(Place::Beside).map_err(|second| {
                if first == second {
                    first
                } else {
                    format!("{first}; in its own folder: {second}")
                }
            })
        })
    }

    unsafe fn at(place: Place, original: &Path, bytes: &[u8]) -> Result<Self, String> {
        let name = original.file_name().unwrap_or_default();
        let sibling = match place {
            Place::Temporary => std::path::absolute(std::env::temp_dir().join(name)),
            Place::Beside => std::path::absolute(original),
        };
        let path = sibling.and_then(|sibling| copies::write(&sibling, bytes));
        let path = path.map_err(|error| format!("it cannot be copied: {error}"))?;
        // SAFETY: the contract is that of `of`.
        let library = unsafe { open(&path, place) };
        if library.is_err() || place == Place::Beside {
            copies::remove(&path);
        }
        match library {
            Ok(library) => Ok(Self { library: ManuallyDrop::new(library), path }),
            Err(error) => {
                let reason = error.source().map_or_else(|| error.to_string(), ToString::to_string);
                Err(reason.replace(&format!("{}: ", path.display()), ""))
            }
        }
    }

    pub fn unload(self) {
        drop(ManuallyDrop::into_inner(self.library));
        copies::remove(&self.path);
    }
}

/// Whether the file may ask the loader to search its own folder.
fn finds_neighbours(bytes: &[u8]) -> bool {
    if cfg!(target_vendor = "apple") {
        return occurrences(bytes, "@loader_path").next().is_some();
    }
    let is_variable = |at| matches!(bytes[..at], [.., b'$'] | [.., b'$', b'{']);
    cfg!(unix) && occurrences(bytes, "ORIGIN").any(is_variable)
}

/// Binds every symbol at once, so that a missing one is an error here, not a crash at its first use.
#[cfg(unix)]
unsafe fn open(path: &Path, _: Place) -> Result<Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
    // SAFETY: the contract is that of `LoadedCopy::of`.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Into::into)
}

/// A copy beside the original looks for the libraries that it needs in that folder first.
#[cfg(windows)]
unsafe fn open(path: &Path, place: Place) -> Result<Library, libloading::Error> {
    use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
    let flags = if place == Place::Beside { LOAD_WITH_ALTERED_SEARCH_PATH } else { 0 };
    // SAFETY: the contract is that of `LoadedCopy::of`.
    unsafe { Library::load_with_flags(path, flags) }.map(Into::into)
}
