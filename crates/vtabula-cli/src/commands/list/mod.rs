//! `vtabula list`.

mod json;
mod text;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::bail;
use vtabula_scan::Model;
use vtabula_scan::model::Vtable;

pub use self::json::Json;
use super::plugin::Plugin;
use crate::Status;
use crate::input::Input;
use crate::render::{self, Output};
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
        args.input.ensure_debug_files_used()?;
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
                let mut names = table
                    .identities()
                    .flat_map(|(type_name, interface)| type_name.into_iter().chain(interface));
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

pub fn is_unnamed(table: &Vtable) -> bool {
    table.identities().all(|(type_name, _)| type_name.is_none())
}
