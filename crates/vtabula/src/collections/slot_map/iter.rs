//! The iterators of a [`PolySlotMap`].

use alloc::boxed::Box;
use alloc::vec::{self, Vec};
use core::iter::{Copied, Flatten, Zip};
use core::{mem, slice};

use slotmap::Key;

use crate::{PolySlotMap, poly_bag};

/// The keys of a [`PolySlotMap`].
pub type Keys<'a, K> = Copied<Flatten<slice::Iter<'a, Vec<K>>>>;

/// The keys and elements of a [`PolySlotMap`].
pub type Iter<'a, D, K> = Zip<Keys<'a, K>, poly_bag::Iter<'a, D>>;

/// The keys and elements of a [`PolySlotMap`], to change.
pub type IterMut<'a, D, K> = Zip<Keys<'a, K>, poly_bag::IterMut<'a, D>>;

/// The keys and elements that were taken out of a [`PolySlotMap`], each element in a box.
pub type IntoIter<D, K> = Zip<Flatten<vec::IntoIter<Vec<K>>>, poly_bag::IntoIter<D>>;

impl<D: ?Sized, K: Key> PolySlotMap<D, K> {
    /// The keys, in the order of [`iter`](Self::iter).
    #[inline]
    pub fn keys(&self) -> Keys<'_, K> {
        self.keys.iter().flatten().copied()
    }

    /// The elements, in the order of [`iter`](Self::iter).
    #[inline]
    pub fn values(&self) -> poly_bag::Iter<'_, D> {
        self.bag.iter()
    }

    /// The elements, to change.
    #[inline]
    pub fn values_mut(&mut self) -> poly_bag::IterMut<'_, D> {
        self.bag.iter_mut()
    }

    /// The keys and elements, type by type, as a batch call meets them.
    #[inline]
    pub fn iter(&self) -> Iter<'_, D, K> {
        self.keys().zip(&self.bag)
    }

    /// The keys and elements, to change.
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, D, K> {
        self.keys.iter().flatten().copied().zip(&mut self.bag)
    }

    /// Removes all elements at once, and iterates over them with their keys, which are then stale.
    /// Unlike [`clear`](Self::clear), it gives up the runs' memory.
    pub fn drain(&mut self) -> IntoIter<D, K> {
        self.entries.clear();
        mem::take(&mut self.keys).into_iter().flatten().zip(mem::take(&mut self.bag))
    }
}

impl<D: ?Sized, K: Key> IntoIterator for PolySlotMap<D, K> {
    type Item = (K, Box<D>);
    type IntoIter = IntoIter<D, K>;

    fn into_iter(mut self) -> Self::IntoIter {
        self.drain()
    }
}

impl<'a, D: ?Sized, K: Key> IntoIterator for &'a PolySlotMap<D, K> {
    type Item = (K, &'a D);
    type IntoIter = Iter<'a, D, K>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, D: ?Sized, K: Key> IntoIterator for &'a mut PolySlotMap<D, K> {
    type Item = (K, &'a mut D);
    type IntoIter = IterMut<'a, D, K>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
