//! Types of the standard library whose layout is the compiler's choice. Each crosses as its parts, or
//! through a proxy.

mod collections;
mod errors;
mod paths;
mod streams;
mod time;

use alloc::borrow::Cow;
use alloc::string::String;
use core::ops::Range;

use super::description::{Piece, Type};
use super::scope::Scope;
use super::value::{Lift, Stable};

/// The form of a tuple of two, for values that are not held as one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Pair<First, Second>(First, Second);

// SAFETY: it has the form of its start and end.
unsafe impl<T: Stable> Stable for Range<T> {
    type Abi = Pair<T::Abi, T::Abi>;
    const TYPE: Type = &[Piece::Text("Range<"), Piece::Type(T::TYPE), Piece::Text(">")];
    const IS_COPY: bool = T::IS_COPY;

    #[inline]
    unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        unsafe { Pair(self.start.lower(scope), self.end.lower(scope)) }
    }

    #[inline]
    unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
        // SAFETY: the contract is the same.
        unsafe { Pair(T::lend(&self.start, scope), T::lend(&self.end, scope)) }
    }
}

// SAFETY: it borrows what its start and end do.
unsafe impl<'a, T: Lift<'a>> Lift<'a> for Range<T> {
    #[inline]
    unsafe fn lift(Pair(start, end): Self::Abi, scope: Scope<'a>) -> Self {
        // SAFETY: the contract is the same.
        unsafe { T::lift(start, scope)..T::lift(end, scope) }
    }
}

/// A `Cow<str>` has the form of this enum, whose variants are in the same order.
type BorrowedOrOwned<'a> = Result<&'a str, String>;

// SAFETY: it has the form of `BorrowedOrOwned`.
unsafe impl<'text> Stable for Cow<'text, str> {
    type Abi = <BorrowedOrOwned<'text> as Stable>::Abi;
    const TYPE: Type = &[Piece::Text("Cow<"), Piece::Lifetime, Piece::Text(", str>")];

    #[inline]
    unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi {
        let parts: BorrowedOrOwned = match self {
            Cow::Borrowed(text) => Ok(text),
            Cow::Owned(text) => Err(text),
        };
        // SAFETY: the contract is the same.
        unsafe { parts.lower(scope) }
    }

    #[inline]
    unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
        // Owned text is not lent as `Borrowed`: a clone of that would outlive the call.
        // SAFETY: the contract is the same.
        unsafe { self.clone().lower(scope) }
    }
}

// SAFETY: as the bound says.
unsafe impl<'a: 'text, 'text> Lift<'a> for Cow<'text, str> {
    #[inline]
    unsafe fn lift(abi: Self::Abi, scope: Scope<'a>) -> Self {
        // SAFETY: the contract is the same.
        match unsafe { BorrowedOrOwned::<'text>::lift(abi, scope) } {
            Ok(text) => Cow::Borrowed(text),
            Err(text) => Cow::Owned(text),
        }
    }
}
