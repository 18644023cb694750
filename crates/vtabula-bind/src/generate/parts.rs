//! What a class's bases and fields tell about copying it, moving it and lending to it.

use std::collections::HashSet;

use super::classify::{Standard, ancestors, standard};
use super::names::qualified;
use crate::clang::{Cursor, Kind, Shape, Type};
use crate::read::special::is_provided;

/// What a pointer or reference leads to.
pub fn pointee(ty: Type<'_>) -> Option<Type<'_>> {
    match ty.shape() {
        Shape::Pointer(to) | Shape::Reference(to) | Shape::RvalueReference(to) => Some(to.bare()),
        _ => None,
    }
}

/// The class's copy and move constructors, as far as they are declared.
pub fn copiers(class: Type<'_>) -> Vec<Cursor<'_>> {
    let mut methods = class.methods();
    methods.retain(|one| one.is_copy_constructor() || one.is_move_constructor());
    methods
}

fn is_in_std(ty: Type<'_>) -> bool {
    ty.declaration().is_some_and(|one| qualified(one).starts_with("std::"))
}

/// The types of the direct bases and fields, or of an array's elements.
fn direct_parts(ty: Type<'_>) -> Vec<Type<'_>> {
    match ty.shape() {
        Shape::Array(element, _) => vec![element],
        // A container's element, such as a map's pair, may not be instantiated yet.
        Shape::Record if ty.size().is_none() => ty.template_arguments(),
        Shape::Record => ty.bases().into_iter().chain(ty.fields()).map(Cursor::ty).collect(),
        _ => Vec::new(),
    }
}

/// `ty`, and each type that `step` leads to from there.
fn reach<'u>(ty: Type<'u>, step: impl Fn(Type<'u>) -> Vec<Type<'u>>) -> HashSet<Type<'u>> {
    let (mut pending, mut found) = (vec![ty], HashSet::new());
    while let Some(ty) = pending.pop() {
        if found.insert(ty.bare()) {
            pending.extend(step(ty.bare()));
        }
    }
    found
}

/// Whether building the class may leave a pointer in it that leads into the object itself.
pub fn may_point_into_itself(class: Type<'_>) -> bool {
    let parts = reach(class, direct_parts);
    // An array may be storage for anything.
    let has_array = parts.iter().any(|part| matches!(part.shape(), Shape::Array(..)));
    let could_be_inside = |to| parts.contains(&to) || Type::shape(to) == Shape::Void || has_array;
    let runs_code = |member: &Cursor<'_>| match member.kind() {
        Kind::Constructor => is_provided(*member),
        Kind::Field => member.has_initializer(),
        _ => member.is_constructor_template(),
    };
    let mut targets = parts.iter().filter_map(|&part| pointee(part));
    targets.any(|to| to.shape() != Shape::Function && could_be_inside(to))
        && (parts.iter().filter(|part| part.shape() == Shape::Record))
            .filter_map(|part| part.declaration()?.definition())
            .any(|definition| definition.members().iter().any(runs_code))
}

/// Whether a copy of the class, member by member, may share what only one object may have. That is
/// so if it duplicates a pointer, or any data that a written destructor acts on.
///
/// A part is not looked into if `is_vouched` holds for it.
pub fn memberwise_copy_may_share<'u>(
    class: Type<'u>,
    is_vouched: impl Fn(Type<'u>) -> bool,
) -> bool {
    let (mut pending, mut seen) = (vec![(class.bare(), false)], HashSet::new());
    while let Some((ty, is_released)) = pending.pop() {
        if !seen.insert((ty, is_released)) {
            continue;
        } else if !matches!(ty.shape(), Shape::Record | Shape::Array(..)) {
            if is_released || pointee(ty).is_some() {
                return true;
            }
            continue;
        }
        let mut copiers = copiers(ty);
        copiers.retain(|one| !one.is_deleted());
        let is_written = !copiers.is_empty() && copiers.into_iter().all(is_provided);
        let (parts, is_released) = match standard(ty) {
            Some(Standard::String | Standard::SharedPtr(_) | Standard::UniquePtr(_)) => continue,
            _ if is_vouched(ty) => continue,
            _ if ty.shape() == Shape::Record && ty.size().is_none() && !is_in_std(ty) => {
                return true;
            }
            // A container copies its elements.
            _ if is_written => (ty.template_arguments(), false),
            _ => {
                let releases = |one: Cursor<'_>| one.kind() == Kind::Destructor && is_provided(one);
                (direct_parts(ty), is_released || ty.methods().into_iter().any(releases))
            }
        };
        pending.extend(parts.into_iter().map(|part| (part.bare(), is_released)));
    }
    false
}

/// What the pointers and references in a class lead to, with those in its containers.
pub fn pointees(class: Type<'_>) -> Vec<Type<'_>> {
    let parts = reach(class, |ty| {
        // Its own pointers lead to what it owns.
        let is_container = is_in_std(ty)
            && ty.methods().iter().any(|one| one.kind() == Kind::Destructor && is_provided(*one));
        if is_container { ty.template_arguments() } else { direct_parts(ty) }
    });
    parts.into_iter().filter_map(pointee).collect()
}

/// Whether the class has a place for the address of a `lent`, or of its contents.
pub fn can_keep<'u>(class: Type<'u>, lent: Type<'u>) -> bool {
    let fitting = [ancestors(lent), lent.template_arguments()].concat();
    pointees(class).iter().any(|to| to.shape() == Shape::Void || fitting.contains(to))
}
