//! The macros neither follow `Deref` to another object, nor lend their `unsafe` to the caller.

use std::fmt::Debug;
use vtabula::{coerce, cross_cast};

struct Indirect(Box<dyn Debug>);

impl std::ops::Deref for Indirect {
    type Target = dyn Debug;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

cross_cast!(Indirect => dyn Debug);

fn through_deref(indirect: Indirect) {
    let _ = coerce!(indirect => dyn Debug);
}

fn unsafe_argument(pointer: *const u8) {
    let _ = coerce!(*pointer => dyn Debug);
}

fn main() {}
