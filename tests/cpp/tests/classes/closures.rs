use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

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
    thread::spawn(move || assert_eq!(copy.call(2), 7)).join().unwrap();
    assert_eq!(Arc::strong_count(&addend), 1);
}

/// Stands for a C++ class that keeps a handler, and calls it without making a copy.
#[derive(Default)]
struct Button(Mutex<Option<Own<Adder>>>);

impl Button {
    /// A button whose handler does `during_call` unless the click is 0, and then tells whether its
    /// own captures are alive.
    fn new(during_call: impl Fn(&Self, i32) + Send + Sync + 'static) -> Arc<Self> {
        let button = Arc::new(Self::default());
        let captured = Arc::clone(&button);
        let handler = Adder::from_fn(move |click| {
            let button = Arc::clone(&captured);
            let owners = Arc::strong_count(&button);
            if click > 0 {
                during_call(&button, click);
            }
            i32::from(Arc::strong_count(&button) == owners)
        });
        *button.0.lock().unwrap() = Some(Own::new(handler));
        button
    }

    fn click(&self, click: i32) -> bool {
        let handler = self.0.lock().unwrap().as_ref().unwrap().as_ptr();
        // SAFETY: it is alive when the call starts, and C++ does not use it afterwards.
        unsafe { &*handler }.call(click) == 1
    }

    fn take_handler(&self) -> Own<Adder> {
        self.0.lock().unwrap().take().unwrap()
    }
}

#[test]
fn a_closure_outlives_its_function_object_while_it_runs() {
    let remove_in_innermost = |button: &Button, depth| match depth {
        1 => drop(button.take_handler()),
        _ => assert!(button.click(depth - 1)),
    };
    let earlier_calls: [fn(&Button); 3] = [
        |_| (),
        |button| assert!(button.click(0)),
        |button| thread::scope(|scope| _ = scope.spawn(|| button.click(0))),
    ];
    for earlier_call in earlier_calls {
        for depth in 1..=3 {
            let button = Button::new(remove_in_innermost);
            earlier_call(&button);
            assert!(button.click(depth));
            assert_eq!(Arc::strong_count(&button), 1);
        }
    }
}

#[test]
fn a_closure_outlives_a_function_object_that_another_thread_destroys() {
    for was_called in [false, true] {
        let (sender, receiver) = mpsc::sync_channel(0);
        let destroyer = thread::spawn(move || drop(receiver.recv()));
        let button = Button::new(move |button, _| {
            sender.send(button.take_handler()).unwrap();
            thread::sleep(Duration::from_millis(50));
        });
        assert!(!was_called || button.click(0));
        assert!(button.click(1));
        destroyer.join().unwrap();
        assert_eq!(Arc::strong_count(&button), 1);
    }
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
