//! The operations that move elements about, where a `PolyVec` has more to keep than a `Vec`.

use std::mem;

use bench_harness::{Race, Times};

use crate::cases::Element;
use crate::sets::Set;
use crate::shapes::Kind0;

/// Enters `$edit` for boxes and for a `PolyVec`. `$new` is an element to add.
macro_rules! race {
    ($set:expr, $elements:expr, |$all:ident, $new:ident| $edit:expr) => {{
        let mut race = Race::default();
        let mut $all = ($set.boxes)($elements);
        race.enter("Box", move || {
            let $new = Box::new(Kind0::new(1.0));
            $edit
        });
        let mut $all = ($set.vec)($elements);
        race.enter("PolyVec", move || {
            let $new = Kind0::new(1.0);
            $edit
        });
        race
    }};
}

/// Each edit's name and times.
pub fn times(set: &Set, elements: &[Element], rounds: usize) -> [(&'static str, Times); 3] {
    let mut retain = race!(set, elements, |all, new| {
        let mut is_first = true;
        all.retain(|shape| shape.is_valid() && !mem::take(&mut is_first));
        all.push(new);
    });
    let mut all = (set.vec)(elements);
    retain.enter("marked", move || {
        let mut marks = all.batch().is_valid().into_vec();
        marks[0] = false;
        all.retain_marked(&marks);
        all.push(Kind0::new(1.0));
    });
    let mut front = race!(set, elements, |all, new| {
        all.insert(0, new);
        drop(all.remove(0));
    });
    // A new salt gives every sort a new order.
    let mut salt = 1u32;
    let mut sort = race!(set, elements, |all, _new| {
        salt = salt.wrapping_mul(0x9e37_79b9);
        all.sort_by_key(|shape| shape.area().to_bits().wrapping_mul(salt));
    });
    [
        ("retain all but the first", retain.run(rounds)),
        ("insert and remove at the front", front.run(rounds)),
        ("sort", sort.run(rounds)),
    ]
}
