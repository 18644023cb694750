//! The words for what the scanner's model holds.

use vtabula_scan::Model;
use vtabula_scan::image::{Architecture, Format, ImageKind};
use vtabula_scan::model::{DebugFormat, Language};

pub fn architecture(architecture: Architecture) -> &'static str {
    architecture.name()
}

pub fn language(language: Language) -> &'static str {
    match language {
        Language::Rust => "Rust",
        Language::Cpp => "C++",
    }
}

/// What kind of file a model is of: `ELF x86_64 library, stripped`.
pub fn file(model: &Model) -> String {
    let format = match (model.format, model.kind) {
        (Format::Pe, ImageKind::Object | ImageKind::Archive) => "COFF",
        (format, _) => format.name(),
    };
    let kind = match model.kind {
        ImageKind::Executable => "executable",
        ImageKind::Library => "library",
        ImageKind::Object => "object file",
        ImageKind::Archive => "archive",
    };
    let names = match model.debug_info {
        Some(DebugFormat::Dwarf) => ", with DWARF",
        Some(DebugFormat::Pdb) => ", with a PDB",
        None if model.stripped => ", stripped",
        None => "",
    };
    format!("{format} {} {kind}{names}", architecture(model.architecture))
}
