use crate::support::*;
use std::alloc::Layout;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;
use vtabula::{Align64, FatPtr, Vtable};

#[test]
fn shows_the_address_size_and_alignment() {
    let dog = rex();
    let parts = FatPtr::<dyn Animal>::from_ref(&dog);
    assert_eq!(parts.data, NonNull::from(&dog).cast());
    assert_eq!(parts.vtable.layout(), Layout::new::<Dog>());

    let vtable = Vtable::<dyn Send>::of(&Align64);
    assert_eq!((vtable.size(), vtable.align()), (0, 64));
}

#[test]
fn every_kind_of_pointer_goes_back_together() {
    balanced(|| {
        let mut dog = rex();
        let shared: Rc<dyn Animal> = Rc::new(rex());
        // SAFETY: each pointer becomes what it was, once.
        unsafe {
            FatPtr::<dyn Animal>::from_mut(&mut dog).as_mut().grow();
            assert_eq!(FatPtr::<dyn Animal>::from_ref(&dog).as_ref().legs(), 5);
            assert_eq!(FatPtr::<dyn Animal>::from_box(Box::new(rex())).into_box().legs(), 4);
            assert_eq!(FatPtr::<dyn Animal>::from_arc(Arc::new(Snake)).into_arc().legs(), 0);
            assert!(Rc::ptr_eq(&FatPtr::from_rc(shared.clone()).into_rc(), &shared));
        }
    });
}

#[test]
fn drops_through_the_vtable() {
    let drops = Rc::default();
    let mut probe = ManuallyDrop::new(Probe::new(&drops));
    let parts = FatPtr::<dyn Animal>::from_mut(&mut *probe);
    // SAFETY: the probe is not used or dropped again.
    unsafe { parts.vtable.drop_in_place(parts.data) };
    assert_eq!(drops.get(), 1);
}

#[test]
fn prints_both_halves() {
    let number = 7_u16;
    let parts = FatPtr::<dyn Send>::from_ref(&number);
    let (data, vtable) = (&raw const number, parts.vtable.as_ptr());
    assert_eq!(
        parts.to_string(),
        format!("dyn core::marker::Send at {data:p}, vtable at {vtable:p} (size 2, align 2)")
    );
    assert_eq!(
        format!("{parts:?}"),
        format!(
            "FatPtr {{ data: {data:p}, vtable: Vtable {{ address: {vtable:p}, size: 2, align: 2 }} }}"
        )
    );
}
