//! A header's classes as the layout engine's model.

use std::path::Path;

use vtabula_abi::{Class, ClassId, Layout, Target};

use super::layout::Model;
use super::path::is_type_like;
use super::source::{Source, target_of};
use super::syntax::{declarations, is_named_class, type_probe};
use crate::clang::{Cursor, Kind, Shape};
use crate::{Error, Place};

/// The classes of a header, with every class that they derive from or hold.
///
/// The three long vectors run in parallel, and a [`ClassId`] indexes each.
#[derive(Debug)]
#[non_exhaustive]
pub struct Classes {
    /// What the header was read for.
    pub target: Target,
    /// The layout engine's input.
    pub classes: Vec<Class>,
    /// What the source says about each class beyond that.
    pub details: Vec<Details>,
    /// Each class's layout, or why it has none. Sizes and offsets are checked against clang's.
    pub layouts: Vec<Result<Layout, String>>,
    /// The named classes that the header itself defines, in order of definition.
    pub own: Vec<ClassId>,
    /// For each name given to [`read_named_classes`], the class that C++ takes it for, if any.
    pub named: Vec<Option<ClassId>>,
}

/// What a reader of a layout wants to know about a class's source.
#[derive(Debug)]
#[non_exhaustive]
pub struct Details {
    /// Where it is defined.
    pub place: Option<Place>,
    /// The type of each of [`Class::fields`], as written.
    pub field_types: Vec<String>,
}

/// Reads `header` as C++17, whatever its extension. `clang_arguments` can change the version.
///
/// `target` is a triple; without one, the header is read for this machine.
///
/// # Errors
/// If libclang is missing, the target is unknown, or the header does not compile.
pub fn read_classes(
    header: &Path,
    target: Option<&str>,
    clang_arguments: &[String],
) -> Result<Classes, Error> {
    read_named_classes(header, target, clang_arguments, &[])
}

/// As [`read_classes`], and also reads the classes that `names` stand for.
///
/// Each may be a typedef, a template instance or a class of an included header. A name without its
/// namespaces adds the classes of that name to [`Classes::classes`], unless one is there already.
///
/// # Errors
/// As for [`read_classes`]. A name that matches nothing is no error.
pub fn read_named_classes(
    header: &Path,
    target: Option<&str>,
    clang_arguments: &[String],
    names: &[String],
) -> Result<Classes, Error> {
    let probes = names.iter().enumerate().filter(|(_, name)| is_type_like(name));
    let probes: String = probes.map(|(index, name)| type_probe(index, name)).collect();
    let unit =
        Source::new(&[header.to_owned()], target, clang_arguments)?.parse_headers(&probes)?;
    let file = unit.includes().into_iter().rfind(|&(_, depth)| depth == 1).map(|(file, _)| file);
    let mut model = Model::new(target_of(&unit)?, unit.root());
    let mut own = Vec::new();
    let everything = declarations(unit.root());
    for &declaration in &everything {
        if is_named_class(declaration) && declaration.place().map(|place| place.file) == file {
            own.push(model.add(declaration.ty()));
        }
    }
    let named = names.iter().enumerate();
    let named =
        named.map(|(index, name)| add_named(&mut model, &everything, index, name)).collect();
    let details = model.sources.iter().map(|source| Details {
        place: source.definition.place(),
        field_types: source.fields.iter().map(|field| field.spell(field.ty())).collect(),
    });
    let details = details.collect();
    let layouts = model.lay_out().into_iter();
    let layouts = layouts.map(|layout| layout.map_err(|fault| fault.to_string())).collect();
    Ok(Classes { target: model.target, classes: model.classes, details, layouts, own, named })
}

/// Adds the class that the probe `index` found, or else those that `name` may be short for.
fn add_named<'u>(
    model: &mut Model<'u>,
    everything: &[Cursor<'u>],
    index: usize,
    name: &str,
) -> Option<ClassId> {
    let probe = format!("vtabula_type_{index}");
    let alias = everything.iter().rfind(|one| one.kind() == Kind::Typedef && one.name() == probe);
    if let Some(class) = alias.map(|alias| alias.aliased())
        && class.shape() == Shape::Record
        && class.size().is_some()
    {
        return Some(model.add(class));
    }
    let short = name.rsplit("::").next().unwrap_or(name);
    if model.sources.iter().all(|source| source.definition.name() != short) {
        for class in everything.iter().filter(|&&one| is_named_class(one) && one.name() == short) {
            model.add(class.ty());
        }
    }
    None
}
