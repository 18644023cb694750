use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::thread;

use cpp_tests::values::{self, Anchor, Failure, Mixer, MixerImpl};
use cpp_tests::{events, note, releases};
use vtabula::cpp::{Downcast, Exception, Own, Super};

use crate::conventions::assert_anchors_are_gone;

struct Noted;

impl Drop for Noted {
    fn drop(&mut self) {
        note("dropped");
    }
}

#[vtabula::cpp]
unsafe impl MixerImpl for Noted {
    fn risky(&self, base: Super<Mixer>, code: i32) -> Result<i32, Exception> {
        match code {
            100 => Err(Exception::new("A")),
            _ => Ok(base.risky(code)? + 1),
        }
    }
}

#[test]
fn an_exception_becomes_an_error() {
    let mixer = Own::new(Mixer::new());
    for call in [Mixer::risky, values::risky_shim] {
        assert_eq!(call(&mixer, 0).unwrap(), 1);
        let mut error = call(&mixer, 7).unwrap_err();
        assert_eq!(error.to_string(), "Failure: it failed");
        assert_eq!(error.downcast::<Failure>().unwrap().code().get(), 7);
        assert!(error.downcast::<Anchor>().is_none());
    }
    assert!(mixer.risky_anchor(1).is_err());
    assert_eq!(mixer.risky_anchor(0).unwrap().get(), 1);
    assert_anchors_are_gone();
}

#[test]
fn an_override_throws() {
    let mixer = Mixer::subclass(Mixer::new(), Noted);
    assert_eq!([0, 7, 100].map(|code| values::call_risky(&mixer, code)), [2, -7, -i32::from(b'A')]);
}

#[test]
fn a_constructor_that_throws_leaves_nothing() {
    assert!(Own::try_new(Mixer::checked(1)).is_err());
    assert!(Mixer::try_subclass(Mixer::checked(1), Noted).is_err());
    assert_eq!(events(), ["dropped"]);
    assert_eq!(Mixer::try_subclass(Mixer::checked(0), Noted).unwrap().risky(0).unwrap(), 2);
}

#[test]
fn an_undeclared_exception_unwinds_rust_frames() {
    extern "C-unwind" fn callback() {
        let _noted = Noted;
        values::throw_unannounced();
    }
    assert_eq!(values::catch_around(callback), 5);
    assert_eq!(events(), ["dropped"]);
}

fn catch(code: i32) -> Exception {
    Own::new(Mixer::new()).risky(code).unwrap_err()
}

#[test]
fn a_thread_that_ends_destroys_the_objects_it_caught() {
    let catcher = thread::spawn(|| {
        let mut error = catch(201);
        assert_eq!(error.inspect(|failure: &Failure| failure.code().get()), Some(201));
        let failure = error.downcast::<Failure>().unwrap();
        assert_eq!(failure.code().get(), 201);
        error
    });
    let home = catcher.thread().id();
    let mut error = catcher.join().unwrap();
    assert_eq!(releases(201), [home]);
    assert_eq!(error.to_string(), "Failure: it failed");
    assert!(error.downcast::<Failure>().is_none());
    drop(error);
    assert_eq!(releases(201), [home]);
}

#[test]
fn an_object_that_another_thread_drops_is_destroyed_at_home() {
    let (kept, mut lent) = (catch(202), catch(203));
    assert!(lent.downcast::<Failure>().is_some());
    thread::spawn(|| drop((kept, lent))).join().unwrap();
    assert_eq!([releases(202), releases(203)], [[], []]);
    drop(catch(204));
    assert_eq!([202, 203, 204].map(releases), [[thread::current().id()]; 3]);
}

#[test]
fn an_object_that_is_lent_past_the_keeper_s_end_stays_alive() {
    struct Reader(Downcast<'static, Failure>, Sender<(i32, usize)>);

    impl Drop for Reader {
        fn drop(&mut self) {
            self.1.send((self.0.code().get(), releases(self.0.code().get()).len())).unwrap();
        }
    }

    thread_local! {
        static EARLY: RefCell<Option<Reader>> = const { RefCell::new(None) };
        static LATE: RefCell<Option<Reader>> = const { RefCell::new(None) };
    }
    static ERRORS: [AtomicPtr<Exception>; 2] = [const { AtomicPtr::new(std::ptr::null_mut()) }; 2];
    let (sender, receiver) = channel();
    let catcher = thread::spawn(move || {
        for ((local, code), kept) in [(&EARLY, 209), (&LATE, 210)].into_iter().zip(&ERRORS) {
            local.with_borrow_mut(|reader| {
                let error = Box::leak(Box::new(catch(code)));
                // A leak checker must see the exception, which lives for ever.
                kept.store(error, Ordering::Relaxed);
                *reader = Some(Reader(error.downcast().unwrap(), sender.clone()));
            });
        }
    });
    let home = catcher.thread().id();
    catcher.join().unwrap();
    assert_eq!(BTreeSet::from_iter(receiver), BTreeSet::from([(209, 0), (210, 0)]));
    assert_eq!([209, 210].map(releases), [[home]; 2]);
}

/// Thread-local values are dropped in an order that differs by system, so one is made before the
/// first catch and one after it.
#[test]
fn an_exception_in_a_thread_local_is_destroyed_once() {
    thread_local! {
        static EARLY: RefCell<Vec<Exception>> = const { RefCell::new(Vec::new()) };
        static LATE: RefCell<Vec<Exception>> = const { RefCell::new(Vec::new()) };
    }
    let (sender, receiver) = channel();
    let catcher = thread::spawn(move || {
        for (local, code) in [(&EARLY, 205), (&LATE, 207)] {
            local.with_borrow_mut(|errors| {
                errors.extend([catch(code), catch(code + 1)]);
                sender.send(errors[1].downcast::<Failure>().unwrap().code().get()).unwrap();
            });
        }
    });
    let home = catcher.thread().id();
    catcher.join().unwrap();
    assert_eq!(Vec::from_iter(receiver), [206, 208]);
    assert_eq!([205, 206, 207, 208].map(releases), [[home]; 4]);
}

/// Runs `fault` in a new process, as the test of that name. An emulated process cannot start itself.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub fn assert_aborts(test: &str, message: &str, fault: impl FnOnce()) {
    use std::os::unix::process::ExitStatusExt;

    if std::env::var_os("FAULT").is_some() {
        return fault();
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    let output = child.args([test, "--nocapture"]).env("FAULT", "").output().unwrap();
    assert_eq!(output.status.signal(), Some(6));
    assert!(String::from_utf8_lossy(&output.stderr).contains(message));
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod aborts {
    use super::*;

    struct Faulty(fn());

    #[vtabula::cpp]
    impl MixerImpl for Faulty {
        fn risky(&self, _: i32) -> Result<i32, Exception> {
            self.0();
            Ok(0)
        }
    }

    #[test]
    fn a_panic_in_an_override() {
        assert_aborts("a_panic_in_an_override", "cannot unwind out of a subclass", || {
            values::swallow(&Mixer::subclass(Mixer::new(), Faulty(|| panic!())));
        });
    }

    #[test]
    fn an_exception_in_an_override() {
        assert_aborts("an_exception_in_an_override", "cannot unwind out of a subclass", || {
            values::swallow(&Mixer::subclass(Mixer::new(), Faulty(values::throw_unannounced)));
        });
    }
}
