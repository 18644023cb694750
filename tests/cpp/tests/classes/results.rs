//! Overrides that return a class.
#![deny(warnings)]

use cpp_tests::events;
use cpp_tests::everyday::{self, Handle, Light, Maybe, Named, Namer, Odd, Source};
use cpp_tests::values::{self, Anchor, Mixer, MixerImpl};
use vtabula::cpp::{Either, Exception, Init, Own, TryInit, UniquePtr};

use crate::conventions::assert_anchors_are_gone;

struct Branching;

#[vtabula::cpp]
impl MixerImpl for Branching {
    fn add(&self, choice: i32, given: &Anchor, _: f64, _: i64) -> impl Init<Anchor> {
        let double = |value: i32| {
            if value < 0 {
                return 0;
            }
            value * 2
        };
        for wanted in 10..12 {
            if choice == wanted {
                return Anchor::new(double(wanted));
            }
        }
        match choice {
            0 => given,
            1 if given.get() > 0 => {
                let temporary = Own::new(Anchor::new(100));
                values::twice_in_place(&*temporary)
            }
            2 => Own::new(Anchor::new(2)),
            3 => Either::<_, &Anchor>::Left(Anchor::new(3)),
            4 => std::process::abort(),
            6 => {
                #[cfg(test)]
                {
                    Anchor::new(60)
                }
                #[cfg(not(test))]
                Anchor::new(-60)
            }
            5 => unreachable!("no test asks for {choice}"),
            _ => {
                if choice < 0 {
                    Anchor::copy(&Own::new(Anchor::new(choice)))
                } else {
                    Anchor::new(choice)
                }
            }
        }
    }

    fn risky_anchor(&self, code: i32) -> Result<impl Init<Anchor>, Exception> {
        let base = Own::new(Mixer::new());
        if code == 1 {
            return Err(Exception::new("A"));
        }
        match code {
            2 => Ok(Anchor::new(base.risky(0)?)),
            3 => Ok(Anchor::new(base.risky(3)?)),
            4 => base.risky_anchor(4),
            5 => todo!(),
            -1 => Result::Err(Exception::new("B")),
            -2 => Err(Exception::new("C"))?,
            _ => Ok(if code == 0 { Anchor::new(-1) } else { base.risky_anchor_in_place(code - 6) }),
        }
    }
}

#[test]
fn each_exit_has_its_own_constructor_and_temporaries() {
    let mixer = Mixer::subclass(Mixer::new(), Branching);
    let results =
        [11, 0, 1, 2, 3, 6, -7, 8].map(|choice| mixer.add(choice, Anchor::new(9), 0.0, 0).get());
    assert_eq!(results, [22, 9, 200, 2, 3, 60, -7, 8]);
    assert_eq!(values::call_add(&mixer), 200);
    assert_anchors_are_gone();
}

#[test]
fn each_exit_may_throw() {
    let mixer = Mixer::subclass(Mixer::new(), Branching);
    let results = [0, 1, 2, 3, 4, 6, 15].map(|code| values::call_risky(&mixer, code));
    assert_eq!(results, [-1, -i32::from(b'A'), 1, -3, -4, 1, -9]);
    assert_eq!([-1, -2].map(|code| -values::call_risky(&mixer, code)), [b'B', b'C'].map(i32::from));
    assert_anchors_are_gone();
}

#[test]
fn the_rust_value_alone_gives_a_constructor() {
    let given = Own::new(Anchor::new(9));
    assert_eq!(Own::new(Branching.add(1, &given, 0.0, 0)).get(), 200);
}

#[test]
fn another_crate_may_define_a_constructor() {
    struct Seven;

    // SAFETY: `Anchor::new` builds the object.
    unsafe impl TryInit<Anchor> for Seven {
        unsafe fn build(self, place: *mut Anchor) -> Result<(), Exception> {
            // SAFETY: the same contract.
            unsafe { Anchor::new(7).build(place) }
        }
    }

    impl Init<Anchor> for Seven {}

    assert_eq!(Own::new(Seven).get(), 7);
}

#[test]
fn an_argument_that_the_body_does_not_name_outlives_it() {
    struct Forgetful;

    #[vtabula::cpp]
    impl everyday::OddImpl for Forgetful {
        fn anchor(&self, _: &Anchor, _: UniquePtr<Anchor>, _: &Maybe) -> impl Init<Anchor> {
            Anchor::new(events().iter().filter(|event| event.starts_with('~')).count() as i32)
        }
    }

    let (odd, owned) = (Odd::subclass(Odd::new(), Forgetful), Own::new(Anchor::new(0)));
    assert_eq!(odd.anchor(Anchor::new(0), owned.into(), Maybe::new(0)).get(), 0);
}

/// The events are those of an override and a lambda in C++17, which return a constructor's call.
#[test]
fn a_result_that_crosses_a_bridge_is_destroyed_once() {
    struct Numbered;

    #[vtabula::cpp]
    impl everyday::SourceImpl for Numbered {
        fn handle(&self) -> impl Init<Handle> {
            Handle::new(1)
        }

        fn named(&self) -> impl Init<Named> {
            Named::new(20)
        }

        fn light(&self) -> impl Init<Light> {
            Light::new(300)
        }
    }

    assert_eq!(everyday::call_source(&Source::subclass(Numbered)), 321);
    assert_eq!(events(), ["Anchor()", "called", "~Light()", "~Named()", "~Anchor()", "~Handle()"]);
    assert_eq!(Own::new(Namer::from_fn(|| Named::new(7))).call(), 7);
    assert_eq!(events(), ["Anchor()", "~Named()", "~Anchor()"]);
}
