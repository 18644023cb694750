//! A downcast needs a type id in the vtable. Without one it would take every value for a mismatch.

use std::fmt::Display;
use vtabula::{Inline, ThinBox, ThinRc, interface};

#[interface]
trait Shape {}
impl Shape for u8 {}

mod protocol {
    pub trait Any {}
    impl Any for u8 {}
}

#[interface]
trait Message: protocol::Any {}
impl Message for u8 {}

fn main() {
    ThinBox::<dyn Shape>::new(1_u8).downcast_ref::<u8>();
    ThinRc::<dyn Message>::new(1_u8).is::<u8>();
    let _ = Inline::<dyn Display, 8>::new(1_u8).downcast::<u8>();
}
