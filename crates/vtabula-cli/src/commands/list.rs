//! `vtabula list`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::bail;
use serde::Serialize;
use vtabula_scan::Model;
use vtabula_scan::image::{Architecture, Format, ImageKind};
use vtabula_scan::model::{DebugFormat, Language, Vtable};

use super::plugin::Plugin;
use crate::Status;
use crate::input::Input;
use crate::render::style::{DIM, HEADING, INTERFACE, TYPE};
use crate::render::vtable::UNKNOWN;
use crate::render::{self, Output, Table, Text, count, describe, grouped};
use crate::view::LanguageFilter;

/// List every vtable in a binary, Rust and C++
#[derive(clap::Args)]
pub struct Args {
    /// Executables, shared libraries, object files or archives
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Show only tables whose type or trait contains this text, in any case
    #[arg(short, long, value_name = "TEXT")]
    name: Option<String>,

    #[command(flatten)]
    language: LanguageFilter,

    /// The order of the tables
    #[arg(long, value_name = "BY", value_enum, default_value_t)]
    sort: Order,

    /// Print JSON, with every slot
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Order {
    #[default]
    Name,
    Address,
    /// The most slots first
    Slots,
}

/// The tables chosen from one architecture of one file.
pub struct Listing<'a> {
    pub path: &'a Path,
    pub model: &'a Model,
    pub tables: Vec<&'a Vtable>,
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    let mut scanned = Vec::new();
    let mut failures = 0;
    for path in &args.files {
        match args.input.list(path) {
            Ok(models) => scanned.extend(models.into_iter().map(|model| (path, model))),
            Err(error) if args.files.len() == 1 => return Err(error),
            Err(error) => {
                render::error(format_args!("{error:#}"));
                failures += 1;
            }
        }
    }

    if failures == 0 {
        args.input.finish()?;
    }
    let listings: Vec<Listing> = scanned
        .iter()
        .map(|(path, model)| Listing { path, model, tables: args.choose(model) })
        .collect();
    if args.json {
        out.json(&Json::of(&listings));
    } else {
        for (index, listing) in listings.iter().enumerate() {
            if index > 0 {
                out.blank();
            }
            listing.print(out);
            if let Some(plugin) = Plugin::read(listing.path, listing.model) {
                plugin.list(args.name.as_deref(), out);
            }
        }
    }
    if failures > 0 {
        bail!("{failures} of {} files could not be read", args.files.len());
    }
    Ok(Status::Done)
}

impl Args {
    fn choose<'m>(&self, model: &'m Model) -> Vec<&'m Vtable> {
        let wanted = self.name.as_deref().map(str::to_lowercase);
        let is_named = |table: &Vtable| {
            wanted.as_ref().is_none_or(|wanted| {
                let mut names = table.identities().flat_map(|(of, as_)| of.into_iter().chain(as_));
                names.any(|name| name.to_lowercase().contains(wanted))
            })
        };
        let mut tables: Vec<&Vtable> = (model.vtables.iter())
            .filter(|table| self.language.admits(table.language) && is_named(table))
            .collect();
        match self.sort {
            Order::Name => tables.sort_by_key(|table| {
                let (name, interface) = table.identities().next().unwrap_or_default();
                (name.is_none(), name, table.construction, interface.is_none(), interface)
            }),
            Order::Address => {}
            Order::Slots => tables.sort_by_cached_key(|table| Reverse(table.slots.len())),
        }
        tables
    }
}

impl Listing<'_> {
    fn print(&self, out: &mut Output) {
        let description = format!("  {}", describe::file(self.model));
        out.line(Text::styled(HEADING, self.path.display()).with(DIM, description));
        if !self.tables.is_empty() {
            out.table(&self.table());
        }
        out.line(self.summary());
    }

    fn table(&self) -> Table {
        let title_if = |title, used: fn(&Vtable) -> bool| {
            if self.tables.iter().any(|table| used(table)) { title } else { "" }
        };
        let mut rows = Table::new([
            title_if("MEMBER", |table| table.member.is_some()),
            ">ADDRESS",
            "LANG",
            ">SLOTS",
            title_if(">SIZE", |table| table.size.is_some()),
            title_if(">ALIGN", |table| table.align.is_some()),
            "TYPE",
            title_if("INTERFACE", |table| {
                table.interface.is_some() || table.language == Language::Rust
            }),
        ]);
        let number = |number: Option<u64>| number.map(grouped).unwrap_or_default().into();
        for table in &self.tables {
            let (type_name, interface) = table.identities().next().unwrap_or_default();
            let interface = match (interface, table.language) {
                (Some(base), _) if table.construction => {
                    Text::styled(INTERFACE, base).with(DIM, " (construction)")
                }
                (Some(interface), _) => Text::styled(INTERFACE, interface),
                (None, Language::Rust) => Text::styled(DIM, UNKNOWN),
                (None, _) => Text::default(),
            };
            rows.row([
                table.member.as_deref().unwrap_or_default().into(),
                Text::styled(DIM, format_args!("{:#x}", table.address)),
                table.language.name().into(),
                grouped(table.slots.len()).into(),
                number(table.size),
                number(table.align),
                type_name.map_or(Text::styled(DIM, UNKNOWN), |name| Text::styled(TYPE, name)),
                match table.merged.len() {
                    0 => interface,
                    all => interface.with(DIM, format_args!(" (merged with {} more)", all - 1)),
                },
            ]);
        }
        rows
    }

    /// `3 of 40 vtables (2 Rust, 1 C++), 17 slots, 136 B`
    fn summary(&self) -> Text {
        let (shown, all) = (self.tables.len(), self.model.vtables.len());
        let part = if shown < all { format!("{} of ", grouped(shown)) } else { String::new() };
        let mut summary = Text::styled(HEADING, part + &count(all, "vtable"));
        let rust = self.tables.iter().filter(|table| table.language == Language::Rust).count();
        if rust > 0 && rust < shown {
            summary =
                summary.plain(format!(" ({} Rust, {} C++)", grouped(rust), grouped(shown - rust)));
        }
        if shown > 0 {
            let slots: usize = self.tables.iter().map(|table| table.slots.len()).sum();
            let bytes = render::bytes(self.tables.iter().map(|table| table.bytes).sum());
            summary = summary.plain(format!(", {}, {bytes}", count(slots, "slot")));
        }
        match self.tables.iter().filter(|table| is_unnamed(table)).count() {
            0 => summary,
            unnamed => {
                summary.plain(format!("; the file does not name the type of {}", grouped(unnamed)))
            }
        }
    }
}

pub fn is_unnamed(table: &Vtable) -> bool {
    table.identities().all(|(type_name, _)| type_name.is_none())
}

/// The JSON of `list` and `show`.
#[derive(Serialize)]
pub struct Json<'a> {
    files: Vec<FileJson<'a>>,
    vtables: Vec<VtableJson<'a>>,
}

#[derive(Serialize)]
struct FileJson<'a> {
    path: String,
    format: Format,
    architecture: Architecture,
    kind: ImageKind,
    pointer_size: u8,
    stripped: bool,
    debug_info: Option<DebugFormat>,
    missing_debug_files: &'a [String],
    problems: &'a [String],
    plugin: Option<Plugin>,
}

#[derive(Serialize)]
struct VtableJson<'a> {
    /// An index into `files`.
    file: usize,
    #[serde(flatten)]
    table: &'a Vtable,
}

impl<'a> Json<'a> {
    pub fn of(listings: &[Listing<'a>]) -> Self {
        let files = listings.iter().map(|Listing { path, model, .. }| FileJson {
            path: path.display().to_string(),
            format: model.format,
            architecture: model.architecture,
            kind: model.kind,
            pointer_size: model.pointer_size,
            stripped: model.stripped,
            debug_info: model.debug_info,
            missing_debug_files: &model.missing_debug_files,
            problems: &model.problems,
            plugin: Plugin::read(path, model),
        });
        let vtables = listings.iter().enumerate().flat_map(|(file, listing)| {
            listing.tables.iter().map(move |&table| VtableJson { file, table })
        });
        Self { files: files.collect(), vtables: vtables.collect() }
    }
}
