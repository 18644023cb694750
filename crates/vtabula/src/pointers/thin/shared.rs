//! The reference-counted thin pointer.

use super::counts::{Counter, Counts};
use super::raw::{Raw, vacated_layout};
use crate::fat::Metadata;
use crate::pointers::place::Place;
use crate::{CloneDyn, CoerceFrom, Coerced, Downcast, ThinBox, ThinRef, ThinWeak};
use alloc::boxed::Box;
use core::alloc::Layout;
use core::any::Any;
use core::ffi::c_void;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::Deref;
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::pin::Pin;
use core::ptr::NonNull;

/// A shared trait object in one word. Name it as [`ThinRc`](crate::ThinRc) or
/// [`ThinArc`](crate::ThinArc), which differ only in how they count.
///
/// ```
/// use std::fmt::Display;
/// use vtabula::ThinArc;
///
/// let first: ThinArc<dyn Display + Send + Sync> = ThinArc::new(42);
/// let weak = ThinArc::downgrade(&first);
/// let second = first.clone();
/// assert_eq!(std::thread::spawn(move || second.to_string()).join().unwrap(), "42");
///
/// drop(first);
/// assert!(weak.upgrade().is_none());
/// ```
///
/// One value can have `i32::MAX` strong pointers, and one fewer weak ones. Making another panics.
#[repr(transparent)]
pub struct ThinShared<D: ?Sized, C: Counter> {
    /// Has the prefix `Counts<C>`, in which this handle owns one strong count.
    raw: Raw<D>,
    owns: PhantomData<(PhantomData<C>, D)>,
}

constructors!([C: Counter] ThinShared<D, C>);

impl<D: ?Sized, C: Counter> ThinShared<D, C> {
    /// Stores `value`, and pins it.
    pub fn pin<T>(value: T) -> Pin<Self>
    where
        D: CoerceFrom<T>,
    {
        // SAFETY: there is no other handle, and `Pin` hides this one and its clones.
        unsafe { Pin::new_unchecked(Self::new(value)) }
    }

    /// Stores a value that holds weak pointers to itself. They upgrade once `make` has returned.
    pub fn new_cyclic<T>(make: impl FnOnce(&ThinWeak<D, C>) -> T) -> Self
    where
        D: CoerceFrom<T>,
    {
        let (raw, allocation) = Raw::<D>::allocate(Counts::<C>::new(0), Layout::new::<T>());
        mem::forget(allocation);
        // SAFETY: there is no value yet, and `new(0)` counts one weak pointer, which frees the memory
        // if `make` panics.
        let weak = unsafe {
            raw.set_layout(Layout::new::<T>());
            ThinWeak::adopt(raw)
        };
        let (value, metadata) = Coerced::<T, D>::new(make(&weak)).into_parts();
        mem::forget(weak);
        // SAFETY: other weak pointers read only the counts until `publish`, which hands over ours.
        unsafe {
            raw.as_ptr().cast::<T>().write(value);
            raw.set_metadata(metadata);
            raw.prefix::<Counts<C>>().as_ref().publish();
            Self::adopt(raw)
        }
    }

    /// Makes a weak pointer to the value.
    #[inline]
    pub fn downgrade(this: &Self) -> ThinWeak<D, C> {
        this.counts().downgrade();
        // SAFETY: just counted.
        unsafe { ThinWeak::adopt(this.raw) }
    }

    /// The number of strong pointers to the value.
    #[inline]
    pub fn strong_count(this: &Self) -> usize {
        this.counts().strong() as usize
    }

    /// The number of weak pointers to the value.
    #[inline]
    pub fn weak_count(this: &Self) -> usize {
        this.counts().weak() as usize
    }

    /// Whether both point to the same allocation.
    #[inline]
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        this.raw.as_ptr() == other.raw.as_ptr()
    }

    /// The value, if no other pointer to it exists, strong or weak.
    #[inline]
    pub fn get_mut(this: &mut Self) -> Option<&mut D> {
        // SAFETY: this is the only handle, and it stays borrowed.
        this.counts().is_unique().then(|| unsafe { this.raw.value().as_mut() })
    }

    /// The value, cloned first if any other pointer to it exists. Those keep to the original.
    pub fn make_mut(this: &mut Self) -> &mut D
    where
        D: CloneDyn,
    {
        if !this.counts().is_unique() {
            *this = Self::clone_of(this);
        }
        // SAFETY: this is the only handle, and it stays borrowed.
        unsafe { this.raw.value().as_mut() }
    }

    /// Moves the value into a `Box` if this is the only strong pointer, and gives it back if not.
    pub fn try_into_box(this: Self) -> Result<Box<D>, Self> {
        // SAFETY: the value is handed over.
        Self::take_if_last(this, |value| unsafe { Box::move_from(value) })
    }

    /// Borrows the value through one word, without counting.
    #[inline]
    pub fn as_thin(this: &Self) -> ThinRef<'_, D> {
        // SAFETY: the value is borrowed with `this`.
        unsafe { ThinRef::new(this.raw) }
    }

    /// The address of the value: what [`into_raw`](Self::into_raw) gives, without the count.
    #[inline]
    pub fn as_ptr(this: &Self) -> *mut c_void {
        this.raw.as_ptr()
    }

    /// Turns the pointer into the address of its value, for a C `void*` or an `AtomicPtr`.
    #[inline]
    #[must_use = "the value leaks unless this goes back to `from_raw`"]
    pub fn into_raw(this: Self) -> *mut c_void {
        ManuallyDrop::new(this).raw.as_ptr()
    }

    /// Takes a strong count back.
    ///
    /// # Safety
    /// `pointer` came from [`into_raw`](Self::into_raw) of the same type, and the caller owns one of
    /// its strong counts.
    #[inline]
    pub unsafe fn from_raw(pointer: *const c_void) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { Self::adopt(Raw::from_ptr(pointer)) }
    }

    /// Adds a strong count through a raw pointer.
    ///
    /// # Safety
    /// `pointer` came from `into_raw` or `as_ptr` of the same type, and the value stays alive
    /// during the call.
    pub unsafe fn increment_strong_count(pointer: *const c_void) {
        // SAFETY: the handle is never dropped, so takes no count.
        ManuallyDrop::new(unsafe { Self::from_raw(pointer) }).counts().clone_strong();
    }

    /// Drops a strong count through a raw pointer.
    ///
    /// # Safety
    /// As for [`from_raw`](Self::from_raw).
    pub unsafe fn decrement_strong_count(pointer: *const c_void) {
        // SAFETY: passed on to the caller.
        drop(unsafe { Self::from_raw(pointer) });
    }

    /// Finds the value without making a reference to it.
    ///
    /// # Safety
    /// `this` points to a live `Self`, which may be read.
    #[inline]
    pub(crate) unsafe fn object(this: NonNull<Self>) -> NonNull<D> {
        // SAFETY: the handle is live, so its header holds a vtable pointer.
        unsafe { (*this.as_ptr()).raw.value() }
    }

    /// # Safety
    /// The caller gives up a strong count of `raw`.
    #[inline]
    pub(super) unsafe fn adopt(raw: Raw<D>) -> Self {
        Self { raw, owns: PhantomData }
    }

    #[inline]
    fn counts(&self) -> &Counts<C> {
        // SAFETY: the strong count keeps the allocation.
        unsafe { self.raw.prefix().as_ref() }
    }

    fn take_if_last<R>(this: Self, take: impl FnOnce(NonNull<D>) -> R) -> Result<R, Self> {
        if !this.counts().release_if_last() {
            return Err(this);
        }
        // SAFETY: that was the last strong count.
        Ok(unsafe { Self::finish(ManuallyDrop::new(this).raw, take) })
    }

    /// Hands the value to `take`, then releases the weak count of the strong pointers, panic or not.
    ///
    /// # Safety
    /// The caller has just released the last strong count of `raw`.
    #[inline(never)]
    unsafe fn finish<R>(raw: Raw<D>, take: impl FnOnce(NonNull<D>) -> R) -> R {
        /// Leaves the layout to the weak pointers once the value is gone.
        struct Release<D: ?Sized, C: Counter> {
            raw: Raw<D>,
            value: NonNull<D>,
            counter: PhantomData<C>,
        }

        impl<D: ?Sized, C: Counter> Drop for Release<D, C> {
            #[inline]
            fn drop(&mut self) {
                // SAFETY: the value is gone. We own a weak count, and a weak pointer reads the word only
                // once it is the last.
                unsafe {
                    self.raw.set_layout(vacated_layout(self.value));
                    drop(ThinWeak::<D, C>::adopt(self.raw));
                }
            }
        }

        // SAFETY: the value is still there.
        let value = unsafe { raw.value() };
        let _release = Release::<D, C> { raw, value, counter: PhantomData };
        take(value)
    }
}

ref_downcasts!([C: Counter] ThinShared<D, C>);

impl<D: ?Sized + Downcast, C: Counter> ThinShared<D, C> {
    /// A pointer to the same value as a `T` if it [`is`](Self::is) one, and this pointer if not.
    pub fn downcast<T: Any>(self) -> Result<ThinShared<T, C>, Self>
    where
        D: CoerceFrom<T>,
    {
        if !self.is::<T>() {
            return Err(self);
        }
        // SAFETY: the value is a `T`. A sized type ignores the vtable, which stays for the others.
        Ok(unsafe { ThinShared::adopt(ManuallyDrop::new(self).raw.cast()) })
    }
}

impl<T, C: Counter> ThinShared<T, C> {
    /// After a [`downcast`](Self::downcast): the value if this is the only strong pointer, and the
    /// pointer if not.
    pub fn try_unwrap(this: Self) -> Result<T, Self> {
        // SAFETY: the value is handed over.
        Self::take_if_last(this, |value| unsafe { value.read() })
    }
}

impl<D: ?Sized, C: Counter> Place<D> for ThinShared<D, C> {
    #[inline]
    unsafe fn emplace(
        layout: Layout,
        metadata: Metadata<D>,
        write: impl FnOnce(NonNull<u8>),
    ) -> Self {
        // SAFETY: the count is ours, and the caller promises the rest.
        unsafe { Self::adopt(Raw::emplace(Counts::<C>::new(1), layout, metadata, write)) }
    }
}

/// Moves the value, and frees the box.
impl<D: ?Sized, C: Counter> From<ThinBox<D>> for ThinShared<D, C> {
    fn from(boxed: ThinBox<D>) -> Self {
        Self::take_from(boxed)
    }
}

impl<D: ?Sized, C: Counter> Clone for ThinShared<D, C> {
    #[inline]
    fn clone(&self) -> Self {
        self.counts().clone_strong();
        // SAFETY: just counted.
        unsafe { Self::adopt(self.raw) }
    }
}

impl<D: ?Sized, C: Counter> Drop for ThinShared<D, C> {
    #[inline]
    fn drop(&mut self) {
        if self.counts().release_strong() {
            // SAFETY: that was the last strong count, so the value is ours to drop.
            unsafe { Self::finish(self.raw, |value| value.drop_in_place()) }
        }
    }
}

impl<D: ?Sized, C: Counter> Deref for ThinShared<D, C> {
    type Target = D;

    #[inline]
    fn deref(&self) -> &D {
        // SAFETY: the strong count keeps the value.
        unsafe { self.raw.value().as_ref() }
    }
}

// SAFETY: only the atomic counter is `Sync`. Any handle may lend the value, or be the one to drop it.
unsafe impl<D: ?Sized + Send + Sync, C: Counter + Sync> Send for ThinShared<D, C> {}
// SAFETY: as for `Send`, since `&self` can be cloned.
unsafe impl<D: ?Sized + Send + Sync, C: Counter + Sync> Sync for ThinShared<D, C> {}
impl<D: ?Sized, C: Counter> Unpin for ThinShared<D, C> {}
impl<D: ?Sized + RefUnwindSafe, C: Counter> UnwindSafe for ThinShared<D, C> {}
impl<D: ?Sized + RefUnwindSafe, C: Counter> RefUnwindSafe for ThinShared<D, C> {}

forward_shared!([C: Counter] ThinShared<D, C>);
