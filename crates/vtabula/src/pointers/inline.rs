//! A trait object stored in place.

use super::cross_cast::find;
use super::owner::Owner;
use crate::const_message::Message;
use crate::fat::{Metadata, join};
use crate::{CloneDyn, CoerceFrom, Coerced, CrossCast};
use core::alloc::Layout;
use core::cell::UnsafeCell;
use core::marker::{PhantomData, PhantomPinned};
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ops::{Deref, DerefMut};
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::ptr::NonNull;

/// A trait object in `N` bytes and one word, which never allocates.
///
/// ```
/// use vtabula::Inline;
///
/// fn evens(limit: u32) -> Inline<dyn Iterator<Item = u32>, 16> {
///     if limit == 0 { Inline::new(std::iter::empty()) } else { Inline::new((0..limit).map(|n| n * 2)) }
/// }
/// assert_eq!(evens(4).sum::<u32>(), 12);
/// ```
///
/// The bytes are aligned like a word, or like `A` if that is stricter: see [`Align16`]. A value that
/// is too large or too strictly aligned fails `cargo build` with both sizes in the message.
/// `cargo check` does not look that far.
///
/// ```compile_fail,E0080
/// let too_large = vtabula::Inline::<dyn std::fmt::Debug, 16>::new([0_u8; 17]);
/// ```
#[repr(C)]
pub struct Inline<D: ?Sized, const N: usize, A = usize> {
    align: [A; 0],
    /// Holds a value of the type that `metadata` is for. Being first, it has the struct's alignment.
    /// The value may contain a `Cell`, so the bytes may change behind `&self`.
    bytes: UnsafeCell<MaybeUninit<[u8; N]>>,
    metadata: Metadata<D>,
    owns: PhantomData<D>,
    /// The value may point into itself, so `&mut self` need not be the only way to it.
    pinned: PhantomPinned,
}

macro_rules! alignments {
    ($($name:ident = $bytes:literal),*) => {$(
        #[doc = concat!("Aligns to ", $bytes, " bytes, as in `Inline<dyn Trait, 64, ", stringify!($name), ">`.")]
        /// Any other type lends its alignment in the same way.
        #[repr(align($bytes))]
        #[derive(Clone, Copy, Debug)]
        pub struct $name;
    )*};
}

alignments!(Align8 = 8, Align16 = 16, Align32 = 32, Align64 = 64);

impl<D: ?Sized, const N: usize, A> Inline<D, N, A> {
    /// Stores `value` as the trait object `D`. Fails the build if it does not fit.
    #[inline]
    pub fn new<T>(value: T) -> Self
    where
        D: CoerceFrom<T>,
    {
        // Not left to `from`, so that the error points at the caller.
        const { Self::assert_fits(Layout::new::<T>()) };
        // SAFETY: just checked.
        unsafe { Self::holding(Coerced::new(value)) }
    }

    /// Stores `value` if it fits, and gives it back if not.
    #[inline]
    pub fn try_new<T>(value: T) -> Result<Self, T>
    where
        D: CoerceFrom<T>,
    {
        if !Self::fits(Layout::new::<T>()) {
            return Err(value);
        }
        // SAFETY: just checked.
        Ok(unsafe { Self::holding(Coerced::new(value)) })
    }

    /// Finds the value without making a reference to it. The result is writable if `this` is.
    ///
    /// # Safety
    /// `this` points to a live `Self`, which may be read.
    #[inline]
    #[cfg(feature = "alloc")]
    pub(crate) unsafe fn object(this: NonNull<Self>) -> NonNull<D> {
        // SAFETY: the value starts the struct, and `metadata` is for it.
        unsafe { join(this.cast(), (*this.as_ptr()).metadata) }
    }

    #[inline]
    pub(super) const fn fits(value: Layout) -> bool {
        value.size() <= N && value.align() <= align_of::<Self>()
    }

    /// Evaluated at compile time only.
    const fn assert_fits(value: Layout) {
        if !Self::fits(value) {
            Message::new()
                .text("the value does not fit in this `Inline`: it needs ")
                .number(value.size())
                .text(" bytes aligned to ")
                .number(value.align())
                .text(", and there are ")
                .number(N)
                .text(" bytes aligned to ")
                .number(align_of::<Self>())
                .panic();
        }
    }

    /// # Safety
    /// A `T` fits.
    #[inline]
    unsafe fn holding<T>(coerced: Coerced<T, D>) -> Self {
        let (value, metadata) = coerced.into_parts();
        // SAFETY: `metadata` is for `T`.
        unsafe { Self::emplace(metadata, |room| room.cast().write(value)) }
    }

    /// If `write` panics, nothing is dropped.
    ///
    /// # Safety
    /// `write` writes a value of the type that `metadata` is for, which fits.
    #[inline]
    pub(super) unsafe fn emplace(metadata: Metadata<D>, write: impl FnOnce(NonNull<u8>)) -> Self {
        /// The bytes alone, aligned as in `Self`. With nothing but `write` filling them, the optimizer
        /// can point it straight at the result.
        #[repr(C)]
        struct Room<const N: usize, A>([A; 0], [usize; 0], [u8; N]);

        // Uninitialized as a whole: of a struct expression, rustc makes a constant and copies it all.
        let mut room = MaybeUninit::<Room<N, A>>::uninit();
        write(NonNull::from(&mut room).cast());
        // SAFETY: the room starts with `N` bytes, which may be uninitialized.
        let bytes = unsafe { room.as_ptr().cast::<UnsafeCell<MaybeUninit<[u8; N]>>>().read() };
        Self { align: [], bytes, metadata, owns: PhantomData, pinned: PhantomPinned }
    }

    #[inline]
    fn value(&self) -> NonNull<D> {
        // SAFETY: a field is not null, and `metadata` is for the value in it.
        unsafe { join(NonNull::new_unchecked(self.bytes.get()).cast(), self.metadata) }
    }
}

impl<D: ?Sized + CrossCast, const N: usize, A> Inline<D, N, A> {
    /// The same value as an `E`, if its type [declares](crate::cross_cast!) that.
    pub fn cross_cast<E: ?Sized + 'static>(self) -> Result<Inline<E, N, A>, Self> {
        let Some(metadata) = find(&*self) else { return Err(self) };
        // SAFETY: the vtable is for the value's type, which moves between equal rooms.
        Ok(self.give_up(|value| unsafe {
            Inline::emplace(metadata, |room| room.copy_from_nonoverlapping(value.cast(), N))
        }))
    }
}

owner_methods!([const N: usize, A] Inline<D, N, A>);

/// Fails the build if the value does not fit.
impl<T, D: ?Sized, const N: usize, A> From<Coerced<T, D>> for Inline<D, N, A> {
    #[inline]
    fn from(coerced: Coerced<T, D>) -> Self {
        const { Self::assert_fits(Layout::new::<T>()) };
        // SAFETY: just checked.
        unsafe { Self::holding(coerced) }
    }
}

impl<D: ?Sized, const N: usize, A> Owner for Inline<D, N, A> {
    #[inline]
    fn give_up<R>(self, take: impl FnOnce(NonNull<D>) -> R) -> R {
        take(ManuallyDrop::new(self).value())
    }
}

impl<D: ?Sized, const N: usize, A> Deref for Inline<D, N, A> {
    type Target = D;

    #[inline]
    fn deref(&self) -> &D {
        // SAFETY: the value lives as long as `self`.
        unsafe { self.value().as_ref() }
    }
}

impl<D: ?Sized, const N: usize, A> DerefMut for Inline<D, N, A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut D {
        // SAFETY: the value is borrowed with `self`, and an `UnsafeCell` yields a writable pointer.
        unsafe { self.value().as_mut() }
    }
}

impl<D: ?Sized, const N: usize, A> Drop for Inline<D, N, A> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the value is ours, and this is its last use.
        unsafe { self.value().drop_in_place() }
    }
}

impl<D: ?Sized + CloneDyn, const N: usize, A> Clone for Inline<D, N, A> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: a clone has the type of the original, which fits.
        unsafe { Self::emplace(self.metadata, |room| D::clone_one(self, room.as_ptr())) }
    }
}

// SAFETY: it owns a `D` and nothing else: no `A` is ever stored.
unsafe impl<D: ?Sized + Send, const N: usize, A> Send for Inline<D, N, A> {}
// SAFETY: `&self` gives `&D` and nothing else.
unsafe impl<D: ?Sized + Sync, const N: usize, A> Sync for Inline<D, N, A> {}
impl<D: ?Sized + UnwindSafe, const N: usize, A> UnwindSafe for Inline<D, N, A> {}
impl<D: ?Sized + RefUnwindSafe, const N: usize, A> RefUnwindSafe for Inline<D, N, A> {}

forward_shared!([const N: usize, A] Inline<D, N, A>);
forward_unique!([const N: usize, A] Inline<D, N, A>);
forward_pinning!([const N: usize, A] Inline<D, N, A>);
