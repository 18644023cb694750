//! `cargo vtabula`: the same commands, on what cargo builds.

mod build;

use std::ffi::OsString;

use anyhow::bail;
use clap::{Arg, Args, Command, CommandFactory, FromArgMatches};

use crate::input::Profile;
use crate::{Cli, Status};
use build::Build;

/// The names that subcommands give to the one binary, or the several, that they read.
const ONE_FILE: &str = "file";
const MANY_FILES: &str = "files";
/// The second binary of `size`.
const NEWER_FILE: &str = "new";

/// Parses the arguments twice: to learn what to build, and again with the result among them.
pub fn run() -> anyhow::Result<Status> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    // Cargo passes the subcommand's name first.
    if words.get(1).is_some_and(|word| word == "vtabula") {
        words.remove(1);
    }

    let command = Cli::command().bin_name("cargo vtabula");
    let before_building = command.clone().mut_subcommands(|subcommand| {
        let Some(input) = input_of(&subcommand) else { return subcommand };
        with_build_options(subcommand, input).mut_args(|arg| {
            if arg.get_id() == NEWER_FILE {
                arg.value_name("OLD").help("An earlier build, to show what grew since")
            } else {
                arg
            }
        })
    });
    let mut matches = before_building.get_matches_from(&words);
    if let Some((name, options)) = matches.subcommand()
        && let Some(input) = command.find_subcommand(name).and_then(input_of)
    {
        let products = Build::from_arg_matches(options)?.run()?;
        if input == ONE_FILE && products.len() > 1 {
            let choices: Vec<&str> = products.iter().map(|product| &*product.option).collect();
            bail!("`{name}` reads one binary; choose it with one of: {}", choices.join(", "));
        }
        let files = products.into_iter().flat_map(|made| ["--built".into(), made.path.into()]);
        let end_of_options = words.iter().position(|word| word == "--").unwrap_or(words.len());
        words.splice(end_of_options..end_of_options, files);

        // Of two builds, the fresh one is the newer.
        let input = if options.ids().any(|id| id == NEWER_FILE) { NEWER_FILE } else { input };
        matches = command
            .mut_subcommand(name, |it| with_build_options(it, input))
            .get_matches_from(words);
    }
    Cli::from_arg_matches(&matches)?.run()
}

fn input_of(subcommand: &Command) -> Option<&'static str> {
    let takes = |id: &&str| subcommand.get_arguments().any(|arg| arg.get_id() == id);
    [ONE_FILE, MANY_FILES].into_iter().find(takes)
}

/// Adds the options that say what to build, and turns the argument `input` into a hidden `--built`.
fn with_build_options(subcommand: Command, input: &str) -> Command {
    let hide = |arg: Arg| arg.long("built").num_args(1).required(false).hide(true);
    // `--profile` is cargo's here, so a recorded run goes by its other name.
    let rename = |arg: Arg| {
        if arg.get_id() == Profile::ID { arg.long(Profile::ID).alias(None) } else { arg }
    };
    Build::augment_args(subcommand.mut_arg(input, hide).mut_args(rename))
}
