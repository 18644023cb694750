//! The JSON of `list` and `show`.

use serde::Serialize;
use vtabula_scan::image::{Architecture, Format, ImageKind};
use vtabula_scan::model::{DebugFormat, Vtable};

use super::Listing;
use crate::commands::plugin::Plugin;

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
