//! The graph of a class's base subobjects.

use crate::id_map::IdMap;
use crate::{Access, Class, ClassId, Layout, OffsetLookup, Subobject, SubobjectId, VirtualBase};

/// A layout with its subobjects and `virtual_bases` listed, all at offset 0.
pub(crate) fn unplaced(classes: &[Class], id: ClassId, virtual_bases: &[ClassId]) -> Layout {
    let mut walk = Walk { classes, subobjects: Vec::new(), shared: IdMap::default() };
    walk.add(id, None);
    walk.mark_public(SubobjectId::COMPLETE);
    let virtual_bases = virtual_bases.iter().map(|&class| VirtualBase {
        class,
        subobject: walk.shared[&class],
        offset: 0,
        lookup: OffsetLookup::default(),
        has_vtordisp: false,
    });
    Layout {
        virtual_bases: virtual_bases.collect(),
        subobjects: walk.subobjects,
        ..Layout::default()
    }
}

struct Walk<'a> {
    classes: &'a [Class],
    subobjects: Vec<Subobject>,
    shared: IdMap<ClassId, SubobjectId>,
}

impl Walk<'_> {
    fn add(&mut self, class: ClassId, parent: Option<SubobjectId>) -> SubobjectId {
        let id = SubobjectId(self.subobjects.len());
        self.subobjects.push(Subobject {
            class,
            offset: 0,
            is_virtual: parent.is_none() && id != SubobjectId::COMPLETE,
            is_public: false,
            parent,
            root: parent.map_or(id, |parent| self.subobjects[parent.0].root),
            bases: Vec::new(),
        });
        let bases = self.classes[class].bases.iter().map(|base| {
            if !base.is_virtual {
                self.add(base.class, Some(id))
            } else if let Some(&shared) = self.shared.get(&base.class) {
                shared
            } else {
                let shared = self.add(base.class, None);
                self.shared.insert(base.class, shared);
                shared
            }
        });
        self.subobjects[id.0].bases = bases.collect();
        id
    }

    fn mark_public(&mut self, id: SubobjectId) {
        if !std::mem::replace(&mut self.subobjects[id.0].is_public, true) {
            for (at, base) in self.classes[self.subobjects[id.0].class].bases.iter().enumerate() {
                if base.access == Access::Public {
                    self.mark_public(self.subobjects[id.0].bases[at]);
                }
            }
        }
    }
}

/// Where the subobjects of a base's own layout are in the layout of a derived class.
pub(crate) struct Embedding(Vec<SubobjectId>);

impl Embedding {
    /// `inner` is the layout of the class of `outer`'s subobject `at`.
    pub fn new(inner: &Layout, outer: &Layout, at: SubobjectId) -> Self {
        let mut ids = vec![at; inner.subobjects.len()];
        for (id, subobject) in inner.subobjects.iter().enumerate() {
            for (base, &image) in subobject.bases.iter().zip(&outer.subobject(ids[id]).bases) {
                ids[base.0] = image;
            }
        }
        Self(ids)
    }

    pub fn of(&self, inner: SubobjectId) -> SubobjectId {
        self.0[inner.0]
    }
}

/// Where one of a class's direct bases starts.
pub(crate) fn direct_base_offset(layout: &Layout, index: usize) -> u64 {
    layout.subobject(layout.subobjects[0].bases[index]).offset
}
