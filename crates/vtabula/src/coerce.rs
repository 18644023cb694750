//! The coercion from `T` to `dyn Trait`, which stable Rust cannot state as a bound.

use crate::CallOnce;
use core::any::{Any, TypeId};
use core::error::Error;
use core::fmt::{Debug, Display};

/// Implemented by `dyn Trait` for every `T` that implements `Trait`.
///
/// `#[interface]` implements it for your traits, alone and with `Send` and `Sync`. This crate does
/// for `Any`, `Debug`, `Display`, `Error`, `Future`, `Iterator` and its subtraits, `fmt::Write`,
/// `Read`, `BufRead`, `io::Write`, and the `Fn` traits with up to six arguments. Of closures that
/// borrow their arguments, those that take `(&A)`, `(&mut A)`, `(&A, &B)` or `(&mut A, &B)` are
/// covered. For anything else there is [`coerce!`](crate::coerce!).
///
/// # Safety
/// `coerce` returns its argument, changed by nothing but an unsizing coercion: its body is
/// `pointer`. No other method is overridden.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be stored as `{Self}`",
    label = "no known coercion from `{T}` to `{Self}`",
    note = "`{T}` must implement the trait, and be `Send` or `Sync` if `{Self}` says so",
    note = "put `#[vtabula::interface]` on a trait of your own",
    note = "for another crate's trait, call `from(vtabula::coerce!(value => dyn Trait))` instead of `new`"
)]
pub unsafe trait CoerceFrom<T> {
    /// Attaches the vtable of `T` to a pointer, which may dangle.
    fn coerce(pointer: *mut T) -> *mut Self;

    /// Whether `object` is a `T`. Downcasts trust the answer.
    #[doc(hidden)]
    #[inline]
    fn is_coerced_from(object: &Self) -> bool
    where
        Self: Downcast,
        T: Any,
    {
        // Nobody can implement `Any`, so nobody can forge this. If `Downcast` is implemented without
        // the supertrait, the call names the `dyn` type itself, which is no `T`.
        <Self as Any>::type_id(object) == TypeId::of::<T>()
    }
}

/// Implemented by a `dyn` type whose vtable knows the concrete type, so that it can be downcast.
///
/// Those are `dyn Any`, `dyn Error`, and that of an `#[interface]` trait that lists `Any` among its
/// own supertraits. Code that is generic over the trait needs it as a bound.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be downcast",
    label = "its vtable is not known to hold a type id",
    note = "list `Any` among the supertraits of the `#[interface]` trait itself, even if another one implies it"
)]
pub trait Downcast: Any {}

impl Downcast for dyn Any {}
impl Downcast for dyn Any + Send {}
impl Downcast for dyn Any + Sync {}
impl Downcast for dyn Any + Send + Sync {}
impl Downcast for dyn Error {}
impl Downcast for dyn Error + Send {}
impl Downcast for dyn Error + Sync {}
impl Downcast for dyn Error + Send + Sync {}

/// Lets pointers and collections hold a trait, alone and with `Send` and `Sync`.
macro_rules! standard {
    ([$($generics:tt)*] [$($bounds:tt)*] $($items:tt)*) => {
        standard!(@one [$($generics)*] [$($bounds)*] $($items)*);
        standard!(@one [$($generics)*] [$($bounds)* + Send] $($items)*);
        standard!(@one [$($generics)*] [$($bounds)* + Sync] $($items)*);
        standard!(@one [$($generics)*] [$($bounds)* + Send + Sync] $($items)*);
    };
    (@one [$($generics:tt)*] [$($bounds:tt)*] $($items:tt)*) => {
        // SAFETY: the body is the coercion alone.
        unsafe impl<'a, T: $($bounds)* + 'a, $($generics)*> CoerceFrom<T> for dyn $($bounds)* + 'a {
            #[inline]
            fn coerce(pointer: *mut T) -> *mut Self {
                pointer
            }
            $($items)*
        }

        #[cfg(feature = "alloc")]
        crate::batch::without_methods!(impl[$($generics)*] dyn $($bounds)*);
    };
}

standard!([][Any]);
standard!([][Debug]);
standard!([][Display]);
standard!([][core::fmt::Write]);
standard!([R] [Future<Output = R>]);
standard!([R] [Future<Output = R> + Unpin]);
standard!([A, R] [CallOnce<A, R>]);
standard!([I] [Iterator<Item = I>]);
standard!([I] [DoubleEndedIterator<Item = I>]);
standard!([I] [ExactSizeIterator<Item = I>]);
#[cfg(feature = "std")]
standard!([][std::io::Read]);
#[cfg(feature = "std")]
standard!([][std::io::BufRead]);
#[cfg(feature = "std")]
standard!([][std::io::Write]);

// `Error` has no `Any` supertrait, but a type id of its own that stable code cannot override.
standard!([] [Error]
    #[inline]
    fn is_coerced_from(object: &Self) -> bool where Self: Downcast, T: Any {
        <dyn Error>::is::<T>(object)
    }
);

/// `dyn Fn(&A)` is a different type from every `dyn Fn(A)`, which the lint only doubts.
#[allow(coherence_leak_check)]
mod closures {
    use super::CoerceFrom;

    macro_rules! closures {
        ($([$($generics:tt)*] $arguments:tt)*) => {$(
            standard!([R, $($generics)*] [Fn $arguments -> R]);
            standard!([R, $($generics)*] [FnMut $arguments -> R]);
            standard!([R, $($generics)*] [FnOnce $arguments -> R]);
        )*};
    }

    closures! {
        [] ()
        [A] (A)
        [A, B] (A, B)
        [A, B, C] (A, B, C)
        [A, B, C, D] (A, B, C, D)
        [A, B, C, D, E] (A, B, C, D, E)
        [A, B, C, D, E, F] (A, B, C, D, E, F)
        [A: ?Sized] (&A)
        [A: ?Sized] (&mut A)
        [A: ?Sized, B: ?Sized] (&A, &B)
        [A: ?Sized, B: ?Sized] (&mut A, &B)
    }
}
