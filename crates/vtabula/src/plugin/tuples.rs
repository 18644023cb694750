//! Tuples, as values and as the arguments of a call.

use super::description::{Piece, Type};
use super::scope::Scope;
use super::value::{Lift, Stable};

/// A tuple of arguments. Every call passes three values, so that one function makes them all: the
/// first two arguments, which so stay in registers, and a tuple of the rest. `()` fills the gaps.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the arguments of a call to or from a plugin",
    note = "there may be up to 12; put more in a struct with `#[derive(vtabula::Stable)]`"
)]
pub trait Arguments: Stable {
    type First: Stable;
    type Second: Stable;
    type Rest: Stable;
    const TYPES: &'static [Type];

    fn split(self) -> (Self::First, Self::Second, Self::Rest);
    fn join(first: Self::First, second: Self::Second, rest: Self::Rest) -> Self;
}

macro_rules! arguments {
    ([$($name:ident: $T:ident),*] as $first:tt: $First:ty, $second:tt: $Second:ty, $rest:tt: $Rest:ty) => {
        impl<$($T: Stable),*> Arguments for ($($T,)*) {
            type First = $First;
            type Second = $Second;
            type Rest = $Rest;
            const TYPES: &'static [Type] = &[$($T::TYPE),*];

            #[inline(always)]
            fn split(self) -> ($First, $Second, $Rest) {
                let ($($name,)*) = self;
                ($first, $second, $rest)
            }

            #[inline(always)]
            #[allow(clippy::unused_unit, reason = "there may be no arguments")]
            fn join($first: $First, $second: $Second, $rest: $Rest) -> Self {
                ($($name,)*)
            }
        }
    };
    ([$a:ident: $A:ident]) => { arguments!([$a: $A] as $a: $A, (): (), (): ()); };
    ([$a:ident: $A:ident, $b:ident: $B:ident $(, $name:ident: $T:ident)*]) => {
        arguments!([$a: $A, $b: $B $(, $name: $T)*] as $a: $A, $b: $B, ($($name,)*): ($($T,)*));
    };
}

arguments!([] as (): (), (): (), (): ());

macro_rules! tuples {
    ($($Form:ident $end:literal [$($name:ident: $T:ident),*])*) => {$(
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub struct $Form<$($T),*>($($T),*);

        // SAFETY: its form is a C struct of its fields' forms.
        unsafe impl<$($T: Stable),*> Stable for ($($T,)*) {
            type Abi = $Form<$($T::Abi),*>;
            const TYPE: Type = &[Piece::Text("("), Piece::List(Self::TYPES), Piece::Text($end)];
            const IS_COPY: bool = $($T::IS_COPY)&&*;

            #[inline(always)]
            unsafe fn lower(self, scope: Scope<'_>) -> Self::Abi {
                let ($($name,)*) = self;
                // SAFETY: the contract is the same.
                unsafe { $Form($($T::lower($name, scope)),*) }
            }

            #[inline(always)]
            unsafe fn lend(&self, scope: Scope<'_>) -> Self::Abi {
                let ($($name,)*) = self;
                // SAFETY: the contract is the same.
                unsafe { $Form($($T::lend($name, scope)),*) }
            }
        }

        // SAFETY: it borrows what its fields do.
        unsafe impl<'a, $($T: Lift<'a>),*> Lift<'a> for ($($T,)*) {
            #[inline(always)]
            unsafe fn lift($Form($($name),*): Self::Abi, scope: Scope<'a>) -> Self {
                // SAFETY: the contract is the same.
                unsafe { ($($T::lift($name, scope),)*) }
            }
        }

        arguments!([$($name: $T),*]);
    )*};
}

tuples! {
    Fields1 ",)" [a: A]
    Fields2 ")" [a: A, b: B]
    Fields3 ")" [a: A, b: B, c: C]
    Fields4 ")" [a: A, b: B, c: C, d: D]
    Fields5 ")" [a: A, b: B, c: C, d: D, e: E]
    Fields6 ")" [a: A, b: B, c: C, d: D, e: E, f: F]
    Fields7 ")" [a: A, b: B, c: C, d: D, e: E, f: F, g: G]
    Fields8 ")" [a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H]
    Fields9 ")" [a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I]
    Fields10 ")" [a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J]
    Fields11 ")" [a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K]
    Fields12 ")" [a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K, l: L]
}
