use std::fmt::Debug;
use vtabula::{Align64, Inline, coerce};

fn main() {
    Inline::<dyn Debug, 16>::new([0_u8; 17]);
    Inline::<dyn Debug, 128>::new(Align64);
    let _ = Inline::<_, 8>::from(coerce!([0_u32; 300] => dyn Debug));
}
