//! From a function to the slots that hold it, and from a slot to its counterparts in other tables.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::Model;
use crate::analysis::hierarchy::Hierarchy;
use crate::model::{
    Address, AddressPoint, ClassId, FileAddress, Language, Name, Slot, SlotKind, Vtable, VtableId,
};
use crate::names::{agreed, implemented_trait, may_be_one_trait, method_name, without_arguments};

/// A virtual method, whoever implements it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Method {
    /// Rust or C++.
    pub language: Language,
    /// The class or trait.
    pub interface: Option<Name>,
    /// That class, in C++.
    class: Option<ClassId>,
    /// The plain name, such as `draw`.
    pub name: Option<Name>,
}

/// A slot, as a call sees it.
#[derive(Clone, Copy)]
pub(super) struct SlotInTable<'m> {
    id: VtableId,
    pub table: &'m Vtable,
    pub point: &'m AddressPoint,
    pub slot: &'m Slot,
}

impl SlotInTable<'_> {
    pub fn slot_offset(&self) -> u64 {
        self.slot.offset - self.point.offset
    }
}

/// The slots of a model, by the function that they hold. It is for linked files: the sections of an
/// object file all count their addresses from 0, so no function is found there.
pub struct SlotIndex<'m> {
    pub(super) hierarchy: Hierarchy<'m>,
    /// In order of the function's address.
    holders: Vec<(Address, SlotInTable<'m>)>,
    /// The Rust tables that name each trait, by its name without arguments. Each comes with the
    /// name that it has for the trait.
    implementors: FxHashMap<String, Vec<(&'m str, &'m Vtable)>>,
    /// The Rust tables whose trait is not known.
    unnamed: Vec<&'m Vtable>,
}

impl<'m> SlotIndex<'m> {
    /// Indexes a model.
    pub fn new(model: &'m Model) -> Self {
        let (mut holders, mut unnamed) = (Vec::new(), Vec::new());
        let mut implementors = FxHashMap::<String, Vec<_>>::default();
        for (id, table) in model.vtables.iter().enumerate() {
            for point in &table.address_points {
                let slots = table.slots_at(point).iter().filter(|slot| slot.kind.is_function());
                let holder = |slot| SlotInTable { id: VtableId(id), table, point, slot };
                holders.extend(slots.filter_map(|slot| Some((slot.target?, holder(slot)))));
            }
            if table.language == Language::Cpp {
                continue;
            }
            // The table of a subtrait starts as that of its first supertrait does.
            let own = table.identities().filter_map(|(_, interface)| interface.map(|it| &**it));
            let mut traits: Vec<&str> = own.collect();
            if traits.is_empty() {
                unnamed.push(table);
            }
            let paths: Vec<String> = traits.iter().map(|name| without_arguments(name)).collect();
            for slot in &table.slots {
                // A legacy symbol has the parameters of the `impl` in place of arguments.
                let is_legacy = slot.symbol.as_deref().is_none_or(|it| !it.starts_with("_R"));
                let name = trait_of(slot).filter(|name| !paths.contains(&without_arguments(name)));
                traits.extend(
                    name.and_then(
                        |name| if is_legacy { name.split('<').next() } else { Some(name) },
                    ),
                );
            }
            traits.dedup();
            for name in traits {
                implementors.entry(without_arguments(name)).or_default().push((name, table));
            }
        }
        holders.sort_by_key(|&(function, _)| function);
        Self { hierarchy: Hierarchy::new(model), holders, implementors, unnamed }
    }

    /// The tables that hold a function of a linked file, each with the slot's offset from the
    /// address that a vptr holds. A slot that holds a thunk is found by the thunk's address.
    pub fn holding(&self, function: FileAddress) -> impl Iterator<Item = (VtableId, u64)> {
        self.holders(function.in_linked_image()).map(|holder| (holder.id, holder.slot_offset()))
    }

    /// The method that a call through `slot_offset` is to, given the functions that it reached:
    /// `None` unless tables hold each of them there. The class is the most derived that fits all.
    pub fn method(&self, slot_offset: u64, targets: &[FileAddress]) -> Option<Method> {
        let at_offset = |target: &FileAddress| -> Vec<SlotInTable<'m>> {
            self.holders(target.in_linked_image())
                .filter(|holder| holder.slot_offset() == slot_offset)
                .collect()
        };
        let mut by_target: Vec<_> = targets.iter().map(at_offset).collect();
        if by_target.iter().any(Vec::is_empty) {
            return None;
        }
        // Code that several methods share tells the least, so it counts only if there is no other.
        let interface_of = |holder: &SlotInTable<'m>| match holder.point.class {
            Some(class) => self.introducer(class, slot_offset).map(|id| self.hierarchy.name(id)),
            None => trait_of(holder.slot).or(holder.table.interface.as_deref()),
        };
        let has_one_interface =
            |holders: &Vec<SlotInTable<'m>>| agreed(holders.iter().map(interface_of)).is_some();
        if by_target.iter().any(has_one_interface) {
            by_target.retain(has_one_interface);
        }
        let holders = by_target.concat();
        let language = agreed(holders.iter().map(|holder| Some(holder.table.language)))?;
        let (class, interface) = match language {
            Language::Rust => (None, agreed(holders.iter().filter_map(interface_of).map(Some))),
            Language::Cpp => {
                let class = self.common_class(holders.iter().filter_map(|it| it.point.class));
                (class, class.map(|class| self.hierarchy.name(class)))
            }
        };
        let name = self.name_of(interface, slot_offset, holders.iter().map(|holder| holder.slot));
        Some(Method { language, interface: interface.map(Name::from), class, name })
    }

    /// The furthest base of a method's class that has its slot, or else the method's trait. That
    /// fits every target that the call can have.
    pub fn widest_interface(&self, method: &Method, slot_offset: u64) -> Option<Name> {
        match method.class {
            Some(class) => Some(self.hierarchy.name(self.introducer(class, slot_offset)?).into()),
            None => method.interface.clone(),
        }
    }

    /// The offset of a slot that is for one method in all of `targets`.
    pub fn common_slot(&self, targets: &[FileAddress]) -> Option<u64> {
        let mut offsets = self.holding(*targets.first()?).map(|(_, offset)| offset);
        offsets.find(|&offset| self.method(offset, targets).is_some())
    }

    /// The plain name of the method that the slots at `offset` are for, if those that tell one
    /// agree.
    pub(super) fn name_of(
        &self,
        interface: Option<&str>,
        offset: u64,
        slots: impl Iterator<Item = &'m Slot>,
    ) -> Option<Name> {
        // A closure's table has the closure itself, or a shim.
        const CALLS: [&str; 3] = ["call_once", "call_mut", "call"];
        let is_callable = interface.is_some_and(|name| name.starts_with("core::ops::function::Fn"));
        let index = (offset / u64::from(self.hierarchy.model.pointer_size)).checked_sub(3);
        let call =
            index.filter(|_| is_callable).and_then(|index| CALLS.get(index as usize).copied());
        call.or_else(|| agreed(slots.filter_map(plain_name).map(Some))).map(Name::from)
    }

    pub(super) fn holders(
        &self,
        function: Address,
    ) -> impl Iterator<Item = SlotInTable<'m>> + Clone {
        let first = self.holders.partition_point(|&(address, _)| address < function);
        let here =
            self.holders[first..].iter().take_while(move |(address, _)| *address == function);
        here.map(|&(_, holder)| holder)
    }

    /// The most derived class that shares a vptr with each of `classes`.
    pub(super) fn common_class(
        &self,
        mut classes: impl Iterator<Item = ClassId>,
    ) -> Option<ClassId> {
        let first = classes.next()?;
        classes.try_fold(first, |mut common, mut other| {
            // A class comes after its bases.
            while common != other {
                let later = if common > other { &mut common } else { &mut other };
                *later = self.hierarchy.vptr_sharers(*later).nth(1)?;
            }
            Some(common)
        })
    }

    /// What the class, and each subclass, has at `offset` from the vptr that they share. `None` for
    /// a table that ends before it.
    pub(super) fn cpp_slots(
        &self,
        class: ClassId,
        offset: u64,
    ) -> impl Iterator<Item = Option<&'m Slot>> + Clone {
        let own = self.hierarchy.primary_table(class).map(|(_, slots)| slots);
        let views = self.hierarchy.views(class).iter().map(|view| view.slots);
        own.into_iter().chain(views).map(move |slots| slot_at(slots, offset))
    }

    /// Whether the class is known to have a slot at `offset`, or all its subclasses agree on one.
    pub(super) fn has_slot(&self, class: ClassId, offset: u64) -> bool {
        if let Some((_, slots)) = self.hierarchy.primary_table(class) {
            return slot_at(slots, offset).is_some();
        }
        let slots = self.cpp_slots(class, offset);
        let mut names = slots.clone().flatten().filter_map(plain_name);
        self.hierarchy.may_be_polymorphic(class)
            && slots.clone().all(|slot| slot.is_some())
            && names.next().is_none_or(|first| names.all(|name| name == first))
    }

    /// The name of the class to show for a slot that [`has_slot`](Self::has_slot) allows `class`.
    ///
    /// That subclasses agree on a slot proves nothing if they all come by one subclass, or by the
    /// abstract instances of one template. That one may have added the slot, and is named instead.
    pub(super) fn class_with_slot(&self, mut class: ClassId, offset: u64) -> Name {
        let hierarchy = &self.hierarchy;
        while !self.surely_has_slot(class, offset) {
            let is_direct = |subclass: &ClassId| {
                hierarchy.model.class(*subclass).known_bases().iter().any(|it| it.class == class)
            };
            let direct = hierarchy.descendants(class).iter().copied().filter(is_direct);
            let direct: Vec<ClassId> = direct.collect();
            // A table that is for the class alone has no slot but the class's.
            if direct.iter().any(|&it| hierarchy.vptr_sharers(it).nth(1) != Some(class)) {
                break;
            }
            if let [only] = direct[..] {
                class = only;
                continue;
            }
            let template = |&subclass: &ClassId| {
                let name = hierarchy.name(subclass);
                let is_instance = name.ends_with('>') && !hierarchy.is_concrete(subclass);
                is_instance.then(|| without_arguments(name))
            };
            match agreed(direct.iter().map(template)) {
                Some(template) => return template.into(),
                None => break,
            }
        }
        hierarchy.name(class).into()
    }

    /// Whether a table, a declaration or a function's name shows that the class has the slot.
    fn surely_has_slot(&self, class: ClassId, offset: u64) -> bool {
        let hierarchy = &self.hierarchy;
        let index = (offset / u64::from(hierarchy.model.pointer_size)) as usize;
        let shows_it = |base: ClassId| {
            let table = hierarchy.primary_table(base);
            let definition = hierarchy.model.class(base).definition.as_ref();
            table.is_some_and(|(_, slots)| slot_at(slots, offset).is_some())
                || definition.is_some_and(|it| it.methods.iter().any(|it| it.slot >= Some(index)))
        };
        let is_own = |slot: &Slot| slot.kind.is_destructor() || hierarchy.declares(class, slot);
        offset == 0
            || hierarchy.vptr_sharers(class).any(shows_it)
            || self.cpp_slots(class, offset).flatten().any(is_own)
    }

    /// The furthest base of a class that has its slot at `offset`.
    pub(super) fn introducer(&self, class: ClassId, offset: u64) -> Option<ClassId> {
        self.hierarchy.vptr_sharers(class).take_while(|&base| self.has_slot(base, offset)).last()
    }

    /// What a Rust trait's tables have at `offset`. Tables of unknown traits count if they are as
    /// long as one of those, and the slot's own name does not speak against it.
    pub(super) fn rust_slots(&self, interface: &str, offset: u64) -> Vec<&'m Slot> {
        let named = self.implementors.get(&without_arguments(interface)).into_iter().flatten();
        let named = named.filter(|(name, _)| may_be_one_trait(name, interface));
        let named: Vec<&Vtable> = named.map(|&(_, table)| table).collect();
        let mut lengths: Vec<u64> = named.iter().map(|table| table.bytes).collect();
        lengths.sort_unstable();
        let may_be_one = |table: &&&Vtable| {
            lengths.binary_search(&table.bytes).is_ok()
                && table.slots.iter().all(|it| trait_of(it).is_none())
        };
        let tables = named.iter().chain(self.unnamed.iter().filter(may_be_one));
        tables.filter_map(|table| slot_at(&table.slots, offset)).collect()
    }
}

impl fmt::Debug for SlotIndex<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SlotIndex").finish_non_exhaustive()
    }
}

/// The slot that lies `offset` bytes after the first.
fn slot_at(slots: &[Slot], offset: u64) -> Option<&Slot> {
    let wanted = slots.first()?.offset + offset;
    slots.binary_search_by_key(&wanted, |slot| slot.offset).ok().map(|index| &slots[index])
}

/// The trait whose method a slot holds, by the function's name.
fn trait_of(slot: &Slot) -> Option<&str> {
    let is_sure = slot.kind == SlotKind::Method && slot.shared.is_none();
    implemented_trait(slot.name.as_deref().filter(|_| is_sure)?)
}

fn plain_name(slot: &Slot) -> Option<&str> {
    match slot.kind {
        SlotKind::Drop => Some("drop"),
        kind if kind.is_destructor() => Some("destructor"),
        SlotKind::Method if slot.shared.is_none() => method_name(slot.name.as_deref()?),
        _ => None,
    }
}
