use std::fmt::Debug;
use vtabula::{Align64, Inline};

fn main() {
    assert_eq!(size_of_val(&*Inline::<dyn Debug, 16>::new([0_u8; 16])), 16);
    assert_eq!(align_of_val(&*Inline::<dyn Debug, 0, Align64>::new(Align64)), 64);
}
