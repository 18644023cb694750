//! `vtabula size`.

use std::path::{Path, PathBuf};

use serde::Serialize;
use vtabula_scan::Options;
use vtabula_scan::analysis::size::{Breakdown, Changes, Cost, Growth, SizeReport, growth, size};

use crate::Status;
use crate::input::Input;
use crate::render::{Output, Table, Text, bytes, count, grouped, style};

const UNNAMED: &str = "(unnamed)";
const SHARED: &str = "(shared by several)";

/// Count the bytes of vtables, and of the code that only they keep alive
#[derive(clap::Args)]
pub struct Args {
    /// An executable, shared library, object file or archive
    file: PathBuf,

    /// A later build, to show what grew
    new: Option<PathBuf>,

    /// Show only this grouping
    #[arg(long, value_name = "GROUPING")]
    by: Option<Grouping>,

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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Grouping {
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
    let measure = |path: &Path| {
        args.input.analyse_one(path, Options::default(), |image, model| size(image, &model))
    };
    let old = measure(&args.file)?;
    let over_budget = match &args.new {
        None => {
            args.finish(out, &old, &old.limits, ("total", old.total.total_bytes), Args::show_report)
        }
        Some(new) => {
            let growth = growth(&old, &measure(new)?);
            let spent = ("growth", growth.growth_bytes.try_into().unwrap_or(0));
            args.finish(out, &growth, &growth.limits, spent, Args::show_growth)
        }
    };
    Ok(if over_budget { Status::Found } else { Status::Done })
}

/// The parts of a cost, with the words for each.
fn parts(cost: &Cost) -> [(&'static str, u64); 6] {
    [
        ("tables", cost.table_bytes),
        ("RTTI", cost.rtti_bytes),
        ("their relocations", cost.relocation_bytes),
        ("code that only tables keep alive", cost.code_bytes),
        ("that code's data and unwind tables", cost.data_bytes),
        ("total", cost.total_bytes),
    ]
}

fn number(value: u64) -> Text {
    grouped(value).into()
}

fn change(bytes: i64) -> Text {
    match bytes {
        1.. => Text::styled(style::CAUTION, format_args!("+{}", grouped(bytes))),
        0 => "0".into(),
        _ => Text::styled(style::GOOD, grouped(bytes)),
    }
}

fn name(name: Option<&str>) -> Text {
    name.map_or(Text::styled(style::DIM, UNNAMED), |name| Text::styled(style::TYPE, name))
}

impl Args {
    /// Prints a report, and tells whether what it `spent` is over the budget.
    fn finish<R: Serialize>(
        &self,
        out: &mut Output,
        report: &R,
        limits: &[String],
        (what, spent): (&str, u64),
        show: fn(&Self, &mut Output, &R),
    ) -> bool {
        let exceeded = self.budget.filter(|&budget| spent > budget);
        if self.json {
            out.json(&Json { report, budget_bytes: self.budget, over_budget: exceeded.is_some() });
            return exceeded.is_some();
        }
        show(self, out, report);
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

    /// The chosen ones of the three groupings, with their column titles.
    fn chosen<T>(&self, groupings: [T; 3]) -> impl Iterator<Item = (&'static str, T)> {
        let titles = [
            (Grouping::Type, "TYPE"),
            (Grouping::Interface, "TRAIT OR BASE"),
            (Grouping::Namespace, "CRATE OR NAMESPACE"),
        ];
        let chosen = titles
            .into_iter()
            .zip(groupings)
            .filter(|((grouping, _), _)| self.by.is_none_or(|by| by == *grouping));
        chosen.map(|((_, title), grouping)| (title, grouping))
    }

    /// The rows to show, and the rest.
    fn split<'r, T>(&self, rows: &'r [T]) -> (&'r [T], &'r [T]) {
        rows.split_at(if self.top == 0 { rows.len() } else { self.top.min(rows.len()) })
    }

    fn show_report(&self, out: &mut Output, report: &SizeReport) {
        let total = &report.total;
        let share = 100.0 * total.total_bytes as f64 / report.loaded_bytes.max(1) as f64;
        out.line(
            Text::styled(
                style::HEADING,
                format_args!("{}: {}", count(total.tables, "vtable"), bytes(total.total_bytes)),
            )
            .plain(format_args!(
                ", {share:.1}% of the {} that the file loads",
                bytes(report.loaded_bytes)
            )),
        );
        if total.total_bytes == 0 {
            return;
        }
        let mut summary = Table::new([">BYTES", ""]);
        for (words, bytes) in parts(total) {
            summary.row([number(bytes), words.into()]);
        }
        out.blank();
        out.table(&summary);
        for (title, breakdown) in
            self.chosen([&report.by_type, &report.by_interface, &report.by_namespace])
        {
            out.blank();
            out.table(&self.breakdown(title, breakdown));
        }
        if !report.duplicates.is_empty() {
            let (shown, rest) = self.split(&report.duplicates);
            let mut table = Table::new([">WASTED", ">COPIES", "DUPLICATE TABLES"]);
            for duplicate in shown {
                let interface = duplicate.interface.as_deref().unwrap_or(UNNAMED);
                let names = name(duplicate.type_name.as_deref())
                    .plain(" as ")
                    .with(style::INTERFACE, interface);
                table.row([
                    number(duplicate.wasted_bytes),
                    number(duplicate.addresses.len() as u64),
                    names,
                ]);
            }
            if !rest.is_empty() {
                table.row([
                    number(rest.iter().map(|duplicate| duplicate.wasted_bytes).sum()),
                    "".into(),
                    more(rest.len()),
                ]);
            }
            out.blank();
            out.table(&table);
        }
    }

    fn breakdown(&self, title: &str, breakdown: &Breakdown) -> Table {
        let mut table = Table::new([
            ">TOTAL", ">TABLES", ">RTTI", ">RELOCS", ">CODE", ">DATA", ">SAVING", title,
        ]);
        let mut row = |cost: &Cost, saving: Text, name: Text| {
            let mut parts = parts(cost);
            parts.rotate_right(1);
            table.row(parts.into_iter().map(|(_, bytes)| number(bytes)).chain([saving, name]));
        };
        let (shown, rest) = self.split(&breakdown.groups);
        for group in shown {
            row(&group.cost, number(group.saving_bytes), name(group.name.as_deref()));
        }
        if !rest.is_empty() {
            row(&rest.iter().map(|group| group.cost).sum(), "".into(), more(rest.len()));
        }
        if breakdown.shared.total_bytes > 0 {
            row(&breakdown.shared, "".into(), Text::styled(style::DIM, SHARED));
        }
        table
    }

    fn show_growth(&self, out: &mut Output, growth: &Growth) {
        let mut summary = Table::new([">OLD", ">NEW", ">CHANGE", ""]);
        for ((words, old), (_, new)) in parts(&growth.old).into_iter().zip(parts(&growth.new)) {
            summary.row([
                number(old),
                number(new),
                change(new.wrapping_sub(old) as i64),
                words.into(),
            ]);
        }
        out.line(Text::styled(
            style::HEADING,
            format_args!(
                "{} before, {} after",
                count(growth.old.tables, "vtable"),
                grouped(growth.new.tables)
            ),
        ));
        out.blank();
        out.table(&summary);
        for (title, changes) in
            self.chosen([&growth.by_type, &growth.by_interface, &growth.by_namespace])
        {
            if !changes.groups.is_empty() || changes.shared_growth_bytes != 0 {
                out.blank();
                out.table(&self.changes(title, changes));
            }
        }
    }

    fn changes(&self, title: &str, changes: &Changes) -> Table {
        let mut table = Table::new([">OLD", ">NEW", ">CHANGE", title]);
        let total = |cost: Option<Cost>| cost.map_or("-".into(), |cost| number(cost.total_bytes));
        let (shown, rest) = self.split(&changes.groups);
        for group in shown {
            table.row([
                total(group.old),
                total(group.new),
                change(group.growth_bytes),
                name(group.name.as_deref()),
            ]);
        }
        let mut remainder = |bytes, label| table.row(["".into(), "".into(), change(bytes), label]);
        if !rest.is_empty() {
            remainder(rest.iter().map(|group| group.growth_bytes).sum(), more(rest.len()));
        }
        if changes.shared_growth_bytes != 0 {
            remainder(changes.shared_growth_bytes, Text::styled(style::DIM, SHARED));
        }
        table
    }
}

fn more(rows: usize) -> Text {
    Text::styled(style::DIM, format_args!("({} more)", grouped(rows)))
}
