//! `vtabula size`.

use std::path::PathBuf;

use crate::Status;
use crate::render::Output;

/// Count the bytes of vtables, and of the code that only they keep alive
#[derive(clap::Args)]
pub struct Args {
    /// An executable, shared library, object file or archive
    file: PathBuf,

    /// A later build, to show what grew
    new: Option<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(_args: Args, _out: &mut Output) -> anyhow::Result<Status> {
    anyhow::bail!("`size` is not implemented")
}
