//! The positions of a `PolyVec`'s elements. Safe code: it moves numbers, never elements.

use alloc::vec::Vec;
use core::slice::GetDisjointMutError;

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
        self.reserve_slots(additional);
        if run >= self.positions.len() {
            self.add_runs(run + 1);
        }
        self.positions[run].reserve(additional);
    }

    #[inline(always)]
    fn reserve_slots(&mut self, additional: usize) {
        let room = u32::MAX as usize - self.slots.len();
        assert!(additional <= room, "a PolyVec holds at most u32::MAX elements");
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

    /// Makes room for the elements of `other`, whose runs go behind those at `targets`.
    pub fn reserve_for(&mut self, other: &Self, targets: &[usize]) {
        self.reserve_slots(other.slots.len());
        for (&target, positions) in targets.iter().zip(&other.positions) {
            self.reserve(target, positions.len());
        }
    }

    /// Takes the elements that [`Self::reserve_for`] made room for. That cannot fail.
    pub fn append(&mut self, other: &mut Self, targets: &[usize]) {
        let start = self.slots.len() as u32;
        self.slots.extend(other.slots.iter().map(|slot| {
            let run = targets[slot.run()];
            Slot { run: run as u32, index: self.positions[run].len() as u32 + slot.index }
        }));
        for (&target, positions) in targets.iter().zip(&other.positions) {
            self.positions[target].extend(positions.iter().map(|position| start + position));
        }
        other.clear();
    }

    /// Removes the last slot. The last element of its run is taken to move into it.
    pub fn pop(&mut self) -> Option<Slot> {
        let slot = self.detach(self.slots.len().checked_sub(1)?);
        self.slots.pop();
        Some(slot)
    }

    /// Takes the slot at `position` out of its run, whose last element gets its index. The caller
    /// removes it from `slots`.
    #[inline]
    fn detach(&mut self, position: usize) -> Slot {
        let slot = self.slots[position];
        let positions = &mut self.positions[slot.run()];
        self.slots[positions[positions.len() - 1] as usize].index = slot.index;
        positions.swap_remove(slot.index());
        slot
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

    /// Removes the positions where `is_kept` is false. Their elements go to the back of their runs,
    /// through calls of `swap(run, a, b)`.
    pub fn retain(&mut self, is_kept: &[bool], mut swap: impl FnMut(usize, usize, usize)) {
        let Some(first) = is_kept.iter().position(|is_kept| !is_kept) else { return };
        let mut len = first;
        for (position, &is_kept) in is_kept.iter().enumerate().skip(first) {
            if is_kept {
                let slot = self.slots[position];
                self.slots[len] = slot;
                self.positions[slot.run()][slot.index()] = len as u32;
                len += 1;
            } else {
                let slot = self.detach(position);
                swap(slot.run(), slot.index(), self.run_len(slot.run()));
            }
        }
        self.slots.truncate(len);
    }

    /// The slots at `positions`, if those are distinct.
    pub fn disjoint<const N: usize>(
        &mut self,
        positions: [usize; N],
    ) -> Result<[Slot; N], GetDisjointMutError> {
        Ok(self.slots.get_disjoint_mut(positions)?.map(|slot| *slot))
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
