//! `std::string` and `std::vector`, for each standard library.
//!
//! Most programs need only [`StdString`] and [`StdVector`], or the names that their `#[cpp]` module gives
//! these. Every operation calls the library's own code through `vtabula/standard.h`, so a program links
//! only if one of its support files defines that string or vector.

pub(super) mod container;
mod library;
mod string;
mod vector;

pub use library::{Libcxx, Libstdcxx, Msvc, Native};
pub use string::StdStringOf;
pub use vector::{Element, Elements, Number, StdVectorOf};

/// `std::string` of the target's usual standard library.
///
/// ```no_run,standalone_crate
/// use vtabula::cpp::StdString;
///
/// // This takes the strings of every module.
/// fn shout(text: &StdString) -> String {
///     text.to_string_lossy().to_uppercase()
/// }
///
/// assert_eq!(shout(&StdString::from_bytes("hello")), "HELLO");
/// ```
pub type StdString = StdStringOf<Native>;

/// `std::vector` of the target's usual standard library. `T` is a number or a [`StdString`].
///
/// ```no_run,standalone_crate
/// use vtabula::cpp::StdVector;
///
/// fn total(prices: &StdVector<f64>) -> f64 {
///     prices.iter().sum()
/// }
///
/// assert_eq!(total(&StdVector::<f64>::from_slice(&[1.5, 2.0])), 3.5);
/// ```
pub type StdVector<T> = StdVectorOf<T, Native>;
