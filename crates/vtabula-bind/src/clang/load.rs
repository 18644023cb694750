//! Finds and loads libclang, once per process.

use std::env::consts::{DLL_EXTENSION, OS};
use std::path::PathBuf;
use std::sync::OnceLock;

use super::ffi::Api;
use crate::Error;

/// The first version that lists the methods and bases of a template instance.
pub const LISTS_INSTANCES: u32 = 21;
/// The oldest version that serves.
const OLDEST: u32 = 18;
/// The last version number that is tried in a file name.
const NEWEST: u32 = 40;

/// How to get a libclang that serves everything.
pub const INSTALLING: &str = "install it with one of:
  Debian, Ubuntu  apt install libclang1-22 libclang-common-22-dev
  Fedora          dnf install clang-libs
  macOS           brew install llvm
  Windows         winget install LLVM.LLVM
or set LIBCLANG_PATH to the library or its folder";

static API: OnceLock<Result<Api, String>> = OnceLock::new();

/// Loads libclang unless that is done.
pub fn load() -> Result<(), Error> {
    let api = API.get_or_init(search).as_ref();
    api.map(drop).map_err(|advice| Error::Libclang(advice.clone()))
}

/// The loaded library. Only values that come from a parsed unit call this.
pub fn api() -> &'static Api {
    API.get().and_then(|api| api.as_ref().ok()).expect("parsing loads libclang first")
}

fn search() -> Result<Api, String> {
    let chosen = std::env::var_os("LIBCLANG_PATH").filter(|path| !path.is_empty());
    let chosen = chosen.map(PathBuf::from);
    let candidates = match &chosen {
        Some(folder) if folder.is_dir() => file_names().map(|name| folder.join(name)).collect(),
        Some(file) => vec![file.clone()],
        None => usual_paths(),
    };
    let mut found = match chosen {
        Some(path) => format!("LIBCLANG_PATH is `{}`, where none can be loaded", path.display()),
        None => "none was found".to_owned(),
    };
    for path in candidates {
        // SAFETY: loading runs the library's initializers, which is what the user asks for.
        let Ok(library) = (unsafe { libloading::Library::new(&path) }) else { continue };
        // SAFETY: the file is named as a libclang, or the user said it is one. LLVM cannot be
        // unloaded safely, so the library stays for the life of the process.
        match unsafe { Api::of(Box::leak(Box::new(library))) } {
            Ok(api) => return Ok(api),
            Err(missing) => found = format!("`{}` is too old: it lacks {missing}", path.display()),
        }
    }
    Err(format!("reading a C++ header needs libclang {OLDEST} or newer, and {found}\n{INSTALLING}"))
}

fn file_names() -> impl Iterator<Item = String> {
    let versions = (OLDEST..=NEWEST).rev().filter(|_| DLL_EXTENSION == "so");
    let versioned = versions.flat_map(|major| {
        [
            format!("libclang-{major}.so.1"),
            format!("libclang-{major}.so.{major}"),
            format!("libclang.so.{major}.1"),
        ]
    });
    versioned.chain([format!("libclang.{DLL_EXTENSION}"), "libclang.so.13".to_owned()])
}

fn usual_paths() -> Vec<PathBuf> {
    // The empty folder leaves the search to the system's loader.
    let folders: &[&str] = match OS {
        "macos" => &["/opt/homebrew/opt/llvm/lib", "/usr/local/opt/llvm/lib", ""],
        "windows" => &[r"C:\Program Files\LLVM\bin", ""],
        _ => &[""],
    };
    let paths_in = |folder| file_names().map(move |name| PathBuf::from(folder).join(name));
    folders.iter().flat_map(paths_in).collect()
}
