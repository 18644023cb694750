//! The operations that move elements about, where a `PolyVec` has more to keep than a `Vec`.

use std::mem;

use bench_harness::{Race, Times};
use vtabula::PolyVec;

use crate::contenders::Boxes;
use crate::sets::filled;
use crate::shapes::{Element, Kind0, Shape, with_new};

/// Enters `$edit` for boxes and for a `PolyVec`. `$new` is an element to add.
macro_rules! race {
    ($elements:expr, |$all:ident, $new:ident| $edit:expr) => {{
        let mut race = Race::default();
        let mut $all = filled!(8, $elements, Boxes::new(), |shape| Box::new(shape));
        race.enter("Box", move || {
            let $new = Box::new(Kind0::new(1.0));
            $edit
        });
        let mut $all = poly_vec($elements);
        race.enter("PolyVec", move || {
            let $new = Kind0::new(1.0);
            $edit
        });
        race
    }};
}

fn poly_vec(elements: &[Element]) -> PolyVec<dyn Shape> {
    filled!(8, elements, PolyVec::<dyn Shape>::new(), |shape| shape)
}

/// Each edit's name and times, for elements of 8 types.
pub fn times(elements: &[Element], rounds: usize) -> [(&'static str, Times); 3] {
    let mut retain = race!(elements, |all, new| {
        let mut is_first = true;
        all.retain(|shape| shape.is_valid() && !mem::take(&mut is_first));
        all.push(new);
    });
    let mut all = poly_vec(elements);
    retain.enter("marked", move || {
        let mut marks = all.batch().is_valid().into_vec();
        marks[0] = false;
        all.retain_marked(&marks);
        all.push(Kind0::new(1.0));
    });
    let mut front = race!(elements, |all, new| {
        all.insert(0, new);
        drop(all.remove(0));
    });
    // A new salt gives every sort a new order.
    let mut salt = 1u32;
    let mut sort = race!(elements, |all, _new| {
        salt = salt.wrapping_mul(0x9e37_79b9);
        all.sort_by_key(|shape| shape.area().to_bits().wrapping_mul(salt));
    });
    [
        ("retain all but the first", retain.run(rounds)),
        ("insert and remove at the front", front.run(rounds)),
        ("sort", sort.run(rounds)),
    ]
}
