//! Finds hazards in a binary's dynamic dispatch, and chances to have less of it.
//!
//! A hazard is raised only on what the file shows. What it does not settle is a note, or one of
//! the report's limits.

mod construction;
mod destructors;
mod finding;
mod layout;
mod overrides;
mod purposes;
mod templates;
mod tracer;
mod traits;

pub use finding::{CheckReport, Finding, Rule, Severity};

use super::hierarchy::Hierarchy;
use crate::analysis::words::count;
use crate::code::Program;
use crate::debug::declarations::Definition;
use crate::demangle::PURE_HANDLERS;
use crate::model::{ClassId, Language};
use crate::{Image, Model};

/// Applies every rule to an image, given the model that was scanned from it.
///
/// ```no_run
/// use vtabula_scan::analysis::check::{Severity, check};
/// use vtabula_scan::{Binary, Options, scan};
///
/// let binary = Binary::open("app")?;
/// let image = &binary.images()?[0];
/// let report = check(image, &scan(image, Options::default()));
/// for finding in report.findings.iter().filter(|it| it.severity == Severity::Hazard) {
///     println!("{}: {}", finding.rule, finding.message);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(image: &Image<'_>, model: &Model) -> CheckReport {
    let mut report = CheckReport::default();
    traits::check(model, &mut report);
    // An optimizer can remove every table and leave the call that aborts.
    let is_cpp = model.vtables.iter().any(|table| table.language == Language::Cpp)
        || image.symbols().iter().any(|symbol| PURE_HANDLERS.contains(&symbol.name));
    if is_cpp {
        let (program, hierarchy) = (Program::new(image, &model.vtables), Hierarchy::new(model));
        destructors::check(image, &hierarchy, &mut report);
        construction::check(&program, &hierarchy, &mut report);
        overrides::check(&program, &hierarchy, &mut report);
        layout::check(&hierarchy, &mut report);
        report.limits.extend(limits(&hierarchy));
    }
    let mut report = report.ranked();
    let has_no_gain = |it: &mut Finding| it.severity == Severity::Opportunity && it.gain == 0;
    report.without_gain = report.findings.extract_if(.., has_no_gain).collect();
    report
}

/// The definitions of a class and of each base in it, with `None` for what has none.
fn definitions(model: &Model, class: ClassId) -> Vec<Option<&Definition>> {
    let Some(all) = model.subobjects(class) else { return vec![None] };
    let definition = |id| model.class(id).definition.as_deref().filter(|it| !it.lacks_bases);
    all.iter().map(|subobject| definition(subobject.class)).collect()
}

/// Whether a class with these definitions in it is known to have a virtual method.
fn declare_virtual(definitions: &[Option<&Definition>]) -> bool {
    definitions.iter().flatten().any(|definition| definition.declares_virtual)
}

fn limits(hierarchy: &Hierarchy<'_>) -> Vec<String> {
    let with_tables = hierarchy.own_classes().filter(|(id, _)| hierarchy.has_table(*id));
    let undefined = with_tables.filter(|(_, class)| class.definition.is_none()).count();
    let without_rtti = hierarchy.classes_without_bases();
    let mut limits = Vec::new();
    if undefined > 0 {
        limits.push(format!(
            "There is no debug information for {}, so the file cannot tell whether a destructor \
             is public, nor how much of an object is padding.",
            count(undefined, "class")
        ));
    }
    if without_rtti > 0 {
        limits.push(format!(
            "There is no RTTI or debug information for {}, so the file cannot tell what derives \
             from what, nor which methods are overridden.",
            count(without_rtti, "class")
        ));
    }
    if hierarchy.model.stripped {
        limits.push("The file is stripped: constructors and methods that it does not export are searched for pure virtual calls only.".into());
    }
    limits
}
