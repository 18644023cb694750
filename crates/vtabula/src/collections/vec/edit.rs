//! The ways to insert, remove and reorder a `PolyVec`'s elements.

use alloc::boxed::Box;
use core::cmp::Ordering;
use core::ops::{Bound, RangeBounds};

use super::iter::IntoIter;
use super::{PolyVec, element};
use crate::collections::Slot;
use crate::collections::destination::{Destination, adopt};
use crate::collections::element::Element;
use crate::collections::order::Shift;
use crate::collections::run::Removal;
use crate::{Boxes, Holds};

impl<D: ?Sized> PolyVec<D> {
    /// Puts `value` at `index`, and moves the elements from there on back by one.
    ///
    /// # Panics
    /// If `index > len`, or as [`push`](Self::push) does.
    #[track_caller]
    pub fn insert<T: 'static>(&mut self, index: usize, value: T)
    where
        D: Holds<T>,
    {
        self.insert_by(index, |this| this.push(value));
    }

    /// As [`insert`](Self::insert), for the value in a box.
    #[track_caller]
    pub fn insert_box(&mut self, index: usize, boxed: Box<D>)
    where
        D: Boxes + 'static,
    {
        self.insert_by(index, |this| this.push_box(boxed));
    }

    #[track_caller]
    fn insert_by(&mut self, index: usize, push: impl FnOnce(&mut Self)) {
        let len = self.len();
        assert!(index <= len, "insertion index (is {index}) should be <= len (is {len})");
        push(self);
        self.shift(len, index);
    }

    /// Puts `value` at `index`, and moves the element that was there out, into a box.
    ///
    /// It takes constant time if both have one type. If not, it moves the later elements of those two
    /// types. `push` and then `swap_remove` always take constant time.
    ///
    /// # Panics
    /// If `index` is out of bounds, or as [`push`](Self::push) does.
    #[track_caller]
    pub fn replace<T: 'static>(&mut self, index: usize, value: T) -> Box<D>
    where
        D: Holds<T>,
    {
        self.replace_by(index, |this| this.push(value))
    }

    /// As [`replace`](Self::replace), for the value in a box.
    #[track_caller]
    pub fn replace_box(&mut self, index: usize, boxed: Box<D>) -> Box<D>
    where
        D: Boxes + 'static,
    {
        self.replace_by(index, |this| this.push_box(boxed))
    }

    #[track_caller]
    fn replace_by(&mut self, index: usize, push: impl FnOnce(&mut Self)) -> Box<D> {
        self.check_index(index);
        let last = self.len();
        push(self);
        let (old, new) = (self.order.slots()[index], self.order.slots()[last]);
        if old.run() == new.run() {
            self.bag.swap_within(old.run(), old.index(), new.index());
        } else {
            self.restore_runs();
            for shift in self.order.swap_between_runs(index, last) {
                self.follow(shift);
            }
        }
        self.pop().expect("an element was pushed")
    }

    /// Moves the last element out, into a box.
    pub fn pop(&mut self) -> Option<Box<D>> {
        let slot = self.order.pop()?;
        Some(self.bag.swap_remove(slot.run(), slot.index()))
    }

    /// Moves the element at `index` out, into a box, and moves those after it up by one.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    #[track_caller]
    pub fn remove(&mut self, index: usize) -> Box<D> {
        self.check_index(index);
        self.shift(index, self.len() - 1);
        self.pop().expect("the index is in bounds")
    }

    /// Moves the element at `index` out, into a box, and puts the last one there.
    ///
    /// It takes constant time, and so disturbs the order of batch calls as [`swap`](Self::swap) does.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    #[track_caller]
    pub fn swap_remove(&mut self, index: usize) -> Box<D> {
        self.check_index(index);
        self.order.swap(index, self.len() - 1);
        self.pop().expect("the index is in bounds")
    }

    /// As [`remove`](Self::remove), but moves the element into another collection without boxing it.
    /// Returns its index or key there.
    #[track_caller]
    pub fn move_to<C: Destination<D>>(&mut self, index: usize, target: &mut C) -> C::Key {
        self.check_index(index);
        // SAFETY: the element is forgotten here next.
        let key = unsafe { adopt(target, &self.movable(self.order.slots()[index])) };
        self.shift(index, self.len() - 1);
        self.forget_from(self.len() - 1);
        key
    }

    /// Moves the elements from `at` on into a new `PolyVec`, and boxes none.
    ///
    /// # Panics
    /// If `at > len`.
    #[must_use = "use `truncate` if you do not need the other half"]
    #[track_caller]
    pub fn split_off(&mut self, at: usize) -> Self {
        let len = self.len();
        assert!(at <= len, "`at` split index (is {at}) should be <= len (is {len})");
        // After a panic the copies are forgotten, and the elements stay here.
        let mut tail = scopeguard::guard(Self::new(), |mut tail| tail.forget_from(0));
        for &slot in &self.order.slots()[at..] {
            // SAFETY: one of the two collections forgets the element.
            unsafe { adopt(&mut *tail, &self.movable(slot)) };
        }
        self.forget_from(at);
        scopeguard::ScopeGuard::into_inner(tail)
    }

    /// Removes the elements in `range` at once, and iterates over them, each in a box.
    ///
    /// # Panics
    /// If `range` is out of bounds.
    #[track_caller]
    pub fn drain(&mut self, range: impl RangeBounds<usize>) -> IntoIter<D> {
        let bounds = (range.start_bound().cloned(), range.end_bound().cloned());
        let len = self.order.slots()[bounds].len();
        let start = match bounds.0 {
            Bound::Included(start) => start,
            Bound::Excluded(before) => before + 1,
            Bound::Unbounded => 0,
        };
        let mut tail = self.split_off(start + len);
        let drained = self.split_off(start);
        self.append(&mut tail);
        drained.into_iter()
    }

    /// Drops the elements from `len` on, from the back.
    pub fn truncate(&mut self, len: usize) {
        fn drop_excess<D: ?Sized>(elements: &mut PolyVec<D>, len: usize) {
            while elements.len() > len
                && let Some(slot) = elements.order.pop()
            {
                elements.bag.swap_drop(slot.run(), slot.index());
            }
        }
        // The guard goes on where a panicking `Drop` stopped.
        drop_excess(&mut scopeguard::guard(self, |rest| drop_excess(rest, len)), len);
    }

    /// Drops the elements that `keep` rejects. It sees each once, in order, before any is dropped,
    /// so if it panics they all stay.
    pub fn retain_mut(&mut self, keep: impl FnMut(&mut D) -> bool) {
        self.retain_with(|this, marks| marks.extend(this.iter_mut().map(keep)));
    }

    /// Removes the elements whose mark is `false`. There is a mark for each.
    pub(in crate::collections) fn remove_unmarked(&mut self, is_kept: &[bool], removal: Removal) {
        self.restore_runs();
        let order = scopeguard::guard(&mut self.order, |order| order.retain(is_kept));
        self.bag.edit_runs(|number, run| {
            if let Some(positions) = order.positions().get(number) {
                let positions = &positions[..run.len()];
                run.retain(removal, move |index| is_kept[positions[index] as usize]);
            }
        });
    }

    /// Moves all elements of `other` behind these, in their order.
    pub fn append(&mut self, other: &mut Self) {
        // Whatever can fail comes first, so that bag and order change together.
        let targets = self.bag.reserve_for(&other.bag);
        self.order.reserve_for(&other.order, &targets);
        // SAFETY: the targets have just been found.
        unsafe { self.bag.append_to(&targets, &mut other.bag) };
        self.order.append(&mut other.order, &targets);
    }

    /// Exchanges the positions of two elements.
    ///
    /// It takes constant time, because no value moves. So a batch call may then meet the elements of
    /// one type out of order, though its results are in order. The next `insert`, `remove`, `retain`,
    /// `reverse` or sort mends that.
    ///
    /// # Panics
    /// If an index is out of bounds.
    #[track_caller]
    pub fn swap(&mut self, a: usize, b: usize) {
        self.order.swap(a, b);
    }

    /// Reverses the order.
    pub fn reverse(&mut self) {
        self.order.rearrange(<[Slot]>::reverse);
        self.restore_runs();
    }

    /// Sorts stably, as [`slice::sort_by`] does.
    pub fn sort_by(&mut self, mut compare: impl FnMut(&D, &D) -> Ordering) {
        let mut this = scopeguard::guard(self, Self::restore_runs);
        let Self { bag, order } = &mut **this;
        // SAFETY: the sort passes only slots that it was given, and the bag stays borrowed.
        let at = |slot: &Slot| unsafe { element(bag.runs(), *slot).as_ref() };
        // Even after a panic, the standard sort leaves every slot there once.
        order.rearrange(|slots| slots.sort_by(|a, b| compare(at(a), at(b))));
    }

    /// Sorts stably by a key, as [`slice::sort_by_key`] does.
    pub fn sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&D) -> K) {
        self.sort_by(|a, b| key(a).cmp(&key(b)));
    }

    /// The elements in order, to move elsewhere.
    pub(in crate::collections) fn movables(&self) -> impl Iterator<Item = Element<D>> {
        self.order.slots().iter().map(|&slot| self.movable(slot))
    }

    fn movable(&self, slot: Slot) -> Element<D> {
        self.bag.runs()[slot.run()].movable(slot.index())
    }

    fn forget_from(&mut self, len: usize) {
        while self.len() > len
            && let Some(slot) = self.order.pop()
        {
            self.bag.swap_forget(slot.run(), slot.index());
        }
    }

    /// Moves the element at `from` to `to`, and those between by one.
    fn shift(&mut self, from: usize, to: usize) {
        self.restore_runs();
        let shift = self.order.shift(from, to);
        self.follow(shift);
    }

    fn follow(&mut self, Shift { run, from, to }: Shift) {
        self.bag.shift_within(run, from, to);
    }

    /// Puts each run in the order of its elements' positions.
    fn restore_runs(&mut self) {
        self.order.make_rising(|run, a, b| self.bag.swap_within(run, a, b));
    }

    #[track_caller]
    #[inline]
    fn check_index(&self, index: usize) {
        let _in_bounds = self.order.slots()[index];
    }
}
