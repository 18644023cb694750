//! Finds the slots for a method by its class and name, whichever functions they hold.

use std::collections::BTreeSet;

use super::hierarchy::Hierarchy;
use crate::Model;
use crate::model::{ClassId, Slot};
use crate::names::split_method;

/// The slots that each of `classes` has for `method`. That is a plain name, a name with its
/// parameters, `~Class` or `destructor`.
///
/// A pure method has no function to name its slot, so its overriders or its declaration give the
/// place. The result then also has the slots of the subclasses.
pub fn slots_of_method<'m>(model: &'m Model, classes: &[ClassId], method: &str) -> Vec<&'m Slot> {
    let hierarchy = Hierarchy::new(model);
    let method = Query(method.replace(' ', ""));
    let mut slots = Vec::new();
    for &class in classes {
        let own = model.vtables_of(class).flat_map(|table| &table.slots);
        let named: Vec<&Slot> = own.filter(|slot| method.names_slot(slot)).collect();
        if named.is_empty() {
            slots.extend(slots_of_pure_method(&hierarchy, class, &method));
        } else {
            slots.extend(named);
        }
    }
    slots
}

fn slots_of_pure_method<'m>(
    hierarchy: &Hierarchy<'m>,
    class: ClassId,
    method: &Query,
) -> Vec<&'m Slot> {
    let own = hierarchy.primary_table(class).map(|(_, slots)| slots);
    let of_subclasses = hierarchy.views(class).iter().map(|view| view.slots);
    let tables: Vec<&[Slot]> = own.into_iter().chain(of_subclasses).collect();

    let mut indices = BTreeSet::new();
    // The slots past the end of the shortest table are those that subclasses added.
    let length = tables.iter().map(|slots| slots.len()).min().unwrap_or(0);
    for slots in &tables {
        indices.extend((0..length).filter(|&index| method.names_slot(&slots[index])));
    }
    for base in hierarchy.vptr_sharers(class) {
        let Some(definition) = &hierarchy.model.class(base).definition else { continue };
        let declared = definition.methods.iter().filter(|it| method.names_signature(&it.signature));
        indices.extend(declared.filter_map(|it| it.slot));
    }
    tables.iter().flat_map(|slots| indices.iter().filter_map(|&index| slots.get(index))).collect()
}

/// A method as a person named it, without spaces.
struct Query(String);

impl Query {
    fn names_slot(&self, slot: &Slot) -> bool {
        if self.0 == "destructor" || self.0.starts_with('~') {
            return slot.kind.is_destructor();
        }
        let function = slot.name.as_deref().filter(|_| slot.kind.is_function());
        function
            .and_then(split_method)
            .is_some_and(|(_, signature)| self.names_signature(signature))
    }

    /// `signature` is a method without its class: `area() const`.
    fn names_signature(&self, signature: &str) -> bool {
        let signature = signature.replace(' ', "");
        // An ABI tag may stand between the name and the parameters.
        signature
            .strip_prefix(&self.0)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['(', '[']))
    }
}
