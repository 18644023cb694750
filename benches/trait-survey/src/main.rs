//! Puts `#[interface]` on every dyn-compatible trait of the crates in `crates.toml`, and counts those
//! that then build with no new error or warning. Arguments, if any, name the crates to survey.
//!
//! It prints a table. What rustc says of each failure goes to the standard error.

mod project;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use project::{Diagnostic, Package, Project, Span, Trait};

/// The traits that inherit an associated type which they do not mention, and so must name it.
const INHERITED: [(&str, &str); 6] = [
    ("CryptoBlockRng", "BlockRngCore::Item, BlockRngCore::Results"),
    ("FusedFuture", "Future::Output"),
    ("FusedStream", "Stream::Item"),
    ("MakeWriterExt", "MakeWriter::Writer"),
    ("TryFuture", "Future::Output"),
    ("TryStream", "Stream::Item"),
];

/// The option `inherits`, if the trait needs it.
fn inherits(candidate: &Trait) -> Option<String> {
    let (_, types) = INHERITED.iter().find(|(name, _)| *name == candidate.name)?;
    Some(format!("inherits({types}),"))
}

/// One crate, to try the attribute on.
struct Trial<'a> {
    project: &'a Project,
    package: &'a Package,
    /// The options that every trait gets.
    options: &'a str,
    /// What rustc says of the crate as published.
    known: &'a [Diagnostic],
}

impl Trial<'_> {
    /// What rustc has to say, and had not, once `traits` have the attribute.
    fn new_diagnostics(&self, traits: &[Trait]) -> Result<Vec<Diagnostic>> {
        let mut originals = BTreeMap::new();
        for candidate in traits.iter().rev() {
            let Span { filename, begin: (line, column) } = &candidate.span;
            let options = inherits(candidate).unwrap_or_default() + self.options;
            let text = fs::read_to_string(filename)?;
            let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
            lines[line - 1].insert_str(column - 1, &format!("#[vtabula::interface({options})] "));
            fs::write(filename, lines.join("\n"))?;
            originals.entry(filename).or_insert(text);
        }
        let diagnostics = self.project.check(self.package);
        for (filename, text) in originals {
            fs::write(filename, text)?;
        }
        let is_new = |new: &Diagnostic| self.known.iter().all(|old| old.message != new.message);
        Ok(diagnostics?.into_iter().filter(is_new).collect())
    }

    /// Finds the traits that fail, by halving. Those that fail only together all count.
    fn failures<'t>(&self, traits: &'t [Trait]) -> Result<Vec<&'t str>> {
        let diagnostics = self.new_diagnostics(traits)?;
        if diagnostics.is_empty() {
            return Ok(Vec::new());
        }
        if traits.len() > 1 {
            let (first, second) = traits.split_at(traits.len() / 2);
            let failures = [self.failures(first)?, self.failures(second)?].concat();
            if !failures.is_empty() {
                return Ok(failures);
            }
        }
        let names = Vec::from_iter(traits.iter().map(|failed| &*failed.name));
        eprintln!("=== {}: {names:?} with ({})", self.package.name, self.options);
        diagnostics.iter().for_each(|diagnostic| eprintln!("{}", diagnostic.rendered));
        Ok(names)
    }
}

/// Whether the trait's definition stands in the source, and is not a macro's work.
fn is_written_out(candidate: &Trait) -> Result<bool> {
    let Span { filename, begin: (line, _) } = &candidate.span;
    let header = format!("trait {}", candidate.name);
    Ok(fs::read_to_string(filename)?.lines().nth(line - 1).is_some_and(|it| it.contains(&header)))
}

fn main() -> Result<()> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let (scratch, library) =
        (repository.join("target/trait-survey"), repository.join("crates/vtabula"));
    let project = Project::create(scratch, &library)?;
    let chosen = Vec::from_iter(std::env::args().skip(1));

    println!(
        "| Crate | Traits | Build | Build with `boxes` | Need `inherits` | Fail |\n|---|--:|--:|--:|--:|---|"
    );
    let mut totals = [0; 4];
    for package in
        project.packages.iter().filter(|it| chosen.is_empty() || chosen.contains(&it.name))
    {
        let known = project.check(package)?;
        ensure!(known.iter().all(|it| it.level != "error"), "{} does not build", package.name);
        let mut traits = Vec::new();
        for candidate in project.dyn_compatible_traits(package)? {
            if is_written_out(&candidate)? {
                traits.push(candidate);
            } else {
                eprintln!("=== {}: a macro makes {}; left out", package.name, candidate.name);
            }
        }

        let [plain, boxes] = ["", "boxes"].map(|options| {
            Trial { project: &project, package, options, known: &known }.failures(&traits)
        });
        let (mut failed, boxes) = (plain?, boxes?);
        let (all, named) = (traits.len(), traits.iter().filter_map(inherits).count());
        let counts = [all, all - failed.len(), all - boxes.len(), named];
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        failed.extend(boxes);
        failed.sort();
        failed.dedup();
        let (Package { name, version, .. }, [all, plain, boxes, named]) = (package, counts);
        let failed = Vec::from_iter(failed.iter().map(|name| format!("`{name}`"))).join(", ");
        println!("| {name} {version} | {all} | {plain} | {boxes} | {named} | {failed} |");
    }
    let [all, plain, boxes, named] = totals;
    println!("| **All** | **{all}** | **{plain}** | **{boxes}** | **{named}** | |");
    Ok(())
}
