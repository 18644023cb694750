//! A scratch project that depends on editable copies of the surveyed crates.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

const NAME: &str = "surveyed";

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
    id: String,
    manifest_path: PathBuf,
}

/// Where a trait's definition starts, after its attributes. Lines and columns count from 1.
#[derive(Clone, Deserialize)]
pub struct Span {
    pub filename: PathBuf,
    pub begin: (usize, usize),
}

#[derive(Clone)]
pub struct Trait {
    pub name: String,
    pub span: Span,
}

#[derive(Deserialize)]
pub struct Diagnostic {
    pub level: String,
    pub message: String,
    pub rendered: String,
}

pub struct Project {
    root: PathBuf,
    pub packages: Vec<Package>,
}

fn succeeded(output: Output) -> Result<Vec<u8>> {
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

impl Project {
    /// Has cargo fetch the crates, and patches each with a copy that depends on `library`.
    pub fn create(root: PathBuf, library: &Path) -> Result<Self> {
        let mut project = Self { root, packages: Vec::new() };
        let (copies, manifest_path) =
            (project.root.join("copies"), project.root.join("Cargo.toml"));
        let mut manifest = format!(
            "[workspace]\nexclude = ['copies']\n[package]\nname = '{NAME}'\nedition = '2024'\n\
             [lib]\npath = 'lib.rs'\n[profile.dev]\ndebug = false\nincremental = false\n{}\n\
             [patch.crates-io]\n",
            include_str!("../crates.toml")
        );
        fs::create_dir_all(&copies)?;
        fs::write(project.root.join("lib.rs"), "")?;
        fs::write(&manifest_path, &manifest)?;

        project.packages = project.direct_dependencies()?;
        for Package { name, manifest_path, .. } in &project.packages {
            let (source, copy) = (manifest_path.with_file_name(""), copies.join(name));
            if copy.exists() {
                fs::remove_dir_all(&copy)?;
            }
            succeeded(Command::new("cp").arg("-R").args([&source, &copy]).output()?)?;
            let own = fs::read_to_string(manifest_path)?;
            let dependency = format!("[dependencies.vtabula]\npath = '{}'", library.display());
            fs::write(copy.join("Cargo.toml"), format!("{own}\n{dependency}\n"))?;
            writeln!(manifest, "{name} = {{ path = 'copies/{name}' }}")?;
        }
        fs::write(&manifest_path, &manifest)?;
        Ok(project)
    }

    fn cargo(&self, arguments: &[&str]) -> Result<Output> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&self.root).env("CARGO_TARGET_DIR", self.root.join("target"));
        // Only rustdoc's JSON needs this, but changing it between commands would rebuild everything.
        Ok(cargo.env("RUSTC_BOOTSTRAP", "1").args(arguments).output()?)
    }

    fn direct_dependencies(&self) -> Result<Vec<Package>> {
        #[derive(Deserialize)]
        struct Metadata {
            packages: Vec<Package>,
            resolve: Graph,
        }
        #[derive(Deserialize)]
        struct Graph {
            root: String,
            nodes: Vec<Node>,
        }
        #[derive(Deserialize)]
        struct Node {
            id: String,
            dependencies: Vec<String>,
        }

        let json = succeeded(self.cargo(&["metadata", "--format-version=1"])?)?;
        let Metadata { mut packages, resolve } = serde_json::from_slice(&json)?;
        let root = resolve.nodes.iter().find(|node| node.id == resolve.root).context("no root")?;
        packages.retain(|package| root.dependencies.contains(&package.id));
        Ok(packages)
    }

    /// The package's traits, public or not, that rustc finds dyn-compatible.
    pub fn dyn_compatible_traits(&self, package: &Package) -> Result<Vec<Trait>> {
        #[derive(Deserialize)]
        struct Documentation {
            index: HashMap<String, Item>,
        }
        #[derive(Deserialize)]
        struct Item {
            crate_id: u32,
            name: Option<String>,
            span: Option<Span>,
            inner: serde_json::Value,
        }

        let rustdoc = ["rustdoc", "--lib", "-p", &package.spec(), "--", "-Zunstable-options"];
        let everything = ["--document-private-items", "--document-hidden-items"];
        let format = ["--output-format=json", "--cap-lints=allow"];
        succeeded(self.cargo(&[&rustdoc[..], &everything, &format].concat())?)?;
        let path = format!("target/doc/{}.json", package.name.replace('-', "_"));
        let Documentation { index } = serde_json::from_slice(&fs::read(self.root.join(path))?)?;

        let mut traits = Vec::new();
        for item in index.into_values() {
            if item.crate_id == 0 && item.inner["trait"]["is_dyn_compatible"] == true {
                let (name, mut span) = item.name.zip(item.span).context("a trait has no place")?;
                span.filename = self.root.join(span.filename);
                traits.push(Trait { name, span });
            }
        }
        traits.sort_by(|a, b| {
            (&a.span.filename, a.span.begin).cmp(&(&b.span.filename, b.span.begin))
        });
        Ok(traits)
    }

    /// The errors and warnings that `cargo check` gives for the package.
    pub fn check(&self, package: &Package) -> Result<Vec<Diagnostic>> {
        #[derive(Deserialize)]
        struct Message {
            manifest_path: Option<PathBuf>,
            message: Option<Diagnostic>,
        }

        let output = self.cargo(&["check", "--message-format=json", "-p", &package.spec()])?;
        let own = self.root.join("copies").join(&package.name);
        let mut diagnostics = Vec::new();
        for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter() {
            let Message { manifest_path, message } = message?;
            if manifest_path.is_some_and(|path| path.starts_with(&own)) {
                diagnostics.extend(message);
            }
        }
        if !diagnostics.iter().any(|diagnostic| diagnostic.level == "error") {
            succeeded(output)?;
        }
        Ok(diagnostics)
    }
}

impl Package {
    fn spec(&self) -> String {
        format!("{}@{}", self.name, self.version)
    }
}
