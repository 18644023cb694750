//! What callers can depend on in one version of a library.

mod folding;
mod implementors;
mod signature;
mod tables;

pub(super) use signature::Signature;

use super::exports::Exports;
use super::{Totals, rust};
use crate::image::{Architecture, Format};
use crate::model::{Abi, ClassId, Language, MethodId, Name, SlotKind, Subobject};
use crate::names::is_local_class;
use crate::{Image, Model};

/// One image's classes and tables, reduced to what a comparison needs.
pub struct Surface {
    pub(super) format: Format,
    pub(super) architecture: Architecture,
    /// Whether it is a program or a shared library, rather than object files.
    pub(super) is_linked: bool,
    /// The model's classes, under the same ids.
    pub(super) classes: Vec<Class>,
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

pub(super) struct Class {
    pub name: Name,
    pub mangled: Option<Name>,
    /// Whether the library exports it, or hands it out through a function that it exports.
    pub public: bool,
    /// Whether it is exported under a private symbol version, and is to be left out for that.
    pub private: bool,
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
    /// A class without its tables.
    fn new(model: &Model, id: ClassId, exports: &Exports) -> Self {
        let class = model.class(id);
        let definition = tables::definition(class);
        let mut symbols = model.vtables_of(id).filter_map(|table| table.symbol.as_deref());
        let private = symbols.any(|symbol| exports.is_left_out(symbol))
            || exports.is_left_out(&format!("_ZTI{}", class.mangled));
        let subobjects = class.bases.as_ref().and_then(|_| model.subobjects(id));
        Self {
            name: class.name.clone(),
            mangled: Some(class.mangled.clone()).filter(|mangled| !mangled.is_empty()),
            public: !private && (class.exported || class.handed_out && definition.is_some()),
            private,
            imported: class.imported,
            described: definition.is_some(),
            sealed: definition.is_some_and(|definition| definition.is_sealed()),
            subobjects: subobjects.map(|mut all| all.split_off(1)),
            abi: None,
            tables: Vec::new(),
            needs: Vec::new(),
        }
    }

    pub fn is_local(&self) -> bool {
        is_local_class(&self.name, self.mangled.as_deref().unwrap_or_default())
    }

    /// Whether it has a table that is no guess: the implementors of a base may bring their own
    /// vptr.
    pub fn is_polymorphic(&self) -> bool {
        self.tables
            .first()
            .is_some_and(|table| !matches!(table.source, Source::Implementors { .. }))
    }

    /// Whether a symbol is that of a destructor for a whole object, which an abstract class never
    /// is.
    pub fn never_calls(&self, symbol: &str) -> bool {
        (symbol.ends_with("D0Ev") || symbol.ends_with("D1Ev")) && self.is_abstract()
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
    /// Whether the file leaves open where it ends.
    pub end_in_doubt: bool,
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
    pub method: MethodId,
    /// The function in the slot, with its class.
    pub function: Option<Name>,
    /// Its symbol, if callers link to that and have no copy of their own.
    pub needs: Option<Name>,
}

/// A virtual function, as its first declaration and all overrides together show it.
pub(super) struct Method {
    /// The class that brings in the slot, as far as the file shows.
    pub class: ClassId,
    /// Its signature as a symbol gives it.
    pub linked: Option<Signature>,
    /// Its signature as debug information gives it. A PDB spells types its own way.
    pub declared: Option<Signature>,
}

impl std::fmt::Debug for Surface {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Surface").field("totals", &self.totals).finish_non_exhaustive()
    }
}

impl Surface {
    /// Gathers what `model` and the symbols of its `image` tell. What is exported under a private
    /// symbol version, such as `Qt_6_PRIVATE_API`, is left out.
    pub fn of(image: &Image<'_>, model: &Model) -> Self {
        Self::new(image, model, Exports::of(image, |symbol| symbol.private))
    }

    /// Like [`of`](Self::of), with private symbol versions taken as public.
    pub fn with_private_versions(image: &Image<'_>, model: &Model) -> Self {
        Self::new(image, model, Exports::of(image, |_| false))
    }

    /// Object files can hold a compiler's intermediate code in place of tables.
    pub(super) fn is_unreadable(&self) -> bool {
        !self.is_linked && self.incomplete && self.totals == Totals::default()
    }

    fn new(image: &Image<'_>, model: &Model, exports: Exports) -> Self {
        let mut classes: Vec<Class> =
            model.classes().map(|(id, _)| Class::new(model, id, &exports)).collect();
        let methods = tables::fill(&mut classes, image, model, &exports);
        Self {
            format: model.format,
            architecture: model.architecture,
            is_linked: image.is_linked(),
            classes,
            methods,
            described: model.description.has_classes,
            compiler: model.description.compiler.clone(),
            opaque: model.description.opaque.clone(),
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
