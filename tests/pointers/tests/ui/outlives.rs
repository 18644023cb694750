//! No container lets a borrow outlive its owner.

use std::cell::Cell;
use std::fmt::Debug;
use vtabula::*;

fn store(local: &u8) -> Inline<dyn Debug, 8> {
    Inline::new(local)
}

fn store_coerced(local: &u8) -> ThinBox<dyn Debug> {
    coerce!(local => dyn Debug).into()
}

fn lengthen<'a>(short: Small<dyn Debug + 'a, 8>) -> Small<dyn Debug, 8> {
    short
}

fn lengthen_weak<'a>(short: ThinRcWeak<dyn Debug + 'a>) -> ThinRcWeak<dyn Debug> {
    short
}

fn shorten_argument<'a>(sink: ThinRc<dyn Fn(&'static u8)>) -> ThinRc<dyn Fn(&'a u8)> {
    sink
}

fn shorten_cell<'a>(cell: ThinRc<Cell<&'static u8>>) -> ThinRc<Cell<&'a u8>> {
    cell
}

fn shorten_unique<'a>(slot: ThinMut<'a, &'static u8>) -> ThinMut<'a, &'a u8> {
    slot
}

fn borrow_past_owner(owner: ThinBox<dyn Debug>) -> ThinRef<'static, dyn Debug> {
    ThinBox::as_thin(&owner)
}

#[allow(unused)]
fn drop_after_referent() {
    let container: Inline<dyn Debug, 8>;
    let local = 1;
    container = Inline::new(&local);
}

fn main() {}
