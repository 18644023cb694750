//! The three ways to group tables.

use std::borrow::Cow;

use serde::Serialize;

use super::graph::Contents;
use crate::Model;
use crate::analysis::hierarchy::Hierarchy;
use crate::model::{ClassId, Language, Name, SlotKind, Vtable};
use crate::names::{is_local_class, namespace};

/// The group of types that are in no crate or namespace.
const GLOBAL: &str = "(global)";

/// What identifies a group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key<'m> {
    pub language: Language,
    pub name: Option<Cow<'m, str>>,
    /// The class that it is named for, if others may have that name too.
    local_class: Option<ClassId>,
}

/// A name, with its class if the file has that.
type Named<'m> = (&'m str, Option<ClassId>);

/// A way to group tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Grouping {
    /// By concrete type or class.
    Type,
    /// By trait or root base class.
    Interface,
    /// By crate or outermost namespace.
    Namespace,
}

impl Grouping {
    /// What one group stands for: `trait or base`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Type => "type",
            Self::Interface => "trait or base",
            Self::Namespace => "crate or namespace",
        }
    }
}

pub(super) struct Grouper<'m> {
    model: &'m Model,
    /// For each class, the base at the top of its hierarchy.
    roots: Vec<Named<'m>>,
    /// How many classes are placed by the methods that they inherit alone.
    pub classes_without_bases: usize,
}

impl<'m> Grouper<'m> {
    pub fn new(model: &'m Model) -> Self {
        let hierarchy = Hierarchy::new(model);
        let classes_without_bases = hierarchy.classes_without_bases();
        Self { model, roots: roots(&hierarchy), classes_without_bases }
    }

    /// The group of a table, VTT or RTTI record.
    pub fn key(&self, grouping: Grouping, contents: Contents) -> Option<Key<'m>> {
        let model = self.model;
        let plain = |name: &'m Option<Name>| Some((name.as_deref()?, None));
        let root = |class: ClassId| self.roots[class];
        let (language, type_name, interface) = match contents {
            Contents::Code | Contents::Data => return None,
            Contents::Rtti(class) => {
                (Language::Cpp, Some((&*model.class(class).name, Some(class))), Some(root(class)))
            }
            Contents::Vtt(index) => match model.vtts[index].entries.iter().flatten().next() {
                Some(entry) => return self.key(grouping, Contents::Table(entry.vtable)),
                None => (Language::Cpp, plain(&model.vtts[index].type_name), None),
            },
            Contents::Table(index) => {
                let table = &model.vtables[index];
                if let (Grouping::Type, None) = (grouping, &table.type_name) {
                    let name = telling_method(table).map(|name| format!("(unnamed, with {name})"));
                    let name = name.map(Cow::Owned);
                    return Some(Key { language: table.language, name, local_class: None });
                }
                let interface = table.class.map(root).or(plain(&table.interface));
                (
                    table.language,
                    table.type_name.as_deref().map(|name| (name, table.class)),
                    interface,
                )
            }
        };
        let name = match grouping {
            Grouping::Type => type_name,
            Grouping::Interface => interface,
            Grouping::Namespace => {
                type_name.map(|(name, _)| (namespace(name).unwrap_or(GLOBAL), None))
            }
        };
        let is_local =
            |&id: &ClassId| is_local_class(&model.class(id).name, &model.class(id).mangled);
        let local_class = name.and_then(|(_, class)| class).filter(is_local);
        Some(Key { language, name: name.map(|(name, _)| name.into()), local_class })
    }
}

/// The method that says most of a table's type. Every closure has the same first one.
fn telling_method(table: &Vtable) -> Option<&str> {
    let methods = table.slots.iter().filter(|slot| slot.kind == SlotKind::Method);
    let names = methods.filter_map(|slot| slot.name.as_deref());
    names.min_by_key(|name| name.starts_with("core::ops::function::FnOnce::call_once"))
}

/// Follows the first polymorphic base upwards, so that a mixin such as `noncopyable` does not
/// gather unrelated hierarchies. Where the bases are not known, it follows the first inherited
/// method.
fn roots<'m>(hierarchy: &Hierarchy<'m>) -> Vec<Named<'m>> {
    let model = hierarchy.model;
    let can_be_root = can_be_root(hierarchy);
    let mut roots: Vec<Option<Named<'m>>> = vec![None; model.classes.len()];
    for (start, _) in model.classes() {
        let mut chain = Vec::new();
        let mut root = ("", None);
        let mut next = Some(start);
        while let Some(class) = next {
            if let Some(known) = roots[class] {
                root = known;
                break;
            }
            let ancestor = hierarchy.inherited_from(class).next();
            root = match ancestor {
                Some(name) => (name, None),
                None => (hierarchy.name(class), Some(class)),
            };
            // Set at once, so that names which lead in a circle end the walk.
            roots[class] = Some(root);
            chain.push(class);
            let mut bases = model.class(class).known_bases().iter().map(|base| base.class);
            next = bases.find(|&base| can_be_root[base]).or_else(|| hierarchy.named(ancestor?));
        }
        for class in chain {
            roots[class] = Some(root);
        }
    }
    roots.into_iter().flatten().collect()
}

/// For each class, whether its subclasses may be grouped under it.
fn can_be_root(hierarchy: &Hierarchy<'_>) -> Vec<bool> {
    let model = hierarchy.model;
    let mut subclasses = vec![0_usize; model.classes.len()];
    for base in model.classes.iter().flat_map(|class| class.known_bases()) {
        subclasses[base.class] += 1;
    }
    // A base that may be an empty mixin is accepted only if it gathers several subclasses.
    let is_polymorphic = |id: ClassId| match subclasses[id] {
        0 | 1 => hierarchy.is_polymorphic(id),
        _ => hierarchy.may_be_polymorphic(id),
    };
    model.classes().map(|(id, class)| class.imported || is_polymorphic(id)).collect()
}
