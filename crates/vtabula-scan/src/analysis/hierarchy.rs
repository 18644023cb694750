//! The C++ classes that are in use, seen from base to subclass.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Model;
use crate::graph::MOST_BASES;
use crate::model::{Address, Class, ClassId, Slot, SlotKind};
use crate::names::{class_of, is_standard_cpp, split_method};

/// The slots that one class's tables hold for one of its bases.
#[derive(Clone, Copy)]
pub(super) struct BaseView<'m> {
    pub class: ClassId,
    /// The base's slots come first; those of classes that share its vptr follow.
    pub slots: &'m [Slot],
}

pub(super) struct Hierarchy<'m> {
    pub model: &'m Model,
    descendants: Vec<Vec<ClassId>>,
    /// For each class, the views that its descendants have of it.
    views: Vec<Vec<BaseView<'m>>>,
    /// `None` for a name that several classes have.
    by_name: FxHashMap<&'m str, Option<ClassId>>,
}

impl<'m> Hierarchy<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut hierarchy = Self {
            model,
            descendants: vec![Vec::new(); model.classes.len()],
            views: vec![Vec::new(); model.classes.len()],
            by_name: FxHashMap::default(),
        };
        for (class, Class { name, .. }) in model.classes().filter(|(_, class)| class.in_use) {
            hierarchy.by_name.entry(name).and_modify(|id| *id = None).or_insert(Some(class));
            for ancestor in model.ancestors(class) {
                hierarchy.descendants[ancestor].push(class);
            }
            for table in model.vtables_of(class) {
                for point in &table.address_points {
                    for base in vptr_sharers(model, point.class).filter(|&id| id != class) {
                        hierarchy.views[base]
                            .push(BaseView { class, slots: table.slots_at(point) });
                    }
                }
            }
        }
        hierarchy
    }

    /// The one class with this name.
    pub fn named(&self, name: &str) -> Option<ClassId> {
        *self.by_name.get(name)?
    }

    /// The classes that this file defines and its authors can change.
    pub fn own_classes(&self) -> impl Iterator<Item = (ClassId, &'m Class)> + use<'m> {
        let classes = self.model.classes().filter(|(_, class)| class.in_use);
        classes.filter(|(_, class)| !class.imported && !is_standard_cpp(&class.name))
    }

    pub fn name(&self, class: ClassId) -> &'m str {
        &self.model.class(class).name
    }

    /// In order of their ids.
    pub fn descendants(&self, class: ClassId) -> &[ClassId] {
        &self.descendants[class]
    }

    /// The class, and then the bases that have their vptr at its start in every subclass.
    pub fn vptr_sharers(&self, class: ClassId) -> impl Iterator<Item = ClassId> + use<'m> {
        vptr_sharers(self.model, Some(class))
    }

    pub fn views(&self, class: ClassId) -> &[BaseView<'m>] {
        &self.views[class]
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
        self.model.class(class).is_abstract
    }

    pub fn is_concrete(&self, class: ClassId) -> bool {
        self.has_table(class) && !self.is_abstract(class)
    }

    /// Whether the class is known to have a vptr, if only because a subclass's table holds one of
    /// its methods.
    pub fn is_polymorphic(&self, class: ClassId) -> bool {
        let mut slots = self.views(class).iter().flat_map(|view| view.slots);
        (self.model.class(class).has_vptr)
            .unwrap_or_else(|| slots.any(|slot| self.declares(class, slot)))
    }

    /// A base without a table is an interface whose table was optimized away, or an empty mixin.
    /// RTTI describes both alike, but some signs rule out the first.
    pub fn may_be_polymorphic(&self, class: ClassId) -> bool {
        if let Some(has_vptr) = self.model.class(class).has_vptr {
            return has_vptr;
        }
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
    pub fn primary_table(&self, class: ClassId) -> Option<(Address, &'m [Slot])> {
        let (table, point) = self.model.primary_table(class)?;
        Some((table.location_of(point.offset), table.slots_at(point)))
    }

    /// Whether the function in a slot is a method of `class` by its name.
    pub fn declares(&self, class: ClassId, slot: &Slot) -> bool {
        slot.name.as_deref().and_then(class_of) == Some(self.name(class))
    }

    /// For a class whose bases are not known, the ancestors whose methods it inherits, slot by
    /// slot.
    pub fn inherited_from(&self, class: ClassId) -> impl Iterator<Item = &'m str> + use<'m> {
        let is_unknown = self.model.class(class).bases.is_none();
        let tables = self.model.vtables_of(class).filter(move |_| is_unknown);
        tables.flat_map(|table| &table.slots).filter_map(|slot| slot.inherited_from.as_deref())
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
    ) -> impl Iterator<Item = BaseView<'m>> {
        let differs = move |view: &BaseView<'_>| {
            view.slots.get(index).is_none_or(|other| !slot.has_function_of(other))
        };
        self.views(class).iter().copied().filter(differs)
    }
}

fn vptr_sharers(model: &Model, class: Option<ClassId>) -> impl Iterator<Item = ClassId> {
    std::iter::successors(class, |&id| fixed_primary_base(model, id)).take(MOST_BASES + 1)
}

/// The primary base, unless it is a virtual one: a subclass may put that elsewhere.
fn fixed_primary_base(model: &Model, id: ClassId) -> Option<ClassId> {
    let class = model.class(id);
    let is_fixed = |&primary: &ClassId| {
        class.known_bases().iter().any(|base| base.class == primary && !base.is_virtual)
    };
    class.primary_base.filter(is_fixed)
}

/// The virtual function that a slot is for, whoever overrides it, if its name leaves no doubt.
fn function_of(slot: &Slot) -> Option<&str> {
    match slot.kind {
        kind if kind.is_destructor() => Some("~"),
        SlotKind::Method if slot.shared.is_none() => Some(split_method(slot.name.as_deref()?)?.1),
        _ => None,
    }
}
