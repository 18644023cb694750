//! A run: one growable array of one concrete type, which only its vtable and `Kind` still know.

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error, realloc};
use alloc::boxed::Box;
use core::any::TypeId;
use core::marker::PhantomData;
use core::mem::{self, MaybeUninit};
use core::ptr::{self, NonNull};

use crate::batch::{Table, TableOf};
use crate::fat::{self, Metadata};
use crate::pointers::boxed::move_into_box;
use crate::{CloneDyn, Holds};

/// What a run needs to know of its type, beyond rustc's vtable.
struct Kind {
    table: Table,
    align: usize,
    drop_array: unsafe fn(NonNull<u8>, usize),
}

impl Kind {
    fn of<D: ?Sized + Holds<T>, T>() -> &'static Self {
        &const {
            Self {
                table: <D::Lineage as TableOf<T>>::TABLE,
                align: align_of::<T>(),
                // SAFETY: the caller passes values of `T` that it owns.
                drop_array: |data, len| unsafe {
                    NonNull::slice_from_raw_parts(data.cast::<T>(), len).drop_in_place();
                },
            }
        }
    }
}

/// Invariants, where `T` is the type that `type_id` names:
/// 1. `metadata`, `size` and `kind` are those of `T`.
/// 2. `data` is aligned for `T`. Unless that makes no bytes, it is an allocation for `capacity`.
/// 3. The first `len` places hold values, which the run owns.
pub(crate) struct Run<D: ?Sized> {
    data: NonNull<u8>,
    len: usize,
    capacity: usize,
    size: usize,
    metadata: Metadata<D>,
    kind: &'static Kind,
    type_id: TypeId,
    /// Owns `D`s. Invariant, because `kind` has the loops of exactly this `D`.
    elements: PhantomData<(Box<D>, *mut D)>,
}

// SAFETY: a run owns its elements as a `Box` does, and `D` has an auto trait only if they all do.
unsafe impl<D: ?Sized + Send> Send for Run<D> {}
// SAFETY: as for `Send`.
unsafe impl<D: ?Sized + Sync> Sync for Run<D> {}

impl<D: ?Sized> Run<D> {
    pub fn new<T: 'static>() -> Self
    where
        D: Holds<T>,
    {
        let object =
            NonNull::new(D::coerce(ptr::dangling_mut())).expect("a coercion keeps the address");
        let (data, metadata) = fat::split(object);
        let (size, kind, type_id) = (size_of::<T>(), Kind::of::<D, T>(), TypeId::of::<T>());
        let capacity = if size == 0 { usize::MAX } else { 0 };
        Self { data, len: 0, capacity, size, metadata, kind, type_id, elements: PhantomData }
    }

    /// An empty run of the same type.
    pub fn empty_twin(&self) -> Self {
        let capacity = if self.size == 0 { usize::MAX } else { 0 };
        Self { data: self.dangling(), len: 0, capacity, ..*self }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    pub fn type_id(&self) -> TypeId {
        self.type_id
    }

    #[inline(always)]
    pub fn table(&self) -> &'static Table {
        &self.kind.table
    }

    /// # Safety
    /// `index` is at most the capacity.
    #[inline(always)]
    pub unsafe fn address(&self, index: usize) -> NonNull<u8> {
        // SAFETY: within the allocation (2).
        unsafe { self.data.add(index * self.size) }
    }

    /// # Safety
    /// `index` is at most the capacity.
    #[inline(always)]
    pub unsafe fn element(&self, index: usize) -> NonNull<D> {
        // SAFETY: the place is one for the type that the vtable belongs to (1).
        unsafe { fat::join(self.address(index), self.metadata) }
    }

    /// The elements, if they are of type `T`. Whoever has `&mut self` may write through it.
    #[inline]
    pub fn downcast<T: 'static>(&self) -> Option<NonNull<[T]>> {
        (self.type_id == TypeId::of::<T>())
            .then(|| NonNull::slice_from_raw_parts(self.data.cast(), self.len))
    }

    /// # Safety
    /// `T` is the run's type.
    #[inline(always)]
    pub unsafe fn push<T>(&mut self, value: T) {
        self.reserve(1);
        // SAFETY: there is room, for a `T`.
        unsafe { self.data.cast::<T>().add(self.len).write(value) };
        self.len += 1;
    }

    /// Moves the elements of `other` behind these.
    ///
    /// # Panics
    /// If it has another type.
    pub fn append(&mut self, other: &mut Self) {
        assert_eq!(self.type_id, other.type_id);
        self.reserve(other.len);
        // SAFETY: two allocations for one type, and there is room. `other` gives the values up.
        unsafe {
            self.address(self.len).copy_from_nonoverlapping(other.data, other.len * self.size)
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
        let smallest = if self.size <= 1024 { 4 } else { 1 };
        self.set_capacity(needed.max(self.capacity * 2).max(smallest));
    }

    pub fn shrink_to_fit(&mut self) {
        self.set_capacity(self.len);
    }

    fn layout(&self, capacity: usize) -> Layout {
        let bytes = self.size.checked_mul(capacity);
        let layout = bytes.and_then(|bytes| Layout::from_size_align(bytes, self.kind.align).ok());
        layout.expect("capacity overflow")
    }

    fn dangling(&self) -> NonNull<u8> {
        NonNull::new(ptr::without_provenance_mut(self.kind.align)).expect("alignments are not zero")
    }

    fn set_capacity(&mut self, capacity: usize) {
        assert!(capacity >= self.len);
        if self.size == 0 || capacity == self.capacity {
            return;
        }
        let (old, new) = (self.layout(self.capacity), self.layout(capacity));
        // SAFETY: `data` is an allocation of layout `old` unless that is empty (2), nothing of size
        // zero is allocated, and the values fit the new one.
        let data = unsafe {
            match (old.size(), new.size()) {
                (0, _) => alloc(new),
                (_, 0) => {
                    dealloc(self.data.as_ptr(), old);
                    self.dangling().as_ptr()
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
            unsafe { ptr::swap_nonoverlapping(place(a), place(b), self.size) };
        }
    }

    /// Takes out the element at `index`, and moves the last one into its place.
    ///
    /// # Panics
    /// If `index` is out of bounds.
    pub fn swap_remove(&mut self, index: usize) -> Box<D> {
        assert!(index < self.len);
        self.len -= 1;
        // SAFETY: both places held values. One moves into the box, and the other fills the gap.
        unsafe {
            let removed = move_into_box(self.element(index));
            self.address(self.len).copy_to(self.address(index), self.size);
            removed
        }
    }

    /// Drops the elements from `len` on, all of them even if one panics.
    pub fn truncate(&mut self, len: usize) {
        let Some(excess) = self.len.checked_sub(len) else { return };
        self.len = len;
        // SAFETY: these are values of the run's type, which it has just given up.
        unsafe { (self.kind.drop_array)(self.address(len), excess) };
    }
}

impl<D: ?Sized + CloneDyn> Clone for Run<D> {
    fn clone(&self) -> Self {
        let mut clone = self.empty_twin();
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
