//! VTTs (Itanium C++ ABI, section 2.6.2). Where groups have no symbols, these tell a class's own
//! group from the construction groups for it.

use std::cell::LazyCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rtti::TypeInfos;
use super::subobjects::Subobjects;
use super::{Group, GroupKind, named};
use crate::demangle::itanium;
use crate::find::{Scanner, index_at, places};
use crate::graph;
use crate::image::{Image, SectionKind};
use crate::model::{Address, ClassId, Name, Vtable, VtableId, Vtt, VttEntry};

pub(super) fn find(
    scanner: &mut Scanner<'_, '_>,
    types: &TypeInfos<'_>,
    groups: &mut [Group<'_, '_>],
) {
    let image = scanner.image;
    // Only the groups of classes with virtual bases have offsets before their first table.
    let has_vbases = |group: &Group| {
        group.points.first().is_some_and(|&at| group.entries.before(at, 2) > group.range.start)
    };
    let indexed = groups.iter().enumerate().filter(|(_, group)| has_vbases(group));
    let owners: FxHashMap<Address, usize> = indexed
        .flat_map(|(index, group)| group.points.iter().map(move |&at| (at, index)))
        .collect();
    let group_at = |place| owners.get(&image.pointer_at(place)?.address?).copied();

    let mut named = named::symbols(image, &["_ZTT"]);
    named.dedup_by_key(|(_, range)| range.start);
    let mut vtts = Vec::new();
    for (symbol, range) in &named {
        let slots = places(range.clone(), image.pointer_size());
        let is_entry = |&place: &Address| match symbol.size {
            0 => group_at(place).is_some(),
            _ => image.pointer_at(place).is_some(),
        };
        let end =
            slots.take_while(is_entry).last().map_or(range.start, |at| at + image.pointer_size());
        let name = itanium::demangle(itanium::without_suffix(&symbol.name[4..]));
        vtts.push((range.start..end, name.map(Name::from)));
    }
    let mut resume = Address::NULL;
    for (place, pointer) in
        image.pointers_of(SectionKind::Constant).take_while(|_| !owners.is_empty())
    {
        if let Some(&first) = pointer.address.and_then(|address| owners.get(&address))
            && place >= resume
            && index_at(&named, place, |(_, range)| range.clone()).is_none()
            && pointer.address == Some(groups[first].points[0])
            && groups[first].class.is_none_or(|class| !scanner.classes[class].imported)
            && !matches!(groups[first].kind, GroupKind::Construction { .. })
        {
            resume = unnamed_end(scanner, types, groups, place, first, group_at);
            // A lone pointer can as well be the vptr of a constant object.
            if resume > place + image.pointer_size() {
                vtts.push((place..resume, None));
            }
        }
    }

    for (range, name) in vtts {
        let mut members = places(range.clone(), image.pointer_size()).map(group_at);
        let own = members.next().flatten();
        let class = own.and_then(|own| groups[own].class);
        let name = name.or_else(|| Some(scanner.classes[class?].name.clone()));
        if let Some(own) = own.filter(|&own| groups[own].kind == GroupKind::Undecided) {
            groups[own].kind = GroupKind::Own;
        }
        for member in members.flatten().filter(|&member| Some(member) != own) {
            if groups[member].kind == GroupKind::Undecided {
                let (complete, complete_class) = (name.clone(), class);
                groups[member].kind =
                    GroupKind::Construction { base: None, complete, complete_class };
            }
        }
        let (address, bytes) = (range.start, range.end - range.start);
        let relocations = image.relocations_in(range);
        scanner.vtts.push(Vtt {
            address,
            type_name: name,
            bytes,
            relocations,
            entries: Vec::new(),
        });
    }
    scanner.vtts.sort_by_key(|vtt| vtt.address);
    settle_kinds(scanner, groups, has_vbases);
}

/// Where the VTT at `start` ends. It has one construction group for each base that needs one, so
/// a further group of that base starts the next VTT.
fn unnamed_end(
    scanner: &Scanner<'_, '_>,
    types: &TypeInfos<'_>,
    groups: &[Group<'_, '_>],
    start: Address,
    own: usize,
    group_at: impl Fn(Address) -> Option<usize>,
) -> Address {
    let width = scanner.image.pointer_size();
    let subobjects = Subobjects::of(scanner, types, &groups[own]);
    let (mut members, mut counts) = (FxHashSet::from_iter([own]), FxHashMap::<_, usize>::default());
    let mut belongs = |member: usize| {
        let group = &groups[member];
        let Some(class) = group.class else { return false };
        if !members.insert(member) {
            return true;
        }
        let count = counts.entry(class).or_default();
        *count += 1;
        group.kind != GroupKind::Own
            && (*count <= subobjects.count(class) || scanner.classes[class].imported)
    };
    let room: Range<Address> = start..scanner.image.boundary_after(start);
    let entries =
        places(room, width).take_while(|&place| group_at(place).is_some_and(&mut belongs));
    entries.last().unwrap_or(start) + width
}

/// Decides on the groups that no VTT lists, and finds the classes that symbols only name.
fn settle_kinds(
    scanner: &Scanner<'_, '_>,
    groups: &mut [Group<'_, '_>],
    has_vbases: impl Fn(&Group) -> bool,
) {
    let mut with_own: FxHashSet<ClassId> = groups
        .iter()
        .filter(|group| group.kind == GroupKind::Own)
        .filter_map(|g| g.class)
        .collect();
    // A class's virtual bases are nearest when it is the whole object, and never before it.
    let mut undecided: Vec<_> =
        groups.iter_mut().filter(|g| g.kind == GroupKind::Undecided).collect();
    let reach = |group: &Group| {
        let offsets = places(group.range.start..group.points[0], group.entries.width());
        offsets.filter_map(|place| group.entries.integer(place)).map(|offset| offset as u64).max()
    };
    undecided.sort_by_cached_key(|group| reach(group));
    for group in undecided {
        let is_own = !has_vbases(group)
            || reach(group).is_some_and(|reach| reach as i64 >= 0)
                && group.class.is_some_and(|c| !scanner.classes[c].imported && with_own.insert(c));
        let construction =
            GroupKind::Construction { base: None, complete: None, complete_class: None };
        group.kind = if is_own { GroupKind::Own } else { construction };
    }
    let by_name = LazyCell::new(|| graph::by_name(&scanner.classes));
    for group in groups {
        if let GroupKind::Construction { complete: Some(name), complete_class, .. } =
            &mut group.kind
        {
            *complete_class = complete_class.or_else(|| by_name.get(name).copied());
        }
    }
}

/// Fills in the entries of `vtts`, once `vtables` is in its final order.
pub(in crate::find) fn link_vtts(image: &Image<'_>, vtables: &[Vtable], vtts: &mut [Vtt]) {
    let parts = vtables.iter().enumerate().flat_map(|(index, table)| {
        table.extents().map(move |(offset, extent)| (extent, index, offset))
    });
    let mut parts: Vec<_> = parts.collect();
    parts.sort_by_key(|(extent, ..)| extent.start);
    let entry = |place| {
        let point = image.pointer_at(place)?.address?;
        // A table without functions ends at its address point.
        let part = index_at(&parts, point.checked_sub(1)?, |(extent, ..)| extent.clone())?;
        let (extent, vtable, offset) = &parts[part];
        Some(VttEntry { vtable: VtableId(*vtable), offset: offset + (point - extent.start) })
    };
    for vtt in vtts {
        vtt.entries =
            places(vtt.address..vtt.address + vtt.bytes, image.pointer_size()).map(entry).collect();
    }
}
