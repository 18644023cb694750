//! Vtable groups of the Itanium C++ ABI (sections 2.5 and 2.6), found through their symbols and,
//! where they have none, through their pointers to RTTI.

mod detached;
mod ends;
mod entries;
mod heads;
mod layout;
mod named;
mod null_slots;
mod rtti;
mod subobjects;
mod unnamed;
mod vtt;

use std::ops::Range;

pub(super) use self::ends::shows_pure_slots;
use self::entries::Entries;
pub(super) use self::vtt::link_vtts;
use super::Scanner;
use super::references::Coverage;
use crate::graph;
use crate::image::Symbol;
use crate::model::{Address, ClassId, Name};

/// A primary table and the secondary tables after it.
struct Group<'i, 'a> {
    entries: Entries<'i, 'a>,
    range: Range<Address>,
    symbol: Option<&'i Symbol<'a>>,
    /// The addresses of its address points, in order.
    points: Vec<Address>,
    /// The class whose functions it holds.
    class: Option<ClassId>,
    kind: GroupKind,
    end_in_doubt: bool,
}

#[derive(Clone, PartialEq)]
enum GroupKind {
    /// The vtable of `Group::class`.
    Own,
    /// The vtable of `Group::class`, or a construction vtable for it.
    Undecided,
    /// One secondary table of `Group::class`, which link-time optimization moved out of its group.
    Detached,
    /// Used while `Group::class` is constructed as a base of another class.
    Construction { base: Option<Name>, complete: Option<Name>, complete_class: Option<ClassId> },
}

pub(super) fn find(scanner: &mut Scanner<'_, '_>) {
    let types = rtti::TypeInfos::read(scanner);
    if types.relative {
        scanner.coverage = Coverage::All;
    }
    graph::bases_first(&mut scanner.classes, &mut scanner.problems);
    let mut groups = named::groups(scanner, &types);
    groups.extend(unnamed::groups(scanner, &types, &groups));
    groups.sort_by_key(|group| group.range.start);
    for class in groups.iter().filter_map(|group| group.class) {
        scanner.classes[class].has_vptr = Some(true);
    }
    vtt::find(scanner, &types, &mut groups);
    ends::find(scanner, &mut groups);
    unnamed::report_hidden(scanner, &groups);
    let mut heads: Vec<_> =
        groups.iter().map(|group| heads::find(scanner, &types, group)).collect();
    null_slots::settle(&groups, &mut heads);
    let tables = (groups.iter().zip(&heads))
        .map(|(group, heads)| (group, layout::table(scanner, group, heads)))
        .collect();
    let mut tables = detached::rejoin(tables, &mut scanner.problems);
    ends::note_eliminated_functions(scanner, &mut tables);
    scanner.vtables.extend(tables);
}
