//! The positions of a `PolyVec`'s elements. Safe code: it moves numbers, never elements.

use alloc::vec::Vec;
use core::ops::Range;
use core::slice::GetDisjointMutError;

use crate::batch::Spare;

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

/// What the bag must do to follow a change of the order: move one element within its run, and those
/// on its way by one place.
#[must_use]
pub(super) struct Shift {
    pub run: usize,
    pub from: usize,
    pub to: usize,
}

/// Maps positions to slots and back, in 12 bytes per element.
///
/// Invariants:
/// 1. `positions[slot.run][slot.index]` is where `slot` stands in `slots`, for every slot, and
///    `positions` holds nothing else.
/// 2. If `is_rising`, so are each run's positions. Batch calls then meet a type's elements in order.
/// 3. If `is_grouped`, the slots name the runs in rising order.
pub struct Order {
    slots: Vec<Slot>,
    positions: Vec<Vec<u32>>,
    is_rising: bool,
    is_grouped: bool,
    /// For a batch call's table of runs.
    spare: Spare,
    /// Room for a number per run.
    counts: Vec<u32>,
}

impl Order {
    pub(super) const fn new() -> Self {
        Self {
            slots: Vec::new(),
            positions: Vec::new(),
            is_rising: true,
            is_grouped: true,
            spare: Spare::new(),
            counts: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// For each run, the positions of its elements. Empty runs at the end may be missing.
    #[inline(always)]
    pub(crate) fn positions(&self) -> &[Vec<u32>] {
        &self.positions
    }

    #[inline(always)]
    pub(crate) fn is_rising(&self) -> bool {
        self.is_rising
    }

    /// Whether the elements are known to be in the order that they are stored in.
    #[inline(always)]
    pub(crate) fn is_storage_order(&self) -> bool {
        self.is_grouped & self.is_rising
    }

    /// Sets `is_grouped` anew. Rising runs are grouped if each ends where those so far do.
    fn check_grouping(&mut self) {
        let mut end = 0;
        self.is_grouped = self.is_rising
            && self.positions.iter().all(|positions| {
                end += positions.len();
                positions.last().is_none_or(|&last| last as usize + 1 == end)
            });
    }

    #[inline(always)]
    pub(crate) fn spare(&self) -> &Spare {
        &self.spare
    }

    /// Makes room for `additional` elements of `run`, so that pushing them cannot fail.
    #[inline(always)]
    pub(super) fn reserve(&mut self, run: usize, additional: usize) {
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
    pub(super) fn push(&mut self, run: usize) {
        let positions = &mut self.positions[run];
        let slot = Slot { run: run as u32, index: positions.len() as u32 };
        positions.push(self.slots.len() as u32);
        self.is_grouped &= self.slots.last().is_none_or(|last| last.run <= slot.run);
        self.slots.push(slot);
    }

    /// Makes room for the elements of `other`, whose runs go behind those at `targets`.
    pub(super) fn reserve_for(&mut self, other: &Self, targets: &[Option<usize>]) {
        self.reserve_slots(other.slots.len());
        for (target, positions) in targets.iter().zip(&other.positions) {
            if let Some(target) = *target {
                self.reserve(target, positions.len());
            }
        }
    }

    /// Takes the elements that [`Self::reserve_for`] made room for. That cannot fail.
    pub(super) fn append(&mut self, other: &mut Self, targets: &[Option<usize>]) {
        let start = self.slots.len() as u32;
        self.slots.extend(other.slots.iter().map(|slot| {
            let run = targets[slot.run()].expect("a run with elements has a target");
            Slot { run: run as u32, index: self.positions[run].len() as u32 + slot.index }
        }));
        for (target, positions) in targets.iter().zip(&other.positions) {
            if let Some(target) = *target {
                self.positions[target].extend(positions.iter().map(|position| start + position));
            }
        }
        self.is_rising &= other.is_rising;
        self.check_grouping();
        other.clear();
    }

    /// Removes the last slot. The last element of its run is taken to move into it.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<Slot> {
        let slot = *self.slots.last()?;
        let positions = &mut self.positions[slot.run()];
        self.slots[positions[positions.len() - 1] as usize].index = slot.index;
        positions.swap_remove(slot.index());
        self.slots.pop();
        Some(slot)
    }

    /// Exchanges two positions, and moves no element.
    #[track_caller]
    pub(super) fn swap(&mut self, a: usize, b: usize) {
        self.slots.swap(a, b);
        self.renumber(a..a + 1);
        self.renumber(b..b + 1);
        self.is_rising &= a == b;
        self.is_grouped &= a == b;
    }

    /// Exchanges the positions of two elements of different runs, which are rising and stay so.
    pub(super) fn swap_between_runs(&mut self, a: usize, b: usize) -> [Shift; 2] {
        debug_assert!(self.is_rising && self.slots[a].run != self.slots[b].run);
        self.swap(a, b);
        self.is_rising = true;
        let shifts = [self.settle(a), self.settle(b)];
        self.check_grouping();
        shifts
    }

    /// Moves the slot at `from` to `to`, and those between by one. The runs are rising, and stay so.
    pub(super) fn shift(&mut self, from: usize, to: usize) -> Shift {
        debug_assert!(self.is_rising);
        let (between, step) = if from < to {
            self.slots[from..=to].rotate_left(1);
            (from + 1..to + 1, -1)
        } else {
            self.slots[to..=from].rotate_right(1);
            (to..from, 1)
        };
        for positions in &mut self.positions {
            let (start, end) = (rank(positions, between.start), rank(positions, between.end));
            for position in &mut positions[start..end] {
                *position = position.wrapping_add_signed(step);
            }
        }
        self.renumber(to..to + 1);
        let shift = self.settle(to);
        self.check_grouping();
        shift
    }

    /// Moves the element at `position` to where it belongs in its run, which is otherwise rising.
    fn settle(&mut self, position: usize) -> Shift {
        let slot = self.slots[position];
        let (positions, from) = (&mut self.positions[slot.run()], slot.index());
        let to = rank(&positions[..from], position) + rank(&positions[from + 1..], position);
        if from < to {
            positions[from..=to].rotate_left(1);
        } else {
            positions[to..=from].rotate_right(1);
        }
        let first = from.min(to);
        for (index, &position) in (first as u32..).zip(&positions[first..=from.max(to)]) {
            self.slots[position as usize].index = index;
        }
        Shift { run: slot.run(), from, to }
    }

    /// Lets `permute` reorder the slots. It may panic, but must lose none.
    pub(super) fn rearrange(&mut self, permute: impl FnOnce(&mut [Slot])) {
        (self.is_rising, self.is_grouped) = (false, false);
        let mut order = scopeguard::guard(self, |order| order.renumber(0..order.slots.len()));
        permute(&mut order.slots);
    }

    fn renumber(&mut self, range: Range<usize>) {
        for (position, slot) in range.clone().zip(&self.slots[range]) {
            self.positions[slot.run()][slot.index()] = position as u32;
        }
    }

    /// Makes each run's positions rise. The elements follow through calls of `swap(run, a, b)`.
    pub(super) fn make_rising(&mut self, mut swap: impl FnMut(usize, usize, usize)) {
        if self.is_rising {
            return;
        }
        let counts = zeroed(&mut self.counts, self.positions.len());
        for slot in &mut self.slots {
            slot.index = counts[slot.run()];
            counts[slot.run()] += 1;
        }
        // Each swap puts one element at the index that its slot now names.
        for (run, positions) in self.positions.iter_mut().enumerate() {
            for index in 0..positions.len() {
                loop {
                    let wanted = self.slots[positions[index] as usize].index();
                    if wanted == index {
                        break;
                    }
                    positions.swap(index, wanted);
                    swap(run, index, wanted);
                }
            }
        }
        self.is_rising = true;
        self.check_grouping();
    }

    /// Removes the positions where `is_kept` is false. The runs are rising, and close their gaps.
    pub(super) fn retain(&mut self, is_kept: &[bool]) {
        debug_assert!(self.is_rising);
        let Some(first) = is_kept.iter().position(|is_kept| !is_kept) else { return };
        let removed = zeroed(&mut self.counts, self.positions.len());
        let mut len = first;
        for (position, &is_kept) in is_kept.iter().enumerate().skip(first) {
            let Slot { run, index } = self.slots[position];
            let removed = &mut removed[run as usize];
            if is_kept {
                let slot = Slot { run, index: index - *removed };
                self.slots[len] = slot;
                self.positions[slot.run()][slot.index()] = len as u32;
                len += 1;
            } else {
                *removed += 1;
            }
        }
        self.slots.truncate(len);
        for (positions, &removed) in self.positions.iter_mut().zip(&*removed) {
            positions.truncate(positions.len() - removed as usize);
        }
        self.check_grouping();
    }

    /// The slots at `positions`, if those are distinct.
    pub(super) fn disjoint<const N: usize>(
        &mut self,
        positions: [usize; N],
    ) -> Result<[Slot; N], GetDisjointMutError> {
        Ok(self.slots.get_disjoint_mut(positions)?.map(|slot| *slot))
    }

    pub(super) fn clear(&mut self) {
        self.slots.clear();
        self.positions.iter_mut().for_each(Vec::clear);
        (self.is_rising, self.is_grouped) = (true, true);
    }

    /// Frees spare capacity and forgets the empty runs, as the bag does.
    pub(super) fn shrink_to_fit(&mut self) {
        self.positions.retain(|positions| !positions.is_empty());
        for (run, positions) in self.positions.iter_mut().enumerate() {
            positions.iter().for_each(|&position| self.slots[position as usize].run = run as u32);
            positions.shrink_to_fit();
        }
        self.positions.shrink_to_fit();
        self.slots.shrink_to_fit();
        (self.spare, self.counts) = (Spare::new(), Vec::new());
    }
}

fn zeroed(counts: &mut Vec<u32>, len: usize) -> &mut [u32] {
    counts.clear();
    counts.resize(len, 0);
    counts
}

/// How many of the rising `positions` come before `position`.
fn rank(positions: &[u32], position: usize) -> usize {
    positions.partition_point(|&other| (other as usize) < position)
}

impl Clone for Order {
    fn clone(&self) -> Self {
        Self {
            slots: self.slots.clone(),
            positions: self.positions.clone(),
            is_rising: self.is_rising,
            is_grouped: self.is_grouped,
            ..Self::new()
        }
    }
}
