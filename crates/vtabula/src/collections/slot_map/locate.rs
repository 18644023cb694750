//! Finds a `PolySlotMap`'s elements by key, for a list of calls.

use core::ptr::NonNull;

use slotmap::Key;

use super::PolySlotMap;
use crate::batch::private::ListedCalls;
use crate::batch::{
    CallsView, Collection, Keyed, Locate, Located, Sequential, Table, view, view_mut,
};
use crate::collections::Run;
use crate::{Interface, PolyBag};

#[cold]
#[inline(never)]
#[track_caller]
pub(super) fn stale_key<K: Key>(key: K) -> ! {
    panic!("the key {key:?} names no element: it is stale, or belongs to another map")
}

/// Invariant: the map is borrowed.
pub struct Entries<D: ?Sized, K: Key, const SKIPS_STALE: bool>(NonNull<PolySlotMap<D, K>>);

impl<D: ?Sized, K: Key, const SKIPS_STALE: bool> Clone for Entries<D, K, SKIPS_STALE> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized, K: Key, const SKIPS_STALE: bool> Copy for Entries<D, K, SKIPS_STALE> {}

// SAFETY: each entry names an element of its own, and its tag is its run.
unsafe impl<D: ?Sized, K: Key, const SKIPS_STALE: bool> Locate for Entries<D, K, SKIPS_STALE> {
    type Object = D;
    type Key = K;

    const SKIPS_MISSING: bool = SKIPS_STALE;

    #[inline(always)]
    fn locate(self, key: K) -> Option<Located<D>> {
        // SAFETY: by the invariant.
        let map = unsafe { self.0.as_ref() };
        let entry = *map.entries.get(key)?;
        // SAFETY: it is one of the map's entries.
        let (run, object) = unsafe { map.resolve(entry) };
        Some(Located { object, tag: NonNull::from(run).cast(), run: entry.run as usize })
    }

    #[inline(always)]
    fn runs(&self) -> impl ExactSizeIterator<Item = Option<&'static Table>> {
        // SAFETY: by the invariant.
        unsafe { self.0.as_ref().bag.runs() }.iter().map(Run::table_in_use)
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

/// A map whose lists of calls may have stale keys.
#[repr(transparent)]
pub struct Live<D: ?Sized, K: Key>(PolySlotMap<D, K>);

impl<D: ?Sized + Interface, K: Key> PolySlotMap<D, K> {
    /// As [`calls`](Self::calls), but a call with a stale key is left out, and has no result.
    #[inline]
    pub fn live_calls(&self) -> &CallsView<Live<D, K>> {
        // SAFETY: `Live` is the map, and the loops run on this thread.
        unsafe {
            view::<ListedCalls, _, Sequential>(NonNull::from(self).cast::<Live<D, K>>().as_ref())
        }
    }

    /// As [`live_calls`](Self::live_calls), with the `&mut self` methods too. It suits messages, whose
    /// receivers may be gone by the time they arrive.
    #[inline]
    pub fn live_calls_mut(&mut self) -> &mut CallsView<Live<D, K>> {
        // SAFETY: as in `live_calls`, and the map owns its elements.
        unsafe {
            view_mut::<ListedCalls, _, Sequential>(
                NonNull::from(self).cast::<Live<D, K>>().as_mut(),
            )
        }
    }
}

/// Implements the traits of batch calls for the map, or for the transparent wrapper around it.
macro_rules! keyed {
    ($container:ident, skips_stale: $skips_stale:literal, |$this:ident| $map:expr) => {
        // SAFETY: there is no order.
        unsafe impl<D: ?Sized + Interface, K: Key> Collection for $container<D, K> {
            type Object = D;

            #[inline(always)]
            fn bag(&self) -> &PolyBag<D> {
                let $this = self;
                &$map.bag
            }
        }

        // SAFETY: the keys are listed as the elements are stored.
        unsafe impl<D: ?Sized + Interface, K: Key> Keyed for $container<D, K> {
            type Locator = Entries<D, K, $skips_stale>;

            #[inline(always)]
            unsafe fn locator(this: NonNull<Self>) -> Self::Locator {
                Entries(this.cast())
            }

            #[inline(always)]
            unsafe fn keys<'a>(this: NonNull<Self>, _: bool) -> impl Iterator<Item = K>
            where
                Self: 'a,
            {
                // SAFETY: the caller keeps it borrowed.
                let $this: &'a Self = unsafe { this.as_ref() };
                $map.keys()
            }
        }
    };
}

keyed!(PolySlotMap, skips_stale: false, |map| map);
keyed!(Live, skips_stale: true, |live| live.0);
