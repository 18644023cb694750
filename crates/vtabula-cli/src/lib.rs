//! The `vtabula` command: arguments and rendering.
//!
//! This library exists so that the `vtabula` and `cargo-vtabula` binaries can share their code.
//! Programs should use `vtabula-scan`, `vtabula-profile`, `vtabula-abi` and `vtabula-bind`, or the
//! `--json` output.

#![deny(unsafe_code)]
#![warn(missing_debug_implementations)]

mod cargo;
mod commands;
mod files;
mod input;
mod mapping;
mod progress;
mod render;
mod view;

use std::process::ExitCode;

use clap::{ColorChoice, Parser};

use commands::Command;
use render::Output;

/// See, size, check and compare the vtables of Rust and C++ programs
#[derive(Parser)]
#[command(name = "vtabula", version, after_help = EXIT_STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// When to colour the output
    #[arg(long, global = true, value_name = "WHEN", default_value_t, display_order = 900)]
    color: ColorChoice,
}

const EXIT_STATUSES: &str = "Exit status: 0 done; 1 `check` found a hazard, `diff` a break, or `size` went over its \
     budget; 2 could not do the job.";

/// The exit status of a command that could not do its job.
const FAILURE: u8 = 2;

/// How a command that did its job ends. One that could not returns an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    /// Exit status 0.
    Done,
    /// Exit status 1: a hazard, a break or an exceeded budget.
    Found,
}

/// Runs `vtabula` with the arguments of this process.
pub fn main() -> ExitCode {
    exit_code(Cli::parse().run())
}

/// Runs `cargo vtabula` with the arguments of this process.
pub fn cargo_main() -> ExitCode {
    exit_code(cargo::run())
}

impl Cli {
    fn run(self) -> anyhow::Result<Status> {
        render::set_color(self.color);
        let mut out = Output::stdout();
        let status = self.command.run(&mut out);
        out.finish()?;
        status
    }
}

fn exit_code(result: anyhow::Result<Status>) -> ExitCode {
    match result {
        Ok(Status::Done) => ExitCode::SUCCESS,
        Ok(Status::Found) => ExitCode::from(1),
        Err(error) => {
            render::error(format_args!("{error:#}"));
            ExitCode::from(FAILURE)
        }
    }
}
