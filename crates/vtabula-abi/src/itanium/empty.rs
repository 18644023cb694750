//! Keeps two empty subobjects of one class from sharing an address (ABI 2.4, step II).

use std::ops::Range;

use super::ClassInfo;
use crate::engine::Context;
use crate::id_map::IdSet;
use crate::limits::MAX_EMPTY_MEMBERS;
use crate::{ClassId, Error, ErrorKind, Place, Type, order};

/// The size of the largest empty subobject of any base or member.
pub(super) fn largest_part(cx: &Context<'_>, infos: &[ClassInfo], id: ClassId) -> u64 {
    order::parts(&cx.classes[id]).map(|(_, part)| infos[part].largest_empty).max().unwrap_or(0)
}

/// A class at an offset, with its members but without its bases.
pub(super) type ClassAtOffset = (ClassId, u64);

/// The empty subobjects that a later base or member could still run into.
pub(super) struct EmptySubobjectMap<'a> {
    cx: &'a Context<'a>,
    infos: &'a [ClassInfo],
    id: ClassId,
    /// Something empty may yet be tried at offset 0, and reach this far.
    pub reach: u64,
    taken: IdSet<ClassAtOffset>,
    end: u64,
    steps: usize,
}

impl<'a> EmptySubobjectMap<'a> {
    pub fn new(cx: &'a Context<'a>, infos: &'a [ClassInfo], id: ClassId) -> Self {
        let reach = largest_part(cx, infos, id);
        Self { cx, infos, id, reach, taken: IdSet::default(), end: 0, steps: 0 }
    }

    /// The subobjects of a complete object of that class that are empty or hold something empty.
    pub fn subobjects_with_empties(
        &self,
        class: ClassId,
    ) -> impl Iterator<Item = ClassAtOffset> + use<'a> {
        let (infos, subobjects) = (self.infos, &self.cx.layouts[class].subobjects);
        let candidates = subobjects.iter().map(|subobject| (subobject.class, subobject.offset));
        candidates.filter(|&(class, _)| infos[class].largest_empty > 0)
    }

    pub fn collides(&mut self, component: &Component<'_>, offset: u64) -> Result<bool, Error> {
        let found = self.find(component, offset, 0..self.end)?;
        Ok(found.iter().any(|subobject| self.taken.contains(subobject)))
    }

    /// Remembers the empty subobjects that start in `window`.
    pub fn take(
        &mut self,
        component: &Component<'_>,
        offset: u64,
        window: Range<u64>,
    ) -> Result<(), Error> {
        for subobject in self.find(component, offset, window)? {
            self.end = self.end.max(subobject.1 + 1);
            self.taken.insert(subobject);
        }
        Ok(())
    }

    fn find(
        &mut self,
        component: &Component<'_>,
        at: u64,
        window: Range<u64>,
    ) -> Result<Vec<ClassAtOffset>, Error> {
        let mut found = Vec::new();
        if window.is_empty() || self.reach == 0 {
            return Ok(found);
        }
        let mut pending = Vec::new();
        match component {
            Component::Base(candidates) => {
                pending.extend(candidates.iter().map(|&(class, offset)| (class, at + offset)));
            }
            Component::Field(ty) => self.open(ty, at, &window, &mut pending)?,
        }
        // The members of a union reach the same subobject by many ways.
        let mut seen = IdSet::default();
        while let Some((class, offset)) = pending.pop() {
            if offset >= window.end || !seen.insert((class, offset)) {
                continue;
            }
            let layout = &self.cx.layouts[class];
            if layout.is_empty && offset >= window.start {
                found.push((class, offset));
            }
            for (field, bit) in self.cx.classes[class].fields.iter().zip(&layout.field_bit_offsets)
            {
                self.open(&field.ty, offset + bit / 8, &window, &mut pending)?;
            }
        }
        Ok(found)
    }

    /// Adds the subobjects of a member, or of those of its elements that meet `window`.
    fn open(
        &mut self,
        ty: &Type,
        offset: u64,
        window: &Range<u64>,
        pending: &mut Vec<ClassAtOffset>,
    ) -> Result<(), Error> {
        let (&Type::Class(class), count) = ty.elements() else { return Ok(()) };
        if self.infos[class].largest_empty == 0 {
            return Ok(());
        }
        let size = self.cx.layouts[class].size.max(1);
        // A base's `[[no_unique_address]]` member can leave empty subobjects past a class's end.
        let first = (window.start.saturating_sub(offset) / size).min(count.saturating_sub(1));
        let end = window.end.saturating_sub(offset).div_ceil(size).min(count);
        for start in (first..end).map(|element| offset + element * size) {
            pending.extend(
                self.subobjects_with_empties(class).map(|(class, inner)| (class, start + inner)),
            );
            self.steps += self.cx.layouts[class].subobjects.len();
            if self.steps > MAX_EMPTY_MEMBERS {
                let name = &self.cx.classes[self.id].name;
                let message =
                    format!("`{name}` has over {MAX_EMPTY_MEMBERS} empty members to keep apart");
                return Err(Error::new(self.id, Place::Class, ErrorKind::TooLarge, message));
            }
        }
        Ok(())
    }
}

/// What the ABI calls a component: a base or a data member that needs an offset.
pub(super) enum Component<'a> {
    /// A base, with the bases that move with it.
    Base(&'a [ClassAtOffset]),
    Field(&'a Type),
}
