//! One-word borrows of what a thin pointer owns.

use super::raw::Raw;
use core::ffi::c_void;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

/// `&dyn Trait` in one word, borrowed from any thin pointer with `as_thin`.
///
/// Unlike `&ThinBox<dyn Trait>`, it points straight at the value.
///
/// ```
/// use std::fmt::Display;
/// use vtabula::{ThinBox, ThinRef};
///
/// let owner: ThinBox<dyn Display> = ThinBox::new(42);
/// let borrowed: ThinRef<'_, dyn Display> = ThinBox::as_thin(&owner);
/// assert_eq!((borrowed.to_string(), size_of_val(&borrowed)), ("42".into(), size_of::<usize>()));
/// ```
#[repr(transparent)]
pub struct ThinRef<'a, D: ?Sized> {
    raw: Raw<D>,
    borrow: PhantomData<&'a D>,
}

impl<'a, D: ?Sized> ThinRef<'a, D> {
    /// # Safety
    /// The value and its vtable pointer may be borrowed for `'a`.
    #[inline]
    pub(super) unsafe fn new(raw: Raw<D>) -> Self {
        Self { raw, borrow: PhantomData }
    }

    /// Borrows through a raw pointer, as a C callback does with its `void*`.
    ///
    /// # Safety
    /// `pointer` came from `into_raw` or `as_ptr` of a thin pointer with the same `D`. For `'a`, the
    /// value stays alive and is not borrowed mutably.
    #[inline]
    pub unsafe fn from_raw(pointer: *const c_void) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { Self::new(Raw::from_ptr(pointer)) }
    }

    /// The address of the value.
    #[inline]
    pub fn as_ptr(this: Self) -> *const c_void {
        this.raw.as_ptr()
    }

    /// An ordinary reference, for the whole of `'a`.
    #[inline]
    pub fn into_ref(this: Self) -> &'a D {
        // SAFETY: the value is borrowed for `'a`.
        unsafe { this.raw.value().as_ref() }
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
}

ref_downcasts!([] ThinRef<'_, D>);

impl<D: ?Sized> Clone for ThinRef<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized> Copy for ThinRef<'_, D> {}

impl<D: ?Sized> Deref for ThinRef<'_, D> {
    type Target = D;

    #[inline]
    fn deref(&self) -> &D {
        Self::into_ref(*self)
    }
}

/// `&mut dyn Trait` in one word, borrowed with [`ThinBox::as_thin_mut`](crate::ThinBox::as_thin_mut).
#[repr(transparent)]
pub struct ThinMut<'a, D: ?Sized> {
    raw: Raw<D>,
    /// Makes it invariant in `D`.
    borrow: PhantomData<&'a mut D>,
}

impl<'a, D: ?Sized> ThinMut<'a, D> {
    /// # Safety
    /// The value may be borrowed mutably for `'a`, and its vtable pointer read.
    #[inline]
    pub(super) unsafe fn new(raw: Raw<D>) -> Self {
        Self { raw, borrow: PhantomData }
    }

    /// Borrows through a raw pointer, as a C callback does with its `void*`.
    ///
    /// # Safety
    /// `pointer` came from `into_raw` or `as_ptr` of a `ThinBox<D>`. For `'a`, the value stays alive
    /// and nothing else uses it.
    #[inline]
    pub unsafe fn from_raw(pointer: *mut c_void) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { Self::new(Raw::from_ptr(pointer)) }
    }

    /// The address of the value.
    #[inline]
    pub fn as_ptr(this: &Self) -> *mut c_void {
        this.raw.as_ptr()
    }

    /// A shorter borrow, which leaves this one usable afterwards.
    #[inline]
    pub fn reborrow(this: &mut Self) -> ThinMut<'_, D> {
        // SAFETY: the value is borrowed mutably with `this`.
        unsafe { ThinMut::new(this.raw) }
    }

    /// An ordinary reference, for the whole of `'a`.
    #[inline]
    pub fn into_mut(this: Self) -> &'a mut D {
        // SAFETY: the value is borrowed mutably for `'a`, and `this` is consumed.
        unsafe { this.raw.value().as_mut() }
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
}

mut_downcasts!([] ThinMut<'_, D>);

impl<'a, D: ?Sized> From<ThinMut<'a, D>> for ThinRef<'a, D> {
    fn from(borrow: ThinMut<'a, D>) -> Self {
        // SAFETY: the mutable borrow is consumed.
        unsafe { Self::new(borrow.raw) }
    }
}

impl<D: ?Sized> Deref for ThinMut<'_, D> {
    type Target = D;

    #[inline]
    fn deref(&self) -> &D {
        // SAFETY: the value is borrowed with `self`.
        unsafe { self.raw.value().as_ref() }
    }
}

impl<D: ?Sized> DerefMut for ThinMut<'_, D> {
    #[inline]
    fn deref_mut(&mut self) -> &mut D {
        ThinMut::into_mut(Self::reborrow(self))
    }
}

// SAFETY: it is a `&D`.
unsafe impl<D: ?Sized + Sync> Send for ThinRef<'_, D> {}
// SAFETY: it is a `&D`.
unsafe impl<D: ?Sized + Sync> Sync for ThinRef<'_, D> {}
// SAFETY: it is a `&mut D`.
unsafe impl<D: ?Sized + Send> Send for ThinMut<'_, D> {}
// SAFETY: it is a `&mut D`.
unsafe impl<D: ?Sized + Sync> Sync for ThinMut<'_, D> {}

forward_shared!([] ThinRef<'_, D>);
forward_shared!([] ThinMut<'_, D>);
forward_unique!([] ThinMut<'_, D>);
