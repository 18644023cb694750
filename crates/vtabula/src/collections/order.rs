//! The positions of a `PolyVec`'s elements. Safe code: it moves numbers, never elements.

use alloc::vec::Vec;

/// Where an element is stored.
#[derive(Clone, Copy)]
pub struct Slot {
    run: u32,
    index: u32,
}

impl Slot {
    /// The position of its run in the bag.
    #[inline(always)]
    pub(crate) fn run(self) -> usize {
        self.run as usize
    }

    /// Its index in that run.
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }
}

/// Maps positions to slots and back, in 12 bytes per element.
///
/// Invariant: `positions[slot.run][slot.index]` is where `slot` stands in `slots`, for every slot,
/// and `positions` holds nothing else.
#[derive(Clone)]
pub(super) struct Order {
    slots: Vec<Slot>,
    positions: Vec<Vec<u32>>,
}

impl Order {
    pub const fn new() -> Self {
        Self { slots: Vec::new(), positions: Vec::new() }
    }

    #[inline(always)]
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The number of elements in `run`.
    pub fn run_len(&self, run: usize) -> usize {
        self.positions.get(run).map_or(0, Vec::len)
    }

    /// Makes room for `additional` elements of `run`, so that pushing them cannot fail.
    #[inline(always)]
    pub fn reserve(&mut self, run: usize, additional: usize) {
        let limit = u32::MAX as usize;
        assert!(
            additional <= limit - self.slots.len(),
            "a PolyVec holds at most u32::MAX elements"
        );
        if run >= self.positions.len() {
            self.add_runs(run + 1);
        }
        self.positions[run].reserve(additional);
        self.slots.reserve(additional);
    }

    #[cold]
    fn add_runs(&mut self, count: usize) {
        self.positions.resize_with(count, Vec::new);
    }

    /// Puts the next element of `run` last. Call [`Self::reserve`] first.
    #[inline(always)]
    pub fn push(&mut self, run: usize) {
        let positions = &mut self.positions[run];
        let slot = Slot { run: run as u32, index: positions.len() as u32 };
        positions.push(self.slots.len() as u32);
        self.slots.push(slot);
    }

    /// Removes the last slot. The last element of its run is taken to move into it.
    pub fn pop(&mut self) -> Option<Slot> {
        let slot = *self.slots.last()?;
        let positions = &mut self.positions[slot.run()];
        self.slots[*positions.last()? as usize].index = slot.index;
        positions.swap_remove(slot.index());
        self.slots.pop();
        Some(slot)
    }

    #[track_caller]
    pub fn swap(&mut self, a: usize, b: usize) {
        self.slots.swap(a, b);
        self.renumber(a..a + 1);
        self.renumber(b..b + 1);
    }

    /// Lets `permute` reorder the slots from `start` on. It may panic, but must lose none.
    pub fn rearrange(&mut self, start: usize, permute: impl FnOnce(&mut [Slot])) {
        let mut order = scopeguard::guard(self, |order| order.renumber(start..order.slots.len()));
        permute(&mut order.slots[start..]);
    }

    fn renumber(&mut self, range: core::ops::Range<usize>) {
        for (position, slot) in range.clone().zip(&self.slots[range]) {
            self.positions[slot.run()][slot.index()] = position as u32;
        }
    }

    /// Removes the positions where `is_kept` is false. The elements that stay gather at the front
    /// of each run, in their order, through calls of `swap(run, a, b)`.
    pub fn retain(&mut self, is_kept: &[bool], mut swap: impl FnMut(usize, usize, usize)) {
        for (run, positions) in self.positions.iter_mut().enumerate() {
            let mut kept = 0;
            for (index, &position) in positions.iter().enumerate() {
                if is_kept[position as usize] {
                    swap(run, kept, index);
                    self.slots[position as usize].index = kept as u32;
                    kept += 1;
                }
            }
            positions.truncate(kept);
        }
        let mut verdicts = is_kept.iter();
        self.slots.retain(|_| verdicts.next() == Some(&true));
        self.renumber(0..self.slots.len());
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.positions.iter_mut().for_each(Vec::clear);
    }

    /// Frees spare capacity and forgets the empty runs, as the bag does.
    pub fn shrink_to_fit(&mut self) {
        self.positions.retain(|positions| !positions.is_empty());
        for (run, positions) in self.positions.iter_mut().enumerate() {
            positions.iter().for_each(|&position| self.slots[position as usize].run = run as u32);
            positions.shrink_to_fit();
        }
        self.positions.shrink_to_fit();
        self.slots.shrink_to_fit();
    }
}
