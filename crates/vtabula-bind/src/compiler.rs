//! Gives libclang the view of the headers that the compiler of the support file has.

mod flags;

use std::ffi::OsStr;
use std::path::Path;

pub use flags::{for_msvc, from_msvc, meaningful};

/// The flags by which libclang gets the macros and include folders that `tool` really has, however
/// they reach it: a wrapper script or a configuration file may add some.
///
/// `empty` is an empty source file. The folders in `known` are left out, since libclang would take
/// them for the system's. A compiler that cannot tell, as Microsoft's, gives nothing.
pub fn ask(tool: &cc::Tool, empty: &Path, known: &[&str]) -> Vec<String> {
    let mut command = tool.to_command();
    if tool.is_like_clang_cl() {
        command.args(["/E", "/clang:-dD", "-v", "--"]);
    } else if tool.is_like_msvc() {
        return Vec::new();
    } else {
        command.args(["-E", "-dD", "-v"]);
    }
    // If it fails here, it fails on the support file too, and says why.
    let output =
        command.arg(empty).env("LC_ALL", "C").output().ok().filter(|ran| ran.status.success());
    let Some(output) = output else { return Vec::new() };
    let folders = include_folders(&String::from_utf8_lossy(&output.stderr), known);
    [folders, macros(&String::from_utf8_lossy(&output.stdout))].concat()
}

/// The words of the compiler's command line: those within `CXX`, and all that follow.
pub fn arguments(tool: &cc::Tool) -> [Vec<String>; 2] {
    let text = |word: &OsStr| word.to_string_lossy().into_owned();
    let mut all: Vec<_> = tool.to_command().get_args().map(text).collect();
    let following = all.split_off(all.len().saturating_sub(tool.args().len()));
    [all, following]
}

/// `-D` and `-U` for what the preprocessor's output shows under its heading for the command line.
fn macros(preprocessed: &str) -> Vec<String> {
    let (mut flags, mut is_command_line) = (Vec::new(), false);
    for line in preprocessed.lines() {
        if line.starts_with("# ") || line.starts_with("#line ") {
            is_command_line =
                line.contains("\"<command-line>\"") || line.contains("\"<command line>\"");
        } else if !is_command_line {
            continue;
        } else if let Some(definition) = line.strip_prefix("#define ") {
            let (name, value) = definition.split_once(' ').unwrap_or((definition, ""));
            flags.push(format!("-D{name}={value}"));
        } else if let Some(name) = line.strip_prefix("#undef ") {
            flags.push(format!("-U{name}"));
        }
    }
    flags
}

/// Flags for the search path that `-v` prints.
fn include_folders(verbose: &str, known: &[&str]) -> Vec<String> {
    let lines = verbose.lines().skip_while(|line| !line.starts_with("#include <...>")).skip(1);
    let folders: Vec<_> = lines.map_while(|line| line.strip_prefix(' ')).collect();
    // The headers that belong to the compiler itself. Libclang has its own in their place, and
    // these come last, for those that it lacks.
    let is_builtin = |folder: &&str| {
        Path::new(folder).join("stdarg.h").exists() && !Path::new(folder).join("stdio.h").exists()
    };
    let Some(builtin) = folders.iter().position(is_builtin) else { return Vec::new() };
    let before = folders[..builtin].iter().map(|folder| ("-isystem", folder));
    let after = folders[builtin + 1..]
        .iter()
        .chain([&folders[builtin]])
        .map(|folder| ("-idirafter", folder));
    let unknown = before
        .chain(after)
        .filter(|(_, folder)| !known.iter().any(|one| Path::new(one) == Path::new(folder)));
    let flags = unknown.map(|(flag, folder)| match folder.strip_suffix(" (framework directory)") {
        Some(frameworks) => format!("-iframework{frameworks}"),
        None => format!("{flag}{folder}"),
    });
    ["-nostdlibinc".to_owned()].into_iter().chain(flags).collect()
}
