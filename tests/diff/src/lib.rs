//! A corpus of changes to C++ libraries. Whether one is a break is not written down anywhere: a
//! client is built against the old library and run on the new one.

mod toolchain;

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
pub use toolchain::{Detail, Toolchain};
use toolchain::{Version, Wine};

/// One change, from a file in `cases`.
pub struct Case {
    /// The file's name, without its extension.
    pub name: String,
    source: PathBuf,
    text: String,
}

impl Case {
    /// The items in the comment line that starts with `label` and a colon.
    pub fn annotation(&self, label: &str) -> Vec<&str> {
        let prefix = format!("// {label}: ");
        let lines = self.text.lines().filter_map(|line| line.strip_prefix(&prefix));
        lines.flat_map(|items| items.split(", ")).collect()
    }
}

/// One case, as one compiler built it and with one amount of detail left in the files.
pub struct Pair<'c> {
    /// The case.
    pub case: &'c Case,
    /// The compiler.
    pub toolchain: Toolchain,
    /// What the files hold besides code.
    pub detail: Detail,
    /// The old library.
    pub old: PathBuf,
    /// The new library.
    pub new: PathBuf,
    /// Whether the old client failed on the new library.
    pub breaks: bool,
}

impl Pair<'_> {
    /// Whether the case has a line with this label that names the pair. Each item of the line is a
    /// few words that must all apply, such as `itanium stripped`.
    pub fn is_marked(&self, label: &str) -> bool {
        let abi = if self.toolchain == Toolchain::Msvc { "msvc" } else { "itanium" };
        let words = ["all", abi, self.toolchain.name(), self.detail.name()];
        let items = self.case.annotation(label);
        items.iter().any(|item| item.split(' ').all(|word| words.contains(&word)))
    }
}

/// Every case, by name.
pub fn cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases");
    let mut sources: Vec<PathBuf> =
        fs::read_dir(folder).unwrap().map(|f| f.unwrap().path()).collect();
    sources.retain(|source| source.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();
    let case = |source: PathBuf| Case {
        name: source.file_stem().unwrap().to_str().unwrap().to_owned(),
        text: fs::read_to_string(&source).unwrap(),
        source,
    };
    sources.into_iter().map(case).collect()
}

/// Builds the cases in `folder` with every toolchain, and runs their clients.
///
/// # Panics
/// If a tool is missing or fails, or a client fails on the library that it was built against.
pub fn build<'c>(cases: &'c [Case], folder: &Path) -> Vec<Pair<'c>> {
    let wine = Wine::start();
    let jobs: Vec<_> = cases.iter().flat_map(|case| Toolchain::ALL.map(|t| (case, t))).collect();
    let build = |(case, toolchain): (&'c Case, Toolchain)| {
        let folder = folder.join(&case.name).join(toolchain.name());
        let library = |version, detail| toolchain.library(&folder, version, detail);
        for version in [Version::Old, Version::New] {
            toolchain.build_library(&case.source, &folder, version, &wine);
        }
        let client = toolchain.build_client(&case.source, &folder, &wine);
        let works = |version| toolchain.run(&client, &library(version, Detail::Stripped), &wine);
        assert!(works(Version::Old), "{} fails on its own library", client.display());
        let breaks = !works(Version::New);
        let pair = |&detail: &Detail| {
            let (old, new) = (library(Version::Old, detail), library(Version::New, detail));
            Pair { case, toolchain, detail, old, new, breaks }
        };
        toolchain.details().iter().map(pair).collect::<Vec<_>>()
    };
    jobs.into_par_iter().flat_map_iter(build).collect()
}
