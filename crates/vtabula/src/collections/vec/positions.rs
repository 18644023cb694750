//! Finds a `PolyVec`'s elements by index, for a list of calls.

use alloc::vec::Vec;
use core::ptr::NonNull;

use super::PolyVec;
use crate::batch::{Collection, Keyed, Locate, Located, Table, index_out_of_bounds};
use crate::collections::{Order, Run, Slot};
use crate::{Interface, PolyBag};

/// Invariant: the fields point into one borrowed `PolyVec`.
pub struct Positions<D: ?Sized> {
    runs: NonNull<[Run<D>]>,
    slots: NonNull<[Slot]>,
    order: NonNull<Order>,
}

impl<D: ?Sized> Positions<D> {
    /// # Safety
    /// `order` is that of `bag`, and both stay borrowed while the result is in use.
    #[inline(always)]
    pub(crate) unsafe fn new(bag: &PolyBag<D>, order: &Order) -> Self {
        Self { runs: bag.runs().into(), slots: order.slots().into(), order: order.into() }
    }
}

impl<D: ?Sized> Clone for Positions<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized> Copy for Positions<D> {}

// SAFETY: each index names an element of its own, and its tag is its run.
unsafe impl<D: ?Sized> Locate for Positions<D> {
    type Object = D;
    type Key = usize;

    const HAS_POSITIONS: bool = true;

    #[inline(always)]
    fn locate(self, index: usize) -> Option<Located<D>> {
        // SAFETY: by the invariant, and a slot names an element.
        unsafe {
            let slot = self.slots.as_ref().get(index)?;
            let run = self.runs.cast::<Run<D>>().add(slot.run());
            Some(Located {
                object: run.as_ref().element(slot.index()),
                tag: run.cast(),
                run: slot.run(),
            })
        }
    }

    #[inline(always)]
    fn runs(&self) -> impl ExactSizeIterator<Item = Option<&'static Table>> {
        // SAFETY: by the invariant.
        unsafe { self.runs.as_ref() }.iter().map(Run::table_in_use)
    }

    #[inline(always)]
    fn missing(self, index: usize) -> ! {
        index_out_of_bounds(index, self.slots.len())
    }

    #[inline]
    unsafe fn table(_: NonNull<u8>, run: NonNull<()>) -> &'static Table {
        // SAFETY: the tag is a run that has the element.
        unsafe { run.cast::<Run<D>>().as_ref().table() }
    }

    #[inline(always)]
    fn positions(&self) -> Option<&[Vec<u32>]> {
        // SAFETY: by the invariant.
        let order = unsafe { self.order.as_ref() };
        order.is_rising().then(|| order.positions())
    }

    #[inline(always)]
    fn is_at(index: usize, position: usize) -> bool {
        index == position
    }
}

// SAFETY: by the invariant of `PolyVec`.
unsafe impl<D: ?Sized + Interface> Collection for PolyVec<D> {
    type Object = D;

    #[inline(always)]
    fn bag(&self) -> &PolyBag<D> {
        &self.bag
    }

    #[inline(always)]
    fn order(&self) -> Option<&Order> {
        Some(&self.order)
    }
}

// SAFETY: the keys are the indices.
unsafe impl<D: ?Sized + Interface> Keyed for PolyVec<D> {
    type Locator = Positions<D>;

    #[inline(always)]
    unsafe fn locator(this: NonNull<Self>) -> Positions<D> {
        // SAFETY: the contract is the same.
        unsafe { Positions::new(&this.as_ref().bag, &this.as_ref().order) }
    }

    #[inline(always)]
    unsafe fn keys<'a>(this: NonNull<Self>, is_ordered: bool) -> impl Iterator<Item = usize>
    where
        Self: 'a,
    {
        // SAFETY: the caller keeps it borrowed.
        let Self { order, .. }: &'a Self = unsafe { this.as_ref() };
        let (mut rising, mut stored) = (0..order.slots().len(), order.positions().iter().flatten());
        core::iter::from_fn(move || {
            if is_ordered {
                rising.next()
            } else {
                stored.next().map(|&position| position as usize)
            }
        })
    }
}
