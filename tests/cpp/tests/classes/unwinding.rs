use cpp_tests::values::{self, Anchor, Failure, Mixer, MixerImpl};
use cpp_tests::{events, note};
use vtabula::cpp::{Exception, Own, Super};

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

/// An emulated process cannot start itself again.
#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn unwinding_out_of_an_override_aborts() {
    use std::os::unix::process::ExitStatusExt;

    struct Faulty(String);

    #[vtabula::cpp]
    impl MixerImpl for Faulty {
        fn risky(&self, _: i32) -> Result<i32, Exception> {
            assert_ne!(self.0, "panic");
            values::throw_unannounced();
            Ok(0)
        }
    }

    if let Ok(fault) = std::env::var("FAULT") {
        return values::swallow(&Mixer::subclass(Mixer::new(), Faulty(fault)));
    }
    for fault in ["panic", "exception"] {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child.args(["unwinding_out_of_an_override_aborts", "--nocapture"]).env("FAULT", fault);
        let output = child.output().unwrap();
        assert_eq!(output.status.signal(), Some(6));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("cannot unwind out of a subclass")
        );
    }
}
