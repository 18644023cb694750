//! Well-formed classes on which clang cannot be the oracle for MSVC, because it refuses or
//! miscompiles them. `tests/engine/miscompiled.rs` shows the miscompilations at work.

use std::collections::HashMap;
use std::ops::Range;

use vtabula_abi::{Base, Class, ClassId, DynamicAdjustment, Layout, Slot, Type};

/// Why clang cannot judge a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ClangFault {
    /// It refuses an array of a class whose size is no multiple of its alignment.
    RefusesArray,
    /// It refuses a shared vftable in which one base gave a covariant function a second slot, and
    /// another base a third.
    RefusesSharedSlots,
    /// It may drop from a shared vftable the covariant slots that came from any base but the first.
    DropsSharedSlots,
    /// Its `vtordispex` thunks miss an overrider that does not start its virtual base.
    MissesOverrider,
    /// Since it learnt `[[msvc::no_unique_address]]`, it may put a gap after any member whose last
    /// empty base lies just past its end. Clang 16 does not.
    SeparatesMembers,
}

/// Looks at the last class, which is laid out for MSVC.
pub(super) fn find(classes: &[Class], layouts: &[Layout]) -> Option<ClangFault> {
    let id = ClassId(classes.len() - 1);
    let (class, layout) = (&classes[id], &layouts[id]);
    let is_odd_array = |ty: &Type| match (ty, ty.elements().0) {
        (Type::Array(..), &Type::Class(element)) => {
            !layouts[element].size.is_multiple_of(layouts[element].align)
        }
        _ => false,
    };
    let misses_overrider = |slot: &Slot| {
        let holder = layout.subobject(slot.overrider_subobject);
        let Some(DynamicAdjustment::Vtordisp { virtual_base, .. }) = slot.this_adjustment.dynamic
        else {
            return false;
        };
        virtual_base.is_some() && holder.offset != layout.subobject(holder.root).offset
    };
    let key =
        |slot: &Slot| slot.introduced_by.declaration(classes).map(|m| (&m.name, &m.signature));
    let clash = |short: &[Slot], long: &[Slot]| {
        let mut added = long.iter().skip(short.len());
        added.any(|added| short.iter().filter(|slot| key(slot) == key(added)).count() > 1)
    };
    // Clang looks past the first base only for functions of the class that made the vfptr, and does
    // not remember having done so.
    let drops_own = |versions: &Vec<&[Slot]>| {
        let is_original = |added: &Slot| {
            let first = versions[0].iter().find(|slot| key(slot) == key(added));
            first.is_some_and(|slot| slot.introduced_by.class == versions[0][0].introduced_by.class)
        };
        !versions.iter().flat_map(|long| long.iter().skip(versions[0].len())).all(is_original)
    };
    let drops_inherited = layout.subobjects[1..].iter().any(|base| {
        let tables = shared_tables(&classes[base.class].bases, layouts);
        tables.iter().any(|versions| versions.iter().any(|long| long.len() > versions[0].len()))
    });

    let shared = shared_tables(&class.bases, layouts);
    if class.fields.iter().any(|field| is_odd_array(&field.ty)) {
        Some(ClangFault::RefusesArray)
    } else if shared.iter().any(|all| all.iter().any(|a| all.iter().any(|b| clash(a, b)))) {
        Some(ClangFault::RefusesSharedSlots)
    } else if drops_inherited || shared.iter().any(drops_own) {
        Some(ClangFault::DropsSharedSlots)
    } else if layout.vtables.iter().flat_map(|table| &table.slots).any(misses_overrider) {
        Some(ClangFault::MissesOverrider)
    } else if separates_members(classes, layouts, id) {
        Some(ClangFault::SeparatesMembers)
    } else {
        None
    }
}

fn separates_members(classes: &[Class], layouts: &[Layout], id: ClassId) -> bool {
    let largest_empty =
        layouts.iter().filter(|layout| layout.is_empty).map(|layout| layout.size).max();
    let members = members(classes, layouts, id);
    members.iter().any(|(class, extent)| {
        Some(extent.end) < largest_empty
            && overhangs(classes, layouts, *class)
            && members.iter().any(|(_, next)| next.start == extent.end)
    })
}

/// The fields of class type, or arrays of those, and the bytes they take.
fn members(classes: &[Class], layouts: &[Layout], id: ClassId) -> Vec<(ClassId, Range<u64>)> {
    let fields = classes[id].fields.iter().zip(&layouts[id].field_bit_offsets);
    let members = fields.filter_map(|(field, bit)| match field.ty.elements() {
        (&Type::Class(class), count) => {
            Some((class, bit / 8..bit / 8 + count * layouts[class].size))
        }
        _ => None,
    });
    members.collect()
}

fn overhangs(classes: &[Class], layouts: &[Layout], id: ClassId) -> bool {
    let size = layouts[id].size;
    layouts[id].subobjects.iter().any(|part| {
        part.offset == size
            || members(classes, layouts, part.class).into_iter().any(|(class, extent)| {
                part.offset + extent.end == size && overhangs(classes, layouts, class)
            })
    })
}

/// For each vftable in a virtual base, its slots in each of the direct bases that have it. A direct
/// base that is also within another is left out.
fn shared_tables<'a>(bases: &[Base], layouts: &'a [Layout]) -> Vec<Vec<&'a [Slot]>> {
    let mut versions: HashMap<_, Vec<&[Slot]>> = HashMap::new();
    for base in bases {
        let holds_base = |other: &Base| layouts[other.class].virtual_base(base.class).is_some();
        if base.is_virtual && bases.iter().any(holds_base) {
            continue;
        }
        let layout = &layouts[base.class];
        for table in &layout.vtables {
            let root = layout.subobject(layout.subobject(table.subobject).root);
            if root.is_virtual || base.is_virtual {
                let place = (root.class, table.offset - root.offset);
                versions.entry(place).or_default().push(&table.slots);
            }
        }
    }
    versions.into_values().collect()
}
