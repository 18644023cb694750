//! Debug information's classes, joined to the model's.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Image;
use crate::analysis::declarations::{Class as Definition, Declarations, Key};
use crate::analysis::hierarchy::{Hierarchy, MOST_ANCESTORS, by_name, comparable};
use crate::analysis::names::is_standard_cpp;
use crate::model::ClassId;

pub(super) struct Declared {
    declarations: Declarations,
    /// The model's class for each definition whose name leaves no doubt.
    classes: FxHashMap<Key, ClassId>,
    /// The model's classes that have a definition.
    defined: FxHashSet<ClassId>,
}

impl Declared {
    pub fn read(image: &Image<'_>, hierarchy: &Hierarchy<'_>) -> Self {
        let declarations = Declarations::read(image);
        let by_name = by_name(hierarchy.model);
        let joined = declarations.classes.iter().filter_map(|(key, definition)| {
            Some((key.clone(), (*by_name.get(&comparable(&definition.name))?)?))
        });
        let classes: FxHashMap<_, _> = joined.collect();
        Self { defined: classes.values().copied().collect(), classes, declarations }
    }

    pub fn class(&self, key: &Key) -> Option<ClassId> {
        self.classes.get(key).copied()
    }

    pub fn defines(&self, class: ClassId) -> bool {
        self.defined.contains(&class)
    }

    pub fn definitions(&self) -> impl Iterator<Item = (&Key, &Definition)> {
        self.declarations.classes.iter()
    }

    /// The definitions of classes that the file's authors can change.
    pub fn own_classes(&self) -> impl Iterator<Item = (&Key, &Definition)> {
        self.definitions().filter(|(_, definition)| !is_standard_cpp(&definition.name))
    }

    /// The class and each of its subobjects, with `None` for one that has no definition.
    pub fn subobjects<'d>(&'d self, class: &'d Definition) -> Vec<Option<&'d Definition>> {
        let mut found = vec![Some(class)];
        let mut virtual_bases = FxHashSet::default();
        let mut next = 0;
        while let Some(&subobject) = found.get(next) {
            next += 1;
            let Some(subobject) = subobject else { continue };
            if found.len() > MOST_ANCESTORS {
                found.push(None);
                break;
            }
            let distinct = (subobject.bases.iter())
                .filter(|base| base.offset.is_some() || virtual_bases.insert(&base.key));
            found.extend(distinct.map(|base| self.declarations.classes.get(&base.key)));
            found.extend(subobject.lacks_bases.then_some(None));
        }
        found
    }
}

/// Whether a class with these subobjects is known to have a virtual method.
pub(super) fn is_polymorphic(subobjects: &[Option<&Definition>]) -> bool {
    subobjects.iter().flatten().any(|definition| definition.declares_virtual)
}
