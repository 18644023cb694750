//! One virtual call on each of an array of pointers. `calls.cpp` is the same loop in C++.

use crate::shapes::{BoxedThinShape, Shape, ThinShape, factory};
use bench_harness::Race;
use std::hint::black_box;
use std::sync::Arc;
use vtabula::{Inline, ThinArc, ThinBox};

/// Makes that many objects, and gives the loop over them.
type Prepare = fn(u64) -> Box<dyn Fn()>;

macro_rules! contenders {
    ($($function:ident $name:literal: $container:ty = $wrap:expr;)*) => {
        // Named, so that callgrind finds them.
        $(
            #[unsafe(no_mangle)]
            #[inline(never)]
            fn $function(shapes: &[$container]) -> u64 {
                let mut total = 0;
                for shape in shapes {
                    total += shape.area();
                }
                total
            }
        )*

        const CONTENDERS: &[(&str, Prepare)] = &[$(($name, |len| {
            let shapes: Vec<_> = (0..len).map(factory!($container, 1, value => $wrap(value))).collect();
            Box::new(move || _ = black_box($function(black_box(&shapes))))
        })),*];
    };
}

contenders! {
    call_loop_thin_box "ThinBox": ThinBox<dyn Shape> = ThinBox::new;
    call_loop_thin_arc "ThinArc": ThinArc<dyn Shape> = ThinArc::new;
    call_loop_inline "Inline": Inline<dyn Shape, 8> = Inline::new;
    call_loop_box "Box": Box<dyn Shape> = Box::new;
    call_loop_arc "Arc": Arc<dyn Shape> = Arc::new;
    call_loop_thin_trait_object "thin_trait_object": BoxedThinShape<'static> = BoxedThinShape::new;
}

pub fn run() {
    for len in [512, 2_000_000] {
        let mut race = Race::default();
        for &(name, prepare) in CONTENDERS {
            race.enter(name, prepare(len));
        }
        crate::report(&format!("call, {len} objects"), len as usize, &mut race, 21);
    }
}

/// A million calls through one contender, for `count-instructions`.
pub fn run_once(wanted: &str) {
    let (_, prepare) = CONTENDERS.iter().find(|(name, _)| *name == wanted).expect("a contender");
    prepare(1_000_000)();
}
