//! `vtabula size`.

mod text;

use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::Serialize;
use serde_json::json;
use text::View;
use vtabula_scan::Options;
use vtabula_scan::analysis::size::{Grouping, explain, growth, size};
use vtabula_scan::analysis::with_declared_bases;

use crate::Status;
use crate::input::Input;
use crate::render::{Output, Text, count, grouped, style};

/// Count the bytes of vtables, and of the code that only they keep alive
#[derive(clap::Args)]
pub struct Args {
    /// An executable, shared library, object file or archive
    file: PathBuf,

    /// A later build, to show what grew
    new: Option<PathBuf>,

    /// Show only this grouping
    #[arg(long, value_name = "GROUPING")]
    by: Option<By>,

    /// Show what the rows with this in their name keep alive, and what uses their tables
    #[arg(long, value_name = "NAME", conflicts_with_all = ["new", "budget"])]
    explain: Option<String>,

    /// How many rows of each table to show; 0 for all. JSON always has all
    #[arg(long, value_name = "ROWS", default_value_t = 10)]
    top: usize,

    /// Exit with status 1 if the total, or with two files its growth, is over this: 4096, 64KiB, 1.5MB
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    budget: Option<u64>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    /// Concrete type or class
    Type,
    /// Trait or root base class
    #[value(alias = "trait", alias = "base")]
    Interface,
    /// Crate or outermost namespace
    #[value(alias = "crate")]
    Namespace,
}

fn parse_bytes(text: &str) -> Result<u64, String> {
    parse_size::parse_size(text)
        .map_err(|error| format!("{error}; write a size such as 4096, 64KiB or 1.5MB"))
}

#[derive(Serialize)]
struct Json<'r, R> {
    #[serde(flatten)]
    report: &'r R,
    budget_bytes: Option<u64>,
    over_budget: bool,
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    let groupings: &[Grouping] = match args.by {
        None => &[Grouping::Type, Grouping::Interface, Grouping::Namespace],
        Some(By::Type) => &[Grouping::Type],
        Some(By::Interface) => &[Grouping::Interface],
        Some(By::Namespace) => &[Grouping::Namespace],
    };
    let view = View { groupings, top: args.top };
    if let Some(name) = &args.explain {
        let groups = args.input.analyse_one(&args.file, Options::default(), |image, model| {
            explain(image, &with_declared_bases(image, model), groupings, name)
        })?;
        ensure!(!groups.is_empty(), "no row for {} has `{name}` in its name", args.file.display());
        if args.json {
            out.json(&json!({ "groups": groups }));
        } else {
            view.show_explanations(out, &groups);
        }
        return Ok(Status::Done);
    }

    let measure = |path: &Path| {
        args.input.analyse_one(path, Options::default(), |image, model| {
            size(image, &with_declared_bases(image, model))
        })
    };
    let old = measure(&args.file)?;
    let over_budget = match &args.new {
        None => {
            let spent = ("total", old.total.total_bytes);
            args.finish(out, &old, &old.limits, spent, |out| view.show_report(out, &old))
        }
        Some(new) => {
            let growth = growth(&old, &measure(new)?);
            let spent = ("growth", growth.growth_bytes.try_into().unwrap_or(0));
            args.finish(out, &growth, &growth.limits, spent, |out| view.show_growth(out, &growth))
        }
    };
    Ok(if over_budget { Status::Found } else { Status::Done })
}

impl Args {
    /// Prints a report, and tells whether what it `spent` is over the budget.
    fn finish<R: Serialize>(
        &self,
        out: &mut Output,
        report: &R,
        limits: &[String],
        (what, spent): (&str, u64),
        show: impl FnOnce(&mut Output),
    ) -> bool {
        let exceeded = self.budget.filter(|&budget| spent > budget);
        if self.json {
            out.json(&Json { report, budget_bytes: self.budget, over_budget: exceeded.is_some() });
            return exceeded.is_some();
        }
        show(out);
        if !limits.is_empty() {
            out.blank();
            out.lines(limits.iter().map(|limit| Text::styled(style::DIM, limit)));
        }
        if let Some(budget) = exceeded {
            out.blank();
            let (spent, budget) = (count(spent, "byte"), grouped(budget));
            out.line(
                Text::styled(style::BAD, "over budget")
                    .plain(format_args!(": the {what} is {spent}, and the budget {budget}")),
            );
        }
        exceeded.is_some()
    }
}
