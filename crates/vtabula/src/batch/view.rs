//! A collection seen as a chain of views, one per trait, and where each view's calls go.

use core::marker::PhantomData;
use core::ptr;

use super::call::Sequential;
use super::lineage::{Interface, Lineage, Table};
use crate::PolyBag;
use crate::collections::Slot;

/// What `batch()` lends for the collection `C`. It has the batch methods of the trait and of those
/// supertraits that are interfaces.
pub type View<C, Schedule = Sequential> =
    <<<C as Collection>::Object as Interface>::Lineage as Lineage>::View<Root<C, Schedule>, End<C>>;

/// `PolyBag` or `PolyVec`.
///
/// # Safety
/// The slots, if any, name each element of the bag once.
pub unsafe trait Collection {
    type Object: ?Sized + Interface;

    fn bag(&self) -> &PolyBag<Self::Object>;

    /// The order of the elements, if they have one.
    fn slots(&self) -> Option<&[Slot]>;
}

/// The collection, at the end of the chain. It is unsized, so that views cannot be swapped.
#[repr(C)]
pub struct End<C>(C, [()]);

/// The only field of a view. Nobody can make one or move part of one, so every view is a collection.
#[repr(C)]
pub struct Chain<D: ?Sized, T: ?Sized, S, Next: ?Sized> {
    invariant: PhantomData<fn(*mut D, *mut T, *mut S)>,
    next: Next,
}

impl<D: ?Sized, T: ?Sized, S, Next: ?Sized> Chain<D, T, S, Next> {
    /// The view of the next supertrait.
    #[inline(always)]
    pub fn next(&self) -> &Next {
        &self.next
    }

    /// The same, exclusively.
    #[inline(always)]
    pub fn next_mut(&mut self) -> &mut Next {
        &mut self.next
    }
}

/// Lets a view's method assume the bounds that its types need, as `&'a K` needs `K: 'a`. rustc grants
/// those of a result type, and inside the method it cannot see that `Same` drops them.
pub trait Implying {
    /// `T`.
    type Same<Types, T>;
    /// Returns `value`.
    fn same<Types, T>(value: T) -> Self::Same<Types, T>;
}

impl<S> Implying for S {
    type Same<Types, T> = T;

    #[inline(always)]
    fn same<Types, T>(value: T) -> T {
        value
    }
}

#[inline(always)]
fn cast<C: Collection, Schedule>(collection: *mut C) -> *mut View<C, Schedule> {
    let end = ptr::slice_from_raw_parts_mut(collection.cast::<()>(), 0) as *mut End<C>;
    <C::Object as Interface>::Lineage::view(end)
}

/// # Safety
/// `Schedule` may take `&` of the elements wherever it runs.
#[inline(always)]
pub(crate) unsafe fn view<C: Collection, Schedule>(collection: &C) -> &View<C, Schedule> {
    // SAFETY: every view has the layout of `End`, which has the bytes of `C` alone.
    unsafe { &*cast::<C, Schedule>(ptr::from_ref(collection).cast_mut()) }
}

/// # Safety
/// `Schedule` may take `&` and `&mut` of the elements wherever it runs.
#[inline(always)]
pub(crate) unsafe fn view_mut<C: Collection, Schedule>(
    collection: &mut C,
) -> &mut View<C, Schedule> {
    // SAFETY: as in `view`.
    unsafe { &mut *cast::<C, Schedule>(collection) }
}

/// What a view's calls run on, and how.
///
/// # Safety
/// Only this module implements it.
pub unsafe trait Source: Implying {
    /// The collection behind the view.
    type Collection: Collection;
    /// On which threads the loops run.
    type Schedule;

    /// The part of a type's table that belongs to the view's trait.
    fn table(root: &'static Table) -> &'static Table;
}

/// The source for the collection's own trait.
pub struct Root<C, Schedule>(PhantomData<(C, Schedule)>);
/// The source for the first supertrait of the trait of `S`.
pub struct Inherited<S>(PhantomData<S>);
/// The source for the supertrait that follows the trait of `S`.
pub struct Sibling<S>(PhantomData<S>);

// SAFETY: a table starts with the collection's own trait.
unsafe impl<C: Collection, Schedule> Source for Root<C, Schedule> {
    type Collection = C;
    type Schedule = Schedule;

    #[inline(always)]
    fn table(root: &'static Table) -> &'static Table {
        root
    }
}

macro_rules! step {
    ($source:ident => $field:ident) => {
        // SAFETY: this is the field that `Lineage` means by the source.
        unsafe impl<S: Source> Source for $source<S> {
            type Collection = S::Collection;
            type Schedule = S::Schedule;

            #[inline(always)]
            fn table(root: &'static Table) -> &'static Table {
                S::table(root).$field
            }
        }
    };
}

step!(Inherited => inherited);
step!(Sibling => sibling);
