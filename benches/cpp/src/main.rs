//! `cpp-bench` prints times. `cpp-bench CASE WAY TURNS` runs one loop, for `instructions.sh`.
#![allow(missing_docs)]

mod everyday;

use std::hint::black_box;

use bench_harness::Race;
use classes::*;
use vtabula::cpp::{Own, dynamic_cast};

#[vtabula::cpp]
unsafe mod classes {
    use vtabula::cpp::Own;

    pub struct Scaler;

    impl Scaler {
        #[cpp(virtual)]
        fn drop(&mut self);
        #[cpp(pure, const)]
        pub safe fn scale(&self, value: i64) -> i64;
    }

    pub struct Named;

    impl Named {
        #[cpp(virtual)]
        fn drop(&mut self);
        #[cpp(pure, const)]
        pub safe fn name(&self) -> i64;
    }

    #[cpp(join)]
    pub struct Both {
        #[cpp(base)]
        pub named: Named,
        #[cpp(base)]
        pub scaler: Scaler,
    }

    pub struct Widget {
        #[cpp(base)]
        pub scaler: Scaler,
        id: i64,
    }

    impl Widget {
        #[cpp(constructor, shim = "widget_new")]
        pub safe fn new(id: i64) -> Self;
        #[cpp(override, shim = "widget_drop")]
        fn drop(&mut self);
        #[cpp(override, const)]
        pub safe fn scale(&self, value: i64) -> i64;
    }

    #[cpp(shim = "measured_cpp_calls")]
    pub safe fn cpp_calls(scaler: &Scaler, turns: i64) -> i64;
    #[cpp(shim = "measured_cpp_casts")]
    pub safe fn cpp_casts(scaler: &Scaler, turns: i64) -> i64;
    #[cpp(shim = "measured_new_and_delete")]
    pub safe fn new_and_delete(make: extern "C" fn(i64) -> Own<Scaler>, turns: i64);
}

type Factory = extern "C" fn(i64) -> Own<Scaler>;

// SAFETY: each returns a new `Scaler`.
unsafe extern "C" {
    safe fn new_interface(factor: i64) -> Own<Scaler>;
    safe fn new_second_base(factor: i64) -> Own<Scaler>;
    safe fn new_widget(factor: i64) -> Own<Scaler>;
}

struct Times(i64);

#[vtabula::cpp]
impl ScalerImpl for Times {
    fn scale(&self, value: i64) -> i64 {
        value.wrapping_mul(self.0)
    }
}

#[vtabula::cpp]
impl BothImpl for Times {
    fn name(&self) -> i64 {
        self.0
    }

    fn scale(&self, value: i64) -> i64 {
        value.wrapping_mul(self.0)
    }
}

#[vtabula::cpp]
impl WidgetImpl for Times {
    fn scale(&self, value: i64) -> i64 {
        value.wrapping_mul(self.0)
    }
}

extern "C" fn rust_interface(factor: i64) -> Own<Scaler> {
    Scaler::subclass(Times(factor)).upcast()
}

extern "C" fn rust_second_base(factor: i64) -> Own<Scaler> {
    Both::subclass(Times(factor)).upcast()
}

extern "C" fn rust_widget(factor: i64) -> Own<Scaler> {
    Widget::subclass(Widget::new(1), Times(factor)).upcast()
}

#[unsafe(no_mangle)]
#[inline(never)]
fn measured_rust_calls(scaler: &Scaler, turns: i64) -> i64 {
    (0..turns).fold(0, |sum: i64, turn| sum.wrapping_add(scaler.scale(turn)))
}

#[unsafe(no_mangle)]
#[inline(never)]
fn measured_rust_casts(scaler: &Scaler, turns: i64) -> i64 {
    let cast = |_| {
        i64::from(dynamic_cast::<Named>(black_box(scaler)).is_some())
            + i64::from(dynamic_cast::<Widget>(black_box(scaler)).is_some())
    };
    (0..turns).map(cast).sum()
}

/// Each shape of class, as C++ and as Rust make it.
const CASES: [(&str, Factory, Factory); 3] = [
    ("interface", new_interface, rust_interface),
    ("second-base", new_second_base, rust_second_base),
    ("constructor", new_widget, rust_widget),
];

const CALLS: [&str; 3] = ["cpp-calls-cpp", "cpp-calls-rust", "rust-calls-cpp"];
const CREATIONS: [&str; 2] = ["create-cpp", "create-rust"];

const CASTS: [&str; 3] = ["cpp-casts-cpp", "cpp-casts-rust", "rust-casts-cpp"];

fn run(way: &str, cpp: Factory, rust: Factory, turns: i64) {
    let call = |caller: fn(&Scaler, i64) -> i64, make: Factory| {
        assert_eq!(caller(black_box(&make(2)), turns), turns * (turns - 1));
    };
    match way {
        "cpp-calls-cpp" => call(cpp_calls, cpp),
        "cpp-calls-rust" => call(cpp_calls, rust),
        "rust-calls-cpp" => call(measured_rust_calls, cpp),
        "cpp-casts-cpp" => _ = black_box(cpp_casts(&cpp(2), turns)),
        "cpp-casts-rust" => _ = black_box(cpp_casts(&rust(2), turns)),
        "rust-casts-cpp" => _ = black_box(measured_rust_casts(&cpp(2), turns)),
        "create-cpp" => new_and_delete(cpp, turns),
        "create-rust" => new_and_delete(rust, turns),
        _ => panic!("no way is named `{way}`"),
    }
}

const TURNS: i64 = 10_000;

/// Prints the time of each way, and its ratio to the first.
fn race<F: FnMut() + 'static>(
    case: &str,
    ways: &[&'static str],
    prepare: impl Fn(&'static str) -> F,
) {
    let mut race = Race::default();
    for &way in ways {
        race.enter(way, prepare(way));
    }
    let times = race.run(101);
    for way in ways {
        let nanoseconds = times.seconds(way) * 1e9 / TURNS as f64;
        println!("{case:12} {way:17} {nanoseconds:6.2} ns {:5.2}x", times.speedup(ways[0], way));
    }
}

fn main() {
    if let [case, way, turns] = &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        let turns = turns.parse().expect("a number of turns");
        return match CASES.into_iter().find(|(name, ..)| name == case) {
            Some((_, cpp, rust)) => run(way, cpp, rust, turns),
            None => everyday::prepare(way, turns)(),
        };
    }
    for (case, cpp, rust) in CASES {
        for ways in [&CALLS[..], &CREATIONS, &CASTS] {
            race(case, ways, |way| move || run(way, cpp, rust, black_box(TURNS)));
        }
    }
    for (job, ways) in everyday::JOBS {
        race(job, ways, |way| everyday::prepare(way, TURNS));
    }
}
