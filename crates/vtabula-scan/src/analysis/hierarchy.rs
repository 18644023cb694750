//! The model's C++ classes, seen from base to subclass.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Model;
use crate::analysis::names::is_standard_cpp;
use crate::demangle::split_method;
use crate::model::{AddressPoint, Class, ClassId, Slot, SlotKind};

/// The most ancestors of one class that are followed, so that the work stays linear.
pub(super) const MOST_ANCESTORS: usize = 1024;

/// The slots that one class's tables hold for one of its bases.
#[derive(Clone, Copy)]
pub(super) struct View<'m> {
    pub class: ClassId,
    /// The base's slots come first; those of classes that share its vptr follow.
    pub slots: &'m [Slot],
}

pub(super) struct Hierarchy<'m> {
    pub model: &'m Model,
    descendants: Vec<Vec<ClassId>>,
    /// For each class, the views that its descendants have of it.
    views: Vec<Vec<View<'m>>>,
    is_abstract: Vec<bool>,
    /// Classes that somewhere share their place with a polymorphic one, and so hold nothing.
    empty: FxHashSet<ClassId>,
}

impl<'m> Hierarchy<'m> {
    pub fn new(model: &'m Model) -> Self {
        let has_pure_slot = |id| {
            model
                .vtables_of(id)
                .flat_map(|table| &table.slots)
                .any(|slot| slot.kind == SlotKind::Pure)
        };
        let mut hierarchy = Self {
            model,
            descendants: vec![Vec::new(); model.classes.len()],
            views: vec![Vec::new(); model.classes.len()],
            is_abstract: model.classes().map(|(id, _)| has_pure_slot(id)).collect(),
            empty: FxHashSet::default(),
        };
        for (class, _) in model.classes() {
            let (with_table, without): (Vec<_>, Vec<_>) =
                hierarchy.bases_at_start(class).partition(|&base| hierarchy.has_table(base));
            hierarchy.empty.extend(without.into_iter().filter(|_| !with_table.is_empty()));
        }
        for (class, _) in model.classes() {
            let ancestors = hierarchy.ancestors(class);
            for ancestor in &ancestors {
                hierarchy.descendants[ancestor.0].push(class);
            }
            for table in model.vtables_of(class) {
                for point in &table.address_points {
                    let owner = hierarchy.owner(class, &ancestors, point);
                    let sharers = std::iter::successors(owner, |&id| hierarchy.primary_base(id));
                    let sharers: Vec<ClassId> =
                        sharers.filter(|&id| id != class).take(MOST_ANCESTORS).collect();
                    for base in sharers {
                        hierarchy.views[base.0].push(View { class, slots: table.slots_at(point) });
                    }
                }
            }
        }
        hierarchy
    }

    /// The class that one of the vptrs of `class` is for: itself, or one of its `ancestors`.
    pub fn owner(
        &self,
        class: ClassId,
        ancestors: &[ClassId],
        point: &AddressPoint,
    ) -> Option<ClassId> {
        match point.object_offset {
            Some(0) => Some(class),
            _ => ancestors.iter().copied().find(|&id| point.base.as_deref() == Some(self.name(id))),
        }
    }

    /// The classes that this file defines and its authors can change.
    pub fn own_classes(&self) -> impl Iterator<Item = (ClassId, &'m Class)> + use<'m> {
        self.model.classes().filter(|(_, class)| !class.imported && !is_standard_cpp(&class.name))
    }

    pub fn name(&self, class: ClassId) -> &'m str {
        &self.model.class(class).name
    }

    /// Nearest first.
    pub fn ancestors(&self, class: ClassId) -> Vec<ClassId> {
        let (mut found, mut seen) = (vec![class], FxHashSet::default());
        let mut next = 0;
        while next < found.len() && found.len() <= MOST_ANCESTORS {
            let bases = self.model.class(found[next]).bases.iter().flatten();
            found.extend(bases.map(|base| base.class).filter(|&base| seen.insert(base)));
            next += 1;
        }
        found.split_off(1)
    }

    /// In order of their ids.
    pub fn descendants(&self, class: ClassId) -> &[ClassId] {
        &self.descendants[class.0]
    }

    pub fn views(&self, class: ClassId) -> &[View<'m>] {
        &self.views[class.0]
    }

    /// Whether every descendant with a table is known to have a view of the class.
    pub fn has_all_views(&self, class: ClassId) -> bool {
        let viewers: FxHashSet<ClassId> = self.views(class).iter().map(|view| view.class).collect();
        self.descendants(class).iter().all(|id| viewers.contains(id) || !self.has_table(*id))
    }

    pub fn has_table(&self, class: ClassId) -> bool {
        !self.model.class(class).vtables.is_empty()
    }

    /// Whether one of its own tables has a pure slot.
    pub fn is_abstract(&self, class: ClassId) -> bool {
        self.is_abstract[class.0]
    }

    pub fn is_concrete(&self, class: ClassId) -> bool {
        self.has_table(class) && !self.is_abstract(class)
    }

    /// Whether the class or an ancestor has a table, or a subclass's table holds one of its methods.
    pub fn is_polymorphic(&self, class: ClassId) -> bool {
        let mut slots = self.views(class).iter().flat_map(|view| view.slots);
        self.has_table(class)
            || self.ancestors(class).into_iter().any(|base| self.has_table(base))
            || slots.any(|slot| self.declares(class, slot))
    }

    /// A base without a table is an interface whose table was optimized away, or an empty mixin. RTTI
    /// describes both alike, but some signs rule out the first.
    pub fn may_be_polymorphic(&self, class: ClassId) -> bool {
        let views = self.views(class);
        let arguments = self.name(class).split_once('<').map_or("", |(_, arguments)| arguments);
        let names_subclass = views.iter().any(|view| arguments.contains(self.name(view.class)));
        // An interface has a first slot, which is for the same function in every subclass.
        let mut firsts = views.iter().filter_map(|view| function_of(view.slots.first()?));
        let agree = firsts.next().is_none_or(|first| firsts.all(|other| other == first));
        self.is_polymorphic(class)
            || !views.is_empty() && !names_subclass && agree && self.has_all_views(class)
    }

    /// The address that the vptr at the start of the class's objects holds, and the slots there.
    pub fn primary_table(&self, class: ClassId) -> Option<(u64, &'m [Slot])> {
        self.model.vtables_of(class).find_map(|table| {
            let point = table.address_points.iter().find(|point| point.object_offset == Some(0))?;
            Some((table.location + point.offset, table.slots_at(point)))
        })
    }

    /// The base that shares the class's vptr, if the file tells which one that is.
    pub fn primary_base(&self, class: ClassId) -> Option<ClassId> {
        let mut candidates = self.bases_at_start(class).filter(|base| !self.empty.contains(base));
        candidates.next().filter(|_| candidates.next().is_none())
    }

    fn bases_at_start(&self, class: ClassId) -> impl Iterator<Item = ClassId> + use<'m> {
        let bases = self.model.class(class).bases.iter().flatten();
        bases.filter(|base| base.offset == Some(0)).map(|base| base.class)
    }

    /// Whether the function in a slot is a method of `class` by its name.
    pub fn declares(&self, class: ClassId, slot: &Slot) -> bool {
        let scope = slot.name.as_deref().and_then(split_method);
        scope.is_some_and(|(scope, _)| scope == self.name(class))
    }

    /// For a class whose bases are not known, the ancestors whose methods it inherits, slot by slot.
    pub fn lenders(&self, class: ClassId) -> impl Iterator<Item = &'m str> + use<'m> {
        let (name, is_unknown) = (self.name(class), self.model.class(class).bases.is_none());
        let tables = self.model.vtables_of(class).filter(move |_| is_unknown);
        (tables.flat_map(|table| &table.slots))
            .filter(|slot| slot.kind == SlotKind::Method && slot.shared.is_none())
            .filter_map(|slot| Some(split_method(slot.name.as_deref()?)?.0))
            .filter(move |&scope| scope != name)
    }

    /// How many classes have a table, and neither RTTI nor debug information to give their bases.
    pub fn classes_without_bases(&self) -> usize {
        self.own_classes()
            .filter(|(id, class)| self.has_table(*id) && class.bases.is_none())
            .count()
    }

    /// The views of `class` whose slot at `index` holds another function than `slot` does.
    pub fn overriders(
        &self,
        class: ClassId,
        index: usize,
        slot: &'m Slot,
    ) -> impl Iterator<Item = View<'m>> {
        let differs = move |view: &View<'_>| {
            view.slots.get(index).is_none_or(|other| !same_function(slot, other))
        };
        self.views(class).iter().copied().filter(differs)
    }
}

/// The classes whose names no other has, by their [`comparable`] names.
pub(super) fn by_name(model: &Model) -> FxHashMap<String, Option<ClassId>> {
    let mut ids = FxHashMap::default();
    for (id, class) in model.classes() {
        ids.entry(comparable(&class.name)).and_modify(|id| *id = None).or_insert(Some(id));
    }
    ids
}

/// The virtual function that a slot is for, whoever overrides it, if its name leaves no doubt.
fn function_of(slot: &Slot) -> Option<&str> {
    match slot.kind {
        kind if kind.is_destructor() => Some("~"),
        SlotKind::Method if slot.shared.is_none() => Some(split_method(slot.name.as_deref()?)?.1),
        _ => None,
    }
}

pub(super) fn same_function(a: &Slot, b: &Slot) -> bool {
    a.kind == b.kind && a.target == b.target && (a.target.is_some() || a.symbol == b.symbol)
}

/// A class's name without what demanglers and debug information spell differently.
pub(super) fn comparable(name: &str) -> String {
    name.replace("class ", "").replace("struct ", "").replace(' ', "")
}
