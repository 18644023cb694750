//! Collections that keep each concrete type in an array of its own.

mod bag;
mod common;
mod order;
mod run;
mod vec;
mod visit;

pub use bag::PolyBag;
pub use vec::PolyVec;

pub(crate) use order::Slot;
pub(crate) use run::Run;

/// The iterators of [`PolyBag`].
pub mod poly_bag {
    pub use super::bag::iter::{IntoIter, Iter, IterMut};
}

/// The iterators of [`PolyVec`].
pub mod poly_vec {
    pub use super::vec::iter::{IntoIter, Iter, IterMut};
}
