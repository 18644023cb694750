//! Names the C++ slots that hold a bare address.
//!
//! Identical code folding can give that address many names. The one that fits is a method of the
//! class or of its nearest ancestor, with the signature that the slot has in the base's table.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::{Function, Functions, FunctionsAt, share};
use crate::model::{
    Address, Adjustment, Class, ClassId, Language, Name, Slot, SlotKind, Thunk, Vtable,
};
use crate::names::{is_member_of, split_method};
use crate::{Image, graph};

/// What a slot is for in every class that inherits it.
#[derive(Clone, Default)]
enum SlotMeaning {
    #[default]
    Unknown,
    Destructor(SlotKind),
    /// The name of the nearest class's method for it.
    Method(Name),
}

impl SlotMeaning {
    fn new(kind: SlotKind, name: Option<&Name>) -> Self {
        match name {
            _ if kind.is_destructor() => Self::Destructor(kind),
            Some(name) if kind == SlotKind::Method => Self::Method(name.clone()),
            _ => Self::Unknown,
        }
    }

    fn is_served_by(&self, function: &Function) -> bool {
        match self {
            Self::Unknown => false,
            Self::Destructor(kind) => *kind == function.kind,
            Self::Method(name) => {
                *name == function.name || signature(name) == signature(&function.name)
            }
        }
    }
}

fn owner(name: &str) -> &str {
    split_method(name).map_or("", |(owner, _)| owner)
}

fn signature(name: &str) -> &str {
    split_method(name).map_or(name, |(_, signature)| signature)
}

struct Namer<'f, 'i, 'a> {
    image: &'i Image<'a>,
    functions: &'f mut Functions<'i, 'a>,
    classes: &'f [Class],
    by_name: &'f graph::ByName,
    /// The slots of each class's primary table.
    meanings: Vec<Rc<[SlotMeaning]>>,
    /// The functions at each folded address, by their class.
    folded: FxHashMap<Address, FxHashMap<Name, Vec<Rc<Function>>>>,
}

/// A class, and on first use its ancestors.
struct Lineage {
    class: ClassId,
    ancestors: OnceCell<Vec<ClassId>>,
}

impl Lineage {
    /// The class, then its ancestors, the nearest first.
    fn members<'c>(&self, classes: &'c [Class]) -> impl Iterator<Item = &'c Class> {
        let ancestors = std::iter::once_with(|| {
            self.ancestors.get_or_init(|| graph::ancestors(classes, self.class))
        });
        [&self.class].into_iter().chain(ancestors.flatten()).map(|&id| &classes[id])
    }
}

/// `classes` have each class after its bases.
pub(super) fn name_slots<'i, 'a>(
    image: &'i Image<'a>,
    functions: &mut Functions<'i, 'a>,
    classes: &[Class],
    by_name: &graph::ByName,
    vtables: &mut [Vtable],
) {
    let mut namer = Namer {
        image,
        functions,
        classes,
        by_name,
        meanings: vec![Rc::default(); classes.len()],
        folded: FxHashMap::default(),
    };
    // A construction vtable holds the functions of the base under construction.
    let mut tables: Vec<Vec<&mut Vtable>> = (0..=classes.len()).map(|_| Vec::new()).collect();
    for table in vtables.iter_mut().filter(|table| table.language == Language::Cpp) {
        let base = table.interface.as_deref().and_then(|base| namer.by_name.get(base).copied());
        let class = if table.construction { base } else { table.class };
        tables[class.map_or(classes.len(), |class| class.0)].push(table);
    }
    for class in (0..classes.len()).map(ClassId) {
        if let Some(base) = classes[class].primary_base {
            namer.meanings[class] = namer.meanings[base].clone();
        }
        for table in &mut tables[class] {
            namer.name_table(table, Some(class));
        }
    }
    for table in &mut tables[classes.len()] {
        namer.name_table(table, None);
    }
}

impl Namer<'_, '_, '_> {
    fn name_table(&mut self, table: &mut Vtable, class: Option<ClassId>) {
        let lineage = class.map(|class| Lineage { class, ancestors: OnceCell::new() });
        for point in &table.address_points {
            let is_primary = point.object_offset == Some(0);
            let inherited = if is_primary { class } else { point.class };
            let inherited = inherited.map(|id| self.meanings[id].clone()).unwrap_or_default();
            let slots = &mut table.slots[point.slots.clone()];
            let mut meanings = inherited.to_vec();
            meanings.resize(slots.len(), SlotMeaning::Unknown);

            let mut undecided = Vec::new();
            for (index, slot) in slots.iter_mut().enumerate() {
                if !is_primary {
                    self.follow_unnamed_thunk(slot);
                }
                let several = self.name_sole(slot, &meanings[index], lineage.as_ref());
                undecided.extend(several.map(|at_target| (index, at_target)));
            }
            note_meanings(slots, &mut meanings);
            let mut taken = FxHashSet::default();
            if !undecided.is_empty() {
                taken.extend(meanings.iter().filter_map(|meaning| match meaning {
                    SlotMeaning::Method(name) => Some(signature(name)),
                    _ => None,
                }));
            }
            for (index, at_target) in undecided {
                let slot = &mut slots[index];
                let mut fitting = self.fitting(slot, &at_target, lineage.as_ref());
                match &meanings[index] {
                    SlotMeaning::Unknown => fitting.retain(|function| {
                        !taken.contains(signature(&function.name))
                            && (!is_primary || function.thunk.is_none_or(|t| t.result.is_some()))
                    }),
                    meaning => fitting.retain(|function| meaning.is_served_by(function)),
                }
                choose(slot, &at_target, fitting);
            }
            note_meanings(slots, &mut meanings);
            if let Some(class) = class.filter(|_| is_primary && !table.construction) {
                self.meanings[class] = meanings.into();
            }
        }
    }

    /// A thunk without a symbol still shows its adjustment, and may lead to a function with one.
    fn follow_unnamed_thunk(&mut self, slot: &mut Slot) {
        if let Some(target) = slot.target.filter(|_| slot.symbol.is_none())
            && self.image.symbols_at(target).next().is_none()
            && let Some((fixed @ ..0, callee)) = self.image.adjusting_jump(target)
        {
            if let [function] = &self.functions.at(callee).functions[..] {
                slot.name = Some(function.name.clone());
                slot.kind = function.kind;
            }
            let this = Adjustment { fixed, virtual_offset: None };
            slot.thunk = Some(Box::new(Thunk { this, result: None }));
        }
    }

    /// Names `slot` if its address has one name. If it has several, returns them.
    fn name_sole(
        &mut self,
        slot: &mut Slot,
        meaning: &SlotMeaning,
        lineage: Option<&Lineage>,
    ) -> Option<Rc<FunctionsAt>> {
        let at_target = self.functions.at(slot.target.filter(|_| slot.symbol.is_none())?);
        let is_handler = |f: &&Rc<Function>| matches!(f.kind, SlotKind::Pure | SlotKind::Deleted);
        match &at_target.functions[..] {
            [] => {}
            [function]
                if !is_handler(&function)
                    && self.is_of_another_class(function, meaning, lineage) =>
            {
                slot.shared = Some(share(2, [function]));
            }
            [function] => function.describe(slot),
            several => match several.iter().take(4).find(is_handler) {
                Some(handler) => handler.describe(slot),
                None => return Some(at_target),
            },
        }
        None
    }

    /// Whether `function` cannot be the class's, so that the slot's own function was folded into
    /// it and then lost its symbol. Demanglers abbreviate the standard library's names unevenly.
    fn is_of_another_class(
        &self,
        function: &Function,
        meaning: &SlotMeaning,
        lineage: Option<&Lineage>,
    ) -> bool {
        if function.is_exported_c(self.image) {
            return true;
        }
        let is_known = |lineage: &&Lineage| self.classes[lineage.class].ancestry.is_complete;
        let Some(lineage) = lineage.filter(|it| self.image.stripped && is_known(it)) else {
            return false;
        };
        let names = || lineage.members(self.classes).map(|class| &*class.name);
        let is_inherited = matches!(meaning, SlotMeaning::Method(name) if *name == function.name);
        if is_inherited || function.name == function.symbol {
            return false;
        }
        if names().any(|class| is_member_of(&function.name, class)) {
            return !matches!(meaning, SlotMeaning::Unknown) && !meaning.is_served_by(function);
        }
        let owner = owner(&function.name);
        let template = owner.split(['<', '[']).next().unwrap_or(owner);
        let may_be_owner = |class: &str| {
            class.contains(template) || class.starts_with("std::") && owner.starts_with("std::")
        };
        owner.is_empty() || self.by_name.contains_key(owner) || !names().any(may_be_owner)
    }

    /// The functions at the slot's address that belong to the class or an ancestor, nearest first.
    fn fitting(
        &mut self,
        slot: &Slot,
        at_target: &FunctionsAt,
        lineage: Option<&Lineage>,
    ) -> Vec<Rc<Function>> {
        let by_owner = self.folded.entry(slot.target.unwrap_or_default()).or_insert_with(|| {
            let mut by_owner = FxHashMap::<_, Vec<_>>::default();
            for function in &at_target.functions {
                by_owner.entry(owner(&function.name).into()).or_default().push(function.clone());
            }
            by_owner
        });
        let classes = lineage.iter().flat_map(|lineage| lineage.members(self.classes));
        let owned = classes.filter_map(|class| by_owner.get(&class.name));
        owned.flatten().take(graph::MOST_BASES).cloned().collect()
    }
}

/// Names the slot for the nearest of `fitting`, if they are all overriders of one method.
fn choose(slot: &mut Slot, at_target: &FunctionsAt, fitting: Vec<Rc<Function>>) {
    slot.shared = at_target.shared.clone();
    let Some(nearest) = fitting.first() else { return };
    let meaning = SlotMeaning::new(nearest.kind, Some(&nearest.name));
    if fitting.iter().all(|function| meaning.is_served_by(function)) {
        nearest.describe(slot);
    } else {
        slot.shared = Some(share(at_target.functions.len(), &fitting));
    }
}

/// Learns what the named slots are for, and tells the unnamed destructors what they are.
fn note_meanings(slots: &mut [Slot], meanings: &mut [SlotMeaning]) {
    let is_itanium = slots.first().is_some_and(|slot| slot.offset > 0);
    for (index, slot) in slots.iter().enumerate() {
        let is_named_method = slot.kind == SlotKind::Method && slot.name.is_some();
        if matches!(
            (&meanings[index], is_named_method),
            (SlotMeaning::Unknown, _) | (SlotMeaning::Method(_), true)
        ) {
            meanings[index] = SlotMeaning::new(slot.kind, slot.name.as_ref());
        }
        // Itanium's two destructors are neighbours.
        let (other, kind) = match slot.kind {
            SlotKind::CompleteDestructor => (index + 1, SlotKind::DeletingDestructor),
            SlotKind::DeletingDestructor => (index.wrapping_sub(1), SlotKind::CompleteDestructor),
            _ => continue,
        };
        if let Some(meaning @ SlotMeaning::Unknown) = meanings.get_mut(other).filter(|_| is_itanium)
        {
            *meaning = SlotMeaning::Destructor(kind);
        }
    }
    for (slot, meaning) in slots.iter_mut().zip(meanings) {
        if let (SlotKind::Method, None, SlotMeaning::Destructor(kind)) =
            (slot.kind, &slot.name, meaning)
        {
            slot.kind = *kind;
        }
    }
}
