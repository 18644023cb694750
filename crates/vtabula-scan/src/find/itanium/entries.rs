//! Reads a table's entries, be they pointers or clang's 32-bit offsets.

use std::ops::Range;

use crate::find::functions::{Functions, is_function};
use crate::find::places;
use crate::image::{Image, Pointer, SectionKind};
use crate::model::Address;

#[derive(Clone, Copy)]
pub(super) struct Entries<'i, 'a> {
    pub image: &'i Image<'a>,
    pub relative: bool,
}

impl<'i> Entries<'i, '_> {
    /// Bytes per entry.
    pub fn width(self) -> u64 {
        if self.relative { 4 } else { self.image.pointer_size() }
    }

    /// The address `count` entries before `place`.
    pub fn before(self, place: Address, count: u64) -> Address {
        place.saturating_sub(count * self.width())
    }

    /// The number at `place`, unless it is known to be a pointer.
    pub fn integer(self, place: Address) -> Option<i64> {
        let is_pointer = self.image.pointers_in(place..place.saturating_add(1)).next().is_some();
        self.image.signed_at(place, self.width()).filter(|_| !is_pointer)
    }

    pub fn is_zero(self, place: Address) -> bool {
        self.integer(place) == Some(0)
    }

    /// The places before `place`, nearest first and down to `floor`, while each could hold an
    /// offset.
    pub fn offsets_before(self, place: Address, floor: Address) -> impl Iterator<Item = Address> {
        // The flags that end a `type_info` are no multiple of a pointer's size.
        let is_offset = move |at| self.integer(at).is_some_and(|n| n % self.width() as i64 == 0);
        let before = (1..).map(move |count| self.before(place, count));
        before.take_while(move |&at| at >= floor.max(Address(1)) && is_offset(at))
    }

    /// Whether two neighbours in `range` are null, as the destructors are that GCC leaves out.
    pub fn has_null_pair(self, range: Range<Address>) -> bool {
        let mut firsts = places(range.start..self.before(range.end, 1), self.width());
        firsts.any(|place| self.is_zero(place) && self.is_zero(place + self.width()))
    }

    /// Whether an entry in `range` points to the handler for pure virtual calls.
    pub fn has_pure_slot(self, functions: &Functions<'i, '_>, range: Range<Address>) -> bool {
        let mut pointers = places(range, self.width()).filter_map(|at| self.function(at, at));
        pointers.any(|pointer| functions.is_pure(pointer))
    }

    pub fn offset_to_top(self, point: Address) -> Option<i64> {
        self.integer(self.before(point, 2))
    }

    /// The function at `place` in the table with this address point.
    pub fn function(self, place: Address, point: Address) -> Option<Pointer<'i>> {
        let image = self.image;
        let pointer =
            if self.relative { image.relative_at(place, point) } else { image.pointer_at(place) };
        pointer.filter(|&pointer| is_function(image, pointer))
    }

    /// What the RTTI entry before this address point points to.
    pub fn rtti(self, point: Address) -> Option<Pointer<'i>> {
        let (image, place) = (self.image, self.before(point, 1));
        if !self.relative {
            return image.pointer_at(place).filter(|&pointer| !is_function(image, pointer));
        }
        // The offset leads to a pointer to the `type_info`: a proxy, or an entry of the GOT.
        let cell = image.relative_at(place, point)?;
        let is_type_info = |name: &str| name.starts_with("_ZTI") && !name.contains('.');
        if cell.symbol.is_some_and(|symbol| is_type_info(symbol.name)) {
            return Some(cell);
        }
        image.pointer_at(cell.address.filter(|&cell| !image.is_in(SectionKind::Code, cell))?)
    }
}
