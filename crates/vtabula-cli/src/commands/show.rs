//! `vtabula show`.

use std::path::PathBuf;

use anyhow::anyhow;
use vtabula_scan::model::{FileAddress, Language, Vtable};
use vtabula_scan::{Model, Options};

use super::list::{Json, Listing, is_unnamed};
use crate::Status;
use crate::input::Input;
use crate::render::style::DIM;
use crate::render::{Output, Text, count, describe, vtable};
use crate::view::search;

/// Draw one type's vtables, slot by slot
#[derive(clap::Args)]
pub struct Args {
    /// An executable, shared library, object file or archive
    file: PathBuf,

    /// A class, type or trait, with or without its scopes; or a table's symbol or address
    name: String,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    let models = args.input.scan(&args.file, Options { sources: true })?;
    args.input.finish()?;
    let listings: Vec<Listing> = models
        .iter()
        .map(|model| Listing { path: &args.file, model, tables: find(model, &args.name) })
        .collect();
    if listings.iter().all(|listing| listing.tables.is_empty()) {
        return Err(args.miss(&models));
    }

    if args.json {
        out.json(&Json::of(&listings));
        return Ok(Status::Done);
    }
    let drawings = listings.iter().flat_map(|listing| draw(listing, models.len() > 1));
    out.blocks(&drawings.collect::<Vec<_>>());
    Ok(Status::Done)
}

fn find<'m>(model: &'m Model, query: &str) -> Vec<&'m Vtable> {
    let named = |query: &str| {
        search::best(query, &model.vtables, |table| names(table).chain(table.symbol.as_deref()))
    };
    let mut tables = match FileAddress::parse(query) {
        Some(FileAddress(address)) => {
            model.vtables_at(address).into_iter().map(|id| &model.vtables[id]).collect()
        }
        // `nm` prints the underscore that Mach-O and 32-bit Windows put before each symbol.
        None if query.starts_with("__Z") => named(&query[1..]),
        None => named(query),
    };
    tables.sort_by_key(|table| {
        let vptr = table.address_points.first().and_then(|point| point.object_offset);
        let rust_trait = table.interface.as_ref().filter(|_| table.language == Language::Rust);
        (&table.type_name, table.construction, rust_trait, vptr)
    });
    tables
}

fn names(table: &Vtable) -> impl Iterator<Item = &str> {
    let is_rust = table.language == Language::Rust;
    let pairs = table.identities().map(move |(of, as_)| [of, as_.filter(|_| is_rust)]);
    pairs.flatten().flatten().map(|name| &**name)
}

/// A block of lines for each table, then one for the VTT of each class among them.
fn draw(Listing { model, tables, .. }: &Listing, is_universal: bool) -> Vec<Vec<Text>> {
    let architecture = describe::architecture(model.architecture);
    let part = if is_universal { format!(" ({architecture})") } else { String::new() };
    let mut blocks = Vec::new();
    for table in tables {
        let title =
            vtable::title(table).with(DIM, format_args!("  {}{part}", vtable::place(table)));
        let heading = [title].into_iter().chain(vtable::titles(table).skip(1));
        blocks.push(heading.chain(vtable::draw(table).lines()).collect());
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
    fn miss(&self, models: &[Model]) -> anyhow::Error {
        let (file, name) = (self.file.display(), &self.name);
        let classes = models.iter().flat_map(|model| &model.classes).filter(|class| class.in_use);
        if let Some(class) = search::best(name, classes, |class| [&*class.name]).first() {
            let reason = match class.imported {
                true => "another binary defines it",
                false => {
                    "it has no virtual functions, or the compiler left out a table that no object uses"
                }
            };
            return anyhow!(
                "{file} knows {} as a base, but holds no vtable for it: {reason}",
                class.name
            );
        }
        let tables = || models.iter().flat_map(|model| &model.vtables);
        let mut help = search::suggestions(name, tables().flat_map(names));
        let unnamed = tables().filter(|table| is_unnamed(table)).count();
        if help.is_empty() && unnamed > 0 {
            let unnamed = count(unnamed, "table");
            help =
                format!("\nit leaves the type of {unnamed} unnamed; `list` gives their addresses");
        }
        anyhow!("{file} has no vtable for `{name}`{help}")
    }
}
