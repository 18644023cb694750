//! Lets pointers and collections hold the standard traits.

use core::any::Any;
use core::error::Error;
use core::fmt::{Debug, Display};

use crate::{CallOnce, CoerceFrom, Downcast};

impl Downcast for dyn Any {}
impl Downcast for dyn Any + Send {}
impl Downcast for dyn Any + Sync {}
impl Downcast for dyn Any + Send + Sync {}
impl Downcast for dyn Error {}
impl Downcast for dyn Error + Send {}
impl Downcast for dyn Error + Sync {}
impl Downcast for dyn Error + Send + Sync {}

/// Covers a trait alone and with `Send` and `Sync`. After `batch` may come its batch methods' lineage.
macro_rules! standard {
    ($generics:tt [$($bounds:tt)*] batch $lineage:ty; $($items:tt)*) => {
        standard!(@one $generics [$($bounds)*] $lineage; $($items)*);
        standard!(@one $generics [$($bounds)* + Send] $lineage; $($items)*);
        standard!(@one $generics [$($bounds)* + Sync] $lineage; $($items)*);
        standard!(@one $generics [$($bounds)* + Send + Sync] $lineage; $($items)*);
    };
    (@one [$($generics:tt)*] [$($bounds:tt)*] $lineage:ty; $($items:tt)*) => {
        // SAFETY: the body is the coercion alone.
        unsafe impl<'a, T: $($bounds)* + 'a, $($generics)*> CoerceFrom<T> for dyn $($bounds)* + 'a {
            #[inline]
            fn coerce(pointer: *mut T) -> *mut Self {
                pointer
            }
            $($items)*
        }

        #[cfg(feature = "alloc")]
        // SAFETY: a lineage's views prove that the `dyn` type has the methods that its loops call.
        unsafe impl<$($generics)*> crate::Interface for dyn $($bounds)* {
            type Lineage = $lineage;
        }
    };
    ($generics:tt $bounds:tt $($items:tt)*) => {
        standard!($generics $bounds batch (); $($items)*);
    };
}

standard!([][Any]);
standard!([][Debug]);
standard!([][Display]);
standard!([][core::fmt::Write]);
standard!([R] [Future<Output = R>]);
standard!([R] [Future<Output = R> + Unpin]);
#[cfg(feature = "futures-core")]
standard!([I] [futures_core::Stream<Item = I>]);
#[cfg(feature = "futures-core")]
standard!([I] [futures_core::Stream<Item = I> + Unpin]);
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
#[allow(missing_debug_implementations, reason = "nobody can name the batch views of these traits")]
mod closures {
    use super::CoerceFrom;
    #[cfg(feature = "alloc")]
    use crate::batch::private::Link;

    /// Covers `Fn` or `FnMut`. Collections get the batch method `call` from a private interface.
    macro_rules! callable {
        ($closure:ident, $interface:ident, [$($mut:tt)?], [$($name:ident $(: ?$sized:ident)?),*],
         ($($argument:ident: $type:ty),*)) => {
            #[cfg(feature = "alloc")]
            #[crate::interface(crate = crate, __no_auto_traits)]
            pub trait $interface<R, $($name $(: ?$sized)?),*> {
                fn call(&$($mut)? self, $($argument: $type),*) -> R;
            }

            #[cfg(feature = "alloc")]
            impl<T, R, $($name $(: ?$sized)?),*> $interface<R, $($name),*> for T
            where
                T: ?Sized + $closure($($type),*) -> R,
            {
                #[inline(always)]
                fn call(&$($mut)? self, $($argument: $type),*) -> R {
                    self($($argument),*)
                }
            }

            standard!([R, $($name $(: ?$sized)?),*] [$closure($($type),*) -> R]
                batch Link<true, dyn $interface<R, $($name),*>, ()>;);
        };
    }

    macro_rules! closures {
        ($($shared:ident $unique:ident [$($generics:tt)*] ($($argument:ident: $type:ty),*))*) => {$(
            callable!(Fn, $shared, [], [$($generics)*], ($($argument: $type),*));
            callable!(FnMut, $unique, [mut], [$($generics)*], ($($argument: $type),*));
            standard!([R, $($generics)*] [FnOnce($($type),*) -> R]);
        )*};
    }

    closures! {
        Call0 CallMut0 [] ()
        Call1 CallMut1 [A] (a: A)
        Call2 CallMut2 [A, B] (a: A, b: B)
        Call3 CallMut3 [A, B, C] (a: A, b: B, c: C)
        Call4 CallMut4 [A, B, C, D] (a: A, b: B, c: C, d: D)
        Call5 CallMut5 [A, B, C, D, E] (a: A, b: B, c: C, d: D, e: E)
        Call6 CallMut6 [A, B, C, D, E, F] (a: A, b: B, c: C, d: D, e: E, f: F)
        CallRef CallMutRef [A: ?Sized] (a: &A)
        CallUnique CallMutUnique [A: ?Sized] (a: &mut A)
        CallRefRef CallMutRefRef [A: ?Sized, B: ?Sized] (a: &A, b: &B)
        CallUniqueRef CallMutUniqueRef [A: ?Sized, B: ?Sized] (a: &mut A, b: &B)
    }
}
