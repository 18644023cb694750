//! `batch` and `calls` beside a loop over boxes, for every container, length and size of payload.

use vtabula::{Batch, PolyBag, PolySlotMap, PolyVec, interface};

use crate::elements::{Counted, burn, live, panic_message, with_each_panic};
use crate::workers::{
    Boxes, LENGTHS, Mix, Parcel, Payload, Worker, grouped, index_lists, lengths_and_mixes,
    slot_map, states, values, workers,
};

fn pushed<P: Payload>(mut all: Vec<u32>, result: P) -> Vec<u32> {
    all.push(result.get());
    all
}

/// Calls every element of `$ours`, and of `$boxes`, which has the same ones in the same order.
macro_rules! compare_batches {
    ($P:ty, $ours:ident, $boxes:ident) => {
        let expected = values($boxes.iter_mut().map(|worker| worker.work(<$P>::new(7))));
        assert_eq!(values($ours.batch_mut().work(<$P>::new(7))), expected);
        let expected = values($boxes.iter().map(|worker| worker.peek(<$P>::new(8))));
        assert_eq!($ours.batch().peek(<$P>::new(8)).fold(Vec::new(), pushed), expected);
        let mut seen = Vec::new();
        assert!(!$ours.batch().peek(<$P>::new(8)).any(|result| (seen.push(result.get()), false).1));
        assert_eq!(seen, expected);
    };
}

/// The same for lists of calls. `$keys` names the elements.
macro_rules! compare_lists {
    ($P:ty, $ours:ident, $boxes:ident, $keys:expr) => {
        let keys = Vec::from_iter($keys);
        for list in index_lists($boxes.len()) {
            let numbered = || (0..).zip(&list).map(|(number, &at)| (at, <$P>::new(number)));
            let calls = || numbered().map(|(at, input)| (keys[at], input));
            let expected = values(numbered().map(|(at, input)| $boxes[at].work(input)));
            assert_eq!(values($ours.calls_mut().work(calls())), expected);
            let expected = values(numbered().map(|(at, input)| $boxes[at].peek(input)));
            assert_eq!($ours.calls().peek(calls()).fold(Vec::new(), pushed), expected);
        }
        assert_eq!($ours.calls().state(keys).into_vec(), states(&$boxes));
    };
}

#[test]
fn every_container_agrees_with_boxes_at_every_length_and_mix() {
    type P = [u32; 1];
    for (len, mix) in lengths_and_mixes() {
        println!("{len} {mix:?}");
        let make = || workers::<P>(len, mix);
        let (mut slice, mut boxes) = (make(), make());
        compare_batches!(P, slice, boxes);
        compare_lists!(P, slice, boxes, 0..len);
        let (mut vec, mut boxes) = (PolyVec::from_boxes(make()), make());
        compare_batches!(P, vec, boxes);
        compare_lists!(P, vec, boxes, 0..len);
        let (mut map, mut boxes) = (slot_map(make()), grouped(make()));
        compare_batches!(P, map, boxes);
        compare_lists!(P, map, boxes, map.keys());
        let (mut bag, mut boxes) = (PolyBag::from_boxes(make()), grouped(make()));
        compare_batches!(P, bag, boxes);
    }
    assert_eq!(live(), 0);
}

fn check_payload<P: Payload + Clone>() {
    for &len in LENGTHS {
        let make = || workers::<P>(len, Mix::Shuffled);
        let (mut slice, mut boxes) = (make(), make());
        compare_batches!(P, slice, boxes);
        compare_lists!(P, slice, boxes, 0..len);
        let (mut vec, mut boxes) = (PolyVec::from_boxes(make()), make());
        compare_batches!(P, vec, boxes);
    }
    assert_eq!(live(), 0);
}

/// Runs the calls that `$operations` make on `$all` with a panic at each point: in a method, in a
/// closure or iterator, and in each payload's `clone` and `drop`.
macro_rules! with_panics {
    ($cases:expr, $make:expr, |$all:ident| $($operation:expr;)*) => {
        for (len, mix, stride) in $cases {$(
            println!("{len} {mix:?} {}", stringify!($operation));
            with_each_panic(stride, &|| $make(workers(len, mix)), &|$all| _ = $operation, &|all| {
                assert_eq!(live(), len as isize);
                assert_eq!(all.batch().state().count(), len);
            });
        )*}
    };
}

/// A length, a mix and the stride of the panics. The longest take several chunks.
const PANIC_CASES: [(usize, Mix, usize); 5] = [
    (3, Mix::Shuffled, 1),
    (67, Mix::Shuffled, 1),
    (67, Mix::Sorted, 3),
    (300, Mix::Skewed, 47),
    (1100, Mix::Changing, 347),
];

fn inputs<K, P: Payload>(keys: impl IntoIterator<Item = K>) -> impl Iterator<Item = (K, P)> {
    keys.into_iter().map(|key| (burn(), (key, P::new(1))).1)
}

fn with_repeats(len: usize) -> impl Iterator<Item = usize> {
    (0..len).map(move |at| at * at % len)
}

fn check_panics<P: Payload + Clone>() {
    with_panics!(PANIC_CASES, Boxes::<P>::from, |all|
        all.batch_mut().work(P::new(1)).into_vec();
        all.batch().peek(P::new(1)).fold(Counted::new(), |sum, each| (drop(each), sum).1);
        { let list = with_repeats(all.len()); all.calls_mut().work(inputs(list)).into_vec() };
    );
    with_panics!(PANIC_CASES, PolyVec::<dyn Worker<P>>::from_boxes, |all|
        all.batch().peek(P::new(1)).fold(Counted::new(), |sum, each| (drop(each), sum).1);
    );
}

#[derive(Clone)]
#[repr(align(128))]
struct OverAligned;

macro_rules! payloads {
    ($($name:ident: $payload:ty;)*) => {$(
        #[test]
        fn $name() {
            check_payload::<$payload>();
            check_panics::<$payload>();
        }
    )*};
}

payloads! {
    payloads_of_128_bytes_over_aligned: Parcel<0, OverAligned>;
}

#[cfg(feature = "exhaustive")]
payloads! {
    payloads_of_no_bytes: Counted;
    payloads_of_32_bytes: Parcel<6>;
    payloads_of_512_bytes: Parcel<126>;
    payloads_of_more_bytes: Parcel<128>;
}

#[test]
fn panics_in_searches_and_keyed_calls() {
    type P = Parcel<6>;
    /// The second half of a search runs ahead, and has results to drop when it stops.
    fn late(len: usize) -> impl FnMut(P) -> Option<P> {
        let mut left = len * 3 / 4;
        move |result| (left -= 1, (left == 0).then_some(result)).1
    }
    with_panics!(PANIC_CASES, Boxes::<P>::from, |all|
        all.batch().peek(P::new(1)).find_map(late(all.len()));
        all.calls().peek(inputs(0..all.len())).find_map(late(all.len()));
        { let find = late(all.len()); all.batch_mut().work(P::new(1)).find_map(find) };
        all.calls().peek(inputs(with_repeats(all.len()))).min_by(|a, b| a.get().cmp(&b.get()));
    );
    with_panics!(PANIC_CASES, PolyVec::<dyn Worker<P>>::from_boxes, |all|
        all.batch_mut().work(P::new(1)).into_vec();
        all.batch().peek(P::new(1)).find_map(late(all.len()));
        all.batch().peek(P::new(1)).unordered().find_map(late(all.len()));
        all.calls().peek(inputs(0..all.len())).into_vec();
        all.calls().peek(inputs(with_repeats(all.len())));
    );
    with_panics!(PANIC_CASES, slot_map::<P>, |all|
        all.batch().peek(P::new(1)).find_map(late(all.len()));
        { let keys = Vec::from_iter(all.keys()); all.calls_mut().work(inputs(keys)).into_vec() };
    );
}

#[test]
fn listed_arguments_need_not_be_clone() {
    struct Unique;
    type P = Parcel<0, Unique>;
    let (mut ours, mut boxes) = (workers::<P>(100, Mix::Shuffled), workers(100, Mix::Shuffled));
    compare_lists!(P, ours, boxes, 0..100);
}

#[test]
fn size_hints_are_not_trusted() {
    struct Hinted<I>(I, (usize, Option<usize>));
    impl<I: Iterator> Iterator for Hinted<I> {
        type Item = I::Item;
        fn next(&mut self) -> Option<I::Item> {
            self.0.next()
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            self.1
        }
    }

    let boxes = workers::<[u32; 1]>(2049, Mix::Shuffled);
    let vec = PolyVec::from_boxes(workers::<[u32; 1]>(2049, Mix::Shuffled));
    let exact = [0, 1, 40, 64, 65, 1024, 2049, 5000].map(|len| (len, Some(len)));
    for hint in [(0, None), (3000, None), (50, Some(2))].into_iter().chain(exact) {
        for &len in LENGTHS {
            let (list, expected) = (|| Hinted(0..len, hint), &states(&boxes)[..len]);
            assert_eq!(boxes.calls().state(list()).into_vec(), expected, "{hint:?}");
            assert_eq!(vec.calls().state(list()).into_vec(), expected, "{hint:?}");
            assert_eq!(vec.calls().state(list()).count(), len, "{hint:?}");
            let total: u64 = expected.iter().copied().map(u64::from).sum();
            assert_eq!(vec.calls().state(list()).map(u64::from).sum::<u64>(), total, "{hint:?}");
        }
    }
}

#[test]
fn a_list_ends_at_its_first_none() {
    let boxes = workers::<[u32; 1]>(1, Mix::OneType);
    for &len in LENGTHS {
        for hint_is_known in [false, true] {
            let mut asked = 0;
            let resuming = std::iter::from_fn(|| (asked += 1, (asked != len + 1).then_some(0)).1);
            let limit = if hint_is_known { len + 9 } else { usize::MAX };
            assert_eq!(boxes.calls().state(resuming.take(limit)).into_vec().len(), len);
        }
    }
}

#[test]
fn a_list_ends_at_its_first_none_also_where_stale_keys_are_left_out() {
    let mut map = PolySlotMap::new();
    let keys = workers::<[u32; 1]>(2, Mix::OneType).into_iter().map(|it| map.insert_box(it));
    let [live, stale] = Vec::from_iter(keys)[..] else { unreachable!() };
    map.remove(stale);
    // It promises two keys, ends after them, and would then go on.
    let mut later = [None, Some(live)].into_iter();
    struct Unfused<I, F>(I, F);
    impl<I: Iterator, F: FnMut() -> Option<I::Item>> Iterator for Unfused<I, F> {
        type Item = I::Item;
        fn next(&mut self) -> Option<I::Item> {
            self.0.next().or_else(&mut self.1)
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            self.0.size_hint()
        }
    }
    let list = Unfused([live, stale].into_iter(), || later.next().flatten());
    assert_eq!(map.live_calls().state(list).into_vec().len(), 1);
}

#[test]
fn a_bad_index_or_stale_key_panics_after_the_calls_before_it() {
    type P = Parcel<0>;
    macro_rules! check {
        ($ours:ident, $boxes:ident, $keys:expr, $bad:expr, $before:expr, $message:expr) => {
            let keys = Vec::from_iter($keys);
            let mut list = Vec::from_iter(with_repeats($before + 9).map(|at| keys[at % 50]));
            list.insert($before, $bad);
            let calls = Vec::from_iter(inputs::<_, P>(list));
            let message = panic_message(|| drop($ours.calls_mut().work(calls).into_vec()));
            assert!(message.contains($message), "{message}");
            for at in with_repeats($before + 9).take($before) {
                $boxes[at % 50].work(P::new(1));
            }
            assert_eq!($ours.batch().state().into_vec(), states(&$boxes), "{}", $before);
        };
    }
    for &before in LENGTHS {
        let make = || workers::<P>(50, Mix::Shuffled);
        let (mut slice, mut boxes) = (make(), make());
        check!(slice, boxes, 0..50, 50, before, "index 50, but there are only 50");
        let (mut vec, mut boxes) = (PolyVec::from_boxes(make()), make());
        check!(vec, boxes, 0..50, usize::MAX, before, "there are only 50");

        // The stale key's slot has a new element.
        let mut map = slot_map(Vec::new());
        let stale = map.insert_box(make().remove(0));
        map.remove(stale);
        make().into_iter().for_each(|boxed| _ = map.insert_box(boxed));
        let mut boxes = grouped(make());
        check!(map, boxes, map.keys(), stale, before, "key");
    }
    assert_eq!(live(), 0);
}

#[test]
fn live_calls_leave_out_stale_keys() {
    type P = Parcel<0>;
    for &len in LENGTHS {
        let make = || workers::<P>(len, Mix::Shuffled);
        let (mut map, mut boxes) = (slot_map(make()), grouped(make()));
        let keys = Vec::from_iter(map.keys());
        keys.iter().step_by(3).for_each(|&key| _ = map.remove(key));
        for list in index_lists(len) {
            let live = || list.iter().copied().filter(|at| at % 3 != 0);
            let listed = || list.iter().map(|&at| keys[at]);
            let expected = values(live().map(|at| boxes[at].work(P::new(1))));
            assert_eq!(values(map.live_calls_mut().work(inputs(listed()))), expected);
            let states = map.live_calls().state(listed());
            assert!(states.into_iter().eq(live().map(|at| boxes[at].state())));
        }
    }
    assert_eq!(live(), 0);
}

/// Compares slices and lists of up to more types than a byte can number. Sorting them has a version
/// for each instruction set.
pub fn compare_many_types() {
    #[interface(boxes)]
    trait Numbered {
        fn advance(&mut self) -> usize;
    }
    struct Type<const N: usize>(usize);
    impl<const N: usize> Numbered for Type<N> {
        fn advance(&mut self) -> usize {
            self.0 += N;
            self.0
        }
    }
    fn factory<const N: usize>(start: usize) -> Box<dyn Numbered> {
        Box::new(Type::<N>(start))
    }
    #[cfg(feature = "exhaustive")]
    let factories = seq_macro::seq!(N in 0..270 { [#(factory::<N>,)*] });
    #[cfg(not(feature = "exhaustive"))]
    let factories = seq_macro::seq!(N in 0..33 { [#(factory::<N>,)*] });
    let counts = [2, 9, 17, 33, 255, 256, 270].into_iter().filter(|&n| n <= factories.len());

    for (types, mix) in counts.flat_map(|n| Mix::ALL.map(|m| (n, m))) {
        // Each type comes once, and then they come in the mix.
        let kinds = Vec::from_iter((0..types).chain(mix.kinds(1900, types)));
        let make =
            || Vec::from_iter(kinds.iter().enumerate().map(|(at, &kind)| factories[kind](at)));
        let (mut boxes, mut slice, mut vec) = (make(), make(), PolyVec::from_boxes(make()));
        let expected = Vec::from_iter(boxes.iter_mut().map(|each| each.advance()));
        assert_eq!(slice.batch_mut().advance().into_vec(), expected, "{types} {mix:?}");
        assert_eq!(vec.batch_mut().advance().into_vec(), expected, "{types} {mix:?}");
        for list in index_lists(kinds.len()) {
            let expected = Vec::from_iter(list.iter().map(|&at| boxes[at].advance()));
            assert_eq!(slice.calls_mut().advance(list.clone()).into_vec(), expected);
            assert_eq!(vec.calls_mut().advance(list).into_vec(), expected);
        }
    }
}
