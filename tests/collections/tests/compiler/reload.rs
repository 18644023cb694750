//! A collection that is filled from rebuilt dynamic libraries behaves as boxes do.
#![cfg(unix)]

use std::process::Command;

use crate::rustc::{Scratch, succeed};

#[test]
fn elements_keep_the_code_and_size_of_the_library_that_made_them() {
    let scratch = Scratch::new();
    let rustc = |name, source| {
        let mut rustc = scratch.command("rustc", name, source);
        rustc.arg("-Dwarnings");
        rustc
    };
    succeed(rustc("api", include_str!("reload/api.rs")).arg("--crate-type=rlib"));
    // The crate keeps its name, and so its type keeps its `TypeId`.
    for (version, words) in [("1", "1"), ("2", "1"), ("3", "9")] {
        let mut plugin = rustc("plugin", include_str!("reload/plugin.rs"));
        plugin.args(["--crate-type=cdylib", "--extern=api", "-o", &format!("plugin{version}.so")]);
        succeed(plugin.env("VERSION", version).env("WORDS", words));
    }
    succeed(rustc("host", include_str!("reload/host.rs")).arg("--extern=api"));
    succeed(Command::new(scratch.path().join("host")).current_dir(scratch.path()));
}
