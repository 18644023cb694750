//! [`PolySlotMap`]: a `PolyBag` plus a table of keys.

pub(super) mod iter;
mod locate;
#[cfg(feature = "serde")]
mod serde;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::ops::{Index, IndexMut};
use core::ptr::NonNull;

use slotmap::{DefaultKey, Key, SlotMap};

use super::destination::{Destination, Store, adopt, push_to, unbox_into};
use super::element::Element;
use super::run::Removal;
use super::{PolyBag, Run};
use crate::fat::Metadata;
use crate::pointers::place::Place;
use crate::{Boxes, CloneDyn, Holds, Small};

/// Trait objects of any types, each with a key that stays valid until it is removed.
///
/// [`insert`](Self::insert), [`get`](Self::get) and [`remove`](Self::remove) take constant time, and
/// [batch calls](Self::batch) are as fast as a [`PolyBag`]'s. A removed element's key finds nothing,
/// even if a later one takes its place, until that place has been used 2<sup>31</sup> times.
///
/// The map yields its elements type by type, and otherwise in no order.
///
/// ```
/// use vtabula::{PolySlotMap, interface};
///
/// #[interface]
/// trait Account {
///     fn deposit(&mut self, amount: u32);
///     fn balance(&self) -> u32;
/// }
/// impl Account for u32 {
///     fn deposit(&mut self, amount: u32) { *self += amount }
///     fn balance(&self) -> u32 { *self }
/// }
///
/// let mut accounts: PolySlotMap<dyn Account> = PolySlotMap::new();
/// let (closed, open) = (accounts.insert(1), accounts.insert(2));
/// accounts.remove(closed);
/// assert!(accounts.get(closed).is_none());
///
/// accounts.calls_mut().deposit([(open, 10), (open, 20)]);
/// assert_eq!(accounts.batch().balance().with_keys().into_vec(), [(open, 32)]);
/// ```
pub struct PolySlotMap<D: ?Sized, K: Key = DefaultKey> {
    pub(super) bag: PolyBag<D>,
    /// Invariant: it has an entry for each element of `bag`, and no other.
    entries: SlotMap<K, Entry<D>>,
    /// Invariant: for each run, the keys of its elements. Empty runs at the end may be missing.
    keys: Vec<Vec<K>>,
}

/// Where an element is stored.
struct Entry<D: ?Sized> {
    run: u32,
    index: u32,
    /// The run's, repeated so that a call through the vtable need not wait for the run.
    metadata: Metadata<D>,
}

impl<D: ?Sized> Clone for Entry<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized> Copy for Entry<D> {}

/// An element that was removed from a [`PolySlotMap`]. One of up to 48 bytes needs no allocation.
/// [`Small::into_box`] boxes it.
pub type Removed<D> = Small<D, 48>;

impl<D: ?Sized> PolySlotMap<D> {
    /// An empty map with [`DefaultKey`]s. For another type of key, use `default`.
    pub fn new() -> Self {
        Self::default()
    }
}

impl<D: ?Sized, K: Key> PolySlotMap<D, K> {
    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.bag.len()
    }

    /// Adds `value`, and returns its key.
    ///
    /// # Panics
    /// If `value` is a box of the trait's objects. Those go in with [`insert_box`](Self::insert_box).
    #[inline]
    #[track_caller]
    pub fn insert<T: 'static>(&mut self, value: T) -> K
    where
        D: Holds<T>,
    {
        let run = self.bag.run_for::<T>();
        // SAFETY: that is the run of `T`.
        unsafe { push_to(self, run, value) }
    }

    /// Adds the value that `make` gives for its own key, and returns that key. If `make` panics, the
    /// map keeps its elements and their keys.
    ///
    /// # Panics
    /// As [`insert`](Self::insert) does.
    #[track_caller]
    pub fn insert_with_key<T: 'static>(&mut self, make: impl FnOnce(K) -> T) -> K
    where
        D: Holds<T>,
    {
        let run = self.bag.run_for::<T>();
        // SAFETY: it is one of the runs.
        unsafe { self.bag.reserve_one(run, size_of::<T>()) };
        let (entry, mut value) = (self.next_entry(run), None);
        let key = self.entries.insert_with_key(|key| {
            value = Some(make(key));
            entry
        });
        let value = value.expect("the slot map has asked for its entry");
        self.keys[run].push(key);
        // SAFETY: there is room in the run of `T`.
        unsafe { self.bag.push_reserved(run, size_of::<T>(), |place| place.cast().write(value)) };
        key
    }

    /// Adds the value in `boxed`, frees the box, and returns the key.
    #[inline]
    pub fn insert_box(&mut self, boxed: Box<D>) -> K
    where
        D: Boxes + 'static,
    {
        unbox_into(self, boxed)
    }

    /// Makes room for `additional` more elements of type `T`.
    pub fn reserve<T: 'static>(&mut self, additional: usize)
    where
        D: Holds<T>,
    {
        let run = self.bag.run_for::<T>();
        self.bag.reserve::<T>(additional);
        self.keys_of(run).reserve(additional);
        self.entries.reserve(additional);
    }

    /// Whether `key` names an element.
    #[inline]
    pub fn contains_key(&self, key: K) -> bool {
        self.entries.contains_key(key)
    }

    #[inline(always)]
    fn find(&self, key: K) -> Option<(&Run<D>, NonNull<D>)> {
        // SAFETY: it is one of the entries.
        self.entries.get(key).map(|&entry| unsafe { self.resolve(entry) })
    }

    /// # Safety
    /// `entry` is one of the map's.
    #[inline(always)]
    unsafe fn resolve(&self, entry: Entry<D>) -> (&Run<D>, NonNull<D>) {
        // SAFETY: by the invariant the entry names an element.
        unsafe {
            let run = self.bag.runs().get_unchecked(entry.run as usize);
            (run, run.element_with(entry.index as usize, entry.metadata))
        }
    }

    /// The element that `key` names, if it is still there.
    #[inline]
    pub fn get(&self, key: K) -> Option<&D> {
        // SAFETY: the element is borrowed with `self`.
        self.find(key).map(|(_, element)| unsafe { element.as_ref() })
    }

    /// The element that `key` names, to change.
    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut D> {
        // SAFETY: the element is borrowed exclusively with `self`.
        self.find(key).map(|(_, mut element)| unsafe { element.as_mut() })
    }

    /// Several elements at once, to change, if the keys are distinct and each names one.
    pub fn get_disjoint_mut<const N: usize>(&mut self, keys: [K; N]) -> Option<[&mut D; N]> {
        let entries = self.entries.get_disjoint_mut(keys)?.map(|entry| *entry);
        // SAFETY: distinct entries name distinct elements, which are borrowed exclusively.
        Some(entries.map(|entry| unsafe { self.movable(entry).object().as_mut() }))
    }

    /// The element that `key` names, if it is still there and is a `T`.
    pub fn downcast_ref<T: 'static>(&self, key: K) -> Option<&T>
    where
        D: Holds<T>,
    {
        // SAFETY: the element is borrowed with `self`.
        self.typed(key).map(|element| unsafe { element.as_ref() })
    }

    /// As [`downcast_ref`](Self::downcast_ref), to change.
    pub fn downcast_mut<T: 'static>(&mut self, key: K) -> Option<&mut T>
    where
        D: Holds<T>,
    {
        // SAFETY: the element is borrowed exclusively with `self`.
        self.typed(key).map(|mut element| unsafe { element.as_mut() })
    }

    fn typed<T: 'static>(&self, key: K) -> Option<NonNull<T>> {
        let (run, element) = self.find(key)?;
        run.ty().is::<T>().then(|| element.cast())
    }

    /// Takes out the element that `key` names, if it is still there.
    #[inline]
    pub fn remove(&mut self, key: K) -> Option<Removed<D>> {
        let entry = *self.entries.get(key)?;
        // SAFETY: it is the key's entry, and the element is forgotten here once it has moved.
        unsafe {
            let removed = Removed::move_from(self.resolve(entry).1);
            self.forget(key, entry);
            Some(removed)
        }
    }

    /// As [`remove`](Self::remove), but moves the element into another collection. Returns its index
    /// or key there.
    pub fn move_to<C: Destination<D>>(&mut self, key: K, target: &mut C) -> Option<C::Key> {
        let entry = *self.entries.get(key)?;
        // SAFETY: as in `remove`.
        unsafe {
            let new_key = adopt(target, &self.movable(entry));
            self.forget(key, entry);
            Some(new_key)
        }
    }

    /// Forgets an element. The last of its run takes its place.
    ///
    /// # Safety
    /// `entry` is that of `key`.
    #[inline(always)]
    unsafe fn forget(&mut self, key: K, entry: Entry<D>) {
        let (run, index) = (entry.run as usize, entry.index as usize);
        // SAFETY: by the invariants the run has the element, and each of its keys has an entry. The
        // last may be `key` itself: to test for that would take a branch that is hard to predict.
        unsafe {
            let keys = self.keys.get_unchecked_mut(run);
            let last = *keys.last().unwrap_unchecked();
            *keys.get_unchecked_mut(index) = last;
            keys.pop();
            self.entries.get_unchecked_mut(last).index = entry.index;
        }
        self.entries.remove(key);
        self.bag.swap_forget(run, index);
    }

    /// Drops the elements that `keep` rejects. It sees each once, before any is dropped, so if it
    /// panics they all stay.
    pub fn retain(&mut self, mut keep: impl FnMut(K, &mut D) -> bool) {
        self.retain_with(|this, marks| {
            marks.extend(this.iter_mut().map(|(key, element)| keep(key, element)));
        });
    }

    /// Removes the elements whose mark is `false`. There is a mark for each, in the order of `iter`.
    pub(super) fn remove_unmarked(&mut self, is_kept: &[bool], removal: Removal) {
        let mut marks = is_kept.iter();
        for keys in &mut self.keys {
            let mut len = 0;
            for index in 0..keys.len() {
                let key = keys[index];
                if marks.next() == Some(&false) {
                    self.entries.remove(key);
                    continue;
                }
                if len < index {
                    keys[len] = key;
                    self.entries[key].index = len as u32;
                }
                len += 1;
            }
            keys.truncate(len);
        }
        self.bag.remove_unmarked(is_kept, removal);
    }

    /// Drops all elements, and keeps the memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.keys.iter_mut().for_each(Vec::clear);
        self.bag.clear();
    }

    pub(super) fn movables(&self) -> impl Iterator<Item = Element<D>> {
        self.bag.movables()
    }

    #[inline(always)]
    fn movable(&self, entry: Entry<D>) -> Element<D> {
        self.bag.runs()[entry.run as usize].movable(entry.index as usize)
    }

    #[inline(always)]
    fn keys_of(&mut self, run: usize) -> &mut Vec<K> {
        if run >= self.keys.len() {
            self.add_runs(run + 1);
        }
        &mut self.keys[run]
    }

    #[cold]
    #[inline(never)]
    fn add_runs(&mut self, count: usize) {
        self.keys.resize_with(count, Vec::new);
    }

    /// The entry of the next element of `run`, whose key there is then room for.
    #[inline(always)]
    fn next_entry(&mut self, run: usize) -> Entry<D> {
        let metadata = self.bag.runs()[run].ty().metadata;
        let keys = self.keys_of(run);
        keys.reserve(1);
        // A slot map has fewer than `u32::MAX` entries.
        Entry { run: run as u32, index: keys.len() as u32, metadata }
    }
}

// SAFETY: whatever can fail comes before the change.
unsafe impl<D: ?Sized, K: Key> Store<D, K> for PolySlotMap<D, K> {
    #[inline(always)]
    unsafe fn bag_mut(&mut self) -> &mut PolyBag<D> {
        &mut self.bag
    }

    #[inline(always)]
    unsafe fn register(&mut self, run: usize) -> K {
        let entry = self.next_entry(run);
        let key = self.entries.insert(entry);
        self.keys[run].push(key);
        key
    }
}

impl<D: ?Sized, K: Key> Destination<D> for PolySlotMap<D, K> {
    type Key = K;
}

impl<D: ?Sized, K: Key> Default for PolySlotMap<D, K> {
    fn default() -> Self {
        Self { bag: PolyBag::new(), entries: SlotMap::with_key(), keys: Vec::new() }
    }
}

impl<D: ?Sized + CloneDyn, K: Key> Clone for PolySlotMap<D, K> {
    fn clone(&self) -> Self {
        Self { bag: self.bag.clone(), entries: self.entries.clone(), keys: self.keys.clone() }
    }
}

impl<D: ?Sized + fmt::Debug, K: Key> fmt::Debug for PolySlotMap<D, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

impl<D: ?Sized, K: Key> Index<K> for PolySlotMap<D, K> {
    type Output = D;

    #[inline]
    #[track_caller]
    fn index(&self, key: K) -> &D {
        let Some(element) = self.get(key) else { locate::stale_key(key) };
        element
    }
}

impl<D: ?Sized, K: Key> IndexMut<K> for PolySlotMap<D, K> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, key: K) -> &mut D {
        let Some(element) = self.get_mut(key) else { locate::stale_key(key) };
        element
    }
}
