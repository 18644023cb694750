//! References and boxes. How one crosses depends on the kind of its target. Impls on the pointers
//! themselves would overlap, so they all pass the work to [`PointerTo`], which has impls for each kind.

use alloc::boxed::Box;
use core::marker::PhantomData;
use core::ptr;

use super::description::Type;
use super::scope::Scope;
use super::value::{Lift, Stable};

/// What a reference or a box can point to.
///
/// # Safety
/// `Kind` is the type's own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot cross to or from a plugin",
    label = "this has no form that two compilers agree on",
    note = "put `#[derive(vtabula::Stable)]` on a struct or enum of your own, and `#[interface(stable)]` on a trait",
    note = "a closure has to be a whole argument, written as `&dyn Fn(..)` or `&mut dyn FnMut(..)`",
    note = "convert another crate's type to numbers, `str`, slices, `Option`, `Result` or tuples"
)]
pub unsafe trait Pointee {
    /// The marker that picks the impls of `PointerTo`, such as `Values` or [`Objects`].
    type Kind;
}

/// The kind of sized types, slices and `str`.
pub enum Values {}

/// The kind of the `dyn` types of stable interfaces.
pub enum Objects {}

// SAFETY: as the kind says.
#[diagnostic::do_not_recommend]
unsafe impl<T: Stable> Pointee for T {
    type Kind = Values;
}

// SAFETY: as the kind says.
unsafe impl<T: Stable> Pointee for [T] {
    type Kind = Values;
}

// SAFETY: as the kind says.
unsafe impl Pointee for str {
    type Kind = Values;
}

/// A pointer to something of this kind.
#[repr(transparent)]
pub struct PointerTo<Kind, Pointer>(pub(super) Pointer, PhantomData<Kind>);

impl<Kind, Pointer> PointerTo<Kind, Pointer> {
    #[inline(always)]
    pub(super) fn new(pointer: Pointer) -> Self {
        Self(pointer, PhantomData)
    }
}

macro_rules! pointers {
    ($([$($lifetime:lifetime)?] $pointer:ty),*) => {$(
        // SAFETY: `PointerTo` does it all.
        unsafe impl<$($lifetime,)? P: ?Sized + Pointee> Stable for $pointer
        where PointerTo<P::Kind, Self>: Stable
        {
            type Abi = <PointerTo<P::Kind, Self> as Stable>::Abi;
            const TYPE: Type = PointerTo::<P::Kind, Self>::TYPE;
            const IS_COPY: bool = PointerTo::<P::Kind, Self>::IS_COPY;

            #[inline(always)]
            unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi {
                // SAFETY: the contract is the same.
                unsafe { PointerTo::<P::Kind, Self>::new(self).lower(scope) }
            }

            #[inline(always)]
            unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
                // SAFETY: the contract is the same, and `PointerTo` is transparent.
                unsafe { PointerTo::<P::Kind, Self>::lend(&*ptr::from_ref(self).cast(), scope) }
            }
        }

        // SAFETY: `PointerTo` does it all.
        unsafe impl<'a, $($lifetime,)? P: ?Sized + Pointee> Lift<'a> for $pointer
        where PointerTo<P::Kind, Self>: Lift<'a>
        {
            #[inline(always)]
            unsafe fn lift(abi: Self::Abi, scope: Scope<'a>) -> Self {
                // SAFETY: the contract is the same.
                unsafe { PointerTo::<P::Kind, Self>::lift(abi, scope).0 }
            }
        }
    )*};
}

pointers!(['p] &'p P, ['p] &'p mut P, [] Box<P>);
