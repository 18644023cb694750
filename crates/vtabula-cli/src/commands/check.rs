//! `vtabula check`.

use std::path::PathBuf;

use crate::Status;
use crate::render::Output;

/// Find hazards, and chances to devirtualize
#[derive(clap::Args)]
pub struct Args {
    /// An executable, shared library, object file or archive
    file: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(_args: Args, _out: &mut Output) -> anyhow::Result<Status> {
    anyhow::bail!("`check` is not implemented")
}
