//! Classes under their bases and Rust types under their traits, as one graph.

use std::collections::HashMap;

use serde::Serialize;
use vtabula_scan::Model;
use vtabula_scan::model::{ClassId, Language, Name, VtableId};

/// A graph without cycles.
pub struct Hierarchy {
    /// The classes that are in use, then the Rust traits and types.
    pub nodes: Vec<Node>,
}

pub struct Node {
    /// `None` gathers a trait's unnamed implementors, or stands for every unnamed trait.
    pub name: Option<Name>,
    pub kind: Kind,
    pub class: Option<ClassId>,
    /// A trait has none: they belong to its implementors.
    pub vtables: Vec<VtableId>,
    pub parents: Vec<Edge>,
    /// In order of name.
    pub children: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Class,
    /// A class with a pure virtual function.
    AbstractClass,
    /// A class that another binary defines.
    ImportedClass,
    Trait,
    /// A Rust type.
    Type,
}

/// One end of "derives from" or "implements".
#[derive(Clone, Copy)]
pub struct Edge {
    pub node: usize,
    pub is_virtual: bool,
    pub is_public: bool,
}

impl Node {
    fn new(name: Option<Name>, kind: Kind) -> Self {
        Self {
            name,
            kind,
            class: None,
            vtables: Vec::new(),
            parents: Vec::new(),
            children: Vec::new(),
        }
    }

    pub fn language(&self) -> Language {
        if matches!(self.kind, Kind::Trait | Kind::Type) { Language::Rust } else { Language::Cpp }
    }

    /// The name, or words that say it is not known.
    pub fn label(&self) -> &str {
        let unknown = if self.kind == Kind::Trait { "(unknown traits)" } else { "(unknown types)" };
        self.name.as_deref().unwrap_or(unknown)
    }
}

impl Hierarchy {
    pub fn of(model: &Model) -> Self {
        let mut hierarchy = Self { nodes: Vec::new() };
        let classes = hierarchy.add_classes(model);
        hierarchy.add_tables(model, &classes);
        for child in hierarchy.by_name() {
            for edge in hierarchy.nodes[child].parents.clone() {
                hierarchy.nodes[edge.node].children.push(Edge { node: child, ..edge });
            }
        }
        hierarchy
    }

    /// Every node, in order of name, the unnamed last.
    pub fn by_name(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.nodes.len()).collect();
        order.sort_by_key(|&index| (self.nodes[index].name.is_none(), &self.nodes[index].name));
        order
    }

    /// For each node, whether it is one of `chosen`, or above or below one.
    pub fn relatives(&self, chosen: &[usize]) -> Vec<bool> {
        let above = self.reach(chosen, |node| &node.parents);
        let below = self.reach(chosen, |node| &node.children);
        above.into_iter().zip(below).map(|(above, below)| above || below).collect()
    }

    fn reach(&self, start: &[usize], edges: fn(&Node) -> &Vec<Edge>) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        let mut pending = start.to_vec();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                pending.extend(edges(&self.nodes[index]).iter().map(|edge| edge.node));
            }
        }
        reached
    }

    /// Returns the node of each class.
    fn add_classes(&mut self, model: &Model) -> HashMap<ClassId, usize> {
        let mut nodes = HashMap::new();
        for (id, class) in model.classes().filter(|(_, class)| class.in_use) {
            nodes.insert(id, self.nodes.len());
            let kind = if class.imported {
                Kind::ImportedClass
            } else if class.is_abstract {
                Kind::AbstractClass
            } else {
                Kind::Class
            };
            let parents = class.bases.iter().flatten().map(|base| Edge {
                node: nodes[&base.class],
                is_virtual: base.is_virtual,
                is_public: base.is_public,
            });
            let node = Node::new(Some(class.name.clone()), kind);
            self.nodes.push(Node { class: Some(id), parents: parents.collect(), ..node });
        }
        nodes
    }

    fn add_tables(&mut self, model: &Model, classes: &HashMap<ClassId, usize>) {
        let mut traits = HashMap::new();
        let mut types = HashMap::new();
        for (index, table) in (0..).map(VtableId).zip(&model.vtables) {
            if table.language == Language::Cpp {
                let unknown = || self.add(table.type_name.as_ref(), Kind::Class);
                let owner = table.class.map_or_else(unknown, |class| classes[&class]);
                self.nodes[owner].vtables.push(index);
                continue;
            }
            for (type_name, interface) in table.identities() {
                let parent =
                    *traits.entry(interface).or_insert_with(|| self.add(interface, Kind::Trait));
                // Unnamed types are told apart by their trait.
                let owner = *types
                    .entry(type_name.ok_or(parent))
                    .or_insert_with(|| self.add(type_name, Kind::Type));
                let Node { parents, vtables, .. } = &mut self.nodes[owner];
                if parents.iter().all(|edge| edge.node != parent) {
                    parents.push(Edge { node: parent, is_virtual: false, is_public: true });
                }
                if vtables.last() != Some(&index) {
                    vtables.push(index);
                }
            }
        }
    }

    fn add(&mut self, name: Option<&Name>, kind: Kind) -> usize {
        self.nodes.push(Node::new(name.cloned(), kind));
        self.nodes.len() - 1
    }
}
