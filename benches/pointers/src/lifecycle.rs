//! Creating or cloning an object, calling it once, and dropping it.

use crate::shapes::{BoxedThinShape, Polygon, Shape, ThinShape, factory};
use bench_harness::Race;
use smallbox::space::{S1, S4, S64};
use smallbox::{SmallBox, smallbox};
use std::hint::black_box;
use vtabula::{Inline, Small, ThinBox};

const OBJECTS: u64 = 1024;

/// Where an object is made, and how long it lives. In each, the optimizer can neither remove an
/// allocation nor see which method to call.
#[derive(Clone, Copy, Debug)]
enum Scenario {
    /// Made where it is used.
    Local,
    /// Returned by a function behind a pointer, as by a trait method.
    Returned,
    /// Pushed on a queue with the others; then all are called; then all are dropped.
    Queued,
}

macro_rules! enter {
    ($race:ident, $scenario:expr, $name:literal, $factory:expr) => {
        let make = $factory;
        let mut queue = Vec::new();
        match $scenario {
            Scenario::Local => $race.enter($name, move || {
                black_box(
                    (0..OBJECTS).map(|number| black_box(&mut make(number)).area()).sum::<u64>(),
                );
            }),
            Scenario::Returned => $race.enter($name, move || {
                let make = black_box::<fn(u64) -> _>(make);
                black_box((0..OBJECTS).map(|number| make(number).area()).sum::<u64>());
            }),
            Scenario::Queued => $race.enter($name, move || {
                queue.extend((0..OBJECTS).map(make));
                black_box(black_box(&mut queue).iter().map(|shape| shape.area()).sum::<u64>());
                queue.clear();
            }),
        };
    };
}

pub fn run() {
    for scenario in [Scenario::Local, Scenario::Returned, Scenario::Queued] {
        fitting::<1, 8, S1>(scenario);
        fitting::<4, 32, S4>(scenario);
        fitting::<4, 512, S64>(scenario);
    }

    let (mut race, scenario) = (Race::default(), Scenario::Returned);
    enter!(race, scenario, "Small", factory!(Small<dyn Shape, 32>, 8));
    enter!(
        race,
        scenario,
        "smallbox",
        factory!(SmallBox<dyn Shape, S4>, 8, value => smallbox!(value))
    );
    enter!(race, scenario, "Box", factory!(Box<dyn Shape>, 8, value => Box::new(value)));
    crate::report("create, call, drop: 64 bytes, spilled", OBJECTS as usize, &mut race, 51);
}

/// The limit: the value beside a pointer to its one method, with no vtable and no destructor.
struct HandWritten<const WORDS: usize> {
    words: [u64; WORDS],
    area: fn(&[u64; WORDS]) -> u64,
}

impl<const WORDS: usize> HandWritten<WORDS> {
    fn new<const KIND: u64>(polygon: Polygon<KIND, WORDS>) -> Self {
        Self { words: polygon.0, area: |&words| Shape::area(&Polygon::<KIND, WORDS>(words)) }
    }

    fn area(&self) -> u64 {
        (self.area)(&self.words)
    }
}

/// Values of `WORDS` words in a room of `N` bytes, which smallbox calls `Space`.
fn fitting<const WORDS: usize, const N: usize, Space>(scenario: Scenario) {
    let mut race = Race::default();
    enter!(race, scenario, "Inline", factory!(Inline<dyn Shape, N>, WORDS));
    enter!(race, scenario, "hand-written", factory!(HandWritten<WORDS>, WORDS));
    enter!(race, scenario, "Small", factory!(Small<dyn Shape, N>, WORDS));
    enter!(
        race,
        scenario,
        "smallbox",
        factory!(SmallBox<dyn Shape, Space>, WORDS, value => smallbox!(value))
    );
    enter!(race, scenario, "Box", factory!(Box<dyn Shape>, WORDS, value => Box::new(value)));
    enter!(race, scenario, "ThinBox", factory!(ThinBox<dyn Shape>, WORDS));
    enter!(race, scenario, "thin_trait_object", factory!(BoxedThinShape<'static>, WORDS));
    let title = format!("create, call, drop: {} bytes in {N}, {scenario:?}", WORDS * 8);
    crate::report(&title, OBJECTS as usize, &mut race, 51);
}

pub fn run_clones() {
    fn cloning<C: Clone + std::ops::Deref<Target = dyn Shape>>(make: fn(u64) -> C) -> impl Fn() {
        let shapes: Vec<C> = (0..OBJECTS).map(make).collect();
        move || {
            _ = black_box(black_box(&shapes).iter().map(|shape| shape.clone().area()).sum::<u64>())
        }
    }

    struct ClonedBox(Box<dyn Shape>);
    impl Clone for ClonedBox {
        fn clone(&self) -> Self {
            Self(vtabula::clone_box(&*self.0))
        }
    }
    impl std::ops::Deref for ClonedBox {
        type Target = dyn Shape;

        fn deref(&self) -> &Self::Target {
            &*self.0
        }
    }

    let mut race = Race::default();
    race.enter("Inline", cloning(factory!(Inline<dyn Shape, 32>, 3)))
        .enter("Small", cloning(factory!(Small<dyn Shape, 32>, 3)))
        .enter("ThinBox", cloning(factory!(ThinBox<dyn Shape>, 3)))
        .enter("clone_box", cloning(factory!(ClonedBox, 3, value => ClonedBox(Box::new(value)))))
        .enter("dyn-clone", cloning(factory!(Box<dyn Shape>, 3, value => Box::new(value))));
    crate::report("clone, call, drop: 24 bytes", OBJECTS as usize, &mut race, 101);
}
