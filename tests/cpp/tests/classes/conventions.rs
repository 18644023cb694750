use std::pin::pin;

use cpp_tests::events;
use cpp_tests::values::{
    self, Anchor, Colour, Held, Mixer, MixerImpl, Point, Trader, TraderImpl, Triple,
};
use vtabula::cpp::{Init, Local, Own, Super};

/// Fails unless every `Anchor` so far was destroyed once, where it was built.
#[track_caller]
pub fn assert_anchors_are_gone() {
    let mut events = events();
    events.retain(|event| event.contains("Anchor"));
    let count = |event| events.iter().filter(|&noted| noted == event).count();
    assert!(count("Anchor()") > 0);
    assert_eq!([count("Anchor()"), count("~Anchor()")], [events.len() / 2; 2], "{events:?}");
}

struct Doubler;

#[vtabula::cpp]
unsafe impl MixerImpl for Doubler {
    fn swap(&self, base: Super<Mixer>, point: Point) -> Point {
        let mut swapped = base.swap(point);
        swapped.scale(2.0);
        swapped
    }

    fn spread(&self, base: Super<Mixer>, small: i8, triple: Triple, real: f64) -> Triple {
        Triple(base.spread(small, triple, real).0.map(|part| part * 2))
    }

    fn add(&self, base: Super<Mixer>, a: i32, b: &Anchor, c: f64, d: i64) -> impl Init<Anchor> {
        values::twice_in_place(base.add(a, b, c, d))
    }
}

#[test]
fn plain_structs_and_enums_into_cpp() {
    let mixer = Own::new(Mixer::new());
    assert_eq!(mixer.swap(Point { x: 1.0, y: 2.5 }), Point { x: 2.5, y: 1.0 });
    assert_eq!(mixer.spread(3, Triple([1, 2, 1 << 40]), 8.0), Triple([4, 2, (1 << 40) + 8]));
    assert_eq!(mixer.next(Colour::Red, false), Colour::Green);
    assert_eq!(mixer.next(Colour::Green, true), Colour(3));
}

#[test]
fn plain_structs_into_rust() {
    let doubler = Mixer::subclass(Mixer::new(), Doubler);
    assert_eq!((values::call_swap(&doubler), values::call_spread(&doubler)), (42.0, 86422));
}

#[test]
fn classes_into_cpp_are_built_in_place() {
    {
        let (mixer, local) = (Own::new(Mixer::new()), pin!(Local::new()));
        let sum = local.build(mixer.add_in_place(1, Anchor::new(20), 300.0, 4000));
        assert_eq!(sum.get(), 4321);
        assert_eq!(values::twice(values::twice(sum)).get(), 4321 * 4);
    }
    assert_anchors_are_gone();
}

#[test]
fn classes_into_rust_are_built_in_place() {
    assert_eq!(values::call_add(&Mixer::subclass(Mixer::new(), Doubler)), 8642);
    assert_anchors_are_gone();
}

#[vtabula::cpp]
unsafe impl TraderImpl for Doubler {
    fn trade(&self, base: Super<Trader>, kept: Held, extra: i32, spent: Held) -> Held {
        base.trade(kept, extra * 2, spent)
    }
}

#[test]
fn unique_pointers_pass_both_ways() {
    assert_eq!(values::call_trade(&Trader::subclass(Trader::new(), Doubler)), 341);
    assert_anchors_are_gone();
}
