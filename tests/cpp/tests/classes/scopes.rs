use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use cpp_tests::everyday::{Adder, Notifier};
use cpp_tests::values::{self, Mixer, MixerImpl, Point};
use cpp_tests::{events, note};
use vtabula::cpp::{Own, Subclass};

#[derive(Debug)]
struct Scaled<'a>(&'a f32);

impl Drop for Scaled<'_> {
    fn drop(&mut self) {
        note(&format!("dropped {}", self.0));
    }
}

#[vtabula::cpp]
impl MixerImpl for Scaled<'_> {
    fn swap(&self, point: Point) -> Point {
        Point { x: point.x * self.0, y: point.y * self.0 }
    }
}

#[test]
fn a_subclass_borrows_for_a_scope() {
    let factor = 3.0;
    let results = Mixer::subclass_scoped(Mixer::new(), Scaled(&factor), |mixer| {
        assert!(events().is_empty());
        (values::call_swap(mixer), mixer.risky(0).unwrap(), *mixer.value().0)
    });
    assert_eq!((results, events()), ((36.0, 1, 3.0), vec!["dropped 3".to_owned()]));
}

#[test]
fn a_scope_that_fails_drops_the_value() {
    let factor = 4.0;
    let unwound = catch_unwind(|| {
        Mixer::subclass_scoped(Mixer::new(), Scaled(&factor), |_| resume_unwind(Box::new(())))
    });
    let refused = Mixer::try_subclass_scoped(Mixer::checked(1), Scaled(&factor), |_| note("ran"));
    assert!(unwound.is_err() && refused.is_err());
    assert_eq!(events(), ["dropped 4"; 2]);
}

#[test]
fn a_value_that_borrows_never_passes_for_a_static_one() {
    let on_heap = Mixer::subclass(Mixer::new(), Scaled(&1.0));
    let is_static = |mixer: &Mixer| Subclass::<Mixer, Scaled<'static>>::from_base(mixer).is_some();
    assert!(is_static(&on_heap));
    let factor = 2.0;
    assert!(!Mixer::subclass_scoped(Mixer::new(), Scaled(&factor), |mixer| is_static(mixer)));
}

#[test]
fn an_object_prints_its_value() {
    let scoped = Mixer::subclass_scoped(Mixer::new(), Scaled(&1.0), |mixer| format!("{mixer:?}"));
    assert_eq!(scoped, "ScopedSubclass(Scaled(1.0))");
    assert_eq!(
        format!("{:?}", *Mixer::subclass(Mixer::new(), Scaled(&2.0))),
        "Subclass(Scaled(2.0))"
    );
}

#[test]
fn a_closure_borrows_for_a_scope() {
    let (addends, calls) = (vec![10, 20], Cell::new(0));
    let sum = |value| value + addends.iter().sum::<i32>();
    assert_eq!(Adder::from_fn_scoped(sum, |adder| adder.call(1)), 31);
    Notifier::from_fn_scoped(|| calls.set(calls.get() + 1), Notifier::call);
    assert_eq!(calls.get(), 1);
}

#[test]
fn a_copy_that_outlives_the_scope_holds_nothing() {
    let addend = Arc::new(1);
    let mut copies = Vec::new();
    for unwinds in [false, true] {
        let captured = Arc::clone(&addend);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let add = move |value| value + *captured;
            Adder::from_fn_scoped(add, |adder| {
                copies.push(Own::<Adder>::new(adder));
                if unwinds {
                    resume_unwind(Box::new(()));
                }
            });
        }));
        assert_eq!((outcome.is_err(), Arc::strong_count(&addend)), (unwinds, 1));
    }
}

#[test]
fn the_end_of_a_scope_waits_for_a_running_call() {
    let (entered, has_returned) = (Barrier::new(2), AtomicBool::new(false));
    let slow = |value| {
        entered.wait();
        thread::sleep(Duration::from_millis(50));
        has_returned.store(true, SeqCst);
        value
    };
    let caller = Adder::from_fn_scoped(slow, |adder| {
        let copy = Own::<Adder>::new(adder);
        let caller = thread::spawn(move || copy.call(7));
        entered.wait();
        caller
    });
    assert!(has_returned.load(SeqCst));
    assert_eq!(caller.join().unwrap(), 7);
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod aborts {
    use vtabula::cpp::Class;

    use super::*;
    use crate::unwinding::assert_aborts;

    #[test]
    fn a_call_after_the_scope() {
        assert_aborts("a_call_after_the_scope", "after the end of the scope", || {
            let copy = Adder::from_fn_scoped(|value| value, |adder| Own::<Adder>::new(adder));
            _ = thread::spawn(move || copy.call(1)).join();
        });
    }

    #[test]
    fn a_late_call_on_one_thread() {
        assert_aborts("a_late_call_on_one_thread", "after the end of the scope", || {
            Notifier::from_fn_scoped(|| (), |notifier| Own::<Notifier>::new(notifier)).call();
        });
    }

    #[test]
    fn deleting_a_lent_object() {
        assert_aborts("deleting_a_lent_object", "only lent for a scope", || {
            Mixer::subclass_scoped(Mixer::new(), Scaled(&1.0), |mixer| {
                // SAFETY: this stands for C++ code that deletes it, which aborts at once.
                drop(unsafe { Own::from_raw(Mixer::as_ptr(mixer)) });
            });
        });
    }
}
