//! The virtual methods of a class, as its subclass sees them.

use std::collections::HashSet;

use quote::quote;
use syn::ext::IdentExt;
use syn::{Ident, LitStr};
use vtabula_abi::rules::names::method_of_class;
use vtabula_abi::{self as abi, ClassId, Member, SlotState, Upcast};

use super::construction::ConstructedPart;
use super::convention::Route;
use crate::cpp::program::Program;
use crate::cpp::scope::ResolvedToken;
use crate::cpp::syntax::{Function, Receiver};

/// A slot that a method of the trait fills.
pub struct SlotUse {
    pub table: usize,
    pub slot: usize,
    /// From the result of the override to the one that callers of this slot expect.
    pub result: Upcast,
}

/// A virtual method as a subclass sees it.
pub struct VirtualMethod<'a> {
    /// Its name in the trait.
    pub name: Ident,
    pub overrider: abi::Function,
    pub function: &'a Function,
    pub slots: Vec<SlotUse>,
    /// The table and slot of the base's version.
    pub inherited: Option<(usize, usize)>,
    /// Some slot has no version to inherit.
    pub is_required: bool,
}

impl VirtualMethod<'_> {
    /// Why its bridge cannot find its override, if so. In one table, a bridge leads to one function.
    fn bridge_conflict(&self, others: &[Self]) -> Option<&'static str> {
        let symbol = |entry: &Self| entry.function.options.bridge.as_ref().map(LitStr::value);
        let own = symbol(self)?;
        let own_in = |table| self.slots.iter().filter(move |slot| slot.table == table);
        let with_same_bridge = others.iter().filter(|other| symbol(other).as_ref() == Some(&own));
        if with_same_bridge
            .flat_map(|other| &other.slots)
            .any(|slot| own_in(slot.table).count() > 0)
        {
            return Some("another method has the same `bridge`");
        }
        let differs = |one: &SlotUse| own_in(one.table).any(|other| other.result != one.result);
        self.slots.iter().any(differs).then_some("its `bridge` cannot adjust a covariant result")
    }
}

/// A virtual method that a subclass cannot override.
pub struct Unbound<'a> {
    pub function: &'a Function,
    pub reason: String,
    /// No C++ part implements it either, so a call of it would abort.
    pub is_required: bool,
}

/// The virtual methods that a subclass has slots for, `final` ones included.
#[derive(Default)]
pub struct VirtualMethods<'a> {
    pub bound: Vec<VirtualMethod<'a>>,
    pub unbound: Vec<Unbound<'a>>,
}

impl<'a> VirtualMethods<'a> {
    fn add_unbound(&mut self, new: Unbound<'a>) {
        match self.unbound.iter_mut().find(|known| std::ptr::eq(known.function, new.function)) {
            Some(known) => known.is_required |= new.is_required,
            None => self.unbound.push(new),
        }
    }
}

impl Program {
    pub fn virtuals(&self, id: ClassId, parts: &[ConstructedPart]) -> VirtualMethods<'_> {
        let inherited_slots = self.inherited_slots(id, parts);
        let implemented: Vec<ClassId> =
            parts.iter().flat_map(|part| self.class_and_bases(part.class)).collect();
        let mut virtuals = VirtualMethods::default();
        for (table, vtable) in self.layout(id).vtables.iter().enumerate() {
            for (index, slot) in vtable.slots.iter().enumerate() {
                let function = self.declaration(slot.overrider);
                let Some(function) = function.filter(|_| slot.state != SlotState::Unused) else {
                    continue;
                };
                let is_inherited = slot.state == SlotState::Callable
                    && index < inherited_slots[table]
                    && implemented.contains(&slot.overrider.class);
                if function.options.is_skipped || !function.options.is_virtual {
                    let reason = "its declaration is marked `skip`".to_owned();
                    virtuals.add_unbound(Unbound { function, reason, is_required: !is_inherited });
                    continue;
                }
                let entry = self.entry_for(&mut virtuals.bound, slot.overrider, function);
                let result = self.result_adjustment(slot);
                entry.slots.push(SlotUse { table, slot: index, result });
                entry.is_required |= !is_inherited;
                if is_inherited && result.is_identity() {
                    entry.inherited.get_or_insert((table, index));
                }
            }
        }
        // Names come first, so that they are the same on every target.
        self.make_names_unique(&mut virtuals.bound);
        for entry in std::mem::take(&mut virtuals.bound) {
            let VirtualMethod { overrider, function, is_required, .. } = entry;
            let obstacle =
                self.lower(Some(overrider.class), function, Route::of_slot(function)).err();
            match obstacle.or_else(|| entry.bridge_conflict(&virtuals.bound)) {
                None => virtuals.bound.push(entry),
                Some(reason) => {
                    virtuals.add_unbound(Unbound {
                        function,
                        reason: reason.to_owned(),
                        is_required,
                    });
                }
            }
        }
        virtuals
    }

    /// The entry whose override takes the calls of `overrider`. It is added if there is none.
    fn entry_for<'a, 'v>(
        &self,
        entries: &'v mut Vec<VirtualMethod<'a>>,
        overrider: abi::Function,
        function: &'a Function,
    ) -> &'v mut VirtualMethod<'a> {
        let known =
            entries.iter().position(|known| self.share_override(known.overrider, overrider));
        let index = known.unwrap_or_else(|| {
            entries.push(VirtualMethod {
                name: function.name.ident.clone(),
                overrider,
                function,
                slots: Vec::new(),
                inherited: None,
                is_required: false,
            });
            entries.len() - 1
        });
        &mut entries[index]
    }

    /// Whether one override can take the calls of two methods. Methods of one name that override nothing in
    /// common may differ in any way, so they must have the same type.
    fn share_override(&self, first: abi::Function, second: abi::Function) -> bool {
        let [Some(one), Some(other)] = [first, second].map(|f| f.declaration(&self.classes)) else {
            return false;
        };
        let has_same_name =
            |method: &abi::Method| (&method.name, &method.signature) == (&one.name, &one.signature);
        let has_common_root = || {
            let mut common = self.class_and_bases(first.class);
            let theirs = self.class_and_bases(second.class);
            common.retain(|class| theirs.contains(class));
            common.iter().any(|&class| self.classes[class].methods.iter().any(has_same_name))
        };
        let rust_type =
            |f: abi::Function| self.declaration(f).map(|d| self.rust_signature(f.class, d));
        has_same_name(other)
            && one.returns == other.returns
            && (has_common_root() || rust_type(first) == rust_type(second))
    }

    /// Two methods have the same tokens only if they have the same type in Rust.
    fn rust_signature(&self, owner: ClassId, function: &Function) -> Vec<ResolvedToken> {
        let Function { is_safe, throws, receiver, generics, parameters, result, .. } = function;
        let receiver = match receiver {
            Receiver::Shared(lifetime) => quote!(&#lifetime),
            _ => quote!(*),
        };
        let (types, bounds) = (parameters.iter().map(|(_, ty)| ty), &generics.where_clause);
        let (convention, is_bridged) =
            (&function.options.convention, function.options.bridge.is_some());
        let tokens = quote!(#convention #is_bridged #is_safe #throws #generics (#receiver #(, #types)*) #result #bounds);
        self.scope(owner).resolve_tokens(tokens)
    }

    fn result_adjustment(&self, slot: &abi::Slot) -> Upcast {
        if slot.state == SlotState::Callable {
            return slot.return_adjustment;
        }
        // A pure slot has no thunk, so the engine gives it no adjustment.
        let returns = |function: abi::Function| function.declaration(&self.classes)?.returns;
        let adjustment = || {
            let layout = self.try_layout(returns(slot.overrider)?)?;
            Some(layout.upcast(layout.subobjects_of(returns(slot.introduced_by)?).next()?))
        };
        adjustment().unwrap_or_default()
    }

    fn make_names_unique(&self, virtuals: &mut [VirtualMethod<'_>]) {
        let mut taken = HashSet::new();
        for entry in virtuals {
            let class = self.record(entry.overrider.class).name.ident.unraw().to_string();
            while !taken.insert(entry.name.clone()) {
                let name = method_of_class(&entry.name.unraw().to_string(), &class);
                entry.name = Ident::new(&name, entry.name.span());
            }
        }
    }

    /// The first of the destructor's slots in a table.
    pub fn destructor_slot(table: &abi::Vtable) -> Option<usize> {
        table.slots.iter().position(|slot| slot.overrider.member == Member::Destructor)
    }
}
