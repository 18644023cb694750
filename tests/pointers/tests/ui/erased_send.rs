//! A value that is not `Send` or `Sync` cannot hide behind a trait object that is.

use std::fmt::Debug;
use std::rc::Rc;
use vtabula::{Inline, ThinArc, coerce, cross_cast};

#[derive(Debug)]
struct Local(Rc<u8>);
cross_cast!(Local => dyn Debug + Send);

fn main() {
    Inline::<dyn Debug + Send, 8>::new(Rc::new(1));
    ThinArc::<dyn Debug + Send + Sync>::new(std::cell::Cell::new(1));
    let _ = coerce!(Rc::new(1) => dyn Debug + Send);
}
