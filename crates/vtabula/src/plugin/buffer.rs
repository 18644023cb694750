//! `Vec` and `String`. The receiver copies one to its own allocator and has the sender free it, unless
//! both have the same allocator.

use alloc::string::String;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;
use core::{ptr, slice};

use super::allocator::{self, Free};
use super::description::{Piece, Type};
use super::scope::Scope;
use super::value::{Lift, Stable};

/// An array of plain values, or of the forms of others.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Buffer {
    items: *mut u8,
    len: usize,
    /// How many bytes to free, which is 0 if they are lent.
    size: usize,
    free: Free,
}

impl Buffer {
    pub(super) fn owned<T>(items: Vec<T>) -> Self {
        let mut items = ManuallyDrop::new(items);
        let size = items.capacity() * size_of::<T>();
        Self {
            items: items.as_mut_ptr().cast(),
            len: items.len(),
            size,
            free: allocator::owner().free,
        }
    }

    fn lent<T>(items: &[T]) -> Self {
        Self {
            items: items.as_ptr().cast_mut().cast(),
            len: items.len(),
            size: 0,
            free: allocator::owner().free,
        }
    }

    /// Whether this library's allocator gave the memory, which is not lent.
    #[inline]
    fn is_own_memory(self) -> bool {
        self.size != 0 && ptr::fn_addr_eq(self.free, allocator::owner().free)
    }

    /// Lends `read` the items, then frees them.
    ///
    /// # Safety
    /// They have the layout of `T`, and this is the only use of the buffer.
    pub(super) unsafe fn consume<T, R>(self, read: impl FnOnce(&[T]) -> R) -> R {
        // SAFETY: the caller vouches for the items, and the sender for the rest.
        unsafe {
            let result = read(slice::from_raw_parts(self.items.cast(), self.len));
            (self.free)(self.items, self.size, align_of::<T>());
            result
        }
    }
}

/// As [`Stable::lend`] for a `Vec` of `values`.
pub(super) unsafe fn lend_slice<T: Stable>(values: &[T], scope: Scope<'_>) -> Buffer {
    if T::IS_PLAIN {
        return Buffer::lent(values);
    }
    // SAFETY: the contract is the same.
    Buffer::owned(values.iter().map(|value| unsafe { T::lend(value, scope) }).collect())
}

// SAFETY: both sides agree on whether `T` is plain, and so on what the buffer holds.
unsafe impl<T: Stable> Stable for Vec<T> {
    type Abi = Buffer;
    const TYPE: Type = &[Piece::Text("Vec<"), Piece::Type(T::TYPE), Piece::Text(">")];

    unsafe fn lower(self, scope: Scope<'_>) -> Buffer {
        if T::IS_PLAIN {
            return Buffer::owned(self);
        }
        // SAFETY: the contract is the same.
        Buffer::owned(self.into_iter().map(|value| unsafe { value.lower(scope) }).collect())
    }

    unsafe fn lend(&self, scope: Scope<'_>) -> Buffer {
        // SAFETY: the contract is the same.
        unsafe { lend_slice(self, scope) }
    }
}

// SAFETY: it borrows what its elements do.
unsafe impl<'a, T: Lift<'a>> Lift<'a> for Vec<T> {
    unsafe fn lift(buffer: Buffer, scope: Scope<'a>) -> Self {
        if !T::IS_PLAIN {
            // SAFETY: the buffer holds forms, and each is lifted once.
            return unsafe { buffer.consume(|forms| lift_all(forms, scope)) };
        }
        if buffer.is_own_memory() {
            let capacity = buffer.size / size_of::<T>();
            // SAFETY: it was a `Vec` of values with the layout of `T`, in this library's allocator.
            return unsafe { Vec::from_raw_parts(buffer.items.cast(), buffer.len, capacity) };
        }
        // SAFETY: the buffer holds plain values, whose bytes may be copied.
        unsafe {
            buffer.consume(|values: &[T]| {
                let mut copy = Vec::<T>::with_capacity(values.len());
                copy.as_mut_ptr().copy_from_nonoverlapping(values.as_ptr(), values.len());
                copy.set_len(values.len());
                copy
            })
        }
    }
}

/// As [`Lift::lift`] for each of `forms`.
pub(super) unsafe fn lift_all<'a, T: Lift<'a>>(forms: &[T::Abi], scope: Scope<'a>) -> Vec<T> {
    // SAFETY: the contract is the same.
    forms.iter().map(|&form| unsafe { T::lift(form, scope) }).collect()
}

// SAFETY: it has the form of its bytes.
unsafe impl Stable for String {
    type Abi = Buffer;
    const TYPE: Type = &[Piece::Text("String")];

    #[inline]
    unsafe fn lower(self, _: Scope<'_>) -> Buffer {
        Buffer::owned(self.into_bytes())
    }

    #[inline]
    unsafe fn lend(&self, _: Scope<'_>) -> Buffer {
        Buffer::lent(self.as_bytes())
    }
}

// SAFETY: it borrows nothing.
unsafe impl Lift<'_> for String {
    #[inline]
    unsafe fn lift(buffer: Buffer, scope: Scope<'_>) -> Self {
        // SAFETY: the bytes are those of a `String`.
        unsafe { Self::from_utf8_unchecked(Vec::lift(buffer, scope)) }
    }
}
