//! Where a group starts and ends, if no symbol gives its exact size.

use super::{Group, GroupKind, detached};
use crate::demangle::{PURE_HANDLERS, itanium};
use crate::find::functions::names_of;
use crate::find::{Scanner, places};
use crate::graph;
use crate::image::{Format, Image, Pointer};
use crate::model::{Address, Slot, SlotKind, Vtable};
use crate::names::has_parameters;

/// Extends the groups without a symbol over the slots of their last table. Their kinds are known.
pub(super) fn find<'i>(scanner: &Scanner<'i, '_>, groups: &mut [Group<'i, '_>]) {
    let mut next_start = Address::MAX;
    for group in groups.iter_mut().rev() {
        if group.symbol.is_none() {
            let last_point = group.range.end;
            let limit = scanner.image.boundary_after(last_point - 1).min(next_start);
            group.range.end = limit.max(last_point);
            trim(scanner, group);
        }
        next_start = group.range.start;
    }
    let mut previous_end = Address::NULL;
    for group in groups {
        if group.kind == GroupKind::Detached {
            group.range.start = detached::start(scanner, group, previous_end);
        } else if group.symbol.is_none() {
            group.range.start = start_of_vcall_offsets(scanner, group, previous_end);
        }
        previous_end = group.range.end;
    }
}

/// Clang starts the construction group of a virtual base with vcall offsets, which RTTI does not
/// count. They are the numbers between it and the group, VTT or `type_info` before it.
fn start_of_vcall_offsets(
    scanner: &Scanner<'_, '_>,
    group: &Group<'_, '_>,
    floor: Address,
) -> Address {
    let (entries, start) = (group.entries, group.range.start);
    let (GroupKind::Construction { complete_class: Some(complete), .. }, Some(base)) =
        (&group.kind, group.class)
    else {
        return start;
    };
    let first = entries.offsets_before(start, floor).last();
    let is_virtual = || {
        let all = graph::subobjects(&scanner.classes, *complete).unwrap_or_default();
        all.iter().any(|subobject| subobject.is_virtual() && subobject.class == base)
    };
    // Two zeros can as well be the destructors that GCC leaves out of the group before.
    let is_bounded =
        |first| scanner.image.made_by_clang || first == floor && first != entries.before(start, 2);
    first.filter(|&first| is_bounded(first) && is_virtual()).unwrap_or(start)
}

/// Ends `group`, which reaches as far as it possibly can, after the slots of its last table.
pub(super) fn trim<'i>(scanner: &Scanner<'i, '_>, group: &mut Group<'i, '_>) {
    let (entries, width, room_end) = (group.entries, group.entries.width(), group.range.end);
    let Some(&point) = group.points.last() else { return };
    let is_function =
        |place| entries.function(place, point).is_some_and(|it| !imports_variable(it));
    let function_follows = |start| {
        places(start..room_end, width).find(|&at| !entries.is_zero(at)).is_some_and(is_function)
    };
    // What has its address taken is another object: often an array of functions.
    let limit = scanner.references().start_after(point);
    let run = places(point..room_end, width)
        .take_while(|&place| place < limit && (is_function(place) || entries.is_zero(place)));
    let mut run_end = run.last().map_or(point, |last| last + width);

    let nulls = Nulls::of(scanner, group, run_end);
    let is_cut = function_follows(run_end) && (nulls != Nulls::Never || is_function(run_end));
    // A function after nulls that the class cannot have is in a structure that starts with zeros.
    let unexpected_null = places(point..run_end, width)
        .find(|&place| entries.is_zero(place))
        .filter(|&null| nulls == Nulls::Never && null > point)
        .filter(|&null| places(null..run_end, width).any(is_function));
    // Only LLVM empties the slots that nothing calls.
    if let Some(null) = unexpected_null.filter(|_| !scanner.image.made_by_clang) {
        run_end = null;
    }

    group.range.end = room_end.min(run_end + width);
    let functions_end = trim_zeros(scanner, group, run_end);
    let ends_in_variable = scanner.image.stripped
        && functions_end > point + width
        && scanner.references().is_read(functions_end - width);
    // Whether zeros are null slots or padding is a guess.
    let keeps_zeros = group.range.end > functions_end;
    let may_drop_nulls = group.range.end < run_end && nulls == Nulls::Anywhere;
    group.end_in_doubt =
        is_cut || unexpected_null.is_some() || ends_in_variable || keeps_zeros || may_drop_nulls;
}

/// Which of a group's slots the compiler may have left null.
#[derive(Clone, Copy, PartialEq)]
enum Nulls {
    Never,
    /// The two destructors of an abstract class, which GCC leaves out.
    Destructors,
    /// Any: a base that has lost its primary base has no use for that one's slots, and the linker
    /// may have left out the handler for pure virtual calls.
    Anywhere,
}

impl Nulls {
    /// `end` is as far as the group's slots may reach.
    fn of<'i>(scanner: &Scanner<'i, '_>, group: &Group<'i, '_>, end: Address) -> Self {
        let entries = group.entries;
        let has_virtual_bases = group.range.start < entries.before(group.points[0], 2)
            || group.class.is_some_and(|class| scanner.classes[class].ancestry.has_virtual_bases);
        // GCC gives only a concrete class its destructors.
        let is_destructor = |place| {
            let function = entries.function(place, place).into_iter();
            function.flat_map(|it| names_of(scanner.image, it)).any(|name| name.ends_with("D0Ev"))
        };
        let slots = || places(group.range.start..end, entries.width());
        let may_hide_pure_slots = || {
            !scanner.shows_pure_slots
                && (scanner.image.made_by_clang || !slots().any(is_destructor))
        };
        if has_virtual_bases || may_hide_pure_slots() {
            Self::Anywhere
        } else if entries.relative
            || entries.has_pure_slot(&scanner.functions, group.range.start..end)
        {
            Self::Destructors
        } else {
            Self::Never
        }
    }
}

/// Whether a pure slot is known as one. In a stripped ELF file that has the C++ runtime linked in,
/// the handler has no name, or is null. MinGW's linker can leave it null in any file.
pub(in crate::find) fn shows_pure_slots(image: &Image<'_>) -> bool {
    let mut symbols = image.symbols().iter();
    image.format == Format::MachO
        || symbols.any(|symbol| {
            let is_runtime =
                symbol.address.is_none() && symbol.name.starts_with("_ZTVN10__cxxabiv1");
            PURE_HANDLERS.contains(&symbol.name) || is_runtime && image.format != Format::Pe
        })
}

/// Whether a pointer leads to another binary's variable: its name has no parameters.
fn imports_variable(pointer: Pointer<'_>) -> bool {
    let import = pointer.symbol.filter(|it| pointer.address.is_none() && it.name.starts_with("_Z"));
    import
        .and_then(|symbol| itanium::demangle(symbol.name))
        .is_some_and(|name| !has_parameters(&name))
}

/// Ends `group` before the zeros up to `run_end`, but for those that are likely to be null slots.
/// Returns where its functions end.
pub(super) fn trim_zeros<'i>(
    scanner: &Scanner<'i, '_>,
    group: &mut Group<'i, '_>,
    run_end: Address,
) -> Address {
    let (entries, width) = (group.entries, group.entries.width());
    let Some(&point) = group.points.last() else { return run_end };
    let last = places(point..run_end, width).rfind(|&at| entries.function(at, point).is_some());
    let end = last.map_or(point, |last| last + width);
    group.range.end = with_null_slots(scanner, group, end, run_end);
    end
}

/// Where the last table of `group` ends, given zeros from `end` to `run_end`.
fn with_null_slots<'i>(
    scanner: &Scanner<'i, '_>,
    group: &Group<'i, '_>,
    end: Address,
    run_end: Address,
) -> Address {
    let (entries, width) = (group.entries, group.entries.width());
    let point = group.points[group.points.len() - 1];
    if entries.relative {
        return if run_end == group.range.end { run_end } else { end };
    }
    let is_construction = matches!(group.kind, GroupKind::Construction { .. });
    let lacks_destructors = end == point && group.range.start == entries.before(point, 2)
        || !scanner.image.made_by_clang
            && (is_construction
                || entries.has_pure_slot(&scanner.functions, group.range.start..end));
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

/// LLVM can put zeros in the slots that nothing calls, and then a table's last slots look like
/// padding. The sign is a table without virtual bases that has nulls other than GCC's pair.
pub(super) fn note_eliminated_functions(scanner: &mut Scanner<'_, '_>, tables: &mut [Vtable]) {
    let is_vacant = |slot: &Slot| slot.kind == SlotKind::Vacant;
    let shows_it = |table: &Vtable| {
        let Some(point) = table.address_points.first() else { return false };
        let mut runs = table.slots_at(point).chunk_by(|a, b| is_vacant(a) == is_vacant(b));
        runs.next_back();
        point.slots.start == 2 && runs.any(|run| is_vacant(&run[0]) && run.len() != 2)
    };
    // A static link can leave the handler for pure virtual calls null.
    let is_dynamic = || scanner.image.symbols().iter().any(|symbol| symbol.address.is_none());
    if !scanner.image.made_by_clang || !tables.iter().any(shows_it) || !is_dynamic() {
        return;
    }
    let mut count = 0;
    for table in tables.iter_mut().filter(|table| table.symbol.is_none()) {
        table.end_in_doubt = true;
        count += 1;
    }
    if count > 0 {
        scanner.problems.push(format!(
            "{count} tables may be cut short: link-time optimization emptied the slots that \
             nothing calls"
        ));
    }
}
