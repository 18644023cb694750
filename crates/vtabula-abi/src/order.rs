//! Puts classes in an order where each follows those it is made of.

use crate::{Class, ClassId, Error, ErrorKind, Place, Type};

/// The classes that must be complete before this one: its bases and its members by value.
pub(crate) fn parts(class: &Class) -> impl Iterator<Item = (Place, ClassId)> {
    let bases = class.bases.iter().enumerate().map(|(at, base)| (Place::Base(at), base.class));
    let fields = class.fields.iter().enumerate();
    bases.chain(fields.filter_map(|(at, field)| match field.ty.elements() {
        (Type::Class(class), _) => Some((Place::Field(at), *class)),
        _ => None,
    }))
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotStarted,
    InProgress,
    Done,
}

/// Orders every class. One that closes a cycle, or names no class, gets an error.
pub(crate) fn sort(classes: &[Class], errors: &mut [Option<Error>]) -> Vec<ClassId> {
    let mut order = Vec::with_capacity(classes.len());
    let mut visits = vec![Visit::NotStarted; classes.len()];
    let mut path = Vec::new();
    for start in (0..classes.len()).map(ClassId) {
        if visits[start] == Visit::NotStarted {
            visits[start] = Visit::InProgress;
            path.push((start, parts(&classes[start])));
        }
        while let Some((id, remaining)) = path.last_mut() {
            let id = *id;
            let Some((place, part)) = remaining.next() else {
                visits[id] = Visit::Done;
                order.push(id);
                path.pop();
                continue;
            };
            match visits.get(part.0) {
                Some(Visit::NotStarted) => {
                    visits[part] = Visit::InProgress;
                    path.push((part, parts(&classes[part])));
                }
                Some(Visit::InProgress) if errors[id.0].is_none() => {
                    let outward = path.iter().rev().map(|(id, _)| *id);
                    errors[id.0] = Some(cycle(classes, id, place, part, outward));
                }
                Some(_) => {}
                None => errors[id.0] = Some(Error::unknown_class(classes, id, place, part)),
            }
        }
    }
    order
}

/// `id` needs `part`, which is met again by going `outward` from `id`.
fn cycle(
    classes: &[Class],
    id: ClassId,
    place: Place,
    part: ClassId,
    outward: impl Iterator<Item = ClassId>,
) -> Error {
    const MOST_NAMED: usize = 16;
    let between = outward.take_while(|&class| class != part).take(MOST_NAMED);
    let mut names: Vec<String> = between.map(|id| format!("`{}`", classes[id].name)).collect();
    if names.len() == MOST_NAMED {
        names.push("...".to_owned());
    }
    names.push(format!("`{}`", classes[part].name));
    names.reverse();
    let name = &classes[id].name;
    let message = format!("`{name}` is part of itself: `{name}` -> {}", names.join(" -> "));
    Error::new(id, place, ErrorKind::Cycle, message)
}
