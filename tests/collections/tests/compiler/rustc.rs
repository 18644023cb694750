//! Runs rustc and rustdoc on a crate that depends on the library, and reads their diagnostics.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde::Deserialize;
use tempfile::TempDir;

/// The library's rlib, as cargo builds it.
static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Message {
        #[serde(default)]
        filenames: Vec<PathBuf>,
    }

    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--lib", "--message-format=json", "-p", "collection-tests"]);
    let messages = succeed(&mut cargo);
    let messages = serde_json::Deserializer::from_str(&messages).into_iter::<Message>();
    let mut files = messages.flat_map(|message| message.unwrap().filenames);
    let is_library = |name: &str| name.starts_with("libvtabula-") && name.ends_with(".rlib");
    files.find(|file| is_library(file.file_name().unwrap().to_str().unwrap())).unwrap()
});

/// Runs the command, and gives what it printed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{command:?}: {}\n{stdout}\n{stderr}", output.status);
    stdout
}

#[derive(Debug, Deserialize)]
pub struct Diagnostic {
    level: String,
    spans: Vec<Span>,
    pub message: String,
    pub rendered: String,
}

#[derive(Debug, Deserialize)]
struct Span {
    is_primary: bool,
    line_start: usize,
    expansion: Option<Box<Expansion>>,
}

#[derive(Debug, Deserialize)]
struct Expansion {
    span: Span,
}

impl Diagnostic {
    /// The line of the crate's own source, from 0. For generated code, that is the macro's.
    pub fn line(&self) -> usize {
        let mut span = self.spans.iter().find(|span| span.is_primary).unwrap();
        while let Some(expansion) = &span.expansion {
            span = &expansion.span;
        }
        span.line_start - 1
    }
}

/// A directory to build crates in.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// `rustc` or `rustdoc`, set up for the crate `name`, which may use those built here before.
    pub fn command(&self, tool: &str, name: &str, source: &str) -> Command {
        let file = format!("{name}.rs");
        std::fs::write(self.path().join(&file), source).unwrap();
        let mut command = Command::new(tool);
        command.current_dir(self.path()).args([&file, "--edition=2024", "-L."]);
        command.arg(format!("--extern=vtabula={}", LIBRARY.display()));
        command.arg(format!("-Ldependency={}", LIBRARY.parent().unwrap().display()));
        command
    }
}

/// The errors in a library crate.
pub fn errors(source: &str) -> Vec<Diagnostic> {
    let scratch = Scratch::new();
    let mut rustc = scratch.command("rustc", "checked", source);
    rustc.args(["--crate-type=lib", "--emit=metadata", "--error-format=json"]);
    let output = rustc.output().unwrap();
    let all = serde_json::Deserializer::from_slice(&output.stderr).into_iter::<Diagnostic>();
    let mut errors = Vec::from_iter(all.map(Result::unwrap));
    errors.retain(|it| it.level.starts_with("error") && !it.spans.is_empty());
    let expected = if errors.is_empty() { 0 } else { 1 };
    assert_eq!(output.status.code(), Some(expected), "{}", String::from_utf8_lossy(&output.stderr));
    errors
}
