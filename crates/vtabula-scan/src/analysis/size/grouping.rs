//! The three ways to group tables.

use super::graph::Role;
use crate::Model;
use crate::analysis::names::namespace;
use crate::model::{ClassId, Language};

/// The group of types that are in no crate or namespace.
const GLOBAL: &str = "(global)";

/// What identifies a group.
pub(super) type Key<'m> = (Language, Option<&'m str>);

#[derive(Clone, Copy)]
pub(super) enum Grouping {
    Type,
    Interface,
    Namespace,
}

pub(super) struct Grouper<'m> {
    model: &'m Model,
    /// For each class, the base at the top of its hierarchy.
    roots: Vec<ClassId>,
}

impl<'m> Grouper<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, roots: roots(model) }
    }

    /// The group of a table, VTT or RTTI record.
    pub fn key(&self, grouping: Grouping, role: Role) -> Option<Key<'m>> {
        let model = self.model;
        let root = |class: ClassId| &*model.class(self.roots[class.0]).name;
        let (language, type_name, interface) = match role {
            Role::Code | Role::Data => return None,
            Role::Rtti(class) => {
                (Language::Cpp, Some(&*model.class(class).name), Some(root(class)))
            }
            Role::Vtt(index) => match model.vtts[index].entries.iter().flatten().next() {
                Some(entry) => return self.key(grouping, Role::Table(entry.vtable)),
                None => (Language::Cpp, model.vtts[index].type_name.as_deref(), None),
            },
            Role::Table(index) => {
                let table = &model.vtables[index];
                let interface = table.class.map(root).or(table.interface.as_deref());
                (table.language, table.type_name.as_deref(), interface)
            }
        };
        let name = match grouping {
            Grouping::Type => type_name,
            Grouping::Interface => interface,
            Grouping::Namespace => type_name.map(|name| namespace(name).unwrap_or(GLOBAL)),
        };
        Some((language, name))
    }
}

/// Follows first bases upwards. A base that is known to be polymorphic is preferred, so that a
/// mixin such as `noncopyable` does not gather unrelated hierarchies.
fn roots(model: &Model) -> Vec<ClassId> {
    let parent = |class: ClassId| {
        let bases = model.class(class).bases.as_deref()?;
        let has_table = |id| model.class(id).imported || !model.class(id).vtables.is_empty();
        let mut bases = bases.iter().map(|base| base.class);
        bases.clone().find(|&base| has_table(base)).or_else(|| bases.next())
    };
    let mut roots: Vec<Option<ClassId>> = vec![None; model.classes.len()];
    for (class, _) in model.classes() {
        let mut chain = vec![class];
        let mut top = class;
        while roots[top.0].is_none()
            && let Some(base) = parent(top)
        {
            chain.push(base);
            top = base;
        }
        let root = roots[top.0].unwrap_or(top);
        for link in chain {
            roots[link.0] = Some(root);
        }
    }
    roots.into_iter().flatten().collect()
}
