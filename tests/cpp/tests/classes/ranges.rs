use cpp_tests::events;
use cpp_tests::everyday::{Countdown, Entry, Links, Pairs, Table};
use vtabula::cpp::Own;

use crate::conventions::assert_anchors_are_gone;

#[test]
fn a_range_gives_references_or_copies() {
    let table = Own::new(Table::new(3));
    let expected = [Entry(1, 0.5), Entry(2, 1.5), Entry(3, 2.5)];
    assert!(table.iter().eq(&expected) && table.copies().eq(expected));
    let mut products = Vec::new();
    for first in &*table {
        for second in &*table {
            products.push(first.0 * second.0);
        }
    }
    assert_eq!(products, [1, 2, 3, 2, 4, 6, 3, 6, 9]);
}

#[test]
fn an_iterator_stays_at_its_end() {
    for length in [0, 1] {
        let table = Own::new(Table::new(length));
        let mut entries = table.iter();
        assert_eq!(entries.by_ref().count(), length as usize);
        assert_eq!([entries.next(), entries.next()], [None, None]);
    }
}

#[test]
fn an_iterator_that_points_into_itself_may_be_moved() {
    let mut counter = Countdown(3).iter();
    assert_eq!(counter.next().unwrap().get(), 3);
    let moved = Box::new(counter);
    assert_eq!(Vec::from_iter(moved.map(|anchor| anchor.get())), [2, 1]);
    assert_anchors_are_gone();
}

#[test]
fn a_loop_that_breaks_takes_no_further_step() {
    assert!(Countdown(5).iter().any(|anchor| anchor.get() == 4));
    assert_eq!(events().iter().filter(|event| *event == "step").count(), 1);
}

#[test]
fn a_map_gives_keys_and_values() {
    let pairs = Pairs([Entry(1, 0.5), Entry(2, 1.5)]);
    assert_eq!(Vec::from_iter(&pairs), [(&1, &0.5), (&2, &1.5)]);
}

#[test]
fn an_array_gives_its_elements_their_places_or_conversions() {
    let links = Links([std::ptr::null(), &7]);
    assert!(links.iter().eq(links.0) && links.are_set().eq([false, true]));
    assert!(links.places().map(std::ptr::from_ref).eq(links.0.iter().map(std::ptr::from_ref)));
}
