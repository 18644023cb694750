//! [`PolyVec`]: a `PolyBag` plus a table of positions.

pub(super) mod iter;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::{Index, IndexMut};
use core::ptr::NonNull;
use core::slice::GetDisjointMutError;

use super::order::{Order, Slot};
use super::{PolyBag, Run};
use crate::batch::Collection;
use crate::{CloneDyn, Holds, Interface};
use iter::{Iter, IterMut};

/// A sequence of trait objects that stores each type in an array of its own.
///
/// It stands in for `Vec<Box<dyn Trait>>`, with no allocation per element, and adds
/// [batch calls](Self::batch), which make one indirect call per type. Keeping the order costs 12
/// bytes per element, for at most `u32::MAX` elements. [`PolyBag`] does without.
///
/// ```
/// use std::fmt::Display;
/// use vtabula::PolyVec;
///
/// let mut row: PolyVec<dyn Display> = PolyVec::new();
/// row.push(1);
/// row.push("two");
/// row.push(3);
/// assert_eq!(row[1].to_string(), "two");
/// assert_eq!(row.run::<i32>(), [1, 3]);
///
/// let first: Box<dyn Display> = row.remove(0);
/// assert_eq!(first.to_string(), "1");
/// ```
pub struct PolyVec<D: ?Sized> {
    bag: PolyBag<D>,
    /// Invariant: its slots name each element of `bag` once.
    order: Order,
}

/// # Safety
/// `slot` names an element of `runs`.
#[inline(always)]
unsafe fn element<D: ?Sized>(runs: &[Run<D>], slot: Slot) -> NonNull<D> {
    // SAFETY: the caller vouches for both indices.
    unsafe { runs.get_unchecked(slot.run()).element(slot.index()) }
}

impl<D: ?Sized> PolyVec<D> {
    /// An empty sequence. It allocates nothing.
    pub const fn new() -> Self {
        Self { bag: PolyBag::new(), order: Order::new() }
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.order.slots().len()
    }

    /// Appends `value`.
    #[inline]
    pub fn push<T: 'static>(&mut self, value: T)
    where
        D: Holds<T>,
    {
        let run = self.run_for::<T>();
        // SAFETY: that is the run of `T`.
        unsafe { self.push_to(run, value) };
    }

    /// Puts `value` at `index`, and moves the elements from there on back by one.
    ///
    /// # Panics
    /// If `index > len`.
    #[track_caller]
    pub fn insert<T: 'static>(&mut self, index: usize, value: T)
    where
        D: Holds<T>,
    {
        let len = self.len();
        assert!(index <= len, "insertion index (is {index}) should be <= len (is {len})");
        self.push(value);
        self.order.rearrange(index, |slots| slots.rotate_right(1));
    }

    /// Makes room for `additional` more elements of type `T`.
    ///
    /// # Panics
    /// If there would be more than `u32::MAX` elements, or an array of over `isize::MAX` bytes.
    pub fn reserve<T: 'static>(&mut self, additional: usize)
    where
        D: Holds<T>,
    {
        let run = self.run_for::<T>();
        self.order.reserve(run, additional);
        self.bag.reserve::<T>(additional);
    }

    /// The element at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&D> {
        // SAFETY: by the invariant the slot names an element, which is borrowed with `self`.
        self.order
            .slots()
            .get(index)
            .map(|&slot| unsafe { element(self.bag.runs(), slot).as_ref() })
    }

    /// The element at `index`, to change.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut D> {
        // SAFETY: as in `get`, and the borrow is exclusive.
        self.order
            .slots()
            .get(index)
            .map(|&slot| unsafe { element(self.bag.runs(), slot).as_mut() })
    }

    /// Several elements at once, to change, as [`slice::get_disjoint_mut`] lends them.
    ///
    /// # Errors
    /// If an index is out of bounds, or two are equal.
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        indices: [usize; N],
    ) -> Result<[&mut D; N], GetDisjointMutError> {
        let slots = self.order.disjoint(indices)?;
        // SAFETY: as in `get_mut`, and distinct slots name distinct elements.
        Ok(slots.map(|slot| unsafe { element(self.bag.runs(), slot).as_mut() }))
    }

    /// The first element, if there is one.
    pub fn first(&self) -> Option<&D> {
        self.get(0)
    }

    /// The last element, if there is one.
    pub fn last(&self) -> Option<&D> {
        self.get(self.len().checked_sub(1)?)
    }

    /// The element at `index`, if there is one and it is a `T`.
    pub fn downcast_ref<T: 'static>(&self, index: usize) -> Option<&T>
    where
        D: Holds<T>,
    {
        // SAFETY: the element is borrowed with `self`.
        self.typed(index).map(|element| unsafe { element.as_ref() })
    }

    /// The element at `index`, to change, if there is one and it is a `T`.
    pub fn downcast_mut<T: 'static>(&mut self, index: usize) -> Option<&mut T>
    where
        D: Holds<T>,
    {
        // SAFETY: the element is borrowed exclusively with `self`.
        self.typed(index).map(|mut element| unsafe { element.as_mut() })
    }

    #[inline]
    fn typed<T: 'static>(&self, index: usize) -> Option<NonNull<T>> {
        let slot = self.order.slots().get(index)?;
        let elements = self.bag.runs()[slot.run()].downcast::<T>()?;
        // SAFETY: by the invariant the index is within the run.
        Some(unsafe { elements.cast::<T>().add(slot.index()) })
    }

    /// All elements of type `T`. They are in the order they were added in, until one is
    /// removed; sorting and swapping move positions, not values.
    #[inline]
    pub fn run<T: 'static>(&self) -> &[T]
    where
        D: Holds<T>,
    {
        self.bag.run()
    }

    /// All elements of type `T`, to change, ordered as in [`run`](Self::run).
    #[inline]
    pub fn run_mut<T: 'static>(&mut self) -> &mut [T]
    where
        D: Holds<T>,
    {
        self.bag.run_mut()
    }

    /// The elements as trait objects, in order.
    #[inline]
    pub fn iter(&self) -> Iter<'_, D> {
        Iter::new(self)
    }

    /// The elements as mutable trait objects, in order.
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, D> {
        IterMut::new(self)
    }

    /// The same elements without their order. Iterating over these predicts better.
    #[inline]
    pub fn as_bag(&self) -> &PolyBag<D> {
        &self.bag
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
        self.order.rearrange(index, |slots| slots.rotate_left(1));
        self.pop().expect("the index is in bounds")
    }

    /// Moves the element at `index` out, into a box, and puts the last one there. Takes constant
    /// time.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    #[track_caller]
    pub fn swap_remove(&mut self, index: usize) -> Box<D> {
        self.check_index(index);
        self.order.swap(index, self.len() - 1);
        self.pop().expect("the index is in bounds")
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
        let is_kept: Vec<bool> = self.iter_mut().map(keep).collect();
        self.retain_marked(&is_kept);
    }

    /// Drops the elements whose mark is `false`. With the results of a batch call as the marks,
    /// this makes no indirect call per element.
    ///
    /// # Panics
    /// If there is not one mark per element.
    #[track_caller]
    pub fn retain_marked(&mut self, is_kept: &[bool]) {
        self.check_marks(is_kept);
        self.order.retain(is_kept, |run, a, b| self.bag.swap_within(run, a, b));
        self.bag.truncate_runs(|run| self.order.run_len(run));
    }

    /// Moves all elements of `other` behind these, in their order.
    pub fn append(&mut self, other: &mut Self) {
        // Whatever can fail comes first, so that bag and order change together.
        let targets = self.bag.reserve_for(&other.bag);
        self.order.reserve_for(&other.order, &targets);
        self.bag.append_to(&targets, &mut other.bag);
        self.order.append(&mut other.order, &targets);
    }

    /// Drops all elements, and keeps the memory.
    pub fn clear(&mut self) {
        self.order.clear();
        self.bag.clear();
    }

    /// Frees spare capacity, and forgets the types that have no elements.
    pub fn shrink_to_fit(&mut self) {
        self.order.shrink_to_fit();
        self.bag.shrink_to_fit();
    }

    /// Exchanges the positions of two elements.
    ///
    /// # Panics
    /// If an index is out of bounds.
    #[track_caller]
    pub fn swap(&mut self, a: usize, b: usize) {
        self.order.swap(a, b);
    }

    /// Reverses the order.
    pub fn reverse(&mut self) {
        self.order.rearrange(0, <[Slot]>::reverse);
    }

    /// Sorts stably, as [`slice::sort_by`] does. Only positions change; no element moves.
    pub fn sort_by(&mut self, mut compare: impl FnMut(&D, &D) -> Ordering) {
        // SAFETY: the sort passes only slots that it was given, and the bag stays borrowed.
        let at = |slot: &Slot| unsafe { element(self.bag.runs(), *slot).as_ref() };
        // Even after a panic, the standard sort leaves every slot there once.
        self.order.rearrange(0, |slots| slots.sort_by(|a, b| compare(at(a), at(b))));
    }

    /// Sorts stably by a key, as [`slice::sort_by_key`] does.
    pub fn sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&D) -> K) {
        self.sort_by(|a, b| key(a).cmp(&key(b)));
    }

    #[track_caller]
    #[inline]
    fn check_index(&self, index: usize) {
        let _in_bounds = self.order.slots()[index];
    }

    #[inline(always)]
    pub(super) fn runs(&self) -> &[Run<D>] {
        self.bag.runs()
    }

    /// # Safety
    /// The runs keep their places and lengths.
    #[inline(always)]
    pub(super) unsafe fn runs_mut(&mut self) -> &mut [Run<D>] {
        // SAFETY: the contract is the same.
        unsafe { self.bag.runs_mut() }
    }

    #[inline(always)]
    pub(super) fn run_for<T: 'static>(&mut self) -> usize
    where
        D: Holds<T>,
    {
        self.bag.run_for::<T>()
    }

    /// # Safety
    /// `run` is the position of the run of `T`.
    #[inline(always)]
    pub(super) unsafe fn push_to<T>(&mut self, run: usize, value: T) {
        // Whatever can fail comes first, so that bag and order change together.
        self.order.reserve(run, 1);
        // SAFETY: the contract is the same.
        unsafe { self.bag.push_to(run, value) };
        self.order.push(run);
    }
}

impl<D: ?Sized> Index<usize> for PolyVec<D> {
    type Output = D;

    #[inline]
    #[track_caller]
    fn index(&self, index: usize) -> &D {
        // SAFETY: as in `get`.
        unsafe { element(self.bag.runs(), self.order.slots()[index]).as_ref() }
    }
}

impl<D: ?Sized> IndexMut<usize> for PolyVec<D> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: usize) -> &mut D {
        // SAFETY: as in `get_mut`.
        unsafe { element(self.bag.runs(), self.order.slots()[index]).as_mut() }
    }
}

// SAFETY: by the invariant.
unsafe impl<D: ?Sized + Interface> Collection for PolyVec<D> {
    type Object = D;

    #[inline(always)]
    fn bag(&self) -> &PolyBag<D> {
        &self.bag
    }

    #[inline(always)]
    fn slots(&self) -> Option<&[Slot]> {
        Some(self.order.slots())
    }
}

impl<D: ?Sized + CloneDyn> Clone for PolyVec<D> {
    fn clone(&self) -> Self {
        Self { bag: self.bag.clone(), order: self.order.clone() }
    }
}

impl<D: ?Sized> From<PolyVec<D>> for PolyBag<D> {
    /// Forgets the order.
    fn from(elements: PolyVec<D>) -> Self {
        elements.bag
    }
}
