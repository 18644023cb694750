//! One module per subcommand, each with its `Args` and a `run` function.

mod bind;
mod calls;
mod check;
mod completions;
mod diff;
mod layout;
mod list;
mod plugin;
mod report;
mod show;
mod size;
mod tree;

use crate::Status;
use crate::render::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    List(list::Args),
    Show(show::Args),
    Tree(tree::Args),
    Size(size::Args),
    Check(check::Args),
    Diff(diff::Args),
    Calls(calls::Args),
    Report(report::Args),
    Layout(layout::Args),
    Bind(bind::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, out: &mut Output) -> anyhow::Result<Status> {
        match self {
            Self::List(args) => list::run(args, out),
            Self::Show(args) => show::run(args, out),
            Self::Tree(args) => tree::run(args, out),
            Self::Size(args) => size::run(args, out),
            Self::Check(args) => check::run(args, out),
            Self::Diff(args) => diff::run(args, out),
            Self::Calls(args) => calls::run(args, out),
            Self::Report(args) => report::run(args, out),
            Self::Layout(args) => layout::run(args, out),
            Self::Bind(args) => bind::run(args, out),
            Self::Completions(args) => completions::run(args, out),
        }
    }
}
