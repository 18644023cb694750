//! `vtabula diff`.

use std::path::PathBuf;

use crate::Status;
use crate::render::Output;

/// Find vtable changes that break existing callers
#[derive(clap::Args)]
pub struct Args {
    /// The library that callers were built against
    old: PathBuf,

    /// The library that replaces it
    new: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(_args: Args, _out: &mut Output) -> anyhow::Result<Status> {
    anyhow::bail!("`diff` is not implemented")
}
