//! The reader and the generator, on headers alone. `tests/bind` in the workspace runs the output.

mod compiler;
mod everyday;
mod generator;
mod members;
mod names;
mod reader;

use std::path::{Path, PathBuf};

/// Stand-ins for the standard headers that a support file includes.
const MSVC_HEADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/bind/msvc-include");

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/headers/fixtures").join(name)
}

/// Writes a file under Cargo's scratch folder.
fn scratch(name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("headers").join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, contents).unwrap();
    path
}
