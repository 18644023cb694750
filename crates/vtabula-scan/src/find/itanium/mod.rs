//! Vtable groups of the Itanium C++ ABI (sections 2.5 and 2.6), found through their symbols and,
//! where they have none, through their pointers to RTTI.

mod entries;
mod layout;
mod named;
mod rtti;
mod subobjects;
mod unnamed;
mod vtt;

use std::ops::Range;

use self::entries::Entries;
pub(super) use self::vtt::link_vtts;
use super::Findings;
use crate::image::Symbol;
use crate::model::{ClassId, Name};

/// A primary table and the secondary tables after it.
struct Group<'i, 'a> {
    entries: Entries<'i, 'a>,
    range: Range<u64>,
    symbol: Option<&'i Symbol<'a>>,
    /// The addresses of its address points, in order.
    points: Vec<u64>,
    /// The class whose functions it holds.
    class: Option<ClassId>,
    role: Role,
}

#[derive(Clone, PartialEq)]
enum Role {
    /// The vtable of `Group::class`.
    Own,
    /// The vtable of `Group::class`, or a construction vtable for it.
    Undecided,
    /// Used while `Group::class` is constructed as a base of another class.
    Construction { base: Option<Name>, complete: Option<Name>, complete_class: Option<ClassId> },
}

pub(super) fn find(found: &mut Findings<'_, '_>) {
    let types = rtti::TypeInfos::read(found);
    found.classes.bases_first(&mut found.problems);
    let mut groups = named::groups(found, &types);
    groups.extend(unnamed::groups(found, &types, &groups));
    groups.sort_by_key(|group| group.range.start);
    vtt::find(found, &types, &mut groups);
    unnamed::find_ends(found, &mut groups);
    unnamed::report_hidden(found, &groups);
    for group in &groups {
        let table = layout::table(found, &types, group);
        found.vtables.push(table);
    }
}
