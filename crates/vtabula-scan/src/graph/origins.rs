//! Which of a class's slots are new, which it overrides, and which it inherits from which base.

use rustc_hash::FxHashSet;

use super::{ByName, base_at_vptr, primary_table};
use crate::model::{Abi, AddressPoint, Class, ClassId, Name, Origin, Slot, SlotKind, Vtable};
use crate::names::{class_of, is_member_of};

/// How many slots a class's primary table has. Compilers drop the table of a class that is never
/// created alone, and then only its subclasses and its definition tell.
#[derive(Clone, Copy)]
struct Length {
    least: usize,
    most: usize,
}

impl Length {
    const UNKNOWN: Self = Self { least: 0, most: usize::MAX };
    /// Every slot of a secondary table is a base's.
    const WHOLE_TABLE: Self = Self { least: usize::MAX, most: usize::MAX };

    fn exactly(slots: usize) -> Self {
        Self { least: slots, most: slots }
    }
}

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

/// Whether a slot's name is its function's own, rather than that of one that it was folded with.
fn sure_name(slot: &Slot) -> Option<&str> {
    slot.name.as_deref().filter(|_| slot.kind == SlotKind::Method && slot.shared.is_none())
}

/// Whether a class's first table is known to start with no slot of a base.
fn inherits_no_slots(classes: &[Class], class: &Class) -> bool {
    let mut sharers =
        class.known_bases().iter().filter(|base| base.offset.is_none_or(|at| at == 0));
    class.bases.is_some() && sharers.all(|base| classes[base.class].has_vptr == Some(false))
}

fn lengths(classes: &[Class], vtables: &[Vtable]) -> Vec<Length> {
    let mut lengths = vec![Length::UNKNOWN; classes.len()];
    let has_table = |id: ClassId| primary_table(&classes[id], vtables).is_some();
    // A base has no more slots than any subclass, and at least those whose function is inherited.
    for (id, class) in classes.iter().enumerate().rev() {
        for table in class.vtables.iter().map(|&table| &vtables[table]) {
            for point in &table.address_points {
                let slots = table.slots_at(point);
                let most = if table.end_in_doubt { usize::MAX } else { slots.len() };
                if point.object_offset == Some(0) {
                    lengths[id] = Length { least: slots.len(), most };
                }
                if let Some(base) = base_at_vptr(class, point).filter(|&base| !has_table(base)) {
                    let is_inherited =
                        |slot| sure_name(slot).is_some_and(|name| !is_member_of(name, &class.name));
                    let last = slots.iter().rposition(is_inherited).map_or(0, |last| last + 1);
                    let least = if table.abi != Abi::Msvc
                        && point.object_offset != Some(0)
                        && !table.end_in_doubt
                    {
                        slots.len()
                    } else {
                        last
                    };
                    lengths[base].least = lengths[base].least.max(least);
                    lengths[base].most = lengths[base].most.min(most);
                }
            }
        }
        if let Some(base) = class.primary_base.filter(|&base| !has_table(base)) {
            lengths[base].most = lengths[base].most.min(lengths[id].most);
        }
    }
    for (id, class) in classes.iter().enumerate().filter(|&(id, _)| !has_table(ClassId(id))) {
        let of_base = match class.primary_base {
            Some(base) => lengths[base],
            None if inherits_no_slots(classes, class) => Length::exactly(0),
            None => Length::UNKNOWN,
        };
        let length = &mut lengths[id];
        length.least = length.least.max(of_base.least);
        if let Some(definition) = &class.definition {
            // DWARF gives no slot for the destructor, so those are told by their kind.
            let declared = definition.methods.iter().filter_map(|it| it.slot?.checked_add(1)).max();
            length.least = length.least.max(declared.unwrap_or(0));
            if definition.is_whole() {
                length.most = length.most.min(of_base.most.max(length.least));
            }
        }
    }
    lengths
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
                // A direct base that holds this vptr as a secondary one may have changed its slots.
                let in_base = class.known_bases().iter().find_map(|base| {
                    let wanted = Some(offset.checked_sub(base.offset?)?);
                    let tables = self.classes[base.class].vtables.iter().map(|&it| &vtables[it]);
                    tables.into_iter().find_map(|table| {
                        let mut points = table.address_points.iter();
                        let same = points
                            .find(|it| it.object_offset == wanted && it.class == point.class)?;
                        Some((table.slots_at(same), base.class))
                    })
                });
                nearest = in_base.or(nearest);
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
