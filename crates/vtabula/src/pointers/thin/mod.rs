//! One-word pointers, which keep the vtable pointer in front of the value.

mod borrowed;
mod boxed;
pub(crate) mod counts;
mod raw;
mod shared;
mod weak;

use core::cell::Cell;
#[cfg(target_has_atomic = "32")]
use core::sync::atomic::AtomicU32;

pub use borrowed::{ThinMut, ThinRef};
pub use boxed::ThinBox;
pub use shared::ThinShared;
pub use weak::ThinWeak;

/// `Rc<dyn Trait>` in one word.
///
/// ```
/// use std::fmt::Display;
/// use vtabula::ThinRc;
///
/// let first: ThinRc<dyn Display> = ThinRc::new(42);
/// let second = first.clone();
/// assert_eq!((second.to_string(), ThinRc::strong_count(&first)), ("42".into(), 2));
/// ```
///
#[doc = include_str!("shared_methods.md")]
pub type ThinRc<D> = ThinShared<D, Cell<u32>>;

/// The weak pointer of a [`ThinRc`]. It has the methods of [`ThinWeak`], such as
/// [`upgrade`](ThinWeak::upgrade).
pub type ThinRcWeak<D> = ThinWeak<D, Cell<u32>>;

/// `Arc<dyn Trait>` in one word.
///
/// ```
/// use std::fmt::Display;
/// use vtabula::ThinArc;
///
/// let shared: ThinArc<dyn Display + Send + Sync> = ThinArc::new(42);
/// assert_eq!(std::thread::spawn(move || shared.to_string()).join().unwrap(), "42");
/// ```
///
#[doc = include_str!("shared_methods.md")]
#[cfg(target_has_atomic = "32")]
pub type ThinArc<D> = ThinShared<D, AtomicU32>;

/// The weak pointer of a [`ThinArc`]. It has the methods of [`ThinWeak`], such as
/// [`upgrade`](ThinWeak::upgrade).
#[cfg(target_has_atomic = "32")]
pub type ThinArcWeak<D> = ThinWeak<D, AtomicU32>;
