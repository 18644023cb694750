//! Borrowed closures.
//!
//! No impl can cover every closure that borrows its arguments. So the macros recognize a closure in a
//! signature, and spell out both of its ends. Only the arguments of an exported function have no macro
//! on the host's side; the impls here cover their common shapes.

use core::marker::PhantomData;
use core::ptr::NonNull;

use super::call::{Call, Entry, call, entry};
use super::description::{Piece, Type};
use super::pointer::{Pointee, PointerTo};
use super::scope::Scope;
use super::tuples::Arguments;
use super::value::{Lift, Stable, Static};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ClosureForm {
    this: NonNull<u8>,
    entry: Entry,
}

/// A closure of any type, which is borrowed for `'a`.
pub struct Closure<'a>(ClosureForm, PhantomData<&'a ()>);

// SAFETY: it stands for a `&dyn Fn` or a `&mut dyn FnMut`. Only `call` uses it, which asks for the
// auto traits of that type.
unsafe impl Send for Closure<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Closure<'_> {}

impl<'a> Closure<'a> {
    /// `this` is a reference to the closure, which `body` calls.
    ///
    /// # Safety
    /// As for [`entry`].
    #[inline(always)]
    pub unsafe fn new<T, A: Arguments, R: Stable, F>(this: &'a mut T, body: F) -> Self
    where
        F: Fn(Call<'_, '_, T>) + Copy,
    {
        // SAFETY: the contract is the same.
        let entry = unsafe { entry::<T, A, R, F>(body) };
        Self(ClosureForm { this: NonNull::from(this).cast(), entry }, PhantomData)
    }

    /// # Safety
    /// It is described as taking `A` and giving `R`, and its trait and auto traits allow this call.
    #[inline(always)]
    pub unsafe fn call<A: Arguments, R: Lift<'static>>(&self, arguments: A) -> R {
        // SAFETY: the contract is the same, and a closure's result borrows nothing from it.
        unsafe { call(self.0.entry, self.0.this, arguments, Scope::Static) }
    }
}

// SAFETY: the macros describe the closure themselves, and never use this `TYPE`.
unsafe impl Stable for Closure<'_> {
    type Abi = ClosureForm;
    const TYPE: Type = &[];

    #[inline(always)]
    unsafe fn lower(self, _: Scope<'_>) -> ClosureForm {
        self.0
    }

    unsafe fn lend(&self, _: Scope<'_>) -> ClosureForm {
        self.0
    }
}

// SAFETY: as the bound says.
unsafe impl<'a: 'closure, 'closure> Lift<'a> for Closure<'closure> {
    #[inline(always)]
    unsafe fn lift(form: ClosureForm, _: Scope<'a>) -> Self {
        Self(form, PhantomData)
    }
}

/// The [`Pointee::Kind`] of closures.
pub enum Closures {}

/// `dyn Fn(&A)` is a different type from every `dyn Fn(A)`, which the lint only doubts.
#[allow(coherence_leak_check)]
mod shapes {
    use super::*;

    macro_rules! shape {
        ($start:literal $Trait:ident $receiver:ident [$($mut:tt)?] [$($generics:tt)*]
         ($($name:ident: $ty:ty),*) [$($bounds:tt)*]) => {
            // SAFETY: it is a closure.
            unsafe impl<R, $($generics)*> Pointee for dyn $Trait($($ty),*) -> R + '_ {
                type Kind = Closures;
            }

            // SAFETY: it has the form and the description that the macros give this closure.
            unsafe impl<'a, 'f, R: Stable + 'static, $($generics)*> Stable
                for PointerTo<Closures, &'a $($mut)? (dyn $Trait($($ty),*) -> R + 'f)>
            where $($bounds)*
            {
                type Abi = ClosureForm;
                const TYPE: Type = &[
                    Piece::Text($start),
                    Piece::List(<($($ty,)*)>::TYPES),
                    Piece::Text(")"),
                    Piece::Result(Static::<R>::TYPE),
                ];

                unsafe fn lower(self, scope: Scope<'_>) -> ClosureForm {
                    type This<'a, F> = &'a $($mut)? F;
                    // SAFETY: the body has these types, and its receiver is the kept reference.
                    unsafe {
                        let entry = entry::<_, ($($ty,)*), Static<R>, _>(
                            |call: Call<'_, '_, This<'a, dyn $Trait($($ty),*) -> R + 'f>>| {
                                let ($($name,)*) = call.arguments::<($($ty,)*)>();
                                let result = call.$receiver()($($name),*);
                                call.finish(Static(result));
                            },
                        );
                        ClosureForm { this: scope.keep(self.0).cast(), entry }
                    }
                }

                unsafe fn lend(&self, _: Scope<'_>) -> ClosureForm {
                    unreachable!("no plugin takes a closure inside another type")
                }
            }
        };
    }

    macro_rules! shapes {
        ($($generics:tt $arguments:tt where $bounds:tt)*) => {$(
            shape!("&dyn Fn(" Fn shared [] $generics $arguments $bounds);
            shape!("&mut dyn FnMut(" FnMut exclusive [mut] $generics $arguments $bounds);
        )*};
    }

    /// A type that borrows nothing.
    pub trait Owned: for<'a> Lift<'a> {}
    impl<T: for<'a> Lift<'a>> Owned for T {}

    shapes! {
        [] () where []
        [A] (a: A) where [A: Owned]
        [A, B] (a: A, b: B) where [A: Owned, B: Owned]
        [A, B, C] (a: A, b: B, c: C) where [A: Owned, B: Owned, C: Owned]
        [A: ?Sized] (a: &A) where [A: 'static, for<'call> &'call A: Lift<'call>]
        [A: ?Sized, B] (a: &A, b: B)
            where [A: 'static, for<'call> &'call A: Lift<'call>, B: Owned]
        [A, B: ?Sized] (a: A, b: &B)
            where [A: Owned, B: 'static, for<'call> &'call B: Lift<'call>]
        [A: ?Sized, B: ?Sized] (a: &A, b: &B) where [
            A: 'static, for<'call> &'call A: Lift<'call>,
            B: 'static, for<'call> &'call B: Lift<'call>
        ]
        [A: ?Sized] (a: &mut A) where [A: 'static, for<'call> &'call mut A: Lift<'call>]
    }
}
