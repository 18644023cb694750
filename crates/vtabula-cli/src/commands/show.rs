//! `vtabula show`.

use std::path::PathBuf;

use anyhow::anyhow;
use serde::Serialize;
use vtabula_scan::model::{FileAddress, Language, Vtable};
use vtabula_scan::{Model, Options};

use super::list::{Json, Listing, is_unnamed};
use super::plugin::Plugin;
use crate::Status;
use crate::input::Input;
use crate::render::style::DIM;
use crate::render::{Output, Text, count, vtable};
use crate::view::methods::{self, Matched};
use crate::view::{names_of, search};

/// Draw one type's vtables slot by slot, or the slots that hold a method
#[derive(clap::Args)]
pub struct Args {
    /// An executable, shared library, object file or archive
    file: PathBuf,

    /// A class, type or trait, with or without its scopes; a table's symbol or address; or a method's name, symbol or address
    name: String,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    let models = args.input.scan(&args.file, Options::default().with_sources())?;
    args.input.ensure_debug_files_used()?;
    let listing = |model, tables| Listing { path: &args.file, model, tables };
    let is_empty = |listings: &[Listing]| listings.iter().all(|it| it.tables.is_empty());
    let mut listings: Vec<Listing> =
        models.iter().map(|model| listing(model, find(model, &args.name))).collect();
    let mut slots = Matched::default();
    if is_empty(&listings) {
        slots = Matched::find(&models, &args.name);
        listings = models.iter().map(|model| listing(model, tables_with(model, &slots))).collect();
    }
    let plugin = models.first().and_then(|model| Plugin::read(&args.file, model));
    let declarations = plugin.map(|plugin| plugin.show(&args.name)).unwrap_or_default();
    if is_empty(&listings) && declarations.is_empty() {
        return Err(args.not_found(&models));
    }

    if args.json {
        out.json(&Shown { tables: Json::of(&listings), matches: matches(&listings, &slots) });
        return Ok(Status::Done);
    }
    let drawings = listings.iter().flat_map(|listing| draw(listing, &slots, models.len() > 1));
    out.blocks(&declarations.into_iter().chain(drawings).collect::<Vec<_>>());
    Ok(Status::Done)
}

fn find<'m>(model: &'m Model, query: &str) -> Vec<&'m Vtable> {
    let named = |query: &str| {
        search::best(query, &model.vtables, |table| names_of(table).chain(table.symbol.as_deref()))
    };
    let mut tables = match FileAddress::parse(query) {
        Some(address) => {
            model.vtables_at(address).into_iter().map(|id| &model.vtables[id]).collect()
        }
        // `nm` prints the underscore that Mach-O and 32-bit Windows put before each symbol.
        None if query.starts_with("__Z") => named(&query[1..]),
        None => named(query),
    };
    sort(&mut tables);
    tables
}

fn sort(tables: &mut [&Vtable]) {
    tables.sort_by_key(|table| {
        let vptr = table.address_points.first().and_then(|point| point.object_offset);
        let rust_trait = table.interface.as_ref().filter(|_| table.language == Language::Rust);
        (&table.type_name, table.construction, rust_trait, vptr)
    });
}

fn tables_with<'m>(model: &'m Model, slots: &Matched) -> Vec<&'m Vtable> {
    let holds = |table: &&Vtable| table.slots.iter().any(|slot| slots.contains(slot));
    let mut tables: Vec<&Vtable> = model.vtables.iter().filter(holds).collect();
    sort(&mut tables);
    tables
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    tables: Json<'a>,
    matches: Vec<Match>,
}

#[derive(Serialize)]
struct Match {
    /// An index into `vtables`.
    vtable: usize,
    offset: u64,
}

fn matches(listings: &[Listing], slots: &Matched) -> Vec<Match> {
    let tables = listings.iter().flat_map(|listing| &listing.tables).enumerate();
    let matches = tables.flat_map(|(vtable, table)| {
        let matched = table.slots.iter().filter(|slot| slots.contains(slot));
        matched.map(move |slot| Match { vtable, offset: slot.offset })
    });
    matches.collect()
}

/// A block of lines for each table, then one for the VTT of each class among them. For a function,
/// a table has only the slots that hold it.
fn draw(
    Listing { model, tables, .. }: &Listing,
    slots: &Matched,
    is_universal: bool,
) -> Vec<Vec<Text>> {
    let architecture = model.architecture.name();
    let part = if is_universal { format!(" ({architecture})") } else { String::new() };
    let mut blocks = Vec::new();
    for table in tables {
        let title =
            vtable::title(table).with(DIM, format_args!("  {}{part}", vtable::place(table)));
        let heading = [title].into_iter().chain(vtable::titles(table).skip(1));
        let drawing = if slots.is_empty() {
            vtable::draw(table)
        } else {
            vtable::draw_some(table, |slot| slots.contains(slot))
        };
        blocks.push(heading.chain(drawing.lines()).collect());
    }
    if !slots.is_empty() {
        return blocks;
    }
    for vtt in &model.vtts {
        if tables.iter().any(|table| table.type_name == vtt.type_name) {
            let entries = (vtt.entries.iter())
                .map(|entry| entry.map(|entry| (&model.vtables[entry.vtable], entry.offset)));
            let title = vtable::vtt_title(vtt.type_name.as_deref());
            blocks.push(vtable::draw_vtt(entries, model.pointer_size.into()).under(title));
        }
    }
    blocks
}

impl Args {
    fn not_found(&self, models: &[Model]) -> anyhow::Error {
        let (file, name) = (self.file.display(), &self.name);
        let classes = models.iter().flat_map(|model| &model.classes).filter(|class| class.in_use);
        if let Some(class) = search::best(name, classes, |class| [&*class.name]).first() {
            let reason = if class.imported {
                "another binary defines it"
            } else {
                "it has no virtual functions, or the compiler left out a table that no object uses"
            };
            return anyhow!(
                "{file} knows {} as a base, but holds no vtable for it: {reason}",
                class.name
            );
        }
        let tables = || models.iter().flat_map(|model| &model.vtables);
        let mut help = search::suggestions(name, tables().flat_map(names_of));
        if help.is_empty() {
            help = methods::suggestions(models, name);
        }
        let unnamed = tables().filter(|table| is_unnamed(table)).count();
        if help.is_empty() && unnamed > 0 {
            let unnamed = count(unnamed, "table");
            help =
                format!("\nit leaves the type of {unnamed} unnamed; `list` gives their addresses");
        }
        anyhow!("{file} has no vtable for `{name}`{help}")
    }
}
