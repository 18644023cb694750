//! The owning thin pointer.

use super::raw::{Raw, vacated_layout};
use crate::fat::Metadata;
use crate::pointers::{cross_cast::find, owner::Owner, place::Place};
use crate::{CloneDyn, CoerceFrom, CrossCast, ThinMut, ThinRef};
use core::alloc::Layout;
use core::ffi::c_void;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};
use core::panic::UnwindSafe;
use core::pin::Pin;
use core::ptr::NonNull;
use core::task::{Context, Poll};

/// `Box<dyn Trait>` in one word, which `Option` does not enlarge.
///
/// The vtable pointer shares one allocation with the value, so even a zero-sized value allocates.
///
/// ```
/// use std::fmt::Display;
/// use vtabula::ThinBox;
///
/// let number: ThinBox<dyn Display> = ThinBox::new(42);
/// assert_eq!(size_of_val(&number), size_of::<usize>());
///
/// let user_data = ThinBox::into_raw(number); // a `void*` for C
/// let number = unsafe { ThinBox::<dyn Display>::from_raw(user_data) };
/// assert_eq!(number.to_string(), "42");
/// ```
#[repr(transparent)]
pub struct ThinBox<D: ?Sized> {
    /// Has no prefix, and holds a value.
    raw: Raw<D>,
    owns: PhantomData<D>,
}

constructors!([] ThinBox<D>);

impl<D: ?Sized> ThinBox<D> {
    /// Stores `value`, and pins it.
    pub fn pin<T>(value: T) -> Pin<Self>
    where
        D: CoerceFrom<T>,
    {
        Self::into_pin(Self::new(value))
    }

    /// Pins the value where it is.
    pub fn into_pin(this: Self) -> Pin<Self> {
        // SAFETY: the value stays put until dropped. Moving it takes the `ThinBox`, which `Pin` hides.
        unsafe { Pin::new_unchecked(this) }
    }

    /// Borrows the value through one word.
    #[inline]
    pub fn as_thin(this: &Self) -> ThinRef<'_, D> {
        // SAFETY: the value is borrowed with `this`.
        unsafe { ThinRef::new(this.raw) }
    }

    /// Borrows the value mutably through one word.
    #[inline]
    pub fn as_thin_mut(this: &mut Self) -> ThinMut<'_, D> {
        // SAFETY: the value is borrowed mutably with `this`.
        unsafe { ThinMut::new(this.raw) }
    }

    /// The address of the value: what [`into_raw`](Self::into_raw) gives, without the ownership.
    #[inline]
    pub fn as_ptr(this: &Self) -> *mut c_void {
        this.raw.as_ptr()
    }

    /// Turns the box into the address of its value, for a C `void*` or an `AtomicPtr`.
    #[inline]
    #[must_use = "the value leaks unless this goes back to `from_raw`"]
    pub fn into_raw(this: Self) -> *mut c_void {
        ManuallyDrop::new(this).raw.as_ptr()
    }

    /// Takes ownership back.
    ///
    /// # Safety
    /// `pointer` came from [`into_raw`](Self::into_raw) with the same `D`, and is used so only once.
    #[inline]
    pub unsafe fn from_raw(pointer: *mut c_void) -> Self {
        // SAFETY: passed on to the caller.
        Self { raw: unsafe { Raw::from_ptr(pointer) }, owns: PhantomData }
    }

    /// Keeps the value for good.
    pub fn leak<'a>(this: Self) -> ThinMut<'a, D>
    where
        D: 'a,
    {
        // SAFETY: nothing else can reach or free the value.
        unsafe { ThinMut::new(ManuallyDrop::new(this).raw) }
    }

    /// Finds the value without making a reference to it. The result is writable if `this` is.
    ///
    /// # Safety
    /// `this` points to a live `Self`, which may be read.
    #[inline]
    pub(crate) unsafe fn object(this: NonNull<Self>) -> NonNull<D> {
        // SAFETY: the handle is live, so its header holds a vtable pointer.
        unsafe { (*this.as_ptr()).raw.value() }
    }

    /// # Safety
    /// `self` is not used afterwards, not even dropped.
    #[inline]
    unsafe fn free_after<R>(&mut self, take: impl FnOnce(NonNull<D>) -> R) -> R {
        /// Frees the memory once the value is gone, even on a panic.
        struct Free<D: ?Sized> {
            raw: Raw<D>,
            value: NonNull<D>,
        }

        impl<D: ?Sized> Drop for Free<D> {
            #[inline]
            fn drop(&mut self) {
                // SAFETY: the value is gone, and so is the only handle.
                drop(unsafe { self.raw.allocation::<()>(vacated_layout(self.value)) });
            }
        }

        // SAFETY: the box holds a value.
        let value = unsafe { self.raw.value() };
        let _free = Free { raw: self.raw, value };
        take(value)
    }
}

impl<D: ?Sized + CrossCast> ThinBox<D> {
    /// The same allocation as an `E`, if the value's type [declares](crate::cross_cast!) that.
    pub fn cross_cast<E: ?Sized + 'static>(self) -> Result<ThinBox<E>, Self> {
        let Some(metadata) = find::<E>(&*self) else { return Err(self) };
        let raw = ManuallyDrop::new(self).raw.cast();
        // SAFETY: this is the only handle, and the new vtable is for the same type.
        unsafe { raw.set_metadata(metadata) };
        Ok(ThinBox { raw, owns: PhantomData })
    }
}

owner_methods!([] ThinBox<D>);

impl<D: ?Sized> Place<D> for ThinBox<D> {
    #[inline]
    unsafe fn emplace(
        layout: Layout,
        metadata: Metadata<D>,
        write: impl FnOnce(NonNull<u8>),
    ) -> Self {
        // SAFETY: passed on to the caller.
        Self { raw: unsafe { Raw::emplace((), layout, metadata, write) }, owns: PhantomData }
    }
}

impl<D: ?Sized> Owner for ThinBox<D> {
    #[inline]
    fn give_up<R>(self, take: impl FnOnce(NonNull<D>) -> R) -> R {
        // SAFETY: `self` is consumed and not dropped.
        unsafe { ManuallyDrop::new(self).free_after(take) }
    }
}

impl<D: ?Sized> Drop for ThinBox<D> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this is the last use of the box and of its value.
        unsafe { self.free_after(|value| value.drop_in_place()) }
    }
}

impl<D: ?Sized> Deref for ThinBox<D> {
    type Target = D;

    #[inline]
    fn deref(&self) -> &D {
        // SAFETY: the value lives as long as `self`.
        unsafe { self.raw.value().as_ref() }
    }
}

impl<D: ?Sized> DerefMut for ThinBox<D> {
    #[inline]
    fn deref_mut(&mut self) -> &mut D {
        // SAFETY: this is the only handle.
        unsafe { self.raw.value().as_mut() }
    }
}

impl<D: ?Sized + CloneDyn> Clone for ThinBox<D> {
    #[inline]
    fn clone(&self) -> Self {
        Self::clone_of(self)
    }
}

impl<D: ?Sized> From<ThinBox<D>> for Pin<ThinBox<D>> {
    fn from(boxed: ThinBox<D>) -> Self {
        ThinBox::into_pin(boxed)
    }
}

/// As with `Box`, any other future is awaited through [`ThinBox::pin`].
impl<D: ?Sized + Future + Unpin> Future for ThinBox<D> {
    type Output = D::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<D::Output> {
        D::poll(self.as_pin_mut(), context)
    }
}

impl<D: ?Sized + Unpin> ThinBox<D> {
    fn as_pin_mut(self: Pin<&mut Self>) -> Pin<&mut D> {
        Pin::new(&mut **self.get_mut())
    }
}

forward_stream!([] ThinBox<D>, where [Unpin], Self::as_pin_mut);

// SAFETY: it owns a `D` and nothing else.
unsafe impl<D: ?Sized + Send> Send for ThinBox<D> {}
// SAFETY: `&self` gives `&D` and nothing else.
unsafe impl<D: ?Sized + Sync> Sync for ThinBox<D> {}
impl<D: ?Sized> Unpin for ThinBox<D> {}
impl<D: ?Sized + UnwindSafe> UnwindSafe for ThinBox<D> {}

forward_shared!([] ThinBox<D>);
forward_unique!([] ThinBox<D>);
