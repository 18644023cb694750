//! The class or trait of the object that a call is made on, and the targets that follow from it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::declared::Declared;
use super::shapes::Shape;
use super::site::Target;
use super::slots::SlotIndex;
use crate::code::{Origin, Program, Provenance};
use crate::debug::declarations::{Key, readable_class};
use crate::model::{self, Address, ClassId, Language, Name, Slot, SlotKind};
use crate::names::{agreed, class_of, is_standard_rust, may_be_static};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Interface {
    /// The class whose own vptr it is.
    Class(ClassId),
    Trait(Name),
}

/// What is known of the method that a call is to.
#[derive(Clone, Default)]
pub(super) struct Callee {
    pub interface: Option<Name>,
    pub method: Option<Name>,
    pub targets: Option<Arc<[Target]>>,
}

/// What there is to go by at one call.
pub(super) struct Evidence<'q, 't, 'd, 'a> {
    pub shape: &'q Shape,
    pub provenance: &'q Provenance,
    /// The function that makes the call.
    pub function: Address,
    /// Each branch that tests for a target, with that target.
    pub guesses: &'q [(Address, Address)],
    pub declared: Option<Declared<'q, 't, 'd, 'a>>,
}

pub(super) struct Receivers<'r, 'a, 'f> {
    program: &'r Program<'a, 'f>,
    index: &'r SlotIndex<'a>,
    /// The classes that DWARF defines.
    defined: FxHashMap<&'a Key, ClassId>,
    /// By interface and slot offset.
    callees: FxHashMap<(Interface, u64), Callee>,
    /// The class of `this`, by function.
    classes: FxHashMap<Address, Option<ClassId>>,
    /// The class that brought in a slot, by a subclass and the slot's offset.
    introducers: FxHashMap<(ClassId, u64), Option<ClassId>>,
}

impl<'r, 'a, 'f> Receivers<'r, 'a, 'f> {
    pub fn new(program: &'r Program<'a, 'f>, index: &'r SlotIndex<'a>) -> Self {
        let classes_of_model = index.hierarchy.model.classes();
        let defined =
            classes_of_model.filter_map(|(id, it)| Some((&it.definition.as_ref()?.key, id)));
        Self {
            program,
            index,
            defined: defined.collect(),
            callees: FxHashMap::default(),
            classes: FxHashMap::default(),
            introducers: FxHashMap::default(),
        }
    }

    pub fn callee(&mut self, evidence: &Evidence<'_, '_, '_, '_>) -> Callee {
        let Evidence { shape, guesses, .. } = *evidence;
        let Some(offset) = shape.slot_offset else { return Callee::default() };
        let interface = self
            .of_this(evidence, offset)
            .or_else(|| self.as_declared(evidence, offset))
            .or_else(|| self.of_known_tables(shape, offset))
            .or_else(|| self.of_methods(guesses.iter().map(|guess| guess.1), offset))
            .or_else(|| self.of_methods(shape.methods.iter().copied(), offset));
        let Some(interface) = interface else { return Callee::default() };
        if let Some(known) = self.callees.get(&(interface.clone(), offset)) {
            return known.clone();
        }
        let callee = self.describe(&interface, offset);
        self.callees.insert((interface, offset), callee.clone());
        callee
    }

    /// The caller's own class, or a base of it, if the call is on `this`.
    fn of_this(&mut self, evidence: &Evidence<'_, '_, '_, '_>, offset: u64) -> Option<Interface> {
        let (function, object) =
            (evidence.function, evidence.provenance.resolved(evidence.shape.object?));
        let within = object.distance_from(Origin::THIS.at(0))?;
        if !self.classes.contains_key(&function) {
            self.classes.insert(function, self.class_of_method(function));
        }
        let class = self.classes[&function]?;
        let owner = match within {
            0 => class,
            _ => {
                let tables = self.index.hierarchy.model.vtables_of(class);
                let mut points = tables.flat_map(|table| &table.address_points);
                points.find(|point| point.object_offset == Some(within))?.class?
            }
        };
        self.index.has_slot(owner, offset).then_some(Interface::Class(owner))
    }

    /// The class that a function's first argument points to, if it is a method.
    fn class_of_method(&self, function: Address) -> Option<ClassId> {
        let hierarchy = &self.index.hierarchy;
        let mut symbols = self.program.names_at(function);
        // Folded functions have several classes. GCC's parts and clones have other arguments.
        let named = agreed(symbols.by_ref().map(|symbol| {
            let is_clone = symbol.split('.').skip(1).any(|part| part != "localalias");
            let method = crate::demangle::demangle(symbol).filter(|_| !is_clone)?;
            hierarchy.named(class_of(&method)?)
        }));
        let holders = self.index.holders(function).filter(|holder| !holder.table.construction);
        let Some(first) = holders.clone().next() else {
            return named
                .filter(|_| self.program.name_at(function).is_some_and(|it| !may_be_static(&it)));
        };
        let common = self.index.common_class(holders.clone().filter_map(|it| it.point.class))?;
        // Subclasses of the one that defines it may override it, and still call it.
        let is_defined_there = holders.clone().any(|holder| {
            holder.point.class == Some(common)
                && matches!(holder.slot.origin, Some(model::Origin::New | model::Origin::Override))
        });
        match hierarchy.vptr_sharers(common).find(|&class| Some(class) == named) {
            _ if first.slot.shared.is_some() => None,
            Some(class) => Some(class),
            None if is_defined_there => Some(common),
            None => self.index.introducer(common, first.slot_offset()),
        }
    }

    /// One pointer may be in variables of several classes. Only their common base is sure to fit.
    fn as_declared(&self, evidence: &Evidence<'_, '_, '_, '_>, offset: u64) -> Option<Interface> {
        let (declared, index) = (evidence.declared.as_ref()?, self.index);
        if evidence.shape.language == Language::Rust {
            // The standard library drops every `dyn` type by the same code, of which an optimizer
            // keeps one copy, with one symbol.
            let is_standard = |name: String| is_standard_rust(&name);
            if offset == 0 && self.program.name_at(evidence.function).is_some_and(is_standard) {
                return None;
            }
            return agreed(declared.traits(evidence.shape).into_iter().map(Some))
                .map(Interface::Trait);
        }
        let classes = declared.classes(evidence.shape.object?).into_iter().filter_map(|key| {
            self.defined.get(&key).copied().or_else(|| index.hierarchy.named(&readable_class(&key)))
        });
        index
            .common_class(classes.filter(|&class| index.has_slot(class, offset)))
            .map(Interface::Class)
    }

    /// On other paths, the object may be of any type that has the same method.
    fn of_known_tables(&mut self, shape: &Shape, offset: u64) -> Option<Interface> {
        let known = shape.tables.iter().filter_map(|table| self.program.table_at(table.address()?));
        let interfaces: Vec<_> = known
            .filter_map(|(table, at)| match table.language {
                Language::Rust => table.interface.clone().map(Interface::Trait),
                Language::Cpp => {
                    let point = table.address_points.iter().find(|point| point.offset == at)?;
                    self.introducer(point.class?, offset)
                }
            })
            .collect();
        agreed(interfaces.into_iter().map(Some))
    }

    /// The same, given some of the functions that the call may reach.
    fn of_methods(
        &mut self,
        methods: impl Iterator<Item = Address> + Clone,
        offset: u64,
    ) -> Option<Interface> {
        let (index, program) = (self.index, self.program);
        let holders = methods.flat_map(|method| index.holders(program.callee(method)));
        let holders = holders.filter(|holder| holder.slot_offset() == offset);
        match holders.clone().next()?.table.language {
            Language::Rust => {
                agreed(holders.map(|holder| holder.table.interface.clone())).map(Interface::Trait)
            }
            Language::Cpp => {
                let class = index.common_class(holders.filter_map(|holder| holder.point.class))?;
                self.introducer(class, offset)
            }
        }
    }

    fn introducer(&mut self, class: ClassId, offset: u64) -> Option<Interface> {
        let known = self.introducers.entry((class, offset));
        known.or_insert_with(|| self.index.introducer(class, offset)).map(Interface::Class)
    }

    fn describe(&self, interface: &Interface, offset: u64) -> Callee {
        let hierarchy = &self.index.hierarchy;
        let (name, slots, are_all) = match *interface {
            Interface::Trait(ref name) => (name.clone(), self.index.rust_slots(name, offset), true),
            Interface::Class(id) => {
                let class = hierarchy.model.class(id);
                // Without RTTI, nothing tells which classes derive from it.
                let are_all =
                    !class.imported && class.bases.is_some() && hierarchy.has_all_views(id);
                let name = self.index.class_with_slot(id, offset);
                (name, self.index.cpp_slots(id, offset).flatten().collect(), are_all)
            }
        };
        let method = self.index.name_of(Some(&name), offset, slots.iter().copied());
        let mut targets: Vec<Target> = slots.iter().filter_map(|slot| self.target(slot)).collect();
        targets.sort_unstable_by(|a, b| (a.address, &b.name).cmp(&(b.address, &a.name)));
        targets
            .dedup_by(|a, b| a.address == b.address && (a.address.is_some() || a.name == b.name));
        targets.sort_unstable();
        let targets = (are_all && !targets.is_empty()).then(|| targets.into());
        Callee { interface: Some(name), method, targets }
    }

    fn target(&self, slot: &Slot) -> Option<Target> {
        let is_callable = slot.kind == SlotKind::Method || slot.kind.is_destructor();
        let address = slot.target.map(|target| self.program.image.file_address(target));
        (is_callable && (address.is_some() || slot.symbol.is_some()))
            .then(|| Target { name: slot.name.clone(), address })
    }
}
