//! The allocation behind every thin pointer.
//!
//! ```text
//! | padding | prefix | vtable pointer | value |
//!                                     ^ the handle
//! ```
//!
//! Padding goes first, so the header is at a fixed distance from the value whatever its alignment.
//! A call then costs what it does in C++: one load for the vtable, and no arithmetic for `self`.

use crate::fat::{Metadata, join};
use crate::pointers::place::Allocation;
use core::alloc::Layout;
use core::ffi::c_void;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ptr::{self, NonNull};

/// `P` is what the kind of pointer keeps: reference counts, or nothing. It is aligned to a word at
/// most, so `word` ends the header.
#[repr(C)]
struct Header<P> {
    prefix: P,
    /// The vtable pointer. While weak pointers keep an allocation without a value, its layout.
    word: *mut (),
}

/// The address of a value that has a header, with provenance over the whole allocation.
///
/// It is aligned to a word, and covariant in `D` as `NonNull` is.
#[repr(transparent)]
pub(super) struct Raw<D: ?Sized> {
    address: NonNull<u8>,
    target: PhantomData<*const D>,
}

impl<D: ?Sized> Raw<D> {
    /// Odd, so that no allocation can have this address.
    pub(super) const DANGLING: Self =
        Self::at(NonNull::new(ptr::without_provenance_mut(usize::MAX)).unwrap());

    #[inline]
    const fn at(address: NonNull<u8>) -> Self {
        Self { address, target: PhantomData }
    }

    /// Allocates a header and room for a value, and writes the prefix.
    #[inline]
    pub(super) fn allocate<P>(prefix: P, value: Layout) -> (Self, Allocation) {
        const { assert!(align_of::<P>() <= align_of::<*mut ()>()) };
        let (offset, size, align) = extent::<P>(value);
        let layout = Layout::from_size_align(size, align).expect("the value is too large");
        let allocation = Allocation::new(layout);
        // SAFETY: `extent` leaves room for the header before `offset`.
        unsafe {
            let this = Self::at(allocation.start().add(offset));
            this.prefix().write(prefix);
            (this, allocation)
        }
    }

    /// Allocates and fills in everything.
    ///
    /// # Safety
    /// As for `Place::emplace`.
    #[inline]
    pub(super) unsafe fn emplace<P>(
        prefix: P,
        layout: Layout,
        metadata: Metadata<D>,
        write: impl FnOnce(NonNull<u8>),
    ) -> Self {
        let (this, allocation) = Self::allocate(prefix, layout);
        // SAFETY: nobody else knows the allocation.
        unsafe { this.set_metadata(metadata) };
        write(this.address);
        mem::forget(allocation);
        this
    }

    /// The duty to free the memory.
    ///
    /// # Safety
    /// It was allocated with `P` and `value`, and no other handle is left.
    #[inline]
    pub(super) unsafe fn allocation<P>(self, value: Layout) -> Allocation {
        let (offset, size, align) = extent::<P>(value);
        // SAFETY: `allocate` computed and checked the same numbers.
        unsafe {
            Allocation::adopt(
                self.address.sub(offset),
                Layout::from_size_align_unchecked(size, align),
            )
        }
    }

    /// # Safety
    /// The allocation is live, and was made with `P`.
    #[inline]
    pub(super) unsafe fn prefix<P>(self) -> NonNull<P> {
        // SAFETY: the header ends where the value starts, and starts with the prefix.
        unsafe { self.address.cast::<Header<P>>().sub(1).cast() }
    }

    /// # Safety
    /// The allocation is live.
    #[inline]
    unsafe fn word(self) -> NonNull<*mut ()> {
        // SAFETY: every header ends with the word.
        unsafe { self.address.cast::<*mut ()>().sub(1) }
    }

    /// # Safety
    /// The header holds a vtable pointer for `D`, unless `D` is sized.
    #[inline]
    pub(super) unsafe fn value(self) -> NonNull<D> {
        // SAFETY: passed on to the caller. Reading a `NonNull` tells the optimizer that it is one.
        unsafe { join(self.address, Metadata::from_word(self.word().cast().read())) }
    }

    /// # Safety
    /// The allocation is live, and no other handle reads the word meanwhile.
    #[inline]
    pub(super) unsafe fn set_metadata(self, metadata: Metadata<D>) {
        // SAFETY: passed on to the caller.
        unsafe { self.word().write(metadata.word().as_ptr()) }
    }

    /// Replaces the vtable pointer by the layout. Stable Rust gets a layout from a vtable only through
    /// a reference, which the last weak pointer cannot make: a `new_cyclic` that panics has no vtable.
    ///
    /// # Safety
    /// As for `set_metadata`. `value` is the layout of a type.
    #[inline]
    pub(super) unsafe fn set_layout(self, value: Layout) {
        // The size is a multiple of the alignment, so the lowest set bit is the alignment.
        let packed = value.size() << 1 | value.align();
        // SAFETY: passed on to the caller.
        unsafe { self.word().write(ptr::without_provenance_mut(packed)) }
    }

    /// # Safety
    /// The header holds what `set_layout` wrote.
    #[inline]
    pub(super) unsafe fn layout(self) -> Layout {
        // SAFETY: this unpacks a valid layout.
        unsafe {
            let packed = self.word().read().addr();
            let align = 1 << packed.trailing_zeros();
            Layout::from_size_align_unchecked((packed - align) >> 1, align)
        }
    }

    #[inline]
    pub(super) fn cast<E: ?Sized>(self) -> Raw<E> {
        Raw::at(self.address)
    }

    #[inline]
    pub(super) fn as_ptr(self) -> *mut c_void {
        self.address.as_ptr().cast()
    }

    /// # Safety
    /// `pointer` came from `as_ptr`.
    #[inline]
    pub(super) unsafe fn from_ptr(pointer: *const c_void) -> Self {
        // SAFETY: `as_ptr` is never null.
        Self::at(unsafe { NonNull::new_unchecked(pointer.cast_mut().cast()) })
    }
}

/// The layout of a value that has been dropped or moved out.
///
/// Stable Rust tells a layout only through a reference. Before the destructor has run, one would
/// invalidate the mutable borrows that a pinned value holds of itself, as a suspended future does.
///
/// # Safety
/// The memory is still allocated, and nothing else uses it.
#[inline]
pub(super) unsafe fn vacated_layout<D: ?Sized>(value: NonNull<D>) -> Layout {
    // SAFETY: `ManuallyDrop<D>` has the layout of `D`, and may be borrowed after its value is gone.
    Layout::for_value(unsafe { &*(value.as_ptr() as *const ManuallyDrop<D>) })
}

/// The value's offset, and the size and alignment of the whole allocation.
#[inline]
fn extent<P>(value: Layout) -> (usize, usize, usize) {
    let (header, mask) = (size_of::<Header<P>>(), value.align() - 1);
    // Both round up. The first takes fewer steps where the alignment comes from a vtable.
    let offset =
        if header.is_power_of_two() { header.max(value.align()) } else { (header + mask) & !mask };
    (offset, offset + value.size(), value.align().max(align_of::<Header<P>>()))
}

impl<D: ?Sized> Clone for Raw<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized> Copy for Raw<D> {}
