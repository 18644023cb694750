//! The iterators of `PolyVec`.

use alloc::boxed::Box;
use core::ptr::NonNull;
use core::slice;

use super::{PolyVec, element};
use crate::collections::common::borrowing_iterators;
use crate::collections::{Run, Slot};

/// Points at each element once.
struct Pointers<'a, D: ?Sized> {
    runs: &'a [Run<D>],
    /// Invariant: these name elements of `runs`.
    slots: slice::Iter<'a, Slot>,
    /// The element before `slots`, found a step early. A mispredicted call on one element throws
    /// away the loads after it; this way the next call does not wait for them again.
    /// Invariant: it is `None` only if `slots` is empty.
    front: Option<NonNull<D>>,
}

impl<'a, D: ?Sized> Pointers<'a, D> {
    #[inline]
    fn new(elements: &'a PolyVec<D>) -> Self {
        let mut new =
            Self { runs: elements.bag.runs(), slots: elements.order.slots().iter(), front: None };
        new.front = new.slots.next().map(|slot| new.resolve(slot));
        new
    }

    #[inline(always)]
    fn resolve(&self, slot: &Slot) -> NonNull<D> {
        // SAFETY: callers pass one of `slots`.
        unsafe { element(self.runs, *slot) }
    }
}

impl<D: ?Sized> Clone for Pointers<'_, D> {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), ..*self }
    }
}

impl<D: ?Sized> Iterator for Pointers<'_, D> {
    type Item = NonNull<D>;

    #[inline]
    fn next(&mut self) -> Option<NonNull<D>> {
        let Some(slot) = self.slots.next() else { return self.front.take() };
        let front = self.front.replace(self.resolve(slot));
        // SAFETY: by the invariant, as there was a slot.
        Some(unsafe { front.unwrap_unchecked() })
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<NonNull<D>> {
        if skipped > 0 {
            self.front = self.slots.nth(skipped - 1).map(|slot| self.resolve(slot));
        }
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.slots.len() + usize::from(self.front.is_some());
        (len, Some(len))
    }
}

impl<D: ?Sized> DoubleEndedIterator for Pointers<'_, D> {
    #[inline]
    fn next_back(&mut self) -> Option<NonNull<D>> {
        self.slots.next_back().map(|slot| self.resolve(slot)).or_else(|| self.front.take())
    }
}

borrowing_iterators!(PolyVec);

impl<D: ?Sized> DoubleEndedIterator for Iter<'_, D> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        // SAFETY: as in `next`.
        self.pointers.next_back().map(|element| unsafe { element.as_ref() })
    }
}

impl<D: ?Sized> DoubleEndedIterator for IterMut<'_, D> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        // SAFETY: as in `next`.
        self.pointers.next_back().map(|mut element| unsafe { element.as_mut() })
    }
}

/// Moves a `PolyVec`'s elements out in order, each into a box.
pub struct IntoIter<D: ?Sized>(
    /// Reversed, so that elements leave from the back.
    PolyVec<D>,
);

impl<D: ?Sized> Iterator for IntoIter<D> {
    type Item = Box<D>;

    fn next(&mut self) -> Option<Box<D>> {
        self.0.pop()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl<D: ?Sized> IntoIterator for PolyVec<D> {
    type Item = Box<D>;
    type IntoIter = IntoIter<D>;

    fn into_iter(mut self) -> IntoIter<D> {
        self.reverse();
        IntoIter(self)
    }
}
