//! One module per subcommand, each with its `Args` and a `run` function.

mod bind;
mod check;
mod completions;
mod diff;
mod size;

use crate::Status;
use crate::render::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    Size(size::Args),
    Check(check::Args),
    Diff(diff::Args),
    Bind(bind::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, out: &mut Output) -> anyhow::Result<Status> {
        match self {
            Self::Size(args) => size::run(args, out),
            Self::Check(args) => check::run(args, out),
            Self::Diff(args) => diff::run(args, out),
            Self::Bind(args) => bind::run(args, out),
            Self::Completions(args) => completions::run(args, out),
        }
    }
}
