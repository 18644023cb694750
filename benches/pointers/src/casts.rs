//! Cross-casts on a mixed array of objects, each of which declares four traits.

use bench_harness::Race;
use intertrait::{CastFrom, cast::CastRef, castable_to};
use std::hint::black_box;
use vtabula::{CrossCast, CrossCastExt, cross_cast};

trait Widget: CrossCast + CastFrom {}

/// Its method keeps the optimizer from merging the types' vtables, and their casts with them.
trait First {
    #[allow(dead_code)]
    fn name(&self) -> &'static str;
}

trait Second {}
trait Third {}
trait Fourth {}
trait Undeclared {}

macro_rules! widgets {
    ($($name:ident)*) => {
        $(
            struct $name(#[allow(dead_code)] u64);
            impl Widget for $name {}
            impl First for $name {
                fn name(&self) -> &'static str { stringify!($name) }
            }
            impl Second for $name {}
            impl Third for $name {}
            impl Fourth for $name {}
            cross_cast!($name => dyn First, dyn Second, dyn Third, dyn Fourth);
            castable_to!($name => First, Second, Third, Fourth);
        )*
        const FACTORIES: &[fn() -> Box<dyn Widget>] = &[$(|| Box::new($name(0))),*];
    };
}

widgets!(Button Label Slider Menu Panel Image Table Tree);

/// So many that no branch predictor learns a random order.
const WIDGETS: usize = 100_000;

fn race<E: ?Sized + 'static>(title: &str, widgets: &[Box<dyn Widget>], expected: usize) {
    fn count<E: ?Sized>(
        widgets: &[Box<dyn Widget>],
        cast: impl Fn(&dyn Widget) -> Option<&E>,
    ) -> usize {
        widgets.iter().filter_map(|widget| cast(&**widget)).map(black_box).count()
    }
    let mut race = Race::default();
    race.enter("vtabula", || {
        assert_eq!(count(widgets, |widget| widget.cross_cast_ref::<E>()), expected)
    })
    .enter("intertrait", || assert_eq!(count(widgets, |widget| widget.cast::<E>()), expected));
    crate::report(title, WIDGETS, &mut race, 21);
}

pub fn run() {
    let mut kinds: Vec<usize> =
        (0..WIDGETS).map(|index| index * FACTORIES.len() / WIDGETS).collect();
    for order in ["sorted", "shuffled"] {
        let widgets: Vec<_> = kinds.iter().map(|&kind| FACTORIES[kind]()).collect();
        race::<dyn First>(&format!("cross-cast to the first trait, {order}"), &widgets, WIDGETS);
        race::<dyn Fourth>(&format!("cross-cast to the fourth trait, {order}"), &widgets, WIDGETS);
        race::<dyn Undeclared>(&format!("cross-cast that fails, {order}"), &widgets, 0);
        fastrand::Rng::with_seed(1).shuffle(&mut kinds);
    }
}
