//! Mapping the files that the user named, which another program may write to meanwhile.

#![expect(unsafe_code)]

use std::path::Path;

use anyhow::bail;
use vtabula_scan::Binary;

/// Runs `read` on the file at `path`. Its result is dropped if the file, or one that it refers to,
/// has changed by then.
pub fn read<T>(
    path: &Path,
    read: impl FnOnce(&mut Binary) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    #[cfg(unix)]
    truncation::install_handler();
    // SAFETY: this command never writes to its inputs, and linkers replace their output with a new
    // file. No reader can keep another program from writing in place. If one does, the process
    // ends with an error: here, or in the handler for a truncated file.
    let mut binary = unsafe { Binary::map(path) }?;
    let result = read(&mut binary);
    if let Some(changed) = binary.changed_file() {
        bail!("{} changed while it was being read; run the command again", changed.display());
    }
    result
}

/// Reading a mapped page past a file's new end raises `SIGBUS`. Windows refuses the truncation.
#[cfg(unix)]
mod truncation {
    use std::ffi::c_int;

    const MESSAGE: &str =
        "error: a file was cut short while it was being read; run the command again\n";

    pub fn install_handler() {
        let handler: extern "C" fn(c_int) = report_and_exit;
        // SAFETY: the handler has the signature that `signal` expects, and is async-signal-safe.
        unsafe { libc::signal(libc::SIGBUS, handler as libc::sighandler_t) };
    }

    extern "C" fn report_and_exit(_signal: c_int) {
        // SAFETY: the pointer and the length are those of a static string.
        unsafe { libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len()) };
        // SAFETY: `_exit` has no precondition, and runs no destructor that could read the file.
        unsafe { libc::_exit(crate::FAILURE.into()) }
    }
}
