//! A scratch folder in which tests build fixtures and run the command.

// Each test binary uses its own part of this module.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const VTABULA: &str = env!("CARGO_BIN_EXE_vtabula");

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    /// Runs a line of bash in the folder, with `vtabula` on the path.
    pub fn run(&self, line: &str) -> Ran {
        let binaries = Path::new(VTABULA).parent().unwrap().display();
        let output = Command::new("bash")
            .args(["-o", "pipefail", "-c", line])
            .current_dir(self.root())
            .env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()))
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR")
            .output()
            .unwrap();
        Ran {
            status: output.status.code().unwrap_or_else(|| panic!("`{line}` was killed")),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// What a line of bash prints. It must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.status, 0, "`{line}` failed:\n{}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    /// The JSON that a line of bash prints. It must succeed.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(line)).unwrap()
    }

    /// The message of a line of bash that must end with status 2 and print nothing else.
    #[track_caller]
    pub fn refused(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!((ran.status, &*ran.stdout), (2, ""), "`{line}`: {}", ran.stderr);
        ran.stderr
    }
}
