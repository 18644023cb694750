//! `vtabula size`.

mod text;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Serialize;
use serde_json::json;
use text::View;
use vtabula_scan::Options;
use vtabula_scan::analysis::size::{Grouping, SizeReport, explain, growth, size};
use vtabula_scan::image::Architecture;

use crate::Status;
use crate::input::Input;
use crate::render::{self, Output, Text, count, grouped, style};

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

    /// Show what the rows with this in their name, or with a table at this address, keep alive, and what uses their tables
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
            explain(image, &model, groupings, name)
        })?;
        args.input.ensure_debug_files_used()?;
        ensure!(!groups.is_empty(), "no row for {} has `{name}` in its name", args.file.display());
        if args.json {
            out.json(&json!({ "groups": groups }));
        } else {
            view.show_explanations(out, &groups);
        }
        return Ok(Status::Done);
    }

    let old = args.measure(&args.file)?;
    let over_budget = match &args.new {
        None => {
            args.input.ensure_debug_files_used()?;
            let (architecture, report) = (old.into_iter())
                .min_by_key(|(_, report)| Reverse(report.total.total_bytes))
                .context("the file holds no code")?;
            note_architecture(architecture);
            let spent = ("total", report.total.total_bytes);
            args.print_and_check_budget(out, &report, &report.limits, spent, |out| {
                view.show_report(out, &report)
            })
        }
        Some(new) => {
            let new = args.measure(new)?;
            args.input.ensure_debug_files_used()?;
            let pairs = old.iter().flat_map(|old| new.iter().map(move |new| (old, new)));
            let (architecture, growth) = pairs
                .filter(|((before, _), (after, _))| {
                    before.is_none() || after.is_none() || before == after
                })
                .map(|((before, old), (after, new))| (after.or(*before), growth(old, new)))
                .min_by_key(|(_, growth)| Reverse(growth.growth_bytes))
                .context("the two files are for different processors")?;
            note_architecture(architecture);
            let spent = ("growth", growth.growth_bytes.try_into().unwrap_or(0));
            args.print_and_check_budget(out, &growth, &growth.limits, spent, |out| {
                view.show_growth(out, &growth)
            })
        }
    };
    Ok(if over_budget { Status::Found } else { Status::Done })
}

fn note_architecture(architecture: Option<Architecture>) {
    if let Some(architecture) = architecture {
        let part = architecture.name();
        render::note(format_args!(
            "this is the {part} part, which is the nearest to or furthest over the budget"
        ));
    }
}

impl Args {
    /// The reports that count, each with its architecture if they are several. A budget holds for
    /// every part of a universal file.
    fn measure(&self, path: &Path) -> anyhow::Result<Vec<(Option<Architecture>, SizeReport)>> {
        let options = Options::default();
        if self.budget.is_none() {
            return Ok(vec![(
                None,
                self.input.analyse_one(path, options, |image, model| size(image, &model))?,
            )]);
        }
        let mut reports = self.input.analyse(path, options, |image, model| {
            (Some(image.architecture), size(image, &model))
        })?;
        if let [(architecture, _)] = &mut reports[..] {
            *architecture = None;
        }
        Ok(reports)
    }

    /// Prints a report, and tells whether the bytes that it `spent`, in total or in growth, are over the budget.
    fn print_and_check_budget<R: Serialize>(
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
