use std::hint::black_box;
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, ThreadId};

use vtabula::cpp::{Exception, Own, Super};

use crate::lending::*;

#[test]
fn what_a_constructor_leaves_unset_is_zero() {
    #[inline(never)]
    fn soil_the_stack() {
        black_box(&mut [0xffu8; 8192]);
    }
    #[inline(never)]
    fn is_zeroed() -> bool {
        let hit = unsafe { Hit::new() };
        hit.found && hit.rest == [0; 200]
    }
    soil_the_stack();
    assert!(is_zeroed());
}

#[test]
fn an_argument_that_may_change_is_not_borrowed() {
    struct Resetting;

    #[vtabula::cpp]
    impl ModelImpl for Resetting {
        unsafe fn changed(&self, base: Super<Model>, now: *const i32) -> i32 {
            let before = unsafe { *now };
            base.reset();
            10 * before + unsafe { *now }
        }
    }
    let model = Model::subclass(Model::new(), Resetting);
    assert_eq!((model.set(5), model.scale_default()), (50, 2));
}

/// Tells on which thread it is dropped.
struct Witness(Sender<ThreadId>);

impl Drop for Witness {
    fn drop(&mut self) {
        self.0.send(thread::current().id()).unwrap();
    }
}

#[vtabula::cpp]
impl TokenImpl for Witness {}

fn blamed(witness: Witness) -> Exception {
    unsafe { blame(Token::subclass(Token::new(), witness).upcast().into()) }.unwrap_err()
}

#[test]
fn a_thrown_object_stays_with_its_thread() {
    let (sender, drops) = channel();
    let catcher = thread::spawn(move || {
        let drop_elsewhere = || {
            let mut error = blamed(Witness(sender.clone()));
            assert!(error.downcast::<Blame>().is_some());
            let other = thread::spawn(move || {
                assert!(error.downcast::<Blame>().is_none());
                Box::<dyn std::error::Error + Send + Sync>::from(error).to_string()
            });
            assert_eq!(other.join().unwrap(), "lending::Blame");
        };
        // The next catch destroys the first, and the end of the thread the second.
        drop_elsewhere();
        drop_elsewhere();
        assert_eq!(drops.try_iter().collect::<Vec<_>>(), [thread::current().id()]);
        drops
    });
    let home = catcher.thread().id();
    assert_eq!(catcher.join().unwrap().try_iter().collect::<Vec<_>>(), [home]);
}

#[test]
fn a_plain_exception_that_is_send_is_read_on_any_thread() {
    let mut error = thread::spawn(|| fail(7).unwrap_err()).join().unwrap();
    assert_eq!(unsafe { *error.downcast::<Code>().unwrap().value() }, 7);
}

#[test]
fn safe_code_gets_results_through_parameters() {
    let divider = Own::new(Divider::new());
    let (mut rest, mut range) = (0, Extremes { least: 2, most: 5 });
    assert_eq!((divider.divide(17, 5, &mut rest), rest), (3, 2));
    divider.widen(9, &mut range);
    assert_eq!((range.least, range.most), (2, 9));
}

#[test]
fn a_parameter_that_is_declared_as_an_array_is_borrowed_whole() {
    let mut digits = [0; 3];
    spell(407, &mut digits);
    assert_eq!(digits, [4, 0, 7]);
}

#[test]
fn an_override_gives_a_result_through_a_parameter() {
    struct Doubling;

    #[vtabula::cpp]
    impl DividerImpl for Doubling {
        fn divide(&self, base: Super<Divider>, n: i32, by: i32, rest: &mut i32) -> i32 {
            let quotient = base.divide(n, by, rest);
            *rest *= 2;
            quotient
        }
    }
    assert_eq!(Divider::subclass(Divider::new(), Doubling).digit_sum(34), 3 + 2 * 4);
}

#[test]
fn a_closure_gets_references_for_annotated_parameters() {
    let step = Step::from_fn(|token, sum| *sum += if token.is_some() { 10.0 } else { 100.0 });
    assert_eq!(evaluate(&Own::new(step)), 111.0);
}

#[test]
fn a_singleton_is_borrowed_for_ever() {
    let divider: &'static Divider = shared_divider();
    assert_eq!(thread::spawn(move || divider.digit_sum(34)).join().unwrap(), 7);
    let kilo: &'static Unit = Unit::kilo();
    let one: &'static Unit = unsafe { kilo.smaller() }.unwrap();
    assert_eq!((kilo.scale, one.scale), (1000, 1));
    assert!(unsafe { one.smaller() }.is_none());
}

#[test]
fn an_override_returns_a_static_reference() {
    struct Fixed(Option<&'static Unit>);

    // SAFETY: the unit's pointer leads to another static one.
    #[vtabula::cpp]
    unsafe impl GaugeImpl for Fixed {
        fn unit(&self) -> Option<&'static Unit> {
            self.0
        }
    }
    let scale = |unit| Gauge::subclass(Gauge::new(), Fixed(unit)).scale();
    assert_eq!([Some(Unit::kilo()), None].map(scale), [1000, 0]);

    let gauge = Gauge::subclass(Gauge::new(), Fixed(None));
    assert_eq!((gauge[0].scale, gauge[1].scale), (1, 1000));
}
