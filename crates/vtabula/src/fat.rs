//! Splits and joins fat pointers. No other file knows what one looks like.

use core::marker::PhantomData;
use core::mem::transmute_copy;
use core::ptr::NonNull;

/// What a pointer to `D` holds besides the address: the vtable of one concrete type.
///
/// For a sized `D`, which a downcast leaves behind, the word is never looked at.
#[repr(transparent)]
pub(crate) struct Metadata<D: ?Sized> {
    word: NonNull<()>,
    target: PhantomData<fn() -> *const D>,
}

impl<D: ?Sized> Metadata<D> {
    /// Whether `D` has a vtable. Fails the build for a slice, whose length may be zero: that leaves
    /// `Option` no spare value, here or in a raw pointer.
    pub(crate) const IS_FAT: bool = {
        let size = size_of::<*mut D>();
        let has_vtable = size == size_of::<Words>() && size == size_of::<Option<*mut D>>();
        assert!(
            has_vtable || size == size_of::<*mut ()>(),
            "vtabula holds trait objects, not slices"
        );
        has_vtable
    };

    /// The vtable's address, with the type forgotten.
    #[inline]
    pub(crate) fn word(self) -> NonNull<()> {
        self.word
    }

    /// # Safety
    /// `word` came from [`Self::word`] for this `D`, or `D` is sized.
    #[inline]
    pub(crate) unsafe fn from_word(word: NonNull<()>) -> Self {
        Self { word, target: PhantomData }
    }
}

impl<D: ?Sized> Clone for Metadata<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ?Sized> Copy for Metadata<D> {}

// SAFETY: a vtable is immutable and lives as long as the program.
unsafe impl<D: ?Sized> Send for Metadata<D> {}
// SAFETY: as for `Send`.
unsafe impl<D: ?Sized> Sync for Metadata<D> {}

/// Pointers rather than integers, so that both halves keep their provenance.
type Words = [*mut (); 2];

/// Takes a pointer apart without reading through it.
#[inline]
pub(crate) fn split<D: ?Sized>(pointer: NonNull<D>) -> (NonNull<u8>, Metadata<D>) {
    let word = if Metadata::<D>::IS_FAT {
        // SAFETY: `IS_FAT` checked that the pointer is as large as two words.
        let words = |pointer: *mut D| unsafe { transmute_copy::<*mut D, Words>(&pointer) };
        // The language does not promise the order. Only the address follows an offset, so the first
        // word cannot match twice by chance. An optimized build folds all of this away.
        let (here, next) = (pointer.as_ptr(), pointer.as_ptr().wrapping_byte_add(1));
        let address_is_first = words(here)[0] == here.cast() && words(next)[0] == next.cast();
        match NonNull::new(words(here)[1]) {
            Some(vtable) if address_is_first => vtable,
            _ => panic!("this compiler lays out fat pointers in a way that vtabula does not know"),
        }
    } else {
        NonNull::dangling()
    };
    (pointer.cast(), Metadata { word, target: PhantomData })
}

/// Puts a pointer together, with the provenance of `data`.
///
/// # Safety
/// The result is used only as the concrete type that `metadata` was split from allows.
#[inline]
pub(crate) unsafe fn join<D: ?Sized>(data: NonNull<u8>, metadata: Metadata<D>) -> NonNull<D> {
    let words: Words = [data.as_ptr().cast(), metadata.word.as_ptr()];
    // SAFETY: `metadata` comes from `split`, which checked the size and the order. A pointer to a
    // sized `D` takes the first word alone.
    unsafe { transmute_copy(&words) }
}
