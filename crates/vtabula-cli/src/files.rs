//! Writing a file that the user named.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, bail};

/// Puts `contents` at `path`, whole or not at all. Refuses if that is one of `inputs`, by any name.
pub fn write(path: &Path, inputs: &[&Path], contents: &[u8]) -> anyhow::Result<()> {
    replace(path, inputs, contents).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, inputs: &[&Path], contents: &[u8]) -> anyhow::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe must be written to, not replaced.
        return Ok(fs::write(path, contents)?);
    }
    if inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false)) {
        bail!("it is an input");
    }

    // A symbolic link stays, and its target changes.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().context("it has no folder")?;
    let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file_mut().write_all(contents)?;
    file.persist(&path)?;
    Ok(())
}
