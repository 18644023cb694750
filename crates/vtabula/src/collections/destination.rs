//! The one way into a collection, for a value of known type, a box, or another collection's element.

use alloc::boxed::Box;

use super::PolyBag;
use super::element::Element;
use crate::Boxes;
use crate::copy::copy_value;
use crate::pointers::owner::Owner;

/// A collection that elements can be moved into without being boxed: a [`PolyBag`], a
/// [`PolyVec`](crate::PolyVec) or a [`PolySlotMap`](crate::PolySlotMap).
pub trait Destination<D: ?Sized>: Store<D, Self::Key> {
    /// What names an element there: nothing, its index or its key.
    type Key;
}

/// A bag, and whatever a collection keeps about its elements.
///
/// # Safety
/// Only this crate can name it. If `register` panics, it has changed nothing.
pub unsafe trait Store<D: ?Sized, Key> {
    /// # Safety
    /// The caller keeps the bag and the rest of the collection in agreement.
    unsafe fn bag_mut(&mut self) -> &mut PolyBag<D>;

    /// Records that `run` gets one more element.
    ///
    /// # Safety
    /// `run` is one of the bag's, and the caller adds the element next.
    unsafe fn register(&mut self, run: usize) -> Key;

    /// Whether the runs are out of order, so that a `retain` has work to do even if it keeps all.
    #[inline(always)]
    fn is_disturbed(&self) -> bool {
        false
    }
}

/// # Safety
/// `run` is the position of the run of `T`.
#[inline(always)]
pub(super) unsafe fn push_to<D: ?Sized, C: Destination<D>, T>(
    collection: &mut C,
    run: usize,
    value: T,
) -> C::Key {
    // SAFETY: whatever can fail comes first, so that the bag and the rest change together.
    unsafe {
        collection.bag_mut().reserve_one(run, size_of::<T>());
        let key = collection.register(run);
        collection
            .bag_mut()
            .push_reserved(run, size_of::<T>(), |place| place.cast::<T>().write(value));
        key
    }
}

/// Copies an element's bytes into the collection, which then owns it. After a panic, it does not.
///
/// # Safety
/// The caller owns the element, which is not in `collection`, and gives it up if this returns.
#[inline]
pub(super) unsafe fn adopt<D: ?Sized, C: Destination<D>>(
    collection: &mut C,
    element: &Element<D>,
) -> C::Key {
    let size = element.ty.identity.layout.size();
    // SAFETY: as in `push_to`. The run has the element's type.
    unsafe {
        let run = collection.bag_mut().run_of(&element.ty, &[]);
        collection.bag_mut().reserve_one(run, size);
        let key = collection.register(run);
        let copy = |place| copy_value(element.address, place, size);
        collection.bag_mut().push_reserved(run, size, copy);
        key
    }
}

/// Moves the value into the collection, and frees the box.
#[inline]
pub(super) fn unbox_into<D: ?Sized + Boxes + 'static, C: Destination<D>>(
    collection: &mut C,
    boxed: Box<D>,
) -> C::Key {
    // SAFETY: the box gives the value up next.
    let key = unsafe { adopt(collection, &Element::of(&*boxed)) };
    boxed.give_up(|_moved| ());
    key
}
