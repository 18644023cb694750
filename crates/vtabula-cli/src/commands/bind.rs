//! `vtabula bind`.

use std::path::PathBuf;

use crate::Status;
use crate::render::Output;

/// Write `#[cpp]` declarations for the classes of a C++ header
#[derive(clap::Args)]
pub struct Args {
    /// A C++ header
    header: PathBuf,
}

pub fn run(_args: Args, _out: &mut Output) -> anyhow::Result<Status> {
    anyhow::bail!("`bind` is not implemented")
}
