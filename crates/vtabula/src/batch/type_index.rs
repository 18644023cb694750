//! Gives each type that a sequence of calls meets a small number, its *id*.

use core::ptr::NonNull;

/// Ids start at 1.
pub(super) const MAX_TYPES: usize = u8::MAX as usize;

const PLACE_BITS: u32 = 10;
const PLACES: usize = 1 << PLACE_BITS;
const VACANT: u8 = 0;

/// With this few types, another hash function is likely to give each a place of its own.
const FEW_TYPES: usize = 32;

/// A hash table from tags to ids, with linear probing. A tag that is not at its *home*, the first
/// place to look, costs a mispredicted branch each time it comes.
pub(super) struct TypeIndex {
    ids: [u8; PLACES],
    /// The address of each id's tag. That of `VACANT` is zero, which equals no tag.
    tags: [usize; MAX_TYPES + 1],
    len: usize,
    multiplier: u32,
    rehashes_left: u8,
}

impl TypeIndex {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            ids: [VACANT; PLACES],
            tags: [0; MAX_TYPES + 1],
            len: 0,
            multiplier: 0x9E37_79B1,
            rehashes_left: 8,
        }
    }

    /// The highest id.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn home(&self, tag: usize) -> usize {
        ((tag as u32).wrapping_mul(self.multiplier) >> (u32::BITS - PLACE_BITS)) as usize
    }

    /// The id of `tag`, if it is known and at its home.
    #[inline(always)]
    pub fn at_home(&self, tag: NonNull<()>) -> Option<u8> {
        let id = self.ids[self.home(tag.addr().get())];
        (self.tags[usize::from(id)] == tag.addr().get()).then_some(id)
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len == MAX_TYPES
    }

    /// The id of `tag`, and whether it is new.
    ///
    /// # Panics
    /// If it is new, and the index is full.
    #[cold]
    #[inline(never)]
    pub fn find_or_add(&mut self, tag: NonNull<()>) -> (u8, bool) {
        let tag = tag.addr().get();
        let place = self.place_for(tag);
        if self.ids[place] != VACANT {
            return (self.ids[place], false);
        }
        let id = u8::try_from(self.len + 1).expect("there is room for another type");
        self.len += 1;
        self.tags[self.len] = tag;
        self.ids[place] = id;

        let mut all_at_home = place == self.home(tag);
        while !all_at_home && self.len <= FEW_TYPES && self.rehashes_left > 0 {
            all_at_home = self.rehash();
        }
        (id, true)
    }

    /// The place that has `tag`, or the vacant one where it belongs.
    fn place_for(&self, tag: usize) -> usize {
        let mut place = self.home(tag);
        while self.ids[place] != VACANT && self.tags[usize::from(self.ids[place])] != tag {
            place = (place + 1) % PLACES;
        }
        place
    }

    /// Moves to another hash function, and tells whether every tag is then at its home.
    fn rehash(&mut self) -> bool {
        self.rehashes_left -= 1;
        self.multiplier = self.multiplier.wrapping_mul(0x85EB_CA6B);
        self.ids.fill(VACANT);
        let mut all_at_home = true;
        for id in 1..=self.len {
            let place = self.place_for(self.tags[id]);
            self.ids[place] = id as u8;
            all_at_home &= place == self.home(self.tags[id]);
        }
        all_at_home
    }
}
