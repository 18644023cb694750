//! The bases of classes that were compiled without RTTI.

use petgraph::algo::toposort;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::declarations::{Declarations, Key, readable_class};
use super::hierarchy::{by_name, comparable};
use crate::model::{Base, Class, ClassId};
use crate::{Image, Model};

/// Gives the classes that have no RTTI the bases that debug information declares, and adds those
/// bases to the model. If there is such a class, this reads every type in the debug information.
pub fn with_declared_bases(image: &Image<'_>, model: Model) -> Model {
    let lacks_bases = |class: &Class| class.bases.is_none() && !class.imported;
    if !model.classes.iter().any(lacks_bases) {
        return model;
    }
    let definitions = Declarations::read(image).classes;
    let named = by_name(&model);
    let mut pending: Vec<(&Key, ClassId)> = (definitions.iter())
        .filter_map(|(key, definition)| Some((key, (*named.get(&comparable(&definition.name))?)?)))
        .collect();
    let mut ids: FxHashMap<&Key, ClassId> = pending.iter().copied().collect();

    let mut classes = model.classes.clone();
    while let Some((key, id)) = pending.pop() {
        let definition = definitions.get(key).filter(|definition| !definition.lacks_bases);
        let Some(definition) = definition.filter(|_| lacks_bases(&classes[id.0])) else { continue };
        let bases = definition.bases.iter().map(|base| {
            let class = *ids.entry(&base.key).or_insert_with(|| {
                let defined = definitions.get(&base.key);
                let name = defined.map_or_else(|| readable_class(&base.key), |it| it.name.clone());
                named.get(&comparable(&name)).copied().flatten().unwrap_or_else(|| {
                    pending.push((&base.key, ClassId(classes.len())));
                    classes.push(Class {
                        name,
                        // Only a PDB's keys are mangled.
                        mangled: if base.key.starts_with(".?A") { &base.key } else { "" }.into(),
                        bases: None,
                        rtti: None,
                        imported: defined.is_none(),
                        // A base is as visible as the class that derives from it.
                        exported: classes[id.0].exported,
                        vtables: Vec::new(),
                    });
                    ClassId(classes.len() - 1)
                })
            });
            let is_virtual = base.offset.is_none();
            Base { class, offset: base.offset, is_virtual, is_public: base.public }
        });
        let bases = bases.collect();
        classes[id.0].bases = Some(bases);
    }

    let edges = (0..).zip(&classes).flat_map(|(id, class): (u32, _)| {
        class.bases.iter().flatten().map(move |base| (id, base.class.0 as u32))
    });
    // Damaged debug information can make a class its own ancestor, and then tells nothing.
    let is_acyclic = toposort(&DiGraph::<(), ()>::from_edges(edges), None).is_ok();
    if is_acyclic { Model { classes, ..model } } else { model }
}
