//! Whether a host that agrees with one build of a plugin still accepts another.

use std::path::Path;

use anyhow::ensure;
use serde::Serialize;
use vtabula_description::{Description, Growth, Side, compare, is_truncated};
use vtabula_scan::analysis::diff::Verdict;

use super::{descriptions, distinct};
use crate::render::{Output, Text, count, style};
use crate::{Status, mapping};

#[derive(Serialize)]
struct Diff {
    verdict: Verdict,
    /// How many functions the old plugin has.
    functions: usize,
    changes: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    verdict: Verdict,
    /// The exported functions that reach it.
    functions: Vec<String>,
    message: String,
}

/// Compares the files if `old` is a plugin. `has_class_options` says whether the user has named
/// classes.
pub fn diff(
    (old, new): (&Path, &Path),
    has_class_options: bool,
    json: bool,
    out: &mut Output,
) -> anyhow::Result<Option<Status>> {
    let before = descriptions(old)?;
    if before.is_empty() {
        return Ok(None);
    }
    ensure!(
        !has_class_options,
        "--ignore, --public and --final are for C++ classes, not for plugins"
    );
    for path in [old, new] {
        let is_incomplete = mapping::read(path, |binary| Ok(is_truncated(binary.data())))?;
        ensure!(!is_incomplete, "{} is incomplete", path.display());
    }
    let after = descriptions(new)?;
    ensure!(!after.is_empty(), "{} is a plugin, but {} is not", old.display(), new.display());
    let diff = Diff::new(&before, &after);
    if json {
        out.json(&diff);
    } else {
        diff.print(out);
    }
    Ok(Some(if diff.verdict == Verdict::Break { Status::Found } else { Status::Done }))
}

/// The function with the name of `function`, for the same target if there is one.
fn counterpart<'a>(function: &Description, others: &'a [Description]) -> Option<&'a Description> {
    let named = others.iter().filter(|other| other.function.name == function.function.name);
    named.max_by_key(|other| other.target == function.target)
}

fn explain(Growth { side, interface, method, .. }: &Growth) -> String {
    match side {
        Side::Plugin => {
            format!("interface `{interface}` has gained `{method}`, with a default body")
        }
        Side::Host => {
            format!("interface `{interface}` has lost `{method}`; hosts run its default body")
        }
    }
}

impl Diff {
    fn new(old: &[Description], new: &[Description]) -> Self {
        let functions = distinct(old.iter().map(|description| &description.function.name)).len();
        let mut diff = Self { verdict: Verdict::Compatible, functions, changes: Vec::new() };
        for before in old {
            let Some(after) = counterpart(before, new) else {
                diff.add(Verdict::Break, before, format!("`{}` is gone", before.function.line));
                continue;
            };
            let comparison = compare(before, after);
            for mismatch in &comparison.mismatches {
                diff.add(Verdict::Break, before, mismatch.explain("the old plugin", "the new one"));
            }
            for growth in &comparison.growth {
                diff.add(Verdict::Compatible, before, explain(growth));
            }
        }
        for added in new.iter().filter(|after| counterpart(after, old).is_none()) {
            diff.add(Verdict::Compatible, added, format!("`{}` is new", added.function.line));
        }
        diff.changes.sort_by_key(|change| std::cmp::Reverse(change.verdict));
        diff
    }

    /// Several functions may reach one change.
    fn add(&mut self, verdict: Verdict, description: &Description, message: String) {
        self.verdict = self.verdict.max(verdict);
        let function = description.function.name.clone();
        match self.changes.iter_mut().find(|change| change.message == message) {
            Some(change) if change.functions.contains(&function) => {}
            Some(change) => change.functions.push(function),
            None => self.changes.push(Change { verdict, functions: vec![function], message }),
        }
    }

    fn print(&self, out: &mut Output) {
        let with = |verdict| self.changes.iter().filter(move |change| change.verdict == verdict);
        let sections = [
            (Verdict::Break, style::BAD, "Breaks"),
            (Verdict::Compatible, style::GOOD, "Harmless"),
        ];
        for (verdict, color, title) in sections {
            if with(verdict).next().is_some() {
                out.line(Text::styled(color, title));
                with(verdict).for_each(|change| out.line(format!("  {}", change.message)));
                out.blank();
            }
        }
        let refused = distinct(with(Verdict::Break).flat_map(|change| change.functions.clone()));
        let functions = count(self.functions, "function");
        out.line(if refused.is_empty() {
            format!("A host of the old plugin accepts the new one: {functions} compared.")
        } else {
            let (number, names) = (refused.len(), refused.join(", "));
            format!("A host of the old plugin refuses {number} of {functions}: {names}.")
        });
    }
}
