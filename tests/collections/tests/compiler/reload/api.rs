//! What the host and its plugins share.

use vtabula::{PolyBag, PolySlotMap, PolyVec};

#[vtabula::interface(boxes)]
pub trait Effect {
    fn version(&self) -> u64;
}

#[derive(Default)]
pub struct Effects {
    pub boxes: Vec<Box<dyn Effect>>,
    pub bag: PolyBag<dyn Effect>,
    pub vec: PolyVec<dyn Effect>,
    pub map: PolySlotMap<dyn Effect>,
    /// Filled with `push_box`.
    pub unboxed: PolyVec<dyn Effect>,
}
