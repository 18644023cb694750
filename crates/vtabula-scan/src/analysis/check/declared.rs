//! Debug information's classes, joined to the model's.

use rustc_hash::{FxHashMap, FxHashSet};

use super::hierarchy::{Hierarchy, MOST_ANCESTORS, comparable};
use crate::Image;
use crate::analysis::declarations::{DeclarationId, Declarations, Definition};
use crate::analysis::names::is_standard_cpp;
use crate::model::ClassId;

pub(super) struct Declared {
    pub declarations: Declarations,
    /// The model's class for each declaration whose name leaves no doubt.
    classes: FxHashMap<DeclarationId, ClassId>,
    /// The model's classes that have a definition.
    defined: FxHashSet<ClassId>,
}

impl Declared {
    pub fn read(image: &Image<'_>, hierarchy: &Hierarchy<'_>) -> Self {
        let declarations = Declarations::read(image);
        let by_name = hierarchy.by_name();
        let class_of =
            |id: DeclarationId| *by_name.get(&comparable(&declarations.classes[id].name))?;
        let classes: FxHashMap<_, _> =
            declarations.definitions().filter_map(|(id, _)| Some((id, class_of(id)?))).collect();
        Self { defined: classes.values().copied().collect(), classes, declarations }
    }

    pub fn name(&self, id: DeclarationId) -> &str {
        &self.declarations.classes[id].name
    }

    pub fn class(&self, id: DeclarationId) -> Option<ClassId> {
        self.classes.get(&id).copied()
    }

    pub fn defines(&self, class: ClassId) -> bool {
        self.defined.contains(&class)
    }

    /// The definitions of classes that the file's authors can change.
    pub fn own_classes(&self) -> impl Iterator<Item = (DeclarationId, &Definition)> {
        self.declarations.definitions().filter(|(id, _)| !is_standard_cpp(self.name(*id)))
    }

    /// The class and each of its subobjects, with `None` for one that has no definition.
    pub fn subobjects(&self, id: DeclarationId) -> Vec<Option<&Definition>> {
        let mut found = vec![self.declarations.definition(id)];
        let mut virtual_bases = FxHashSet::default();
        let mut next = 0;
        while let Some(&subobject) = found.get(next) {
            if found.len() > MOST_ANCESTORS {
                found.push(None);
                break;
            }
            let bases = subobject.iter().flat_map(|definition| &definition.bases);
            let distinct =
                bases.filter(|base| !base.is_virtual || virtual_bases.insert(base.class));
            found.extend(distinct.map(|base| self.declarations.definition(base.class?)));
            next += 1;
        }
        found
    }
}

/// Whether a class with these subobjects is known to have a virtual method.
pub(super) fn is_polymorphic(subobjects: &[Option<&Definition>]) -> bool {
    subobjects.iter().flatten().any(|definition| definition.declares_virtual)
}
