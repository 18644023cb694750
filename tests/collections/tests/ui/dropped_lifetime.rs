//! The caller's `K` drops a hidden lifetime, but the bounds that lead through it still count.

use std::cell::Cell;

use vtabula::{PolyVec, interface};

struct Hidden<'h, T>(&'h T);

trait Split {
    type Parts;
}
impl<'long, 'short> Split for &'short Hidden<'_, &'long ()> {
    type Parts = (&'long str, &'short Cell<&'short str>);
}

trait Family {
    type Of<T: Split>;
}
impl Family for () {
    type Of<T: Split> = T::Parts;
}

#[interface]
trait Put<K: Family> {
    fn put<'long, 'short>(&self, parts: K::Of<&'short Hidden<&'long ()>>);
}

fn keep<'a>(all: &'a PolyVec<dyn Put<()>>, text: &str, kept: &'a Cell<&'a str>) {
    all.batch().put((text, kept));
}

fn main() {}
