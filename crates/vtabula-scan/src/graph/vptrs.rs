//! Which classes have a vptr, which base shares it, and which base each further vptr is for.

use super::subobjects;
use crate::model::{Abi, Class, ClassId, Subobject, Vtable};

/// Fills in [`Class::has_vptr`]. `order` has each class after its bases.
pub(super) fn find_polymorphic(classes: &mut [Class], order: &[ClassId]) {
    for &id in order {
        let class = &classes[id];
        let mut of_bases = class.known_bases().iter().map(|base| classes[base.class].has_vptr);
        let definition = class.definition.as_ref();
        let has_one = class.has_vptr == Some(true)
            || !class.vtables.is_empty()
            || definition.is_some_and(|definition| definition.declares_virtual)
            || of_bases.clone().any(|has_vptr| has_vptr == Some(true));
        let has_none = definition.is_some()
            && class.bases.is_some()
            && !class.ancestry.has_virtual_bases
            && of_bases.all(|has_vptr| has_vptr == Some(false));
        classes[id].has_vptr = (has_one || has_none).then_some(has_one);
    }
    // A base that shares its place with a polymorphic one holds nothing.
    for &id in order.iter().rev() {
        let at_start = bases_at_start(&classes[id]);
        let is_taken = at_start.iter().any(|&base| classes[base].has_vptr == Some(true));
        if is_taken || classes[id].has_vptr == Some(false) {
            for base in at_start {
                classes[base].has_vptr.get_or_insert(false);
            }
        }
    }
}

fn bases_at_start(class: &Class) -> Vec<ClassId> {
    let bases = class.known_bases().iter();
    bases.filter(|base| base.offset == Some(0)).map(|base| base.class).collect()
}

/// Of the subobjects at one place, the one that the vptr there is for: the most derived that has
/// a vptr, or else that may have one.
pub(crate) fn owner(
    classes: &[Class],
    here: impl DoubleEndedIterator<Item = Subobject>,
) -> Option<Subobject> {
    let rank = |class: &Class| {
        (class.has_vptr == Some(true), class.has_vptr.is_none(), class.ancestry.depth)
    };
    here.rev().max_by_key(|subobject| rank(&classes[subobject.class]))
}

/// Gives each vptr its base, and each class its primary base.
pub(super) fn assign(classes: &mut [Class], vtables: &mut [Vtable]) {
    for id in (0..classes.len()).map(ClassId) {
        name_bases(classes, id, vtables);
        classes[id].primary_base = primary_base(classes, id, vtables);

        // MSVC names each of several tables for its base.
        let class = &classes[id];
        if class.vtables.len() < 2 {
            continue;
        }
        for &table in &class.vtables {
            let table = &mut vtables[table];
            if table.abi == Abi::Msvc && table.interface.is_none() {
                let owner = table.address_points[0].class;
                let base = if owner == Some(id) { class.primary_base } else { owner };
                table.interface = base.map(|base| classes[base].name.clone());
            }
        }
    }
}

fn primary_base(classes: &[Class], id: ClassId, vtables: &[Vtable]) -> Option<ClassId> {
    let class = &classes[id];
    let mut candidates = bases_at_start(class);
    let has_vptr = |base: &ClassId| classes[*base].has_vptr == Some(true);
    // In Itanium's ABI, a virtual base that is nothing but a vptr can share it too. It then has no
    // secondary table.
    if let Some(group) = class.vtables.first().map(|&table| &vtables[table])
        && group.abi != Abi::Msvc
        && group.address_points.iter().all(|point| point.class.is_some())
        && !candidates.iter().any(has_vptr)
    {
        let is_elsewhere =
            |base| group.address_points.iter().any(|point| point.class == Some(base));
        let virtual_bases = class.known_bases().iter().filter(|base| base.is_virtual);
        candidates.extend(virtual_bases.map(|base| base.class).filter(|&base| !is_elsewhere(base)));
    }
    candidates.retain(|&base| classes[base].has_vptr != Some(false));
    if candidates.iter().any(has_vptr) {
        candidates.retain(has_vptr);
    }
    if let [only] = candidates[..] { Some(only) } else { None }
}

/// Says which base each of a class's vptrs is for, where its finder could not.
fn name_bases(classes: &[Class], id: ClassId, vtables: &mut [Vtable]) {
    let class = &classes[id];
    let has_several = class.vtables.len() > 1;
    let points = || class.vtables.iter().flat_map(|&table| &vtables[table].address_points);
    let needs_walk = points().any(|point| point.class.is_none() && point.object_offset != Some(0));
    let all = if needs_walk { subobjects(classes, id).unwrap_or_default() } else { Vec::new() };
    let fixed_at = |offset| {
        owner(classes, all.iter().copied().filter(|it| it.within.is_none() && it.offset == offset))
    };
    // RTTI does not place virtual bases, so it settles only the one table of a sole virtual base.
    let unplaced =
        points().filter(|point| point.object_offset.is_none_or(|at| fixed_at(at).is_none()));
    let mut virtual_bases = all.iter().copied().filter(Subobject::is_virtual);
    let sole_virtual =
        (virtual_bases.next()).filter(|_| virtual_bases.next().is_none() && unplaced.count() == 1);

    for &table in &class.vtables {
        let Vtable { interface, address_points, .. } = &mut vtables[table];
        for point in address_points.iter_mut().filter(|point| point.class.is_none()) {
            let is_named = |it: &&Subobject| Some(&classes[it.class].name) == interface.as_ref();
            let mut named = all.iter().filter(is_named).copied();
            let (named, is_repeated) = (named.next(), named.next().is_some());
            // Without RTTI, only a vftable's symbol and the declared bases tell its place.
            if point.object_offset.is_none() {
                let is_only = !has_several && interface.is_none();
                point.object_offset = match named {
                    Some(base) if base.within.is_none() && !is_repeated => Some(base.offset),
                    None if is_only
                        && class.bases.is_some()
                        && !class.ancestry.has_virtual_bases =>
                    {
                        Some(0)
                    }
                    _ => None,
                };
            }
            point.class = match point.object_offset {
                Some(0) => Some(id),
                offset => {
                    let base =
                        offset.and_then(fixed_at).or(sole_virtual.filter(|_| offset.is_some()));
                    base.or(named).map(|base| base.class)
                }
            };
            point.base = point.class.map(|base| classes[base].name.clone()).or(interface.clone());
        }
    }
}
