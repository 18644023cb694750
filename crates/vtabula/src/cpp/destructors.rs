//! The virtual destructor of a subclass on the heap, in the form that each ABI calls.

use super::blueprint::Word;
use super::class::Destroy;
use super::subclass::ExtendedBy;
use super::{Delete, Subclass, rtti};

/// Destroys the complete object, frees it if `is_deleting`, and gives its address.
///
/// # Safety
/// `this` is the address of a vptr of a live `Subclass<C, T>`, which is not used again.
#[inline(always)]
unsafe fn destroy<C: ExtendedBy<T>, T: 'static>(this: *mut u8, is_deleting: bool) -> *mut u8 {
    // SAFETY: as the caller promises. C++ asks to free only what `new` made.
    unsafe {
        let object = match C::BLUEPRINT.tables {
            [only] => this.wrapping_sub(only.offset),
            _ => rtti::abi::complete_object(this),
        };
        if is_deleting {
            Subclass::<C, T>::delete(object.cast());
        } else {
            Subclass::<C, T>::destroy(object.cast());
        }
        object
    }
}

/// The complete object destructor, and the deleting destructor.
#[cfg(not(target_env = "msvc"))]
pub(super) fn destructors<C: ExtendedBy<T>, T: 'static>() -> [Word; 2] {
    /// Apple's ARM64 has it return `this`.
    unsafe extern "C" fn complete<C: ExtendedBy<T>, T: 'static>(this: *mut u8) -> *mut u8 {
        // SAFETY: C++ calls it through the vptr at `this`, to end the object's life.
        unsafe { destroy::<C, T>(this, false) }
    }
    unsafe extern "C" fn deleting<C: ExtendedBy<T>, T: 'static>(this: *mut u8) {
        // SAFETY: as above.
        unsafe { destroy::<C, T>(this, true) };
    }
    [complete::<C, T> as Word, deleting::<C, T> as Word]
}

/// The scalar deleting destructor, which frees the object if bit 0 of its flags is set.
#[cfg(target_env = "msvc")]
pub(super) fn destructors<C: ExtendedBy<T>, T: 'static>() -> [Word; 1] {
    macro_rules! define {
        ($convention:literal) => {
            unsafe extern $convention fn scalar_deleting<C: ExtendedBy<T>, T: 'static>(
                this: *mut u8,
                flags: u32,
            ) -> *mut u8 {
                // SAFETY: C++ calls it through the vptr at `this`, to end the object's life.
                unsafe { destroy::<C, T>(this, flags & 1 != 0) }
            }
        };
    }
    #[cfg(target_arch = "x86")]
    define!("thiscall");
    #[cfg(not(target_arch = "x86"))]
    define!("C");
    [scalar_deleting::<C, T> as Word]
}
