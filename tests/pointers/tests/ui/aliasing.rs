//! No `&mut` comes from `&`, and no value moves once pinned.

use std::any::Any;
use std::pin::pin;
use vtabula::*;

fn through_shared_pointer(shared: &mut ThinArc<dyn FnMut()>) {
    shared();
}

fn through_shared_borrow(borrow: ThinRef<dyn FnMut()>) {
    borrow();
}

fn through_reference(inline: &Inline<dyn Any, 8>) {
    inline.downcast_mut::<u8>();
}

fn through_cast(object: &dyn CrossCast) {
    object.cross_cast_mut::<dyn Any>();
}

fn twice(boxed: &mut ThinBox<dyn Any>) {
    let _both = (ThinBox::as_thin_mut(boxed), ThinBox::as_thin(boxed));
}

fn unpin(future: Inline<dyn Future<Output = ()>, 8>) {
    let _ = &mut *pin!(future);
}

fn main() {}
