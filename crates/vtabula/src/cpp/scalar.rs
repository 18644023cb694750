//! The types that C++ passes as it does a number or a pointer.

use core::ptr::NonNull;

use super::{Delete, Own};

/// A type that C++ passes as it does a number or a pointer.
///
/// Implement it for a wrapper from outside the `#[cpp]` module, to use that in a declaration.
///
/// ```
/// #[repr(transparent)]
/// pub struct Metres(f64);
///
/// // SAFETY: it is passed as its `f64` is.
/// unsafe impl vtabula::cpp::Scalar for Metres {}
/// ```
///
/// # Safety
/// The type has the calling convention of one number or one pointer.
#[diagnostic::on_unimplemented(
    message = "`#[cpp]` does not know how C++ passes `{Self}`",
    note = "write `Plain<T>` for a `#[repr(C)]` struct from elsewhere, `Enum<T, i32>` for an enum, and `ByValue<T>` for a class",
    note = "import the types of another `#[cpp]` module with `#[cpp] use`"
)]
pub unsafe trait Scalar {}

macro_rules! scalars {
    ($([$($generics:tt)*] $scalar:ty),* $(,)?) => {$(
        // SAFETY: a number, or one pointer.
        unsafe impl<$($generics)*> Scalar for $scalar {}
    )*};
}

scalars! {
    [] bool, [] f32, [] f64, [] isize, [] usize,
    [] i8, [] i16, [] i32, [] i64, [] i128, [] u8, [] u16, [] u32, [] u64, [] u128,
    [T] *const T, [T] *mut T, [T] NonNull<T>, [T] Option<NonNull<T>>,
    [T] &T, [T] &mut T, [T] Option<&T>, [T] Option<&mut T>,
    [T: Delete] Own<T>, [T: Delete] Option<Own<T>>,
}

macro_rules! function_pointers {
    ($($first:ident $($rest:ident)*)?) => {
        scalars! {
            [R, $($first, $($rest),*)?] unsafe extern "C" fn($($first, $($rest),*)?) -> R,
            [R, $($first, $($rest),*)?] Option<unsafe extern "C" fn($($first, $($rest),*)?) -> R>,
        }
        $(function_pointers!($($rest)*);)?
    };
}

function_pointers!(A B C D E F G H);
