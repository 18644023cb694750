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

/// `Rc<dyn Trait>` in one word. Its methods are those of [`ThinShared`].
pub type ThinRc<D> = ThinShared<D, Cell<u32>>;

/// The weak pointer of a [`ThinRc`].
pub type ThinRcWeak<D> = ThinWeak<D, Cell<u32>>;

/// `Arc<dyn Trait>` in one word. Its methods are those of [`ThinShared`].
#[cfg(target_has_atomic = "32")]
pub type ThinArc<D> = ThinShared<D, AtomicU32>;

/// The weak pointer of a [`ThinArc`].
#[cfg(target_has_atomic = "32")]
pub type ThinArcWeak<D> = ThinWeak<D, AtomicU32>;
