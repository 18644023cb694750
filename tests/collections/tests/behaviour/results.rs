//! `Results` gives what an iterator over boxes would, searches stop in time, and dropping it calls.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use vtabula::batch::{Produce, Results};
use vtabula::{Batch, PolyBag, PolyVec, interface};

use crate::workers::{LENGTHS, Mix, grouped, slot_map, states, take_call_count, values, workers};

type P = [u32; 1];

/// `call` gives the results of `Worker::state`, which are `expected` and all differ.
fn compare_with_an_iterator<'a, C: Produce<Item = u32>>(
    call: impl Fn() -> Results<'a, C>,
    expected: &[u32],
) {
    let plain = || expected.iter().copied();
    let mut reused = vec![1, 2, 3];
    call().collect_into_vec(&mut reused);
    assert_eq!(reused, expected);
    assert_eq!(call().collect::<BTreeSet<_>>(), plain().collect());
    let as_float = |state| 1.0 / (state % 1000 + 1) as f32;
    assert_eq!(call().map(as_float).sum::<f32>(), plain().map(as_float).sum::<f32>());
    assert_eq!(call().filter(|n| n % 3 == 0).count(), plain().filter(|n| n % 3 == 0).count());
    let half = |state: u32| state.is_multiple_of(2).then_some(state / 2);
    assert_eq!(call().filter_map(half).into_vec(), Vec::from_iter(plain().filter_map(half)));
    assert_eq!((call().min(), call().max()), (plain().min(), plain().max()));
    let with_ties = |a: &u32, b: &u32| (a % 5).cmp(&(b % 5));
    assert_eq!(call().min_by(with_ties), plain().min_by(with_ties));
    assert_eq!(call().max_by(with_ties), plain().max_by(with_ties));

    for &stop in LENGTHS.iter().filter(|&&stop| stop <= expected.len()) {
        let wanted = expected.get(stop).copied();
        let in_a_loop = expected.len().min(stop + 1);
        let check_count = || {
            let made = take_call_count();
            assert!((in_a_loop..=2 * in_a_loop).contains(&made), "{made} calls for {in_a_loop}");
            assert!(made < in_a_loop + 1024, "{made} calls for {in_a_loop}");
        };
        take_call_count();
        assert_eq!(call().any(|state| Some(state) == wanted), wanted.is_some());
        check_count();
        assert_eq!(call().all(|state| Some(state) != wanted), wanted.is_none());
        check_count();
        assert_eq!(call().find(|&state| Some(state) == wanted), wanted);
        check_count();
        let is_wanted = |state| Some(state) == wanted;
        assert_eq!(call().position(is_wanted), plain().position(is_wanted));
        check_count();
        let mut seen = Vec::new();
        let outcome = call().try_for_each(|state| {
            seen.push(state);
            if Some(state) == wanted { Err(state) } else { Ok(()) }
        });
        assert_eq!((outcome.err(), &seen[..]), (wanted, &expected[..in_a_loop]));
        check_count();
    }
}

#[test]
fn every_method_gives_what_an_iterator_does() {
    for (len, mix) in
        [0, 1, 33, 65, 3300].into_iter().flat_map(|len| Mix::ALL.map(|mix| (len, mix)))
    {
        println!("{len} {mix:?}");
        let make = || workers::<P>(len, mix);
        let (boxes, vec, map) = (make(), PolyVec::from_boxes(make()), slot_map(make()));
        let (in_order, by_type) = (states(&boxes), states(&grouped(make())));
        compare_with_an_iterator(|| boxes.batch().state(), &in_order);
        compare_with_an_iterator(|| vec.batch().state(), &in_order);
        compare_with_an_iterator(|| vec.calls().state(0..len), &in_order);
        compare_with_an_iterator(|| vec.batch().state().unordered(), &by_type);
        compare_with_an_iterator(|| map.batch().state(), &by_type);
    }
}

#[test]
fn results_come_with_their_indices_in_either_order() {
    for &len in LENGTHS {
        let make = || workers::<P>(len, Mix::Shuffled);
        let (mut boxes, mut vec) = (make(), PolyVec::from_boxes(make()));
        if len > 0 {
            boxes.swap(0, len / 2);
            vec.swap(0, len / 2);
        }
        let expected = Vec::from_iter(states(&boxes).into_iter().enumerate());
        assert_eq!(boxes.batch().state().with_keys().into_vec(), expected);
        assert_eq!(vec.batch().state().with_keys().into_vec(), expected);
        let mut unordered = vec.batch().state().with_keys().unordered().into_vec();
        assert_eq!(vec.batch().state().unordered().with_keys().into_vec(), unordered);
        unordered.sort();
        assert_eq!(unordered, expected);
        let is_last = |pair| Some(pair).filter(|pair| Some(pair) == expected.last());
        assert_eq!(vec.batch().state().with_keys().find_map(is_last), expected.last().copied());
        let found = vec.batch().state().unordered().with_keys().find_map(is_last);
        assert_eq!(found, expected.last().copied());
    }
}

#[test]
fn a_search_changes_exactly_what_a_loop_does() {
    macro_rules! compare {
        ($ours:expr, $boxes:expr, $stop:ident, |$all:ident| $call:expr) => {
            let (mut $all, mut boxes) = ($ours, $boxes);
            let expected = values(boxes.iter_mut().take($stop + 1).map(|each| each.work([1])));
            let mut seen = Vec::new();
            $call.any(|[result]| (seen.push(result), seen.len() > $stop).1);
            assert_eq!((seen, $all.batch().state().into_vec()), (expected, states(&boxes)));
        };
    }
    let make = || workers::<P>(1500, Mix::Shuffled);
    for &stop in LENGTHS {
        compare!(make(), make(), stop, |all| all.batch_mut().work([1]));
        compare!(make(), make(), stop, |all| all.calls_mut().work((0..1500).map(|at| (at, [1]))));
        compare!(PolyVec::from_boxes(make()), make(), stop, |all| all.batch_mut().work([1]));
        compare!(PolyBag::from_boxes(make()), grouped(make()), stop, |all| all
            .batch_mut()
            .work([1]));
        compare!(slot_map(make()), grouped(make()), stop, |all| all.batch_mut().work([1]));
    }
}

#[interface(boxes)]
trait Sink {
    fn flush(&self, count: &Cell<usize>) -> Result<(), String> {
        count.set(count.get() + 1);
        Err("full".into())
    }
    fn flush_mut(&mut self, count: &Cell<usize>) -> Result<(), String> {
        self.flush(count)
    }
    fn take_ticket(&self, next: &mut usize) -> usize {
        *next += 1;
        *next
    }
}
impl Sink for u8 {}
impl Sink for u16 {}

fn sinks() -> Vec<Box<dyn Sink>> {
    (0..200).map(|at| if at % 3 == 0 { Box::new(0u8) as _ } else { Box::new(0u16) as _ }).collect()
}

#[test]
fn a_search_with_an_exclusive_argument_does_not_run_ahead() {
    let mut next = 0;
    assert!(sinks().batch().take_ticket(&mut next).any(|ticket| ticket == 100));
    assert!(
        PolyVec::from_boxes(sinks()).batch().take_ticket(&mut next).any(|ticket| ticket == 170)
    );
    assert_eq!(next, 170);
}

#[test]
fn dropping_results_makes_the_calls() {
    let (mut boxes, mut vec, count) = (sinks(), PolyVec::from_boxes(sinks()), Cell::new(0));
    let _ = boxes.batch().flush(&count);
    let _ = boxes.batch_mut().flush_mut(&count);
    let _ = vec.batch().flush(&count);
    let _ = vec.batch_mut().flush_mut(&count).unordered();
    let _ = vec.batch().flush(&count).with_keys().filter(|_| false).map(drop);
    let _ = vec.calls().flush([(3, &count), (3, &count)]);
    assert_eq!(count.take(), 5 * 200 + 2);

    let pending = vec.batch().flush(&count);
    assert_eq!(count.get(), 0);
    drop(pending);
    assert_eq!(count.get(), 200);
}

#[test]
fn a_panic_drops_results_without_calls_but_a_destructor_may_make_its_own() {
    struct OnDrop<F: FnMut()>(F);
    impl<F: FnMut()> Drop for OnDrop<F> {
        fn drop(&mut self) {
            self.0();
        }
    }

    let (sinks, abandoned, in_destructor) = (sinks(), Cell::new(0), Cell::new(0));
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let _guard = OnDrop(|| {
            let _ = sinks.batch().flush(&in_destructor);
            let _ = sinks.calls().flush([(0, &in_destructor)]).map(drop);
        });
        let _every = sinks.batch().flush(&abandoned);
        let _listed = sinks.calls().flush([(0, &abandoned)]).map(drop);
        resume_unwind(Box::new("stop"));
    }));
    assert!(outcome.is_err());
    assert_eq!((abandoned.get(), in_destructor.get()), (0, 201));
}

#[test]
fn a_batch_call_may_run_inside_another_on_the_same_container() {
    let (boxes, vec) =
        (workers::<P>(100, Mix::Shuffled), PolyVec::from_boxes(workers::<P>(100, Mix::Shuffled)));
    let hash = |all: u32, state: u32| all.rotate_left(3) ^ state;
    let expected = states(&boxes)
        .into_iter()
        .fold(0, |all, state| states(&boxes).into_iter().fold(hash(all, state), hash));
    let nested = |all, state| vec.batch().state().fold(hash(all, state), hash);
    assert_eq!(vec.batch().state().fold(0, nested), expected);
}
