use std::fmt::Debug;
use vtabula::{FatPtr, ThinBox};

fn main() {
    let boxed: Box<dyn Debug> = Box::new(1);
    FatPtr::from_ref(&boxed);
    let _ = ThinBox::<str>::from(Box::<str>::from(""));
}
