//! The groups that have no symbol. Each of their tables starts with an offset-to-top and a pointer
//! to a class's RTTI, and goes on for as long as there are functions.

use rustc_hash::FxHashSet;

use super::entries::Entries;
use super::rtti::TypeInfos;
use super::subobjects::Subobjects;
use super::{Group, Role};
use crate::find::{Findings, index_at, places};
use crate::image::{Image, SectionKind};
use crate::model::ClassId;

struct Head<'i, 'a> {
    entries: Entries<'i, 'a>,
    point: u64,
    class: ClassId,
    offset_to_top: i64,
}

pub(super) fn groups<'i, 'a>(
    found: &Findings<'i, 'a>,
    types: &TypeInfos<'_>,
    named: &[Group<'i, 'a>],
) -> Vec<Group<'i, 'a>> {
    let image = found.image;
    let mut heads = heads(image, types);
    heads.retain(|head| index_at(named, head.point - 1, |group| group.range.clone()).is_none());

    let mut groups: Vec<Group> = Vec::new();
    for Head { entries, point, class, offset_to_top } in heads {
        if offset_to_top == 0 {
            let (range, points) = (entries.before(point, 2)..point, vec![point]);
            let (class, role) = (Some(class), Role::Undecided);
            groups.push(Group { entries, range, symbol: None, points, class, role });
        } else if let Some(group) = groups.last_mut().filter(|group| group.class == Some(class))
            && reaches(entries, group.range.end, entries.before(point, 2))
        {
            group.points.push(point);
            group.range.end = point;
        }
    }

    let bases = found.classes.names().flat_map(|(class, _)| found.classes.bases(class));
    let bases: FxHashSet<_> = bases.map(|base| base.class).collect();
    let with_symbol: FxHashSet<_> =
        named.iter().filter(|group| group.role == Role::Own).filter_map(|g| g.class).collect();
    groups.retain_mut(|group| is_plausible(found, types, group, &bases, &with_symbol));

    groups
}

/// Extends the groups without a symbol over the slots of their last table. Their roles are known.
pub(super) fn find_ends<'i>(found: &Findings<'i, '_>, groups: &mut [Group<'i, '_>]) {
    let mut next_start = u64::MAX;
    for group in groups.iter_mut().rev() {
        if group.symbol.is_none() {
            let last_point = group.range.end;
            let limit = found.image.boundary_after(last_point - 1).min(next_start);
            group.range.end = limit.max(last_point);
            group.range.end = end_of(found, group);
        }
        next_start = group.range.start;
    }
    let mut previous_end = 0;
    for group in groups {
        if group.symbol.is_none() {
            group.range.start = start_of_vcall_offsets(found, group, previous_end);
        }
        previous_end = group.range.end;
    }
}

/// Clang starts the construction group of a virtual base with vcall offsets, which RTTI does not
/// count. They are the numbers between it and the group, VTT or `type_info` before it.
fn start_of_vcall_offsets(found: &Findings<'_, '_>, group: &Group<'_, '_>, floor: u64) -> u64 {
    let (entries, start) = (group.entries, group.range.start);
    let (Role::Construction { complete_class: Some(complete), .. }, Some(base)) =
        (&group.role, group.class)
    else {
        return start;
    };
    let before = (1..).map(|count| entries.before(start, count));
    // The flags that end a `type_info` are no multiple of a pointer's size.
    let is_offset = |at| entries.integer(at).is_some_and(|n| n % entries.width() as i64 == 0);
    let first = before.take_while(|&at| at >= floor.max(1) && is_offset(at)).last();
    let is_virtual = || found.classes.lineage(*complete).virtual_bases.contains(&base);
    // Two zeros can as well be the destructors that GCC leaves out of the group before.
    let is_bounded =
        |first| found.image.names_clang || first == floor && first != entries.before(start, 2);
    first.filter(|&first| is_bounded(first) && is_virtual()).unwrap_or(start)
}

fn heads<'i, 'a>(image: &'i Image<'a>, types: &TypeInfos<'_>) -> Vec<Head<'i, 'a>> {
    let head = |relative, point| {
        let entries = Entries { image, relative };
        let class = types.class(entries.rtti(point)?)?;
        let offset_to_top =
            entries.offset_to_top(point).filter(|top| top.unsigned_abs() >> 32 == 0)?;
        Some(Head { entries, point, class, offset_to_top })
    };
    if types.is_empty() {
        return Vec::new();
    }
    let mut heads: Vec<_> = (image.pointers_of(SectionKind::Constant))
        .filter(|&(place, pointer)| types.class(pointer).is_some() && !types.is_link(place))
        // The proxies of relative vtables point to RTTI too.
        .filter(|&(place, _)| !image.symbols_at(place).any(|s| s.name.ends_with(".rtti_proxy")))
        .filter_map(|(place, _)| head(false, place + image.pointer_size()))
        .collect();
    if types.relative {
        heads.retain(|head| head.entries.function(head.point, head.point).is_some());
        let words = image.sections_of(SectionKind::Constant).flat_map(|section| {
            let stored = section.range.start + section.data.len() as u64;
            places(section.range.start.next_multiple_of(4)..stored, 4)
        });
        heads.extend(words.filter_map(|place| head(true, place + 4)));
        heads.sort_by_key(|head| head.point);
    }
    heads
}

/// Whether only functions and then numbers lie between an address point and `end`.
fn reaches(entries: Entries<'_, '_>, point: u64, end: u64) -> bool {
    let is_slot = |&place: &u64| entries.function(place, point).is_some() || entries.is_zero(place);
    let is_offset = |place| entries.integer(place).is_some_and(|n| n.unsigned_abs() >> 32 == 0);
    point <= end
        && (end - point).is_multiple_of(entries.width())
        && places(point..end, entries.width()).skip_while(is_slot).all(is_offset)
}

/// Tells a group from other data that points to RTTI, and extends it back over its vbase offsets.
fn is_plausible(
    found: &Findings<'_, '_>,
    types: &TypeInfos<'_>,
    group: &mut Group<'_, '_>,
    bases: &FxHashSet<ClassId>,
    with_symbol: &FxHashSet<ClassId>,
) -> bool {
    let (entries, point) = (group.entries, group.points[0]);
    let Some(class) = group.class else { return false };
    let first_offset = Subobjects::of(found, types, group).vbase_places(0).into_iter().min();
    if let Some(start) = first_offset {
        group.range.start = start;
        return true;
    }
    // Only a class with virtual bases has more than one group, or one without a function.
    if found.classes[class].imported || with_symbol.contains(&class) {
        return false;
    }
    let slots = places(point..found.image.boundary_after(point - 1), entries.width());
    let first = slots.take(64).find(|&place| !entries.is_zero(place));
    match first {
        Some(place) if entries.function(place, point).is_some() => true,
        // All slots are null where a static link leaves out the handler for pure virtual calls.
        _ => entries.is_zero(point) && bases.contains(&class),
    }
}

/// Where the last table of `group` ends, which is `group.range.end` at the latest.
pub(super) fn end_of<'i>(found: &Findings<'i, '_>, group: &Group<'i, '_>) -> u64 {
    let (entries, width) = (group.entries, group.entries.width());
    let Some(&point) = group.points.last() else { return group.range.end };
    let function = |place| entries.function(place, point);
    let mut end = point;
    let run = places(point..group.range.end, width)
        .take_while(|&place| function(place).is_some() || entries.is_zero(place));
    // What has its address taken is another object: often an array of functions.
    let limit = found.image.reference_after(point);
    let run_end = run.take_while(|&place| place < limit).last().map_or(point, |last| last + width);
    if let Some(last) = places(point..run_end, width).rfind(|&place| function(place).is_some()) {
        end = last + width;
    }
    // Zeros at the end are padding, unless the table can have null slots there.
    if entries.relative {
        return if run_end == group.range.end { run_end } else { end };
    }
    let is_pure = |place| function(place).is_some_and(|pointer| found.functions.is_pure(pointer));
    let is_construction = matches!(group.role, Role::Construction { .. });
    let lacks_destructors = end == point && group.range.start == entries.before(point, 2)
        || !found.image.names_clang
            && (is_construction || places(group.range.start..end, width).any(is_pure));
    let has_null = entries.has_null_pair(point..end);
    // Destructors that a secondary table lacks, the primary one lacks too.
    let primary_agrees = (group.points.get(1))
        .is_none_or(|&second| entries.has_null_pair(group.points[0]..entries.before(second, 2)));
    match (run_end - end) / width {
        1 if end == point && group.range.start == entries.before(point, 2) => run_end,
        2.. if lacks_destructors && primary_agrees && !has_null => end + 2 * width,
        _ => end,
    }
}

/// Reports the tables that have neither RTTI nor a symbol. An array of functions can look the same,
/// so they are only counted, and only where they are the rule.
pub(super) fn report_hidden(found: &mut Findings<'_, '_>, groups: &[Group<'_, '_>]) {
    const FEWEST: usize = 8;
    let (image, entries) = (found.image, Entries { image: found.image, relative: false });
    let is_cpp = |name: &str| name.starts_with("_Z") && !crate::demangle::is_rust(name);
    if !image.stripped || groups.is_empty() && !image.symbols().iter().any(|s| is_cpp(s.name)) {
        return;
    }
    let is_hidden = |&&point: &&u64| {
        // One function alone can be half of a pointer to a member.
        [point, point + entries.width()].iter().all(|&at| entries.function(at, point).is_some())
            && entries.has_null_pair(entries.before(point, 2)..point)
            && index_at(groups, point, |group| group.range.clone()).is_none()
    };
    let aligned = image.references().iter().filter(|point| point.is_multiple_of(entries.width()));
    let count = aligned.filter(is_hidden).count();
    if count >= FEWEST.max(groups.len() / 4) {
        found.problems.push(format!(
            "{count} or more C++ tables seem to be left out: they have neither RTTI nor symbols"
        ));
    }
}
