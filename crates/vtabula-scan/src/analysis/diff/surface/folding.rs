//! Functions with identical code share an address, so the name at a slot's target can mislead.

use super::Class;
use crate::Image;
use crate::demangle::demangle;
use crate::model::{ClassId, Name, Slot, SlotKind, Vtable};
use crate::names::{class_of, split_method};

/// An address with more names than this tells nothing about a slot.
const MOST_FOLDED: usize = 32;

/// The name and symbol of the function in a slot, unless folding leaves them in doubt.
pub(super) fn function_in(
    image: &Image<'_>,
    classes: &[Class],
    class: ClassId,
    vtable: &Vtable,
    slot: &Slot,
) -> Option<(Name, Name)> {
    if slot.kind != SlotKind::Method && !slot.kind.is_destructor() {
        return None;
    }
    let found = slot.name.clone().zip(slot.symbol.clone())?;
    let pointer = image.pointer_at(vtable.location_of(slot.offset));
    if pointer.is_some_and(|pointer| pointer.symbol.is_some_and(|s| *s.name == *found.1)) {
        return Some(found);
    }
    let fits = |function: &str| {
        let Some(bases) = &classes[class].subobjects else { return true };
        let mut family = bases.iter().map(|base| base.class).chain([class]);
        class_of(function).is_some_and(|owner| family.any(|c| *classes[c].name == *owner))
    };
    if !fits(&found.0) {
        return None;
    }
    let Some(shared) = slot.shared.as_ref().filter(|_| !slot.kind.is_destructor()) else {
        return Some(found);
    };
    let rest = |function: &str| split_method(function).map(|(_, rest)| rest.to_owned());
    let conflicts = |function: &str| fits(function) && rest(function) != rest(&found.0);
    let ambiguous = if shared.count <= shared.names.len() {
        shared.names.iter().any(|name| conflicts(name))
    } else {
        let mut symbols = image.symbols_at(slot.target?);
        shared.count > MOST_FOLDED
            || symbols.any(|symbol| demangle(symbol.name).is_some_and(|name| conflicts(&name)))
    };
    (!ambiguous).then_some(found)
}
