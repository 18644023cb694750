//! Cloning a value whose type only its vtable knows.

use core::{mem, ptr};

/// The supertrait that makes pointers to a trait object, and collections of them, `Clone`.
///
/// Every `Clone` type implements it, and no other type can.
///
/// ```
/// use vtabula::{CloneDyn, ThinBox, interface};
///
/// #[interface]
/// trait Shape: CloneDyn {
///     fn area(&self) -> f32;
/// }
///
/// #[derive(Clone)]
/// struct Square(f32);
/// impl Shape for Square {
///     fn area(&self) -> f32 { self.0 * self.0 }
/// }
///
/// let shape: ThinBox<dyn Shape> = ThinBox::new(Square(2.0));
/// assert_eq!(shape.clone().area(), 4.0);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be cloned through a vtable",
    note = "a trait opts in with `trait Shape: vtabula::CloneDyn`; its implementors must be `Clone`"
)]
pub trait CloneDyn: sealed::Sealed {
    /// Clones `len` values of the concrete type of `self`. On a panic, drops those already made.
    ///
    /// # Safety
    /// `source` points to `len` values of that type, which may be borrowed for the call. `target` is
    /// aligned for them, writable, and does not overlap them.
    #[doc(hidden)]
    unsafe fn clone_array(&self, source: *const u8, len: usize, target: *mut u8);

    /// Clones `self` alone.
    ///
    /// # Safety
    /// `target` is writable, and has the size and alignment of `self`.
    #[doc(hidden)]
    unsafe fn clone_one(&self, target: *mut u8);
}

mod sealed {
    pub trait Sealed {}
    impl<T: Clone> Sealed for T {}
}

impl<T: Clone> CloneDyn for T {
    unsafe fn clone_array(&self, source: *const u8, len: usize, target: *mut u8) {
        let mut finished = FinishedClones { start: target.cast::<T>(), len: 0 };
        while finished.len < len {
            // SAFETY: the index is below `len`, so in bounds of both arrays.
            unsafe {
                finished
                    .start
                    .add(finished.len)
                    .write((*source.cast::<T>().add(finished.len)).clone())
            };
            finished.len += 1;
        }
        mem::forget(finished);
    }

    unsafe fn clone_one(&self, target: *mut u8) {
        // SAFETY: the caller provides room for a `T`.
        unsafe { target.cast::<T>().write(self.clone()) }
    }
}

/// Owns the finished clones until all are made.
struct FinishedClones<T> {
    start: *mut T,
    len: usize,
}

impl<T> Drop for FinishedClones<T> {
    fn drop(&mut self) {
        // SAFETY: `len` counts the values written, and nobody else has seen them.
        unsafe { ptr::slice_from_raw_parts_mut(self.start, self.len).drop_in_place() }
    }
}
