//! A run: one growable array of one concrete type.

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error, realloc};
use alloc::boxed::Box;
use core::any::TypeId;
use core::marker::PhantomData;
use core::mem::{self, MaybeUninit};
use core::ops::Range;
use core::ptr::{self, NonNull};

use super::element::{Element, ElementType, Identity};
use crate::CloneDyn;
use crate::batch::Table;
use crate::copy::copy_value;
use crate::fat::{self, Metadata};

/// What becomes of the elements that are removed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Removal {
    Drop,
    /// They have been moved elsewhere.
    Forget,
}

/// Invariants:
/// 1. `data` is aligned for `ty`. Unless that makes no bytes, it is an allocation for `capacity`.
/// 2. The first `len` places hold values of `ty`, which the run owns.
///
/// An empty run reads nothing through `ty`, whose library may have been unloaded.
pub(crate) struct Run<D: ?Sized> {
    data: NonNull<u8>,
    len: usize,
    capacity: usize,
    ty: ElementType<D>,
    /// Owns `D`s. Invariant, because `ty` has the loops of exactly this `D`.
    elements: PhantomData<(Box<D>, *mut D)>,
}

// SAFETY: a run owns its elements as a `Box` does, and `D` has an auto trait only if they all do.
unsafe impl<D: ?Sized + Send> Send for Run<D> {}
// SAFETY: as for `Send`.
unsafe impl<D: ?Sized + Sync> Sync for Run<D> {}

fn dangling(element: Layout) -> NonNull<u8> {
    NonNull::new(ptr::without_provenance_mut(element.align())).expect("alignments are not zero")
}

impl<D: ?Sized> Run<D> {
    pub(super) fn new(ty: ElementType<D>) -> Self {
        let capacity = if ty.identity.layout.size() == 0 { usize::MAX } else { 0 };
        Self { data: dangling(ty.identity.layout), len: 0, capacity, ty, elements: PhantomData }
    }

    /// Gives an empty run another type, and keeps its memory if that suits.
    pub(super) fn reuse_for(&mut self, ty: ElementType<D>) {
        assert_eq!(self.len, 0);
        if self.ty.identity.layout == ty.identity.layout {
            self.ty = ty;
        } else {
            *self = Self::new(ty);
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    pub(super) fn ty(&self) -> &ElementType<D> {
        &self.ty
    }

    #[inline(always)]
    pub fn type_id(&self) -> TypeId {
        self.ty.identity.type_id
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.ty.identity.layout.size()
    }

    /// Whether it has elements, and they have this identity.
    #[inline(always)]
    pub(super) fn holds(&self, identity: Identity) -> bool {
        self.ty.identity == identity && self.len > 0
    }

    /// # Safety
    /// The run has an element.
    #[inline(always)]
    pub unsafe fn table(&self) -> &'static Table {
        // SAFETY: the element keeps the library loaded.
        unsafe { &self.ty.kind.as_ref().table }
    }

    /// Its table, if it has an element.
    #[inline]
    pub fn table_in_use(&self) -> Option<&'static Table> {
        // SAFETY: there is an element.
        (self.len > 0).then(|| unsafe { self.table() })
    }

    /// # Safety
    /// `index` is at most the capacity.
    #[inline(always)]
    pub unsafe fn address(&self, index: usize) -> NonNull<u8> {
        // SAFETY: within the allocation (1).
        unsafe { self.data.add(index * self.size()) }
    }

    /// The bytes of some elements, padding included.
    ///
    /// # Safety
    /// `range` is within the run.
    #[inline(always)]
    pub unsafe fn bytes(&self, range: Range<usize>) -> NonNull<[MaybeUninit<u8>]> {
        // SAFETY: the caller vouches for the range.
        let start = unsafe { self.address(range.start) };
        NonNull::slice_from_raw_parts(start.cast(), (range.end - range.start) * self.size())
    }

    /// # Safety
    /// `index` is within the run.
    #[inline(always)]
    pub unsafe fn element(&self, index: usize) -> NonNull<D> {
        // SAFETY: the caller vouches for the index.
        unsafe { self.element_with(index, self.ty.metadata) }
    }

    /// # Safety
    /// `index` is within the run, and `metadata` is that of its type.
    #[inline(always)]
    pub(super) unsafe fn element_with(&self, index: usize, metadata: Metadata<D>) -> NonNull<D> {
        // SAFETY: the place holds a value of the type that the vtable belongs to (2).
        unsafe { fat::join(self.address(index), metadata) }
    }

    /// An element, to move elsewhere.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    #[inline]
    pub(super) fn movable(&self, index: usize) -> Element<D> {
        assert!(index < self.len);
        // SAFETY: the index is within the run.
        Element { address: unsafe { self.address(index) }, ty: self.ty }
    }

    /// The elements, if they are of type `T`. Whoever has `&mut self` may write through it.
    #[inline]
    pub fn downcast<T: 'static>(&self) -> Option<NonNull<[T]>> {
        self.ty.is::<T>().then(|| NonNull::slice_from_raw_parts(self.data.cast(), self.len))
    }

    /// Adds the value that `write` puts in the next place.
    ///
    /// # Safety
    /// There is room, and `write` writes a value of the run's type, which has `size` bytes.
    #[inline(always)]
    pub(super) unsafe fn push_reserved(&mut self, size: usize, write: impl FnOnce(NonNull<u8>)) {
        let len = self.len;
        // SAFETY: there is room.
        write(unsafe { self.data.add(len * size) });
        self.len = len + 1;
    }

    /// Moves the elements of `other` behind these.
    ///
    /// # Safety
    /// Both runs have one type.
    pub(super) unsafe fn append(&mut self, other: &mut Self) {
        self.reserve(other.len);
        // SAFETY: two allocations for one type, and there is room. `other` gives the values up.
        unsafe {
            self.address(self.len).copy_from_nonoverlapping(other.data, other.len * self.size())
        };
        self.len += mem::take(&mut other.len);
    }

    #[inline(always)]
    pub fn reserve(&mut self, additional: usize) {
        if additional > self.capacity - self.len {
            self.grow(additional);
        }
    }

    #[cold]
    fn grow(&mut self, additional: usize) {
        let needed = self.len.checked_add(additional).expect("capacity overflow");
        let smallest = if self.size() <= 1024 { 4 } else { 1 };
        self.set_capacity(needed.max(self.capacity * 2).max(smallest));
    }

    pub fn shrink_to_fit(&mut self) {
        self.set_capacity(self.len);
    }

    fn layout(&self, capacity: usize) -> Layout {
        let (bytes, align) = (self.size().checked_mul(capacity), self.ty.identity.layout.align());
        let layout = bytes.and_then(|bytes| Layout::from_size_align(bytes, align).ok());
        layout.expect("capacity overflow")
    }

    fn set_capacity(&mut self, capacity: usize) {
        assert!(capacity >= self.len);
        if self.size() == 0 || capacity == self.capacity {
            return;
        }
        let (old, new) = (self.layout(self.capacity), self.layout(capacity));
        // SAFETY: `data` is an allocation of layout `old` unless that is empty (1), nothing of size
        // zero is allocated, and the values fit the new one.
        let data = unsafe {
            match (old.size(), new.size()) {
                (0, _) => alloc(new),
                (_, 0) => {
                    dealloc(self.data.as_ptr(), old);
                    dangling(self.ty.identity.layout).as_ptr()
                }
                (_, bytes) => realloc(self.data.as_ptr(), old, bytes),
            }
        };
        self.data = NonNull::new(data).unwrap_or_else(|| handle_alloc_error(new));
        self.capacity = capacity;
    }

    /// # Panics
    /// If an index is out of bounds.
    #[inline]
    pub fn swap(&mut self, a: usize, b: usize) {
        assert!(a < self.len && b < self.len);
        if a != b {
            let place = |index| {
                // SAFETY: the index is within the run.
                unsafe { self.address(index) }.as_ptr().cast::<MaybeUninit<u8>>()
            };
            // SAFETY: two distinct elements. They move as bytes that may be padding.
            unsafe { ptr::swap_nonoverlapping(place(a), place(b), self.size()) };
        }
    }

    /// Moves the element at `from` to `to`, and those between by one place.
    ///
    /// # Panics
    /// If an index is out of bounds.
    pub fn shift(&mut self, from: usize, to: usize) {
        assert!(from < self.len && to < self.len);
        // SAFETY: the range is within the run, which is borrowed exclusively.
        let bytes = unsafe { self.bytes(from.min(to)..from.max(to) + 1).as_mut() };
        if from < to {
            bytes.rotate_left(self.size());
        } else {
            bytes.rotate_right(self.size());
        }
    }

    /// Forgets the element at `index`, and moves the last one into its place.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    #[inline]
    pub fn swap_forget(&mut self, index: usize) {
        assert!(index < self.len);
        self.len -= 1;
        // SAFETY: both places are within the allocation, and the last is given up.
        unsafe { copy_value(self.address(self.len), self.address(index), self.size()) };
    }

    /// Drops all of the values in `range`, even if one panics.
    ///
    /// # Safety
    /// The places hold values, which the run has given up.
    #[inline]
    unsafe fn drop_range(&mut self, range: Range<usize>) {
        // SAFETY: the values keep their library loaded, and have the run's type.
        unsafe {
            if !range.is_empty()
                && let Some(drop_array) = self.ty.kind.as_ref().drop_array
            {
                drop_array(self.address(range.start), range.len());
            }
        }
    }

    /// Drops the elements from `len` on, all of them even if one panics.
    pub fn truncate(&mut self, len: usize) {
        let excess = len..self.len;
        self.len = self.len.min(len);
        // SAFETY: the run has just given these up.
        unsafe { self.drop_range(excess) };
    }

    /// Removes the elements at the indices that `is_kept` rejects, all of them even if a `Drop`
    /// panics. The others keep their order.
    #[inline]
    pub(super) fn retain(&mut self, removal: Removal, is_kept: impl Fn(usize) -> bool) {
        let len = mem::take(&mut self.len);
        let stretch = |start: usize, kept: bool| {
            start..(start..len).find(|&index| is_kept(index) != kept).unwrap_or(len)
        };
        // The run holds the elements kept so far. Those from `next` on have not been looked at.
        let go_on = |(run, next): &mut (&mut Self, usize)| {
            while *next < len {
                let kept = stretch(*next, true);
                let removed = stretch(kept.end, false);
                *next = removed.end;
                // SAFETY: the kept values move down to places that were given up. The removed ones
                // lie behind those, and are not looked at again.
                unsafe {
                    if run.len < kept.start {
                        run.address(kept.start)
                            .copy_to(run.address(run.len), kept.len() * run.size());
                    }
                    run.len += kept.len();
                    if removal == Removal::Drop {
                        run.drop_range(removed);
                    }
                }
            }
        };
        go_on(&mut scopeguard::guard((self, 0), |mut rest| go_on(&mut rest)));
    }
}

impl<D: ?Sized + CloneDyn> Clone for Run<D> {
    fn clone(&self) -> Self {
        let mut clone = Self::new(self.ty);
        if self.len > 0 {
            clone.set_capacity(self.len);
            // SAFETY: the first element has the type of all, and the clone has room for them.
            unsafe {
                let first = self.element(0).as_ref();
                D::clone_array(first, self.data.as_ptr(), self.len, clone.data.as_ptr());
            }
            clone.len = self.len;
        }
        clone
    }
}

impl<D: ?Sized> Drop for Run<D> {
    fn drop(&mut self) {
        scopeguard::guard(self, |run| run.set_capacity(0)).truncate(0);
    }
}
