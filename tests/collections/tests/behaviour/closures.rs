//! Collections of closures, beside boxes of the same closures.

use vtabula::{PolyBag, PolySlotMap, PolyVec};

use crate::elements::{Counted, burn, live, with_each_panic};

/// A `PolyVec` and a `Vec` of boxes, which each get every closure for each `$at` below 100.
macro_rules! both {
    ($object:ty, |$at:ident| $($closure:expr),*) => {{
        let (mut ours, mut boxes) = (PolyVec::<$object>::new(), Vec::<Box<$object>>::new());
        for $at in 0..100usize {$(
            ours.push($closure);
            boxes.push(Box::new($closure));
        )*}
        (ours, boxes)
    }};
}

#[test]
fn fn_with_values_and_references() {
    let (ours, boxes) = both!(
        dyn Fn(usize, String) -> usize,
        |at| move |a: usize, b: String| a + at + b.len(),
        |a: usize, _: String| a * 2
    );
    let expected = Vec::from_iter(boxes.iter().map(|each| each(3, "ab".into())));
    assert_eq!(ours.batch().call(3, "ab".to_owned()).into_vec(), expected);
    let list = || (0..200).rev().map(|at| (at, at, at.to_string()));
    assert!(ours.calls().call(list()).into_iter().eq(list().map(|(at, a, b)| boxes[at](a, b))));

    let (ours, boxes) = both!(
        dyn Fn(&str) -> usize + Send + Sync,
        |at| move |text: &str| text.len() + at,
        str::len
    );
    let text = String::from("short-lived");
    let expected = Vec::from_iter(boxes.iter().map(|each| each(&text)));
    assert_eq!(ours.batch().call(&text[..]).into_vec(), expected);
    assert_eq!(ours.par_batch().call(&text[..]).into_vec(), expected);
}

#[test]
fn fn_mut_keeps_its_state() {
    let counter = |mut count: usize| move || (count += 1, count).1;
    let (mut ours, mut boxes) = both!(dyn FnMut() -> usize, |at| counter(at), || 0);
    assert!(ours.batch_mut().call().into_iter().eq(boxes.iter_mut().map(|each| each())));
    assert!(ours.calls_mut().call([4, 4, 1]).into_iter().eq([4, 4, 1].map(|at| boxes[at]())));

    let mut listeners = PolySlotMap::<dyn FnMut(&mut Vec<u8>)>::new();
    let first = listeners.insert(|log: &mut Vec<u8>| log.push(1));
    listeners.insert(|log: &mut Vec<u8>| log.push(2));
    let mut log = Vec::new();
    listeners.batch_mut().call(&mut log);
    listeners.remove(first);
    listeners.batch_mut().call(&mut log);
    assert_eq!(log, [1, 2, 2]);
}

#[test]
fn a_panic_in_a_closure_loses_nothing() {
    let make = || {
        let relay = |held: Counted| move |passed: Counted| (burn(), _ = &held, passed).2;
        PolyBag::<dyn Fn(Counted) -> Counted>::from_iter((0..9).map(|_| relay(Counted::new())))
    };
    let call = |all: &mut PolyBag<dyn Fn(Counted) -> Counted>| {
        drop(all.batch().call(Counted::new()).into_vec());
    };
    with_each_panic(1, &make, &call, &|_| assert_eq!(live(), 9));
}
