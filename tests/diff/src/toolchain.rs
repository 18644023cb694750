//! Compiles and runs the cases.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A compiler and its ABI.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Toolchain {
    /// g++ and GNU ld.
    Gcc,
    /// clang and lld.
    Clang,
    /// clang for Windows, and lld-link. Programs run under Wine.
    Msvc,
}

/// What a library holds besides its code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// DWARF, or a PDB beside it.
    Debug,
    /// A symbol table, as after a build without `-g`. A DLL never has one.
    Plain,
    /// Only its exports.
    Stripped,
}

#[derive(Clone, Copy)]
pub(crate) enum Version {
    Old,
    New,
}

impl Detail {
    /// Its name in cases and scores.
    pub fn name(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Plain => "plain",
            Self::Stripped => "stripped",
        }
    }
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl Toolchain {
    pub(crate) const ALL: [Self; 3] = [Self::Gcc, Self::Clang, Self::Msvc];

    /// Its name in cases and scores.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gcc => "gcc",
            Self::Clang => "clang",
            Self::Msvc => "msvc",
        }
    }

    pub(crate) fn details(self) -> &'static [Detail] {
        match self {
            Self::Msvc => &[Detail::Debug, Detail::Stripped],
            _ => &[Detail::Debug, Detail::Plain, Detail::Stripped],
        }
    }

    pub(crate) fn library(self, folder: &Path, version: Version, detail: Detail) -> PathBuf {
        let version = if matches!(version, Version::Old) { "old" } else { "new" };
        let file = if self == Self::Msvc { "case.dll" } else { "libcase.so" };
        folder.join(detail.name()).join(version).join(file)
    }

    fn compiler(self) -> Command {
        let (program, flags): (_, &[_]) = match self {
            Self::Gcc => ("g++", &["-fPIC", "-fvisibility=hidden"]),
            Self::Clang => ("clang++-19", &["-fPIC", "-fvisibility=hidden", "-fuse-ld=lld"]),
            Self::Msvc => {
                ("clang++-19", &["--target=x86_64-pc-windows-msvc", "-fuse-ld=lld", "-nostdlib"])
            }
        };
        let mut command = Command::new(program);
        command.args(["-O2", "-w", "-fno-exceptions", "-ffunction-sections"]).args(flags);
        command
    }

    pub(crate) fn build_library(self, source: &Path, folder: &Path, version: Version, wine: &Wine) {
        let path = |detail| self.library(folder, version, detail);
        for &detail in self.details() {
            fs::create_dir_all(path(detail).parent().unwrap()).unwrap();
        }
        let mut command = self.compiler();
        command.args(["-g", "-shared", "-DLIBRARY"]).arg(source).arg("-o").arg(path(Detail::Debug));
        command.args(matches!(version, Version::New).then_some("-DNEW"));
        if self == Self::Msvc {
            command
                .arg("-Wl,-noentry,-alternatename:main=abort,-opt:ref,-opt:icf,-pdbaltpath:%_PDB%");
            succeed(wine.prepare(&mut command).arg("-lmsvcrt"));
            fs::copy(path(Detail::Debug), path(Detail::Stripped)).unwrap();
            return;
        }
        // The client brings the C++ runtime; reading it here would double the time.
        succeed(command.args(["-nodefaultlibs", "-Wl,-soname,libcase.so"]));
        for (detail, flag) in [(Detail::Plain, "--strip-debug"), (Detail::Stripped, "--strip-all")]
        {
            succeed(
                Command::new("strip")
                    .arg(flag)
                    .arg(path(Detail::Debug))
                    .arg("-o")
                    .arg(path(detail)),
            );
        }
    }

    pub(crate) fn build_client(self, source: &Path, folder: &Path, wine: &Wine) -> PathBuf {
        let (client, library) =
            (folder.join("client.exe"), self.library(folder, Version::Old, Detail::Debug));
        let mut command = self.compiler();
        command.arg("-DCLIENT").arg(source).arg("-o").arg(&client);
        match self {
            Self::Msvc => {
                wine.prepare(&mut command).arg(library.with_extension("lib")).arg("-lmsvcrt")
            }
            _ => command.arg(library).args(["-Wl,--no-as-needed", "-lstdc++"]),
        };
        succeed(&mut command);
        client
    }

    /// Whether the client loads, gets the results it expects and ends.
    pub(crate) fn run(self, client: &Path, library: &Path, wine: &Wine) -> bool {
        let folder = library.parent().unwrap();
        let mut command = Command::new("timeout");
        command.arg("120").current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
        match self {
            Self::Msvc => wine.prepare(&mut command).arg("wine"),
            _ => command.env("LD_LIBRARY_PATH", folder),
        };
        command.arg(client).status().unwrap().success()
    }
}

/// The environment in which Windows programs link and run.
pub(crate) struct Wine(Vec<(String, String)>);

impl Wine {
    /// Has `scripts/wine.sh` build its C runtime, and starts a server that outlasts short pauses.
    pub(crate) fn start() -> Self {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/wine.sh");
        let line = r#"source "$0"
            mkdir -p "$(with_wine printenv WINEPREFIX)"
            { with_wine wineserver -p15; with_wine wine cmd /c exit; } &>/dev/null || true
            with_wine env | grep -E '^(WINE[A-Z]*|LIB)='"#;
        let output = succeed(Command::new("bash").args(["-c", line, script]));
        let variables = output.lines().filter_map(|line| line.split_once('='));
        Self(variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    fn prepare<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        // A client that crashes is to end, and not to wait for the debugger.
        command.envs(self.0.iter().cloned()).env("WINEDLLOVERRIDES", "winedbg.exe=d")
    }
}
