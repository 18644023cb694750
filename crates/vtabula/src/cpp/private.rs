//! What the code that `#[cpp]` generates calls. Not part of the API.

use core::mem::{ManuallyDrop, transmute_copy};

use super::Scalar;
pub use super::abort::abort_on_unwind;
pub use super::blueprint::{Blueprint, Table, base_table};
pub use super::class::{Adjustment, Destroy, Opaque};
pub use super::closure::{Holder, Lent, Owned, closure, closure_scoped};
pub use super::exception::{Caught, Exceptions};
#[cfg(all(any(target_arch = "aarch64", target_arch = "x86"), not(target_env = "msvc")))]
pub use super::indirect::{IndirectCall, call_indirect};
pub use super::init::{CopyConstruct, MoveConstruct, Never, infallible, init, try_init};
pub use super::local::{build_argument, bytes_of, give_away};
pub use super::overrides::{
    Guarded, HandsOutPointers, Harmless, Override, PureMethodHasNoBaseVersion, SafeToReachBase,
    SendAndSyncUnlessSingleThread, VirtualCallNeedsThis, needs_object,
};
pub use super::own::delete_exactly;
pub use super::place::{Exit, init_with, try_init_with};
pub use super::range::{ItemKind, Range, RangeShims, Room, Span, Step, iter};
#[cfg(not(target_env = "msvc"))]
pub use super::rtti::abi::exported_type_info;
pub use super::rtti::{BaseInfo, ClassInfo, Described};
pub use super::scoped::subclass_scoped;
pub use super::standard::container::{Characters, Functions, Provides, cloned, contents};
pub use super::subclass::{ExtendedBy, Part, Subclassable, receiver, subclass};
pub use super::tables::{Bridge, Patch};

/// Compiles only for a [`Scalar`].
pub const fn assert_scalar<T: Scalar>() {}

/// Whether Rust can make a call rightly, for a bound of the function.
#[derive(Debug)]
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
