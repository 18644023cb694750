//! Finds hazards in a binary's dynamic dispatch, and chances to have less of it.
//!
//! A hazard is raised only on what the file shows. What it does not settle is a note, or one of
//! the report's limits.

mod calls;
mod construction;
mod declared;
mod destructors;
mod finding;
mod layout;
mod overrides;
mod purposes;
mod templates;
mod traits;

use declared::Declared;
pub use finding::{CheckReport, Finding, Rule, Severity};

use super::code::Program;
use super::hierarchy::Hierarchy;
use super::names::counted;
use crate::model::Language;
use crate::{Image, Model};

/// Applies every rule to an image, given the model that was scanned from it.
pub fn check(image: &Image<'_>, model: &Model) -> CheckReport {
    let mut report = CheckReport::default();
    traits::check(model, &mut report);
    // An optimizer can remove every table and leave the call that aborts.
    let is_cpp = model.vtables.iter().any(|table| table.language == Language::Cpp)
        || image.symbols().iter().any(|symbol| purposes::PURE_HANDLERS.contains(&symbol.name));
    if is_cpp {
        let (program, hierarchy) = (Program::new(image, model), Hierarchy::new(model));
        let declared = Declared::read(image, &hierarchy);
        destructors::check(image, &hierarchy, &declared, &mut report);
        construction::check(&program, &hierarchy, &mut report);
        overrides::check(&program, &hierarchy, &declared, &mut report);
        layout::check(&hierarchy, &declared, &mut report);
        report.limits.extend(limits(&hierarchy, &declared));
    }
    report.ranked()
}

fn limits(hierarchy: &Hierarchy<'_>, declared: &Declared) -> Vec<String> {
    let with_tables = hierarchy.own_classes().filter(|(id, _)| hierarchy.has_table(*id));
    let undefined = with_tables.filter(|(id, _)| !declared.defines(*id)).count();
    let without_rtti = hierarchy.classes_without_bases();
    let mut limits = Vec::new();
    if undefined > 0 {
        limits.push(format!(
            "There is no debug information for {}, so the file cannot tell whether a destructor is public, nor how much of an object is padding.",
            counted(undefined, "class")
        ));
    }
    if without_rtti > 0 {
        limits.push(format!(
            "There is no RTTI or debug information for {}, so the file cannot tell what derives from what, nor which methods are overridden.",
            counted(without_rtti, "class")
        ));
    }
    if hierarchy.model.stripped {
        limits.push("The file is stripped: constructors and methods that it does not export are searched for pure virtual calls only.".into());
    }
    limits
}
