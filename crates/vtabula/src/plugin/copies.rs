//! The files that are copies of plugins, and their removal.

use alloc::format;
use alloc::vec::Vec;
use core::hash::BuildHasher;
use std::fs::{self, File};
use std::hash::RandomState;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A copy is named `PLUGIN.RANDOM.PROCESS.vtabula-copy`.
const EXTENSION: &str = "vtabula-copy";

/// The copies that this library has written and not removed.
static WRITTEN: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn written() -> MutexGuard<'static, Vec<PathBuf>> {
    WRITTEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes a file beside `sibling`, under a name that no library has had.
pub(super) fn write(sibling: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    remove_abandoned(sibling);
    #[cfg(unix)]
    remove_all_at_exit();
    let name = sibling.file_name().unwrap_or_default();
    let random = RandomState::new().hash_one(());
    let name = format!("{}.{random:016x}.{}.{EXTENSION}", name.display(), std::process::id());
    let path = sibling.with_file_name(name);
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o700);
    let mut file = options.write(true).create_new(true).open(&path)?;
    written().push(path.clone());
    file.write_all(bytes).inspect_err(|_| remove(&path))?;
    Ok(path)
}

/// Windows refuses while the library is loaded. A later process then removes it.
pub(super) fn remove(copy: &Path) {
    written().retain(|path| path != copy);
    let _ = fs::remove_file(copy);
}

/// The process that wrote the file, if it is a copy.
fn writer(path: &Path) -> Option<u32> {
    let name = path.file_name()?.to_str()?.strip_suffix(EXTENSION)?.strip_suffix('.')?;
    name.rsplit('.').next()?.parse().ok()
}

#[cfg(unix)]
fn remove_all_at_exit() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> core::ffi::c_int;
    }
    extern "C" fn remove_all() {
        // The child of a `fork` has its parent's list, and may have it locked.
        let Ok(written) = WRITTEN.try_lock() else { return };
        let own = written.iter().filter(|path| writer(path) == Some(std::process::id()));
        for path in own {
            let _ = fs::remove_file(path);
        }
    }
    static REGISTRATION: std::sync::Once = std::sync::Once::new();
    REGISTRATION.call_once(|| _ = atexit(remove_all));
}

/// Removes the copies beside `sibling` that a process has left behind.
fn remove_abandoned(sibling: &Path) {
    let Some(Ok(entries)) = sibling.parent().map(fs::read_dir) else { return };
    for path in entries.flatten().map(|entry| entry.path()) {
        if writer(&path).is_some_and(|process| is_abandoned(&path, process)) {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(unix)]
fn is_abandoned(_: &Path, process: u32) -> bool {
    unsafe extern "C" {
        safe fn kill(process: i32, signal: core::ffi::c_int) -> core::ffi::c_int;
    }
    // Signal 0 only asks whether the process is there, and is this user's.
    i32::try_from(process).is_ok_and(|process| kill(process, 0) != 0)
}

/// Windows keeps a loaded file from being removed. A new one may be about to be loaded.
#[cfg(windows)]
fn is_abandoned(path: &Path, _: u32) -> bool {
    let modified = fs::metadata(path).and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age.as_secs() >= 60))
}
