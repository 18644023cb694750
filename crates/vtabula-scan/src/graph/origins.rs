//! Which of a class's slots are new, which it overrides, and which it inherits from which base.

use rustc_hash::FxHashSet;

use super::lengths::{Length, inherits_no_slots, lengths, sure_name};
use super::{ByName, base_at_vptr, primary_table};
use crate::model::{Abi, AddressPoint, Class, ClassId, Name, Origin, Slot, SlotKind, Vtable};
use crate::names::{class_of, is_member_of};

/// What the bases put behind one of a class's vptrs.
struct Inheritance<'t> {
    length: Length,
    /// The slots of the nearest base that has a table, and that base.
    nearest: Option<(&'t [Slot], ClassId)>,
    /// Whether only the class itself can have changed those slots.
    is_direct: bool,
}

struct Marker<'c> {
    classes: &'c [Class],
    by_name: &'c ByName,
    lengths: Vec<Length>,
    /// For each class, the nearest that shares its vptr and has a table: itself or a base.
    nearest_with_table: Vec<Option<ClassId>>,
    has_virtual_destructor: Vec<bool>,
}

/// Fills in the origin of each function slot of the classes' own tables.
pub(crate) fn mark_origins(classes: &[Class], by_name: &ByName, vtables: &mut [Vtable]) {
    let ids = || (0..classes.len()).map(ClassId);
    let mut marker = Marker {
        classes,
        by_name,
        lengths: lengths(classes, vtables),
        nearest_with_table: Vec::with_capacity(classes.len()),
        has_virtual_destructor: Vec::with_capacity(classes.len()),
    };
    for (id, class) in ids().zip(classes) {
        for &table in &class.vtables {
            for point in 0..vtables[table].address_points.len() {
                let point = &vtables[table].address_points[point];
                let origins = marker.origins(id, vtables, &vtables[table], point);
                let slots = point.slots.clone();
                for (slot, (origin, base)) in vtables[table].slots[slots].iter_mut().zip(origins) {
                    slot.origin = Some(origin);
                    slot.inherited_from = base;
                }
            }
        }
        let own = primary_table(class, vtables).map(|_| id);
        marker
            .nearest_with_table
            .push(own.or_else(|| marker.nearest_with_table[class.primary_base?]));
        marker.has_virtual_destructor.push(
            class.definition.as_ref().is_some_and(|definition| definition.has_virtual_destructor())
                || class.primary_base.is_some_and(|base| marker.has_virtual_destructor[base]),
        );
    }
}

impl Marker<'_> {
    fn origins(
        &self,
        id: ClassId,
        vtables: &[Vtable],
        table: &Vtable,
        point: &AddressPoint,
    ) -> Vec<(Origin, Option<Name>)> {
        let inheritance = self.inheritance(id, vtables, table, point);
        let mut names = FxHashSet::default();
        let slots = table.slots_at(point).iter().enumerate();
        let origins = slots.map(|(index, slot)| {
            // For a covariant result, MSVC adds a second slot even to a base's table.
            let may_be_added = table.abi == Abi::Msvc
                && slot.name.as_ref().is_some_and(|name| !names.insert(name))
                && inheritance.nearest.is_none_or(|(slots, _)| index >= slots.len());
            match self.origin(id, &inheritance, index, slot) {
                (Origin::Override, _) if may_be_added => (Origin::Unknown, None),
                origin => origin,
            }
        });
        origins.collect()
    }

    fn inheritance<'t>(
        &self,
        id: ClassId,
        vtables: &'t [Vtable],
        table: &Vtable,
        point: &AddressPoint,
    ) -> Inheritance<'t> {
        let class = &self.classes[id];
        let first_base = base_at_vptr(class, point);
        let nearest_with_table =
            first_base.and_then(|base| *self.nearest_with_table.get(base.0)?);
        let mut nearest = nearest_with_table.and_then(|base| {
            let (table, point) = primary_table(&self.classes[base], vtables)?;
            Some((table.slots_at(point), base))
        });
        let length = match point.object_offset {
            Some(0) => match first_base {
                Some(base) => self.lengths[base],
                None if inherits_no_slots(self.classes, class) => Length::exactly(0),
                // MSVC never shares the vptr of a virtual base.
                None if table.abi == Abi::Msvc
                    && class.bases.is_some()
                    && class.known_bases().iter().all(|base| base.offset != Some(0)) =>
                {
                    Length::exactly(0)
                }
                None => Length::UNKNOWN,
            },
            Some(offset) => {
                nearest = self.secondary_table_in_base(class, vtables, point, offset).or(nearest);
                Length::WHOLE_TABLE
            }
            None => Length::UNKNOWN,
        };
        // With virtual bases, a function can come from a sibling.
        let is_direct = !class.ancestry.has_virtual_bases
            && nearest
                .is_some_and(|(_, base)| class.known_bases().iter().any(|it| it.class == base));
        Inheritance { length, nearest, is_direct }
    }

    /// The slots behind the vptr at `offset`, in a direct base that has a table for it, and that base.
    /// It may have changed the slots of the class that the vptr belongs to.
    fn secondary_table_in_base<'t>(
        &self,
        class: &Class,
        vtables: &'t [Vtable],
        point: &AddressPoint,
        offset: i64,
    ) -> Option<(&'t [Slot], ClassId)> {
        class.known_bases().iter().find_map(|base| {
            let offset_in_base = offset.checked_sub(base.offset?)?;
            let is_same_vptr = |other: &&AddressPoint| {
                other.object_offset == Some(offset_in_base) && other.class == point.class
            };
            self.classes[base.class].vtables.iter().find_map(|&table| {
                let same = vtables[table].address_points.iter().find(is_same_vptr)?;
                Some((vtables[table].slots_at(same), base.class))
            })
        })
    }

    fn origin(
        &self,
        id: ClassId,
        inheritance: &Inheritance<'_>,
        index: usize,
        slot: &Slot,
    ) -> (Origin, Option<Name>) {
        let class = &self.classes[id];
        let Inheritance { length, nearest, is_direct } = *inheritance;
        let own = if index < length.least { Origin::Override } else { Origin::Unknown };
        if slot.kind.is_destructor()
            && class.primary_base.is_some_and(|it| self.has_virtual_destructor[it])
        {
            return (Origin::Override, None);
        }
        if index >= length.most {
            return (Origin::New, None);
        }
        // A class always has a destructor of its own, though it may be an alias of its base's.
        if slot.kind.is_destructor() {
            return (own, None);
        }
        if slot.kind == SlotKind::Vacant {
            return (Origin::Unknown, None);
        }
        if slot.name.as_ref().is_some_and(|name| is_member_of(name, &class.name)) {
            return (own, None);
        }

        let before = nearest.and_then(|(slots, base)| Some((slots.get(index)?, base)));
        match before.filter(|(before, _)| before.kind != SlotKind::Vacant) {
            Some((before, base)) if before.has_function_of(slot) => {
                let from = match before.origin {
                    Some(Origin::New | Origin::Override) => Some(self.classes[base].name.clone()),
                    _ => before.inherited_from.clone().or_else(|| self.defining_base(id, slot)),
                };
                return (Origin::Inherited, from);
            }
            Some(_) if is_direct => return (Origin::Override, None),
            _ => {}
        }
        match self.defining_base(id, slot) {
            Some(base) => (Origin::Inherited, Some(base)),
            None => (Origin::Unknown, None),
        }
    }

    /// The base that a slot's function belongs to, by its name.
    fn defining_base(&self, id: ClassId, slot: &Slot) -> Option<Name> {
        let name = class_of(sure_name(slot)?)?;
        let is_open = !self.classes[id].ancestry.is_complete;
        match self.by_name.get(name) {
            Some(&base) => {
                (base < id || base != id && is_open).then(|| self.classes[base].name.clone())
            }
            None => is_open.then(|| name.into()),
        }
    }
}
