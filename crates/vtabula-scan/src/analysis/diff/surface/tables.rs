//! Works out which virtual function each slot is for.
//!
//! A slot means the same in a class and in all that derive from it. So whatever names one of them,
//! a symbol or a declaration, names it in the others, where it may be pure, hidden or folded.

use std::ops::Range;

use super::folding::function_in;
use super::implementors::infer_table;
use super::signature::{COMPLETE_DESTRUCTOR, msvc_return_type};
use super::{Class, Entry, Method, Signature, Source, Table};
use crate::analysis::diff::exports::Exports;
use crate::debug::declarations::{DESTRUCTOR, Definition};
use crate::image::Format;
use crate::model::{
    self, Abi, AddressPoint, ClassId, DebugFormat, MethodId, Name, SlotKind, Vtable,
};
use crate::names::{class_of, split_method};
use crate::{Image, Model};

struct Builder<'b, 'a> {
    classes: &'b mut [Class],
    image: &'b Image<'a>,
    model: &'b Model,
    exports: &'b Exports,
    methods: Vec<Method>,
    /// For each class, the nearest one that shares its first vptr and has a table: itself or a
    /// base.
    layouts: Vec<Option<ClassId>>,
    /// For each class, which of its tables is for which base.
    tables_for_bases: Vec<Vec<(ClassId, usize)>>,
}

/// Gives every class its tables, and returns the virtual functions that their entries index.
pub(super) fn fill(
    classes: &mut [Class],
    image: &Image<'_>,
    model: &Model,
    exports: &Exports,
) -> Vec<Method> {
    let count = classes.len();
    let (layouts, tables_for_bases) = (vec![None; count], vec![Vec::new(); count]);
    let mut builder =
        Builder { classes, image, model, exports, methods: Vec::new(), layouts, tables_for_bases };
    let mut derived = vec![Vec::new(); count];
    for (id, class) in model.classes().filter(|(_, class)| class.in_use || class.handed_out) {
        builder.add_tables(id);
        class.known_bases().iter().for_each(|base| derived[base.class].push(id));
    }
    for (id, _) in model.classes().rev() {
        infer_table(builder.classes, &derived, &builder.tables_for_bases, &builder.methods, id);
    }
    builder.methods
}

/// What debug information says of a class, if that is enough to lay out its table.
pub(super) fn definition(class: &model::Class) -> Option<&Definition> {
    class.definition.as_deref().filter(|definition| definition.is_whole())
}

impl Builder<'_, '_> {
    /// The entries of the first table of `base`, as far as they are known.
    fn layout(&self, base: Option<ClassId>) -> &[Entry] {
        let class = base.and_then(|base| self.layouts[base]);
        class.map_or(&[], |class| &self.classes[class].tables[0].entries)
    }

    fn new_method(&mut self, class: ClassId) -> MethodId {
        self.methods.push(Method { class, linked: None, declared: None });
        MethodId(self.methods.len() - 1)
    }

    fn add_tables(&mut self, class: ClassId) {
        let model = self.model;
        let mut points: Vec<(&Vtable, &AddressPoint)> = (model.vtables_of(class))
            .flat_map(|vtable| vtable.address_points.iter().map(move |point| (vtable, point)))
            .collect();
        // Itanium's come in the order of the bases, which does not depend on their sizes.
        if points.first().is_some_and(|(vtable, _)| vtable.abi == Abi::Msvc) {
            points.sort_by_key(|&(vtable, point)| (point.object_offset, &vtable.interface));
        }
        let mut tables: Vec<Table> = Vec::new();
        for (index, &(vtable, point)) in points.iter().enumerate() {
            tables.push(self.emitted_table(class, index, vtable, point));
        }
        let primary = model.class(class).primary_base;
        if points.is_empty() {
            tables.extend(self.declared_table(class, primary));
        }
        let first = tables.first().filter(|table| table.offset == Some(0));
        self.layouts[class] = first.map(|_| class).or(primary.and_then(|base| self.layouts[base]));
        if let Some(first) = first {
            self.add_declarations(class, first);
        }
        if let Some(primary) = primary.filter(|_| points.is_empty()) {
            self.tables_for_bases[class].push((primary, 0));
        }

        // A class with a key function has its table in one place only; any other, wherever it is
        // used.
        let own = |entry: &&Entry| {
            let function = entry.function.as_deref().filter(|_| entry.needs.is_some());
            let name = &*self.classes[class].name;
            function.and_then(class_of) == Some(name)
        };
        let has_key_function =
            tables.iter().flat_map(|table| &table.entries).any(|entry| own(&entry));
        let built = &mut self.classes[class];
        let symbols = points.iter().filter_map(|(vtable, _)| vtable.symbol.clone());
        let rtti = built.mangled.as_ref().map(|mangled| Name::from(format!("_ZTI{mangled}")));
        built.needs = (symbols.chain(rtti))
            .filter(|symbol| {
                if has_key_function {
                    self.exports.contains(symbol)
                } else {
                    self.exports.is_strong(symbol)
                }
            })
            .collect();
        built.needs.dedup();
        built.public |= has_key_function;
        built.abi = points.first().map(|(vtable, _)| vtable.abi);
        built.tables = tables;
    }

    fn emitted_table(
        &mut self,
        class: ClassId,
        index: usize,
        vtable: &Vtable,
        point: &AddressPoint,
    ) -> Table {
        let classes = &self.classes;
        let at = point.object_offset.or((index == 0 && vtable.interface.is_none()).then_some(0));
        let is_fixed = at == Some(0)
            || match &classes[class].subobjects {
                Some(all) => {
                    all.iter().any(|base| base.within.is_none() && Some(base.offset) == at)
                }
                None => !vtable.slots.iter().any(|slot| is_virtual_offset(slot.kind)),
            };
        let named = point.base.as_ref().or(vtable.interface.as_ref());
        let vptr_base =
            if at == Some(0) { self.model.class(class).primary_base } else { point.class };
        let base =
            vptr_base.map(|vptr_base| &classes[vptr_base].name).or(named).filter(|_| at != Some(0));
        let base = base.cloned();
        self.tables_for_bases[class].extend(vptr_base.map(|vptr_base| (vptr_base, index)));

        let overridden = at.filter(|_| is_fixed).and_then(|at| {
            let mut bases =
                classes[class].subobjects.iter().flatten().filter(|b| b.within.is_none());
            bases.find_map(|base| {
                let mut tables = classes[base.class].tables.iter();
                tables.find(|table| table.offset == Some(at.wrapping_sub(base.offset)))
            })
        });
        let inherited = overridden.map_or(self.layout(vptr_base), |table| &table.entries);
        let inherited: Vec<MethodId> = inherited.iter().map(|entry| entry.method).collect();
        let slots = vtable.slots_at(point);
        let mut entries = Vec::with_capacity(slots.len());
        for (position, slot) in slots.iter().enumerate() {
            let method = inherited.get(position).copied().unwrap_or_else(|| self.new_method(class));
            let (function, symbol) =
                function_in(self.image, self.classes, class, vtable, slot).unzip();
            if self.methods[method].linked.is_none() {
                self.methods[method].linked =
                    signature(slot.kind, function.as_deref(), symbol.as_deref());
            }
            let needs = symbol.filter(|symbol| self.exports.is_strong(symbol));
            entries.push(Entry { kind: slot.kind, method, function, needs });
        }
        self.find_destructor(class, vtable, &entries);
        // Of a group, only the last table can run on, unless the group was taken apart.
        let is_last = point.slots.end == vtable.slots.len() || !vtable.detached.is_empty();
        let end_in_doubt = vtable.end_in_doubt && is_last;
        Table {
            offset: at.filter(|_| is_fixed),
            base,
            source: Source::Emitted,
            end_in_doubt,
            entries,
        }
    }

    /// Names the destructor's slots where the compiler left them without a symbol.
    fn find_destructor(&mut self, class: ClassId, vtable: &Vtable, entries: &[Entry]) {
        let unnamed = |kind| -> Vec<usize> {
            let is_unnamed = |e: &Entry| e.kind == kind && self.methods[e.method].linked.is_none();
            (0..entries.len()).filter(|&index| is_unnamed(&entries[index])).collect()
        };
        let named = |entry: &Entry| self.methods[entry.method].linked.as_ref();
        if entries.iter().filter_map(named).any(Signature::is_destructor) {
            return;
        }
        let mangled = self.classes[class].mangled.as_deref().unwrap_or_default();
        let has_virtual_bases = vtable.slots.iter().any(|slot| is_virtual_offset(slot.kind));
        let slots: Range<usize> =
            match (vtable.abi, &unnamed(SlotKind::Method)[..], &unnamed(SlotKind::Vacant)[..]) {
                // A DLL exports the destructor, but not the function in the slot that calls it.
                (Abi::Msvc, &[only], _) if self.exports.has_virtual_destructor(mangled) => {
                    only..only + 1
                }
                // GCC writes zeros for the destructors of an abstract class.
                (_, _, &[first, second]) if second == first + 1 && !has_virtual_bases => {
                    first..second + 1
                }
                _ => return,
            };
        for (entry, name) in entries[slots].iter().rev().zip([DESTRUCTOR, COMPLETE_DESTRUCTOR]) {
            self.methods[entry.method].linked = Some(Signature::new(name));
        }
    }

    /// The first table of a class that has none in the file, from its declaration.
    fn declared_table(&mut self, class: ClassId, primary: Option<ClassId>) -> Option<Table> {
        let declared = definition(self.model.class(class))?;
        // The slots of a base from another library are not known.
        let is_known = |base: ClassId| self.classes[base].described || self.layouts[base].is_some();
        if self.classes[class].imported || !primary.is_none_or(is_known) {
            return None;
        }
        let inherit = |entry: &Entry| Entry { function: None, needs: None, ..entry.clone() };
        let mut entries: Vec<Entry> = self.layout(primary).iter().map(inherit).collect();
        let is_destructor = |entry: &Entry| {
            self.methods[entry.method].linked.as_ref().is_some_and(Signature::is_destructor)
        };
        // A PDB has the destructor among the methods.
        let new_destructor = self.model.debug_info != Some(DebugFormat::Pdb)
            && declared.has_virtual_destructor()
            && !entries.iter().any(is_destructor);
        let slots = declared.methods.iter().filter_map(|method| method.slot);
        let new_slots = slots.filter(|&slot| slot >= entries.len()).count();
        let first_new = entries.len();
        for _ in 0..new_slots + if new_destructor { 2 } else { 0 } {
            let method = self.new_method(class);
            entries.push(Entry { kind: SlotKind::Vacant, method, function: None, needs: None });
        }
        for method in &declared.methods {
            if let Some(slot) = method.slot {
                entries.get_mut(slot)?.kind =
                    if method.pure { SlotKind::Pure } else { SlotKind::Method };
            }
        }
        // DWARF gives no slot for the destructor, so it takes the two that are left.
        let left = entries[first_new..].iter().filter(|entry| entry.kind == SlotKind::Vacant);
        for (entry, name) in left.zip([COMPLETE_DESTRUCTOR, DESTRUCTOR]) {
            self.methods[entry.method].linked = Some(Signature::new(name));
        }
        let inherited = primary.and_then(|base| self.layouts[base]);
        let end_in_doubt = inherited.is_some_and(|base| self.classes[base].tables[0].end_in_doubt);
        let table =
            Table { offset: Some(0), base: None, source: Source::Declared, end_in_doubt, entries };
        (!table.entries.is_empty()).then_some(table)
    }

    fn add_declarations(&mut self, class: ClassId, table: &Table) {
        let Some(declared) = definition(self.model.class(class)) else { return };
        for declaration in &declared.methods {
            let Some(entry) = declaration.slot.and_then(|slot| table.entries.get(slot)) else {
                continue;
            };
            let method = &mut self.methods[entry.method];
            let text = declaration.signature.clone();
            // DWARF's signatures come from symbols too.
            if self.model.format != Format::Pe && method.linked.is_none() {
                method.linked = Some(Signature { text: text.clone(), returns: None });
            }
            method
                .declared
                .get_or_insert(Signature { text, returns: Some(declaration.returns.clone()) });
        }
    }
}

fn is_virtual_offset(kind: SlotKind) -> bool {
    matches!(kind, SlotKind::VbaseOffset | SlotKind::VcallOffset | SlotKind::Offset)
}

fn signature(kind: SlotKind, function: Option<&str>, symbol: Option<&str>) -> Option<Signature> {
    match kind {
        SlotKind::CompleteDestructor => Some(Signature::new(COMPLETE_DESTRUCTOR)),
        SlotKind::DeletingDestructor => Some(Signature::new(DESTRUCTOR)),
        _ => {
            let text = split_method(function?)?.1.into();
            let returns =
                symbol.filter(|symbol| symbol.starts_with('?')).and_then(msvc_return_type);
            Some(Signature { text, returns })
        }
    }
}
