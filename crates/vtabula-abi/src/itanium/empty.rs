//! Keeps two empty subobjects of one class from sharing an address (ABI 2.4, step II).

use std::ops::Range;

use super::Notes;
use crate::engine::Context;
use crate::id_map::IdSet;
use crate::limits::MAX_EMPTY_MEMBERS;
use crate::{ClassId, Error, ErrorKind, Place, Type, order};

/// The size of the largest empty subobject of any base or member.
pub(super) fn largest_part(cx: &Context<'_>, notes: &[Notes], id: ClassId) -> u64 {
    order::parts(&cx.classes[id]).map(|(_, part)| notes[part].largest_empty).max().unwrap_or(0)
}

/// A class at an offset, with its members but without its bases.
pub(super) type Piece = (ClassId, u64);

/// The empty subobjects that a later base or member could still run into.
pub(super) struct Occupied<'a> {
    cx: &'a Context<'a>,
    notes: &'a [Notes],
    id: ClassId,
    /// Something empty may yet be tried at offset 0, and reach this far.
    pub reach: u64,
    taken: IdSet<Piece>,
    end: u64,
    steps: usize,
}

impl<'a> Occupied<'a> {
    pub fn new(cx: &'a Context<'a>, notes: &'a [Notes], id: ClassId) -> Self {
        let reach = largest_part(cx, notes, id);
        Self { cx, notes, id, reach, taken: IdSet::default(), end: 0, steps: 0 }
    }

    /// A complete object of that class.
    pub fn pieces_of(&self, class: ClassId) -> impl Iterator<Item = Piece> + use<'a> {
        let (notes, subobjects) = (self.notes, &self.cx.layouts[class].subobjects);
        let pieces = subobjects.iter().map(|subobject| (subobject.class, subobject.offset));
        pieces.filter(|&(class, _)| notes[class].largest_empty > 0)
    }

    pub fn collides(&mut self, part: &Part<'_>, offset: u64) -> Result<bool, Error> {
        let found = self.find(part, offset, 0..self.end)?;
        Ok(found.iter().any(|piece| self.taken.contains(piece)))
    }

    /// Remembers the empty subobjects that start in `window`.
    pub fn take(&mut self, part: &Part<'_>, offset: u64, window: Range<u64>) -> Result<(), Error> {
        for piece in self.find(part, offset, window)? {
            self.end = self.end.max(piece.1 + 1);
            self.taken.insert(piece);
        }
        Ok(())
    }

    fn find(&mut self, part: &Part<'_>, at: u64, window: Range<u64>) -> Result<Vec<Piece>, Error> {
        let mut found = Vec::new();
        if window.is_empty() || self.reach == 0 {
            return Ok(found);
        }
        let mut pending = Vec::new();
        match part {
            Part::Base(pieces) => {
                pending.extend(pieces.iter().map(|&(class, offset)| (class, at + offset)));
            }
            Part::Field(ty) => self.open(ty, at, &window, &mut pending)?,
        }
        // The members of a union reach the same piece by many ways.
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

    /// Adds the pieces of a member, or of those of its elements that meet `window`.
    fn open(
        &mut self,
        ty: &Type,
        offset: u64,
        window: &Range<u64>,
        pending: &mut Vec<Piece>,
    ) -> Result<(), Error> {
        let (&Type::Class(class), count) = ty.elements() else { return Ok(()) };
        if self.notes[class].largest_empty == 0 {
            return Ok(());
        }
        let size = self.cx.layouts[class].size.max(1);
        // A base's `[[no_unique_address]]` member can leave empty subobjects past a class's end.
        let first = (window.start.saturating_sub(offset) / size).min(count.saturating_sub(1));
        let end = window.end.saturating_sub(offset).div_ceil(size).min(count);
        for start in (first..end).map(|element| offset + element * size) {
            pending.extend(self.pieces_of(class).map(|(class, inner)| (class, start + inner)));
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

/// Something to find a place for.
pub(super) enum Part<'a> {
    /// A base, with the bases that move with it.
    Base(&'a [Piece]),
    Field(&'a Type),
}
