//! Collections that keep each concrete type in an array of its own.

mod bag;
mod common;
mod destination;
mod element;
mod order;
mod run;
#[cfg(feature = "serde")]
mod serde;
mod slot_map;
mod vec;
mod visit;

pub use bag::PolyBag;
pub use destination::Destination;
pub use slot_map::PolySlotMap;
pub use vec::PolyVec;
pub use visit::Runs;

pub(crate) use order::{Order, Slot};
pub(crate) use run::Run;
pub(crate) use vec::positions::Positions;

/// The iterators of [`PolyBag`].
pub mod poly_bag {
    pub use super::bag::iter::{IntoIter, Iter, IterMut};
}

/// The iterators of [`PolyVec`].
pub mod poly_vec {
    pub use super::vec::iter::{IntoIter, Iter, IterMut};
}

/// The keys and iterators of [`PolySlotMap`]. Keys are those of the slotmap crate, so they work with
/// its secondary maps.
pub mod poly_slot_map {
    pub use slotmap::{DefaultKey, Key, new_key_type};

    pub use super::slot_map::Removed;
    pub use super::slot_map::iter::{IntoIter, Iter, IterMut, Keys};
}
