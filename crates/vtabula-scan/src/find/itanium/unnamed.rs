//! The groups that have no symbol. Each of their tables starts with an offset-to-top and a pointer
//! to a class's RTTI, and goes on for as long as there are functions.

use rustc_hash::FxHashSet;

use super::entries::Entries;
use super::rtti::TypeInfos;
use super::subobjects::Subobjects;
use super::{Group, GroupKind};
use crate::demangle::is_itanium;
use crate::find::{Scanner, index_at, places};
use crate::image::{Image, SectionKind};
use crate::model::{Address, ClassId};

/// An offset-to-top and a pointer to RTTI, which may start a table.
struct Candidate<'i, 'a> {
    entries: Entries<'i, 'a>,
    point: Address,
    class: ClassId,
    offset_to_top: i64,
}

pub(super) fn groups<'i, 'a>(
    scanner: &Scanner<'i, 'a>,
    types: &TypeInfos<'_>,
    named: &[Group<'i, 'a>],
) -> Vec<Group<'i, 'a>> {
    let image = scanner.image;
    let mut candidates = candidates(image, types);
    candidates.retain(|candidate| {
        index_at(named, candidate.point - 1, |group| group.range.clone()).is_none()
    });

    let (mut groups, unattached) = join(&candidates);
    // Link-time optimization takes groups apart, and then neighbours are so by chance.
    let mut parts: Vec<Group> = Vec::new();
    if unattached.into_iter().any(|candidate| is_secondary(scanner, candidate)) {
        let with_parts = candidates.iter().filter(|candidate| is_secondary(scanner, candidate));
        parts.extend(with_parts.map(|candidate| candidate.group(GroupKind::Detached)));
        let primaries = candidates.iter().filter(|candidate| candidate.offset_to_top == 0);
        groups = primaries.map(|candidate| candidate.group(GroupKind::Undecided)).collect();
    }

    let bases = scanner.classes.iter().flat_map(|class| class.known_bases());
    let bases: FxHashSet<_> = bases.map(|base| base.class).collect();
    let with_symbol: FxHashSet<_> =
        named.iter().filter(|group| group.kind == GroupKind::Own).filter_map(|g| g.class).collect();
    groups.retain_mut(|group| is_plausible(scanner, types, group, &bases, &with_symbol));
    groups.append(&mut parts);
    groups
}

impl<'i, 'a> Candidate<'i, 'a> {
    /// A group of this table alone, which so far ends at its address point.
    fn group(&self, kind: GroupKind) -> Group<'i, 'a> {
        let &Self { entries, point, class, .. } = self;
        let (range, points) = (entries.before(point, 2)..point, vec![point]);
        Group {
            entries,
            range,
            symbol: None,
            points,
            class: Some(class),
            kind,
            end_in_doubt: false,
        }
    }
}

/// Each primary table with the secondary ones that follow it, and the candidates that follow none.
fn join<'h, 'i, 'a>(
    candidates: &'h [Candidate<'i, 'a>],
) -> (Vec<Group<'i, 'a>>, Vec<&'h Candidate<'i, 'a>>) {
    let (mut groups, mut unattached) = (Vec::<Group>::new(), Vec::new());
    for candidate in candidates {
        if candidate.offset_to_top == 0 {
            groups.push(candidate.group(GroupKind::Undecided));
        } else if let Some(group) = groups.last_mut().filter(|it| it.class == Some(candidate.class))
            && reaches(
                candidate.entries,
                group.range.end,
                candidate.entries.before(candidate.point, 2),
            )
        {
            group.points.push(candidate.point);
            group.range.end = candidate.point;
        } else {
            unattached.push(candidate);
        }
    }
    (groups, unattached)
}

/// Tells a secondary table from other data that points to RTTI.
fn is_secondary(scanner: &Scanner<'_, '_>, candidate: &Candidate<'_, '_>) -> bool {
    candidate.offset_to_top < 0
        && candidate.offset_to_top % candidate.entries.image.pointer_size() as i64 == 0
        && !scanner.classes[candidate.class].known_bases().is_empty()
        && candidate.entries.function(candidate.point, candidate.point).is_some()
}

fn candidates<'i, 'a>(image: &'i Image<'a>, types: &TypeInfos<'_>) -> Vec<Candidate<'i, 'a>> {
    let candidate = |relative, point| {
        let entries = Entries { image, relative };
        let class = types.class(entries.rtti(point)?)?;
        let offset_to_top =
            entries.offset_to_top(point).filter(|top| top.unsigned_abs() >> 32 == 0)?;
        Some(Candidate { entries, point, class, offset_to_top })
    };
    if types.is_empty() {
        return Vec::new();
    }
    let mut candidates: Vec<_> = (image.pointers_of(SectionKind::Constant))
        .filter(|&(place, pointer)| types.class(pointer).is_some() && !types.is_link(place))
        // The proxies of relative vtables point to RTTI too.
        .filter(|&(place, _)| !image.symbols_at(place).any(|s| s.name.ends_with(".rtti_proxy")))
        .filter_map(|(place, _)| candidate(false, place + image.pointer_size()))
        .collect();
    if types.relative {
        candidates.retain(|candidate| {
            candidate.entries.function(candidate.point, candidate.point).is_some()
        });
        let words = image.sections_of(SectionKind::Constant).flat_map(|section| {
            let stored = section.range.start + section.data.len() as u64;
            places(section.range.start.next_multiple_of(4)..stored, 4)
        });
        candidates.extend(words.filter_map(|place| candidate(true, place + 4)));
        candidates.sort_by_key(|candidate| candidate.point);
    }
    candidates
}

/// Whether only functions and then numbers lie between an address point and `end`.
fn reaches(entries: Entries<'_, '_>, point: Address, end: Address) -> bool {
    let is_slot =
        |&place: &Address| entries.function(place, point).is_some() || entries.is_zero(place);
    let is_offset = |place| entries.integer(place).is_some_and(|n| n.unsigned_abs() >> 32 == 0);
    point <= end
        && (end - point).is_multiple_of(entries.width())
        && places(point..end, entries.width()).skip_while(is_slot).all(is_offset)
}

/// Tells a group from other data that points to RTTI, and extends it back over its vbase offsets.
fn is_plausible(
    scanner: &Scanner<'_, '_>,
    types: &TypeInfos<'_>,
    group: &mut Group<'_, '_>,
    bases: &FxHashSet<ClassId>,
    with_symbol: &FxHashSet<ClassId>,
) -> bool {
    let (entries, point) = (group.entries, group.points[0]);
    let Some(class) = group.class else { return false };
    let first_offset = Subobjects::of(scanner, types, group).vbase_places(0).into_iter().min();
    if let Some(start) = first_offset {
        group.range.start = start;
        return true;
    }
    // Only a class with virtual bases has more than one group, or one without a function.
    if scanner.classes[class].imported || with_symbol.contains(&class) {
        return false;
    }
    let slots = places(point..scanner.image.boundary_after(point - 1), entries.width());
    let first = slots.take(64).find(|&place| !entries.is_zero(place));
    match first {
        Some(place) if entries.function(place, point).is_some() => true,
        // All slots are null where a static link leaves out the handler for pure virtual calls.
        _ => entries.is_zero(point) && bases.contains(&class),
    }
}

/// Reports the tables that have neither RTTI nor a symbol. An array of functions can look the same,
/// so they are only counted, and only where they are the rule.
pub(super) fn report_hidden(scanner: &mut Scanner<'_, '_>, groups: &[Group<'_, '_>]) {
    const FEWEST: usize = 6;
    let (image, entries) = (scanner.image, Entries { image: scanner.image, relative: false });
    if !image.stripped || groups.is_empty() && !image.symbols().iter().any(|s| is_itanium(s.name)) {
        return;
    }
    let is_hidden = |&&point: &&Address| {
        // One function alone can be half of a pointer to a member.
        [point, point + entries.width()].iter().all(|&at| entries.function(at, point).is_some())
            && entries.has_null_pair(entries.before(point, 2)..point)
            && index_at(groups, point, |group| group.range.clone()).is_none()
    };
    // Compilers align a large array to four words, so two zeros before such an address may be
    // padding. A table is aligned to one word, so most address points are elsewhere.
    let is_word_aligned_only = |point: &&Address| {
        point.is_multiple_of(entries.width()) && !point.is_multiple_of(4 * entries.width())
    };
    let starts = scanner.references().starts.iter();
    let count = starts.filter(is_word_aligned_only).filter(is_hidden).count();
    if count >= FEWEST.max(groups.len() / 5) {
        scanner.problems.push(format!(
            "{count} or more C++ tables seem to be left out: they have neither RTTI nor symbols"
        ));
    }
}
