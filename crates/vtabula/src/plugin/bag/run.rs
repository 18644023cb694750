//! The array that holds a bag's values of one type.

use alloc::alloc::{alloc, dealloc, handle_alloc_error};
use alloc::vec::Vec;
use core::alloc::Layout;
use core::mem::{self, ManuallyDrop};
use core::ops::Range;
use core::ptr::NonNull;
use core::slice;

use crate::plugin::call::Entry;
use crate::plugin::handle::Handle;
use crate::plugin::interface::StableInterface;
use crate::plugin::loops::Batched;
use crate::plugin::object::{Holder, Object, RawProxy, Table};

/// The values of one type, and a proxy for each.
pub(crate) struct Run {
    pub(super) table: NonNull<Table>,
    value: Layout,
    /// Invariant: it has room for `capacity` values, and each proxy owns the one at its own index.
    values: NonNull<u8>,
    capacity: usize,
    proxies: Vec<RawProxy>,
}

// SAFETY: the bag has the auto traits of the objects.
unsafe impl Send for Run {}
// SAFETY: as for `Send`.
unsafe impl Sync for Run {}

impl Run {
    /// # Safety
    /// The table's library is loaded.
    pub(super) unsafe fn new(table: NonNull<Table>) -> Self {
        // SAFETY: the table has the layout of a type, whose alignment is not 0.
        unsafe {
            let value =
                Layout::from_size_align_unchecked(table.as_ref().size, table.as_ref().align);
            let values = NonNull::new_unchecked(core::ptr::without_provenance_mut(value.align()));
            Self { table, value, values, capacity: 0, proxies: Vec::new() }
        }
    }

    pub fn len(&self) -> usize {
        self.proxies.len()
    }

    fn array(&self, capacity: usize) -> Layout {
        let size = self.value.size().checked_mul(capacity);
        let array = size.and_then(|size| Layout::from_size_align(size, self.value.align()).ok());
        array.expect("capacity overflow")
    }

    /// # Safety
    /// The index is within the capacity.
    unsafe fn place(&self, index: usize) -> NonNull<u8> {
        // SAFETY: the contract is the same.
        unsafe { self.values.add(index * self.value.size()) }
    }

    /// Moves each proxy's value to the place with the proxy's index.
    ///
    /// # Safety
    /// There is room, and each place is free once the values before it have moved.
    unsafe fn move_values_into_place(&mut self) {
        for index in 0..self.len() {
            // SAFETY: the contract is the same. The proxy owns its value, and nothing borrows it.
            unsafe {
                let place = self.place(index);
                let old = mem::replace(&mut self.proxies[index].object.address, place);
                place.copy_from(old, self.value.size());
            }
        }
    }

    fn reserve_one(&mut self) {
        self.proxies.reserve(1);
        if self.len() < self.capacity || self.value.size() == 0 {
            return;
        }
        let capacity = self.proxies.capacity();
        let (old_array, new_array) = (self.array(self.capacity), self.array(capacity));
        // SAFETY: the new array has a size, and room for the values. The old one had that layout.
        unsafe {
            let new =
                NonNull::new(alloc(new_array)).unwrap_or_else(|| handle_alloc_error(new_array));
            let old = mem::replace(&mut self.values, new);
            self.capacity = capacity;
            self.move_values_into_place();
            free_array(old, old_array);
        }
    }

    /// Moves the value out of its box, and has its library free that.
    ///
    /// # Safety
    /// `proxy` owns a box, and has the run's table.
    pub(super) unsafe fn push(&mut self, proxy: RawProxy) {
        self.reserve_one();
        let boxed = proxy.into_object();
        // SAFETY: there is room. The object still counts, now for the new proxy.
        unsafe {
            let address = self.place(self.len());
            address.copy_from_nonoverlapping(boxed.address, self.value.size());
            let free = (*self.table.as_ref().library).free;
            free(boxed.address.as_ptr(), self.value.size(), self.value.align());
            let object = Object { address, holder: Holder::Receiver, ..boxed };
            self.proxies.push(RawProxy { object, store: Default::default() });
        }
    }

    pub(super) fn retain(&mut self, keep: impl FnMut(&mut RawProxy) -> bool) {
        // SAFETY: values only move towards the front. The guard closes the gaps after a panic too.
        let mut run = scopeguard::guard(self, |run| unsafe { run.move_values_into_place() });
        run.proxies.retain_mut(keep);
    }

    /// The element at `index`.
    ///
    /// # Safety
    /// It exists, and the run is one of a `Bag<D>`.
    #[inline(always)]
    pub unsafe fn element<D: ?Sized + StableInterface>(&self, index: usize) -> NonNull<D> {
        // SAFETY: the contract is the same.
        unsafe { NonNull::new_unchecked(D::__proxy(self.proxies.as_ptr().add(index).cast_mut())) }
    }

    /// The proxies, with the auto traits of their objects. An iterator gets its own from these.
    ///
    /// # Safety
    /// The run is one of a `Bag<D>`.
    pub(super) unsafe fn handles<D: ?Sized>(&self) -> &[Handle<D>] {
        // SAFETY: a `Handle` is a `RawProxy`.
        unsafe { slice::from_raw_parts(self.proxies.as_ptr().cast(), self.len()) }
    }

    /// # Safety
    /// As for `handles`, and no handle is moved.
    pub(super) unsafe fn handles_mut<D: ?Sized>(&mut self) -> &mut [Handle<D>] {
        // SAFETY: a `Handle` is a `RawProxy`.
        unsafe { slice::from_raw_parts_mut(self.proxies.as_mut_ptr().cast(), self.proxies.len()) }
    }

    /// The type's loop for the batch method at `index`, if both sides have one.
    ///
    /// # Safety
    /// The run has elements, and is one of a `Bag<D>`.
    #[inline]
    pub unsafe fn find_loop<D: ?Sized + StableInterface>(&self, index: usize) -> Option<Loop<'_>> {
        let batched = D::__BATCHED[index]?;
        // SAFETY: an object lives, so its library is loaded.
        let method = unsafe {
            Table::has_method(self.table, batched.slot)
                .then(|| Table::method(self.table, batched.slot))
        };
        Some(Loop { run: self, batched, entry: method?.each? })
    }
}

/// # Safety
/// `Run::reserve_one` allocated the array, unless it has no size.
unsafe fn free_array(array: NonNull<u8>, layout: Layout) {
    if layout.size() != 0 {
        // SAFETY: the contract is the same.
        unsafe { dealloc(array.as_ptr(), layout) }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let (values, layout) = (self.values, self.array(self.capacity));
        // SAFETY: the guard runs once the values are dropped, after a panic too.
        let _free = scopeguard::guard((), |()| unsafe { free_array(values, layout) });
        self.proxies.clear();
    }
}

/// One method's loop over a run.
#[derive(Clone, Copy)]
pub(crate) struct Loop<'a> {
    run: &'a Run,
    batched: Batched,
    entry: Entry,
}

impl Loop<'_> {
    /// Calls the elements in `range`, and writes their results.
    ///
    /// # Safety
    /// `V` and `R` are the method's types. The elements exist and may be borrowed as it does, and
    /// there is room for their results.
    #[inline]
    pub unsafe fn run<V, R>(self, range: Range<usize>, values: V, results: NonNull<R>) {
        let mut values = ManuallyDrop::new(values);
        let values = NonNull::from(&mut values).cast();
        // SAFETY: the contract is the same, and the loop takes the values.
        unsafe {
            let objects = self.run.place(range.start);
            (self.batched.run)(self.entry, objects, range.len(), values, results.cast());
        }
    }
}
