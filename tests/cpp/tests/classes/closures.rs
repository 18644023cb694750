use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use cpp_tests::everyday::{Adder, Floats, Maker, Notifier, Risky};
use cpp_tests::values::Anchor;
use vtabula::cpp::{Exception, Own};

use crate::conventions::assert_anchors_are_gone;

#[test]
fn the_last_copy_drops_the_closure() {
    let addend = Arc::new(5);
    let captured = Arc::clone(&addend);
    let adder = Own::new(Adder::from_fn(move |value| value + *captured));
    let copy = Own::<Adder>::new(&*adder);
    drop(adder);
    assert_eq!((copy.call(1), Arc::strong_count(&addend)), (6, 2));
    std::thread::spawn(move || assert_eq!(copy.call(2), 7)).join().unwrap();
    assert_eq!(Arc::strong_count(&addend), 1);
}

#[test]
fn a_closure_that_is_never_placed_is_dropped() {
    let addend = Arc::new(5);
    let captured = Arc::clone(&addend);
    drop(Adder::from_fn(move |value| value + *captured));
    assert_eq!(Arc::strong_count(&addend), 1);
}

#[test]
fn a_closure_gets_and_gives_what_an_override_does() {
    let maker = Own::new(Maker::from_fn(|anchor, number, floats, owned| {
        let floats = (floats.0 + floats.1) as i32;
        Anchor::new(anchor.get() + number + floats + owned.get().unwrap().get())
    }));
    assert_eq!(maker.call(), 54321);
    assert_anchors_are_gone();
}

#[test]
fn a_closure_throws() {
    let risky = Own::new(Risky::from_fn(|value| match value {
        0 => Err(Exception::new("A")),
        _ => Ok(Floats(0.0, value as f32)),
    }));
    assert_eq!([risky.call(3), risky.call(0)], [3, -i32::from(b'A')]);
}

#[test]
fn a_single_thread_class_takes_any_closure() {
    let calls = Rc::new(Cell::new(0));
    let captured = Rc::clone(&calls);
    Own::new(Notifier::from_fn(move || captured.set(captured.get() + 1))).call();
    assert_eq!(calls.get(), 1);
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn a_panic_in_a_closure_aborts() {
    crate::unwinding::assert_aborts("a_panic_in_a_closure_aborts", "cannot unwind", || {
        Own::new(Notifier::from_fn(|| panic!())).call();
    });
}
