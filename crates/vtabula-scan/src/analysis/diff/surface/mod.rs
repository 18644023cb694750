//! What callers can depend on in one version of a library.

mod folding;
mod hierarchy;
mod implementors;
mod signature;
mod tables;

use rustc_hash::FxHashSet;

pub(super) use hierarchy::Subobject;
pub(super) use signature::Signature;

use super::exports::Exports;
use super::{Totals, rust};
use crate::analysis::declarations::{Declarations, readable_class};
use crate::analysis::names::{is_local_class, is_standard_cpp};
use crate::image::{Architecture, Format};
use crate::model::{Abi, Language, Name, SlotKind};
use crate::{Image, Model};

/// One image's classes and tables, reduced to what a comparison needs.
pub struct Surface {
    pub(super) format: Format,
    pub(super) architecture: Architecture,
    pub(super) classes: Vec<Class>,
    /// The indices of the classes, each after its bases.
    pub(super) order: Vec<usize>,
    /// The virtual functions, which [`Entry::method`] indexes.
    pub(super) methods: Vec<Method>,
    pub(super) exports: Exports,
    /// Whether debug information describes any class.
    pub(super) described: bool,
    pub(super) compiler: Option<String>,
    /// Classes that exported functions mention, and of which the file has nothing but the name.
    pub(super) opaque: Vec<Name>,
    /// Whether it has no symbols but those that it imports and exports.
    pub(super) stripped: bool,
    /// Whether something could not be read.
    pub(super) incomplete: bool,
    pub(super) rust: rust::Tables,
    pub(super) totals: Totals,
}

#[derive(Default)]
pub(super) struct Class {
    pub name: Name,
    pub mangled: Option<Name>,
    /// Whether the library exports it, or hands it out through a function that it exports.
    pub public: bool,
    /// Whether another library defines it.
    pub imported: bool,
    /// Whether debug information has its definition.
    pub described: bool,
    /// Whether callers are known to be unable to derive from it.
    pub sealed: bool,
    /// Every base, direct or not, outermost first; `None` if the file does not tell.
    pub subobjects: Option<Vec<Subobject>>,
    pub abi: Option<Abi>,
    /// One table for each vptr, in the order of the object.
    pub tables: Vec<Table>,
    /// The symbols of its table and RTTI, if callers link to them and have no copy of their own.
    pub needs: Vec<Name>,
}

impl Class {
    pub fn is_local(&self) -> bool {
        is_local_class(&self.name, self.mangled.as_deref().unwrap_or_default())
    }

    /// Whether it has a table that is no guess: the implementors of a base may bring their own vptr.
    pub fn is_polymorphic(&self) -> bool {
        self.tables
            .first()
            .is_some_and(|table| !matches!(table.source, Source::Implementors { .. }))
    }

    pub fn is_abstract(&self) -> bool {
        self.tables
            .iter()
            .flat_map(|table| &table.entries)
            .any(|entry| entry.kind == SlotKind::Pure)
    }
}

#[derive(Clone)]
pub(super) struct Table {
    /// Where its vptr is in the object; `None` inside a virtual base, which callers look up.
    pub offset: Option<i64>,
    /// The base that it is for, unless it is the class's first table.
    pub base: Option<Name>,
    pub source: Source,
    pub entries: Vec<Entry>,
}

/// How a table is known.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Source {
    /// The file holds it.
    Emitted,
    /// Debug information describes it.
    Declared,
    /// It is what the tables of the derived classes have in common, so it may run on into slots
    /// that they added. That is unlikely if they are several, or have no subclasses themselves.
    Implementors { names: Vec<Name>, reliable: bool, exported: bool },
}

#[derive(Clone)]
pub(super) struct Entry {
    pub kind: SlotKind,
    /// The virtual function that the slot is for, whoever overrides it.
    pub method: usize,
    /// The function in the slot, with its class.
    pub function: Option<Name>,
    /// Its symbol, if callers link to that and have no copy of their own.
    pub needs: Option<Name>,
}

/// A virtual function, as its first declaration and all overrides together show it.
pub(super) struct Method {
    /// The class that brings in the slot, as far as the file shows.
    pub class: usize,
    /// Its signature as a symbol gives it.
    pub linked: Option<Signature>,
    /// Its signature as debug information gives it. A PDB spells types its own way.
    pub declared: Option<Signature>,
}

impl Surface {
    /// Gathers what `model` and the debug information of its `image` tell.
    pub fn of(image: &Image<'_>, model: &Model) -> Self {
        let exports = Exports::of(image);
        let mut declarations = Declarations::read(image);
        declarations.classes.retain(|key, class| {
            // No header can name a class that is local to a function.
            !(class.lacks_bases || class.lacks_methods || key.ends_with('\0'))
        });
        let reached = declarations.reached();
        let mut hierarchy = hierarchy::Hierarchy::new(model, &declarations, &reached);
        let methods = tables::fill(&mut hierarchy, image, model, &exports);

        let known: FxHashSet<&Name> =
            model.classes.iter().flat_map(|class| [&class.name, &class.mangled]).collect();
        let mut opaque: Vec<Name> = (reached.iter())
            .filter(|key| !declarations.classes.contains_key(*key) && !known.contains(key))
            .map(readable_class)
            .filter(|name| !is_standard_cpp(name) && !name.starts_with('_'))
            .collect();
        opaque.sort_unstable();

        Self {
            format: model.format,
            architecture: model.architecture,
            order: hierarchy.order,
            classes: hierarchy.classes,
            methods,
            described: !declarations.classes.is_empty() || !reached.is_empty(),
            compiler: declarations.compiler.clone(),
            opaque,
            exports,
            stripped: model.stripped,
            incomplete: !model.problems.is_empty(),
            rust: rust::tables(model),
            totals: totals(model),
        }
    }
}

fn totals(model: &Model) -> Totals {
    let mut totals = Totals::default();
    for table in &model.vtables {
        let (tables, bytes) = match table.language {
            Language::Cpp => (&mut totals.cpp_tables, &mut totals.cpp_bytes),
            Language::Rust => (&mut totals.rust_tables, &mut totals.rust_bytes),
        };
        *tables += 1;
        *bytes += table.bytes;
    }
    totals
}
