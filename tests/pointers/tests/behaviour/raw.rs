//! Thin pointers as a C `void*` and in an `AtomicPtr`.

use crate::support::*;
use std::ffi::c_void;
use std::fmt::Display;
use std::sync::atomic::{AtomicPtr, Ordering::AcqRel};
use std::thread;
use vtabula::*;

#[test]
fn a_box_passes_through_a_c_callback() {
    unsafe extern "C" fn grow(user_data: *mut c_void) {
        // SAFETY: the caller lends its box.
        unsafe { ThinMut::<dyn Animal>::from_raw(user_data) }.grow();
    }
    balanced(|| {
        let user_data = ThinBox::<dyn Animal>::into_raw(ThinBox::new(rex()));
        // SAFETY: the pointer is to a `Dog`, is borrowed in turns, and is taken back once.
        unsafe {
            grow(user_data);
            assert_eq!((*user_data.cast::<Dog>()).legs, 5);
            assert_eq!(ThinRef::<dyn Animal>::from_raw(user_data).legs(), 5);
            drop(ThinBox::<dyn Animal>::from_raw(user_data));
        }
    });
}

#[test]
fn a_leaked_box_can_be_taken_back() {
    balanced(|| {
        let mut leaked = ThinBox::leak(ThinBox::<dyn Animal>::new(rex()));
        leaked.grow();
        // SAFETY: `leaked` is not used again.
        assert_eq!(unsafe { ThinBox::<dyn Animal>::from_raw(ThinMut::as_ptr(&leaked)) }.legs(), 5);
    });
}

#[test]
fn counts_change_through_raw_pointers() {
    with_each!(shared C<dyn Animal> {
        let dog = C::new(rex());
        let (strong, weak) = (C::into_raw(dog.clone()), C::downgrade(&dog).into_raw());
        assert_eq!((strong, weak), (C::as_ptr(&dog), C::as_ptr(&dog)));
        // SAFETY: every count is given back once.
        unsafe {
            C::increment_strong_count(strong);
            assert_eq!(C::strong_count(&dog), 3);
            C::decrement_strong_count(strong);
            assert!(C::ptr_eq(&C::from_raw(strong), &dog));
            assert!(C::ptr_eq(&ThinWeak::from_raw(weak).upgrade().unwrap(), &dog));
        }
        assert_eq!((C::strong_count(&dog), C::weak_count(&dog)), (1, 0));
    });
    let dangling = ThinRcWeak::<dyn Animal>::new().into_raw();
    // SAFETY: it came from `into_raw`.
    assert!(unsafe { ThinRcWeak::<dyn Animal>::from_raw(dangling) }.upgrade().is_none());
}

#[test]
fn threads_swap_values_through_an_atomic_pointer() {
    type Message = ThinBox<dyn Display + Send>;
    let slot = AtomicPtr::new(Message::into_raw(Message::new(0)));
    // SAFETY: a swap takes the pointer out, so each is owned once.
    let take = |pointer| unsafe { Message::from_raw(pointer) }.to_string();
    let swap = |message| take(slot.swap(Message::into_raw(message), AcqRel));
    let mut seen = thread::scope(|scope| {
        let other = scope.spawn(|| swap(Message::new("one")));
        vec![swap(Message::new(2.5)), other.join().unwrap()]
    });
    seen.push(take(slot.into_inner()));
    seen.sort();
    assert_eq!(seen, ["0", "2.5", "one"]);
}
