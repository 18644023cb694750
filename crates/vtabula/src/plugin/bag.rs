//! Objects from any libraries, packed into an array per type.

use alloc::alloc::{alloc, dealloc, handle_alloc_error};
use alloc::vec::Vec;
use core::alloc::Layout;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::Range;
use core::ptr::NonNull;
use core::{fmt, mem, slice};

use super::call::Entry;
use super::handle::Handle;
use super::interface::StableInterface;
use super::loops::Batched;
use super::object::{Holder, Object, Remote, Table};
use crate::batch::private::EveryElement;
use crate::batch::{Sequential, View, view, view_mut};

/// Holds objects from any number of plugins, and from the host, in an array per type. A batch call
/// crosses once for each type, to a loop that the type's own compiler has inlined the method into.
///
/// Elements and results come type by type, and within a type in the order they were pushed.
///
/// ```
/// use vtabula::{interface, plugin::Bag};
///
/// #[interface(stable)]
/// pub trait Voice {
///     fn level(&self) -> f32;
///     fn fade(&mut self, by: f32);
/// }
/// # struct Tone(f32);
/// # impl Voice for Tone {
/// #     fn level(&self) -> f32 { self.0 }
/// #     fn fade(&mut self, by: f32) { self.0 *= by }
/// # }
/// # let from_some_plugin = |level| -> Box<dyn Voice> { Box::new(Tone(level)) };
///
/// let mut voices: Bag<dyn Voice> = Bag::new();
/// voices.push(from_some_plugin(1.0));
/// voices.push(from_some_plugin(0.5));
/// voices.batch_mut().fade(0.5);
/// assert_eq!(voices.batch().level().into_vec(), [0.5, 0.25]);
/// ```
pub struct Bag<D: ?Sized> {
    /// Invariant: none is empty, but after a panic. Their interfaces were compared with that of `D`.
    runs: Vec<Run>,
    objects: PhantomData<Handle<D>>,
}

/// The values of one type.
pub(crate) struct Run {
    table: NonNull<Table>,
    value: Layout,
    /// Invariant: it has room for `capacity` values, and each proxy owns the one at its own index.
    values: NonNull<u8>,
    capacity: usize,
    proxies: Vec<Remote>,
}

// SAFETY: the bag has the auto traits of the objects.
unsafe impl Send for Run {}
// SAFETY: as for `Send`.
unsafe impl Sync for Run {}

impl Run {
    /// # Safety
    /// The table's library is loaded.
    unsafe fn new(table: NonNull<Table>) -> Self {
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
    unsafe fn push(&mut self, proxy: Remote) {
        self.reserve_one();
        let boxed = proxy.into_object();
        // SAFETY: there is room. The object still counts, now for the new proxy.
        unsafe {
            let address = self.place(self.len());
            address.copy_from_nonoverlapping(boxed.address, self.value.size());
            let free = (*self.table.as_ref().library).free;
            free(boxed.address.as_ptr(), self.value.size(), self.value.align());
            let object = Object { address, holder: Holder::Receiver, ..boxed };
            self.proxies.push(Remote { object, kept: Default::default() });
        }
    }

    fn retain(&mut self, keep: impl FnMut(&mut Remote) -> bool) {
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
    unsafe fn handles<D: ?Sized>(&self) -> &[Handle<D>] {
        // SAFETY: a `Handle` is a `Remote`.
        unsafe { slice::from_raw_parts(self.proxies.as_ptr().cast(), self.len()) }
    }

    /// # Safety
    /// As for `handles`, and no handle is moved.
    unsafe fn handles_mut<D: ?Sized>(&mut self) -> &mut [Handle<D>] {
        // SAFETY: a `Handle` is a `Remote`.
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

impl<D: ?Sized> Bag<D> {
    /// An empty bag.
    pub const fn new() -> Self {
        Self { runs: Vec::new(), objects: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.runs.iter().map(Run::len).sum()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Drops all elements.
    pub fn clear(&mut self) {
        self.runs.clear();
    }

    pub(crate) fn runs(&self) -> &[Run] {
        &self.runs
    }
}

impl<D: ?Sized + StableInterface + 'static> Bag<D> {
    /// Adds a `Box<D>` or a [`Handle<D>`]. Its value moves into the bag.
    pub fn push(&mut self, object: impl Into<Handle<D>>) {
        let proxy = object.into().remote;
        let table = proxy.object.table;
        // An empty run's library may be gone, and another may have a table at the same address.
        let found = self.runs.iter().position(|run| run.table == table && run.len() > 0);
        // SAFETY: a handle that is not behind a reference owns a box, so its library is loaded.
        unsafe {
            let index = found.unwrap_or_else(|| {
                self.runs.push(Run::new(table));
                self.runs.len() - 1
            });
            self.runs[index].push(proxy);
        }
    }

    /// Drops the elements for which `keep` is false. The others keep their order.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut D) -> bool) {
        for run in &mut self.runs {
            // SAFETY: the proxy is borrowed exclusively, and by the invariant it is one for a `D`.
            run.retain(|proxy| keep(unsafe { &mut *D::__proxy(proxy) }));
        }
        self.runs.retain(|run| run.len() > 0);
    }

    /// The elements, in the order of a batch call's results.
    pub fn iter(&self) -> impl Iterator<Item = &D> {
        // SAFETY: by the invariant, each proxy is one for a `D`.
        unsafe {
            let handles = self.runs.iter().flat_map(|run| run.handles::<D>());
            handles.map(|handle| &*D::__proxy((&raw const handle.remote).cast_mut()))
        }
    }

    /// As [`iter`](Self::iter), to change them.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut D> {
        // SAFETY: as in `iter`. Nothing can move a proxy out of a `&mut D`.
        unsafe {
            let handles = self.runs.iter_mut().flat_map(|run| run.handles_mut::<D>());
            handles.map(|handle| &mut *D::__proxy(&mut handle.remote))
        }
    }

    /// Lends a view with the trait's `&self` methods. Each calls the method on every element.
    #[inline]
    pub fn batch(&self) -> &View<Self> {
        // SAFETY: the loops run on this thread.
        unsafe { view::<EveryElement, _, Sequential>(self) }
    }

    /// As [`batch`](Self::batch), with the `&mut self` methods too.
    #[inline]
    pub fn batch_mut(&mut self) -> &mut View<Self> {
        // SAFETY: the bag owns its elements, and the loops run on this thread.
        unsafe { view_mut::<EveryElement, _, Sequential>(self) }
    }
}

impl<D: ?Sized> Default for Bag<D> {
    fn default() -> Self {
        Self::new()
    }
}

impl<D: ?Sized> fmt::Debug for Bag<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bag").field("len", &self.len()).field("types", &self.runs.len()).finish()
    }
}

impl<D: ?Sized + StableInterface + 'static, T: Into<Handle<D>>> Extend<T> for Bag<D> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, objects: I) {
        objects.into_iter().for_each(|object| self.push(object));
    }
}

impl<D: ?Sized + StableInterface + 'static, T: Into<Handle<D>>> FromIterator<T> for Bag<D> {
    fn from_iter<I: IntoIterator<Item = T>>(objects: I) -> Self {
        let mut bag = Self::new();
        bag.extend(objects);
        bag
    }
}
