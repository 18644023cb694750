//! The line that says what kind of file a model is of.

use vtabula_scan::Model;
use vtabula_scan::image::{Format, ImageKind};
use vtabula_scan::model::DebugFormat;

/// `ELF x86_64 library, stripped`
pub fn file(model: &Model) -> String {
    let format = match (model.format, model.kind) {
        (Format::Pe, ImageKind::Object | ImageKind::Archive) => "COFF",
        (format, _) => format.name(),
    };
    let names = match model.debug_info {
        Some(DebugFormat::Pdb) => ", with a PDB".to_owned(),
        Some(other) => format!(", with {}", other.name()),
        None if model.stripped => ", stripped".to_owned(),
        None => String::new(),
    };
    format!("{format} {} {}{names}", model.architecture.name(), model.kind.name())
}
