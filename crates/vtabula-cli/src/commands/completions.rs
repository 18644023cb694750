//! `vtabula completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::render::Output;
use crate::{Cli, Status};

/// Print a completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "vtabula", &mut script);
    out.source(&String::from_utf8(script)?);
    Ok(Status::Done)
}
