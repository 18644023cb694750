//! The contenders that must know every type, for sets of 1, 8 and 200 types.

use std::hint::black_box;

use bench_harness::Race;
use seq_macro::seq;
use vtabula::{PolyBag, PolyVec};

use crate::cases::Element;
use crate::contenders::*;
use crate::shapes::*;

pub type Field = Vec<(&'static str, Box<dyn Contender>)>;

/// What differs between the sets of types.
pub struct Set {
    pub boxes: fn(&[Element]) -> Boxes,
    pub vec: fn(&[Element]) -> PolyVec<dyn Shape>,
    pub contenders: fn(&[Element]) -> Field,
    pub enter_pushes: for<'a> fn(&mut Race<'a>, &'a [Element]),
}

/// Pushes each element into `$empty`, through `$wrap`.
macro_rules! filled {
    ($types:literal, $elements:expr, $empty:expr, |$shape:ident| $wrap:expr) => {{
        let mut all = $empty;
        for &element in $elements {
            with_new!($types, element, |$shape| all.push($wrap));
        }
        all
    }};
}

macro_rules! set {
    ($name:ident, $enum:ident, $hand:ident, $types:literal) => {seq!(K in 0..$types {
        #[enum_dispatch::enum_dispatch(Shape)]
        enum $enum {
            #(Kind~K(Kind~K),)*
        }
        one_by_one!(Vec<$enum>, |all| all.iter(), all.iter_mut());

        /// The limit: a `Vec` and a loop per type.
        #[derive(Default)]
        struct $hand {
            #(kind~K: Vec<Kind~K>,)*
        }

        impl Contender for $hand {
            fn grow(&mut self, by: f32) {
                native(#[inline(always)] move || { #(for shape in &mut self.kind~K { shape.grow(by) })* });
            }
            fn areas(&self, out: &mut Vec<f32>) {
                out.clear();
                native(#[inline(always)] || { #(append(out, &self.kind~K, Shape::area);)* });
            }
            fn energies(&self, out: &mut Vec<f32>) {
                out.clear();
                native(#[inline(always)] || { #(append(out, &self.kind~K, Shape::energy);)* });
            }
        }

        const $name: Set = {
            fn boxes(elements: &[Element]) -> Boxes {
                filled!($types, elements, Boxes::new(), |shape| Box::new(shape))
            }
            fn bag(elements: &[Element]) -> PolyBag<dyn Shape> {
                filled!($types, elements, PolyBag::<dyn Shape>::new(), |shape| shape)
            }
            fn vec(elements: &[Element]) -> PolyVec<dyn Shape> {
                filled!($types, elements, PolyVec::<dyn Shape>::new(), |shape| shape)
            }

            Set {
                boxes,
                vec,
                contenders: |elements| {
                    let mut hand = $hand::default();
                    for &Element { kind, seed } in elements {
                        match kind {
                            #(K => hand.kind~K.push(Kind~K::new(seed)),)*
                            _ => unreachable!(),
                        }
                    }
                    let enums = filled!($types, elements, Vec::<$enum>::new(), |shape| shape.into());
                    let small = filled!($types, elements, SmallBoxes::new(), |shape| smallbox::smallbox!(shape));
                    let shared = filled!($types, elements, PolyBag::<dyn Shape + Send + Sync>::new(), |shape| shape);
                    vec![
                        ("Box", Box::new(boxes(elements))),
                        ("enum", Box::new(enums)),
                        ("smallbox", Box::new(small)),
                        ("by hand", Box::new(hand)),
                        ("PolyBag", Box::new(bag(elements))),
                        ("PolyVec", Box::new(vec(elements))),
                        ("iter", Box::new(Iterated(vec(elements)))),
                        ("index", Box::new(Indexed(vec(elements)))),
                        ("parallel", Box::new(Parallel(shared))),
                    ]
                },
                enter_pushes: |race, elements| {
                    race.enter_maker("Box", move || boxes(black_box(elements)));
                    race.enter_maker("PolyBag", move || bag(black_box(elements)));
                    race.enter_maker("PolyVec", move || vec(black_box(elements)));
                },
            }
        };
    });};
}

/// `Vec::extend` is not inlined into the `native` function, and would run at the baseline.
#[inline(always)]
fn append<T>(out: &mut Vec<f32>, shapes: &[T], method: impl Fn(&T) -> f32) {
    out.reserve(shapes.len());
    for (slot, shape) in out.spare_capacity_mut().iter_mut().zip(shapes) {
        slot.write(method(shape));
    }
    // SAFETY: that many slots were just written.
    unsafe { out.set_len(out.len() + shapes.len()) }
}

set!(ONE, EnumOf1, HandOf1, 1);
set!(EIGHT, EnumOf8, HandOf8, 8);
set!(MANY, EnumOf200, HandOf200, 200);

pub fn of(types: u8) -> Set {
    match types {
        1 => ONE,
        8 => EIGHT,
        _ => MANY,
    }
}
