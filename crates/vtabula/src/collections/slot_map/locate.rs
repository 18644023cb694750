//! Finds a `PolySlotMap`'s elements by key, for a list of calls.

use core::ptr::NonNull;

use slotmap::Key;

use super::PolySlotMap;
use crate::batch::{Collection, Keyed, Locate, Located, Table};
use crate::collections::Run;
use crate::{Interface, PolyBag};

#[cold]
#[inline(never)]
#[track_caller]
pub(super) fn stale_key<K: Key>(key: K) -> ! {
    panic!("the key {key:?} names no element: it is stale, or belongs to another map")
}

/// Invariant: the map is borrowed.
pub struct Entries<D: ?Sized, K: Key>(NonNull<PolySlotMap<D, K>>);

impl<D: ?Sized, K: Key> Clone for Entries<D, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized, K: Key> Copy for Entries<D, K> {}

// SAFETY: each entry names an element of its own, and its tag is its run.
unsafe impl<D: ?Sized, K: Key> Locate for Entries<D, K> {
    type Object = D;
    type Key = K;

    #[inline(always)]
    fn locate(self, key: K) -> Option<Located<D>> {
        // SAFETY: by the invariant.
        let (run, object) = unsafe { self.0.as_ref() }.find(key)?;
        Some(Located { object, tag: NonNull::from(run).cast() })
    }

    #[inline(always)]
    fn missing(self, key: K) -> ! {
        stale_key(key)
    }

    #[inline]
    unsafe fn table(_: NonNull<u8>, run: NonNull<()>) -> &'static Table {
        // SAFETY: the tag is a run that has the element.
        unsafe { run.cast::<Run<D>>().as_ref().table() }
    }
}

// SAFETY: there is no order.
unsafe impl<D: ?Sized + Interface, K: Key> Collection for PolySlotMap<D, K> {
    type Object = D;

    #[inline(always)]
    fn bag(&self) -> &PolyBag<D> {
        &self.bag
    }
}

// SAFETY: the keys are listed as the elements are stored.
unsafe impl<D: ?Sized + Interface, K: Key> Keyed for PolySlotMap<D, K> {
    type Locator = Entries<D, K>;

    #[inline(always)]
    unsafe fn locator(this: NonNull<Self>) -> Entries<D, K> {
        Entries(this)
    }

    #[inline(always)]
    unsafe fn keys<'a>(this: NonNull<Self>, _: bool) -> impl Iterator<Item = K>
    where
        Self: 'a,
    {
        // SAFETY: the caller keeps it borrowed.
        let this: &'a Self = unsafe { this.as_ref() };
        this.keys()
    }
}
