//! [`PolyVec`]: a `PolyBag` plus a table of positions.

mod edit;
pub(super) mod iter;
pub(super) mod positions;

use alloc::boxed::Box;
use core::ops::{Index, IndexMut};
use core::ptr::NonNull;
use core::slice::GetDisjointMutError;

use super::destination::{Destination, Store, push_to, unbox_into};
use super::order::{Order, Slot};
use super::{PolyBag, Run};
use crate::{Boxes, CloneDyn, Holds};
use iter::{Iter, IterMut};

/// A sequence of trait objects that stores each type in an array of its own.
///
/// It stands in for `Vec<Box<dyn Trait>>`, with no allocation per element, and adds
/// [batch calls](Self::batch), which make one indirect call per type. Keeping the order costs 12
/// bytes per element, for at most `u32::MAX` elements. [`PolyBag`] does without.
///
/// A batch call meets the elements of one type in their order. Only [`swap`](Self::swap) and
/// [`swap_remove`](Self::swap_remove), which take constant time, disturb that.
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
    pub(super) bag: PolyBag<D>,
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
    ///
    /// # Panics
    /// If `value` is a box of the trait's objects. Those go in with [`push_box`](Self::push_box).
    #[inline]
    #[track_caller]
    pub fn push<T: 'static>(&mut self, value: T)
    where
        D: Holds<T>,
    {
        let run = self.bag.run_for::<T>();
        // SAFETY: that is the run of `T`.
        unsafe { push_to(self, run, value) };
    }

    /// Appends the value in `boxed`, and frees the box.
    #[inline]
    pub fn push_box(&mut self, boxed: Box<D>)
    where
        D: Boxes + 'static,
    {
        unbox_into(self, boxed);
    }

    /// Makes room for `additional` more elements of type `T`.
    ///
    /// # Panics
    /// If there would be more than `u32::MAX` elements, or an array of over `isize::MAX` bytes.
    pub fn reserve<T: 'static>(&mut self, additional: usize)
    where
        D: Holds<T>,
    {
        let run = self.bag.run_for::<T>();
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
}

// SAFETY: reserving comes before the change.
unsafe impl<D: ?Sized> Store<D, usize> for PolyVec<D> {
    #[inline(always)]
    unsafe fn bag_mut(&mut self) -> &mut PolyBag<D> {
        &mut self.bag
    }

    #[inline(always)]
    unsafe fn register(&mut self, run: usize) -> usize {
        self.order.reserve(run, 1);
        self.order.push(run);
        self.len() - 1
    }

    #[inline(always)]
    fn is_disturbed(&self) -> bool {
        !self.order.is_rising()
    }
}

impl<D: ?Sized> Destination<D> for PolyVec<D> {
    type Key = usize;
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
