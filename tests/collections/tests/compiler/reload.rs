//! A collection that is filled from rebuilt dynamic libraries behaves as boxes do.
#![cfg(unix)]

use std::process::Command;

use crate::rustc::{Scratch, succeed};

/// Builds the interface as `api_type`, three plugins as `plugin_type` and the host, and runs that.
fn reload(api_type: &str, plugin_type: &str, flags: &[&str]) {
    let scratch = Scratch::new();
    let rustc = |name, source| {
        let mut rustc = scratch.command("rustc", name, source);
        rustc.arg("-Dwarnings").args(flags);
        rustc
    };
    succeed(rustc("api", include_str!("reload/api.rs")).args(["--crate-type", api_type]));
    // The crate keeps its name, and so its type keeps its `TypeId`.
    for (version, words) in [("1", "1"), ("2", "1"), ("3", "9")] {
        let mut plugin = rustc("plugin", include_str!("reload/plugin.rs"));
        plugin.args(["--crate-type", plugin_type, "--extern=api"]);
        plugin.args(["-o", &format!("plugin{version}.so")]);
        succeed(plugin.env("VERSION", version).env("WORDS", words));
    }
    succeed(rustc("host", include_str!("reload/host.rs")).arg("--extern=api"));

    let standard = succeed(Command::new("rustc").args(["--print", "target-libdir"]));
    let mut host = Command::new(scratch.path().join("host"));
    host.env("LD_LIBRARY_PATH", format!(".:{}", standard.trim_end()));
    succeed(host.current_dir(scratch.path()));
}

#[test]
fn elements_keep_the_code_and_size_of_the_library_that_made_them() {
    reload("rlib", "cdylib", &[]);
}

#[test]
fn also_where_host_and_plugins_share_one_copy_of_the_library() {
    reload("dylib", "dylib", &["-Cprefer-dynamic"]);
}
