//! Running `cargo build` and learning what it made.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use serde::Deserialize;

// Each field is the `cargo build` option of the same name.
#[derive(clap::Args)]
#[command(next_help_heading = "Build options")]
pub struct Build {
    /// The package to build
    #[arg(short, long, value_name = "SPEC")]
    package: Option<String>,
    /// Build the library
    #[arg(long)]
    lib: bool,
    /// Build this binary
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// Build this example
    #[arg(long, value_name = "NAME")]
    example: Option<String>,
    /// Build with the release profile
    #[arg(short, long)]
    release: bool,
    /// Build with this profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Build for this target
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Features to activate
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Activate all features
    #[arg(long)]
    all_features: bool,
    /// Do not activate the default features
    #[arg(long)]
    no_default_features: bool,
    /// The path of Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<String>,
    /// Require Cargo.lock to be up to date
    #[arg(long)]
    locked: bool,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
}

/// A file that cargo made.
pub struct Product {
    pub path: PathBuf,
    /// The option that builds it alone.
    pub option: String,
}

impl Build {
    /// Builds, and returns the linked programs and libraries; failing those, the `rlib`s.
    pub fn run(&self) -> anyhow::Result<Vec<Product>> {
        if let Some(profile) = self.profile.as_ref().filter(|name| Path::new(name).is_file()) {
            bail!("--profile names one of cargo's profiles here; write --profile-file {profile}");
        }
        let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["build", "--message-format=json-render-diagnostics"])
            .args(self.options())
            .stderr(Stdio::inherit())
            .output()
            .context("cannot run cargo")?;
        ensure!(output.status.success(), "the build failed");

        // Other lines are other messages, or whatever a procedural macro printed.
        let lines = output.stdout.split(|&byte| byte == b'\n');
        let artifacts = lines.filter_map(|line| serde_json::from_slice::<Artifact>(line).ok());
        let (rlibs, linked): (Vec<_>, Vec<_>) = artifacts
            .filter_map(Artifact::into_product)
            .partition(|product| has_extension(&product.path, &["rlib"]));
        let mut products = if linked.is_empty() { rlibs } else { linked };
        ensure!(!products.is_empty(), "the build made no program or library");
        products.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(products)
    }

    fn options(&self) -> impl Iterator<Item = String> {
        let flags = [
            ("lib", self.lib),
            ("release", self.release),
            ("all-features", self.all_features),
            ("no-default-features", self.no_default_features),
            ("locked", self.locked),
            ("offline", self.offline),
        ];
        let values = [
            ("package", self.package.as_slice()),
            ("bin", self.bin.as_slice()),
            ("example", self.example.as_slice()),
            ("profile", self.profile.as_slice()),
            ("target", self.target.as_slice()),
            ("features", self.features.as_slice()),
            ("manifest-path", self.manifest_path.as_slice()),
        ];
        let flags = flags.into_iter().filter(|&(_, set)| set).map(|(name, _)| format!("--{name}"));
        flags.chain(
            values.into_iter().flat_map(|(name, values)| {
                values.iter().map(move |value| format!("--{name}={value}"))
            }),
        )
    }
}

/// Cargo's `compiler-artifact` message.
#[derive(Deserialize)]
struct Artifact {
    target: Target,
    filenames: Vec<PathBuf>,
    executable: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

impl Artifact {
    fn into_product(self) -> Option<Product> {
        let Target { name, kind } = self.target;
        let option = match kind.first()?.as_str() {
            kind @ ("bin" | "example") => format!("--{kind} {name}"),
            _ => "--lib".to_owned(),
        };
        // Cargo puts what was asked for outside the folders where it leaves dependencies: `deps`,
        // or in its newer layout `build/PACKAGE/HASH/out`.
        let is_requested = |path: &&PathBuf| {
            let is_named = |up, name| path.ancestors().nth(up).is_some_and(|it| it.ends_with(name));
            !(is_named(1, "deps") || is_named(1, "out") && is_named(4, "build"))
        };
        let library =
            [&["so", "dylib", "dll"][..], &["a", "lib"], &["rlib"]].iter().find_map(|extensions| {
                self.filenames
                    .iter()
                    .filter(is_requested)
                    .find(|path| has_extension(path, extensions))
            });
        Some(Product { path: self.executable.or(library.cloned())?, option })
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().and_then(OsStr::to_str).is_some_and(|found| extensions.contains(&found))
}
