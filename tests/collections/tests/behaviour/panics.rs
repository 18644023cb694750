//! A panic at every possible point of every operation leaves the collection valid, and nothing
//! leaked or dropped twice.

use std::panic::{AssertUnwindSafe, catch_unwind};

use vtabula::{PolyBag, PolySlotMap, PolyVec, for_each};

use crate::elements::{
    Counted, Item, KINDS, Owning, boxed, burn, live, set_fuse, with_each_panic, with_type,
};

fn sample() -> PolyVec<dyn Item> {
    let mut items = PolyVec::new();
    for value in 0..if cfg!(miri) { 9 } else { 40 } {
        with_type!(value as usize * 3 % KINDS, T => items.push(T::from(value)));
    }
    items
}

/// Runs each operation with a panic in its first call into an element or closure, then in its
/// second, and so on until it finishes.
macro_rules! panic_everywhere {
    ($collection:ty, |$items:ident| $($operation:expr;)*) => {$(
        for calls in 0.. {
            #[allow(unused_mut)]
            let mut $items = <$collection>::from(sample());
            set_fuse(Some(calls));
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                let _ = $operation;
            }));
            let finished = set_fuse(None);
            let place = format!("`{}`, call {calls}", stringify!($operation));
            assert_eq!(outcome.is_ok(), finished, "{place}");

            assert_eq!(live(), $items.len() as isize, "{place}");
            let one_by_one: Vec<u32> = $items.iter().map(|item| item.value()).collect();
            assert_eq!($items.batch().value().into_vec(), one_by_one, "{place}");
            assert!($items.into_iter().map(|item| item.value()).eq(one_by_one), "{place}");
            assert_eq!(live(), 0, "{place}");
            if finished {
                assert!(calls > 0, "{place} cannot panic");
                break;
            }
        }
    )*};
}

macro_rules! common_operations {
    ($collection:ty) => {
        panic_everywhere!($collection, |items|
            items.batch_mut().add(1);
            items.batch_mut().replace(Counted::new());
            items.batch().describe(Counted::new()).into_vec();
            items.batch().describe(Counted::new()).unordered().into_vec();
            items.batch().describe(Counted::new()).fold(Counted::new(), |sum, each| (drop(each), sum).1);
            items.batch().describe(Counted::new()).unordered().fold(Counted::new(), |sum, each| (drop(each), sum).1);
            items.batch().describe(Counted::new()).run();
            for_each!(&mut items, [Owning], |item| item.add(1));
            items.retain(|item| (burn(), item.value() % 3 == 0).1);
            items.extend((0..9).map(|value| (burn(), Owning::from(value)).1));
            items.retain_marked(&Vec::from_iter((0..items.len()).map(|at| at % 3 == 0)));
            items.retain_batch(|all| all.add_and_test(3));
            items.move_if(&mut PolyVec::new(), |item| (burn(), item.value() % 3 == 0).1);
            items.move_if(&mut PolySlotMap::new(), |item| (burn(), item.value() % 3 == 0).1);
            <$collection>::from_boxes((0..KINDS).map(|kind| (burn(), boxed(kind, 1)).1));
            items.clear();
            items.clone();
            std::mem::take(&mut items);
            std::mem::take(&mut items).into_iter().nth(3);
        );
    };
}

#[test]
fn in_a_poly_bag() {
    common_operations!(PolyBag<dyn Item>);
}

#[test]
fn in_a_poly_vec() {
    common_operations!(PolyVec<dyn Item>);
    panic_everywhere!(PolyVec<dyn Item>, |items|
        items.truncate(3);
        items.remove(2);
        items.replace(2, Owning::from(1));
        items.replace_box(2, boxed(4, 1));
        items.drain(2..8).nth(2);
        items.split_off(3);
        items.move_to(2, &mut PolyBag::new());
        items.swap_remove(2);
        items.sort_by_key(|item| (burn(), item.kind()).1);
    );
}

#[test]
fn truncate_and_clear_finish_despite_a_panicking_drop_as_a_vec_does() {
    let mut items = sample();
    set_fuse(Some(1));
    assert!(catch_unwind(AssertUnwindSafe(|| items.truncate(5))).is_err());
    assert_eq!((items.len(), live()), (5, 5));
    set_fuse(Some(1));
    assert!(catch_unwind(AssertUnwindSafe(|| items.clear())).is_err());
    assert_eq!((items.len(), live()), (0, 0));
}

#[test]
fn bad_indices_and_sizes_panic_and_change_nothing() {
    let mut items = sample();
    let (len, before) = (items.len(), format!("{items:?}"));
    type Items = PolyVec<dyn Item>;
    let attempts: [&dyn Fn(&mut Items); 13] = [
        &|items| items.retain_marked(&[false]),
        &|items| items[len].touch(),
        &|items| drop(items.remove(len)),
        &|items| drop(items.swap_remove(len)),
        &|items| items.swap(0, len),
        &|items| items.insert_box(len + 1, boxed(6, 1)),
        &|items| drop(items.replace(len, Owning::from(1))),
        &|items| drop(items.replace_box(len, boxed(6, 1))),
        &|items| drop(items.drain(1..=len)),
        &|items| drop(items.split_off(len + 1)),
        &|items| items.move_to(len, &mut PolyBag::new()),
        &|items| items.insert(len + 1, Owning::from(1)),
        &|items| items.reserve::<Owning>(usize::MAX),
    ];
    for attempt in attempts {
        assert!(catch_unwind(AssertUnwindSafe(|| attempt(&mut items))).is_err());
        assert_eq!(format!("{items:?}"), before);
    }
    let mut bag = PolyBag::from(items);
    assert!(catch_unwind(AssertUnwindSafe(|| bag.reserve::<Owning>(usize::MAX / 4))).is_err());
    assert_eq!(live(), len as isize);
}

#[test]
fn in_a_poly_slot_map() {
    type Map = PolySlotMap<dyn Item>;
    let make = || {
        let mut map = Map::new();
        sample().move_if(&mut map, |_| true);
        map
    };
    let operations: [&dyn Fn(&mut Map); 9] = [
        &|map| drop(map.remove(map.keys().nth(2).unwrap())),
        &|map| map.retain(|_, item| item.add_and_test(3)),
        &|map| map.retain_batch(|all| all.add_and_test(3)),
        &|map| map.retain_marked(&Vec::from_iter((0..map.len()).map(|at| at % 3 == 0))),
        &|map| map.move_if(&mut PolyBag::new(), |item| (burn(), item.value() % 3 == 0).1),
        &|map| map.batch().describe(Counted::new()).with_keys().for_each(drop),
        &|map| map.clear(),
        &|map| drop(map.clone()),
        &|map| drop(std::mem::take(map)),
    ];
    let old_keys = Vec::from_iter(make().keys());
    for operation in operations {
        with_each_panic(1, &make, operation, &|map| {
            assert_eq!(live(), map.len() as isize);
            assert_eq!(old_keys.iter().filter(|&&key| map.contains_key(key)).count(), map.len());
            assert!(map.iter().all(|(key, item)| std::ptr::addr_eq(&map[key], item)));
            assert!(map.batch().value().into_iter().eq(map.values().map(|item| item.value())));
        });
    }
}
