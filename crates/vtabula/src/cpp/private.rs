//! What the code that `#[cpp]` generates calls. Not part of the API.

use core::mem::{ManuallyDrop, transmute_copy};

use super::Scalar;
pub use super::class::{Adjustment, Destroy, Opaque};
pub use super::closure::{Holder, Lent, Owned, closure, closure_scoped};
pub use super::exception::{Caught, Exceptions, abort_on_unwind};
#[cfg(all(any(target_arch = "aarch64", target_arch = "x86"), not(target_env = "msvc")))]
pub use super::indirect::{IndirectCall, call_indirect};
pub use super::init::{
    CopyConstruct, MoveConstruct, Never, build_argument, bytes_of, give_away, infallible, init,
    try_init,
};
pub use super::overrides::{
    Guarded, HandsOutPointers, Harmless, Override, PureMethodHasNoBaseVersion, SafeToReachBase,
    SendAndSyncUnlessSingleThread, VirtualCallNeedsThis, needs_object,
};
pub use super::own::delete_exactly;
pub use super::place::{Exit, init_with, try_init_with};
pub use super::range::{ItemKind, Range, RangeShims, Room, Span, Step, iter};
pub use super::rtti::{BaseInfo, ClassInfo, Described};
pub use super::scoped::subclass_scoped;
pub use super::standard::container::{Characters, Functions, Provides, cloned, contents};
pub use super::subclass::{ExtendedBy, Part, Subclassable, receiver, subclass};
pub use super::tables::{Blueprint, Bridge, Patch, Table, base_table};

/// Compiles only for a [`Scalar`].
pub const fn assert_scalar<T: Scalar>() {}

/// Whether Rust can make a call rightly, for a bound of the function.
pub struct Verdict<const IS_CALLABLE: bool>;

/// The body of a function whose bounds no call meets.
pub fn uncallable<R>() -> R {
    unreachable!("no call of this function compiles")
}

/// The function in a slot.
///
/// # Safety
/// `vptr` is the address of a vptr whose table has that slot.
#[inline(always)]
pub unsafe fn slot(vptr: *mut u8, index: usize) -> *const () {
    // SAFETY: as the caller promises.
    unsafe { vptr.cast::<*const *const ()>().read_unaligned().add(index).read() }
}

/// Converts a covariant result into what the callers of a slot expect.
///
/// # Safety
/// `result` is one pointer, which is null or fits `adjustment`.
#[inline(always)]
pub unsafe fn covariant<R>(result: R, adjustment: Adjustment) -> *mut u8 {
    // SAFETY: as the caller promises.
    unsafe {
        let pointer: *mut u8 = transmute_copy(&ManuallyDrop::new(result));
        if pointer.is_null() { pointer } else { adjustment.apply(pointer) }
    }
}

/// The room that an argument takes on the 32-bit x86 stack.
pub const fn stack_bytes<T>() -> usize {
    size_of::<T>().next_multiple_of(4)
}

/// Defines a macro that tells `#[cpp]` the target, which a procedural macro cannot see.
macro_rules! targets {
    ($dollar:tt $($triple:literal: $condition:meta,)*) => {
        $(
            #[cfg($condition)]
            #[doc(hidden)]
            #[macro_export]
            macro_rules! __vtabula_with_target {
                ($dollar($dollar input:tt)*) => {
                    $dollar crate::__private::cpp_continue! { $triple $dollar($dollar input)* }
                };
            }
        )*
        #[cfg(not(any($($condition),*)))]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __vtabula_with_target {
            ($dollar($dollar input:tt)*) => {
                ::core::compile_error! { "`#[cpp]` does not know the C++ ABI of this target" }
            };
        }
    };
}

targets! { $
    "x86_64-unknown-linux-gnu": all(
        target_arch = "x86_64",
        target_pointer_width = "64",
        any(target_os = "linux", target_os = "android", target_os = "freebsd"),
    ),
    "i686-unknown-linux-gnu": all(target_arch = "x86", target_os = "linux"),
    "aarch64-unknown-linux-gnu": all(
        target_arch = "aarch64",
        target_pointer_width = "64",
        target_endian = "little",
        any(target_os = "linux", target_os = "android", target_os = "freebsd"),
    ),
    "x86_64-apple-darwin": all(target_arch = "x86_64", target_vendor = "apple"),
    "aarch64-apple-darwin":
        all(target_arch = "aarch64", target_pointer_width = "64", target_vendor = "apple"),
    "x86_64-pc-windows-msvc": all(target_arch = "x86_64", target_env = "msvc"),
    "i686-pc-windows-msvc": all(target_arch = "x86", target_env = "msvc"),
    "aarch64-pc-windows-msvc": all(target_arch = "aarch64", target_env = "msvc"),
}
