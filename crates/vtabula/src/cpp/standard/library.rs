//! The standard libraries whose strings and vectors all modules share. The symbols and sizes are those
//! of `vtabula_abi::support::shared_symbol`.

use core::cell::Cell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::container::{Characters, Functions, Provides};
use super::{Number, StdStringOf};

type Words<const COUNT: usize> = [MaybeUninit<usize>; COUNT];

/// A pointer, a length, and room for 16 characters.
const STRING_WITH_BUFFER: usize = 2 + 16 / size_of::<usize>();

/// The address of a table. It is a constant, so a program links to no table that it does not use.
macro_rules! table {
    ($library:literal, $container:literal) => {{
        unsafe extern "C" {
            #[link_name = concat!("vtabula_1_", $library, "_", $container)]
            static TABLE: Functions;
        }
        &raw const TABLE
    }};
}

macro_rules! library {
    ($(#[$doc:meta])* $library:ident, $symbol:literal, $string_words:expr) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $library(PhantomData<Cell<()>>);

        // SAFETY: the macro names this library only for a string of that size and symbol.
        unsafe impl Provides<Characters> for $library {
            type Storage = Words<{ $string_words }>;
            const FUNCTIONS: *const Functions = table!($symbol, "string");
        }

        // SAFETY: as above, for a vector.
        unsafe impl Provides<StdStringOf<Self>> for $library {
            type Storage = Words<3>;
            const FUNCTIONS: *const Functions = table!($symbol, "vector_string");
        }

        // SAFETY: as above. The functions only copy integers, so one table serves all of a size.
        unsafe impl<T: Number> Provides<T> for $library {
            type Storage = Words<3>;
            const FUNCTIONS: *const Functions = match size_of::<T>() {
                4 if T::IS_FLOAT => table!($symbol, "vector_f32"),
                8 if T::IS_FLOAT => table!($symbol, "vector_f64"),
                1 => table!($symbol, "vector_1"),
                2 => table!($symbol, "vector_2"),
                4 => table!($symbol, "vector_4"),
                8 => table!($symbol, "vector_8"),
                _ => table!($symbol, "vector_16"),
            };
        }
    };
}

library!(
    /// GCC's standard library.
    Libstdcxx, "libstdcxx", STRING_WITH_BUFFER
);
library!(
    /// LLVM's standard library.
    Libcxx, "libcxx", 3
);
library!(
    /// Microsoft's standard library.
    Msvc, "msvc", STRING_WITH_BUFFER
);

/// The target's usual standard library.
#[cfg(target_env = "msvc")]
pub type Native = Msvc;

/// The target's usual standard library.
#[cfg(any(target_vendor = "apple", target_os = "android", target_os = "freebsd"))]
pub type Native = Libcxx;

/// The target's usual standard library.
#[cfg(not(any(
    target_env = "msvc",
    target_vendor = "apple",
    target_os = "android",
    target_os = "freebsd"
)))]
pub type Native = Libstdcxx;
