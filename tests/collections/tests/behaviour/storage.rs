//! What the collections ask of the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use collection_tests::Shape;
use vtabula::{Batch, PolyBag, PolyVec, interface};

use crate::traits::{Circle, Rect};
use crate::workers::{Mix, Payload, slot_map, workers};

thread_local! {
    static BYTES: Cell<usize> = const { Cell::new(0) };
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes everything on to `System`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.set(BYTES.get().wrapping_add(layout.size()));
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get().wrapping_sub(layout.size()));
        // SAFETY: the contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn shapes(pairs: usize) -> PolyVec<dyn Shape> {
    let mut shapes = PolyVec::new();
    for _ in 0..pairs {
        shapes.push(Circle { r: 1.0 });
        shapes.push(Rect { w: 1.0, h: 1.0 });
    }
    shapes.shrink_to_fit();
    shapes
}

fn bytes_held<T>(make: impl FnOnce() -> T) -> usize {
    let before = BYTES.get();
    let _held = make();
    BYTES.get().wrapping_sub(before)
}

#[test]
fn a_bag_holds_only_the_values_and_a_vec_twelve_bytes_more() {
    let pair = size_of::<Circle>() + size_of::<Rect>();
    let bag = |pairs| bytes_held(|| PolyBag::from(shapes(pairs)));
    assert_eq!(bag(301) - bag(1), 300 * pair);
    assert_eq!(bytes_held(|| shapes(301)) - bytes_held(|| shapes(1)), 300 * (pair + 2 * 12));
}

#[test]
fn reserved_pushes_and_batch_calls_allocate_nothing() {
    let (mut shapes, mut areas) = (shapes(10), Vec::with_capacity(120));
    shapes.reserve::<Circle>(100);
    assert!(shapes.as_bag().capacity::<Circle>() >= 110);

    let before = ALLOCATIONS.get();
    // Only so few results are put in order on the stack. More need a warm collection.
    shapes.batch().area().collect_into_vec(&mut areas);
    (0..100).for_each(|_| shapes.push(Circle { r: 1.0 }));
    shapes.batch_mut().grow(1.0);
    shapes.batch().area().unordered().collect_into_vec(&mut areas);
    assert_eq!(shapes.batch().area().unordered().sum::<f32>(), 1340.0);
    assert_eq!(ALLOCATIONS.get(), before);
}

/// Asserts that the second run of each call allocates nothing.
macro_rules! assert_warm {
    ($($call:expr;)*) => {$(
        let [_, when_warm] = [(); 2].map(|()| {
            let before = ALLOCATIONS.get();
            _ = std::hint::black_box($call);
            ALLOCATIONS.get() - before
        });
        assert_eq!(when_warm, 0, "{}", stringify!($call));
    )*};
}

#[test]
fn once_warm_no_sequential_call_allocates() {
    macro_rules! on_every_element {
        ($all:ident) => {
            let mut results = Vec::new();
            assert_warm! {
                $all.batch().state().collect_into_vec(&mut results);
                $all.batch().state().map(u64::from).sum::<u64>();
                $all.batch().state().filter(|state| state % 2 == 0).count();
                $all.batch().state().min_by(Ord::cmp);
                $all.batch().state().any(|_| false);
                $all.batch_mut().work(Large::new(1)).fold(0, |all, each| all ^ each.get());
                $all.batch_mut().work(Large::new(1));
            }
        };
    }
    macro_rules! by_key {
        ($all:ident, $keys:expr) => {
            let (keys, mut results) = (Vec::from_iter($keys), Vec::new());
            assert_warm! {
                $all.batch().state().with_keys().max_by(|a, b| a.1.cmp(&b.1));
                $all.calls().state(keys.iter().rev().copied()).collect_into_vec(&mut results);
                $all.calls_mut().work(keys.iter().map(|&key| (key, Large::new(1)))).count();
            }
        };
    }
    macro_rules! retaining {
        ($all:ident) => {
            assert_warm! {
                $all.retain_batch(|all| all.work(Large::new(1)).map(|it| it.get() % 16 != 0));
            }
        };
    }
    type Large = [u32; 32];

    for len in [20, 1000, 20_000] {
        let make = || workers::<Large>(len, Mix::Shuffled);
        let (mut boxes, mut map) = (make(), slot_map(make()));
        let (mut vec, mut bag) = (PolyVec::from_boxes(make()), PolyBag::from_boxes(make()));
        on_every_element!(boxes);
        on_every_element!(vec);
        on_every_element!(bag);
        on_every_element!(map);
        by_key!(boxes, 0..len);
        by_key!(vec, 0..len);
        by_key!(map, map.keys());
        retaining!(vec);
        retaining!(bag);
        retaining!(map);
    }
}

#[test]
fn unsafe_methods_are_batched() {
    #[interface]
    trait Reader {
        /// # Safety
        /// `bytes` is longer than the offset.
        unsafe fn read(&self, bytes: *const u8) -> u8;
    }
    impl Reader for usize {
        unsafe fn read(&self, bytes: *const u8) -> u8 {
            // SAFETY: the caller vouches for the length.
            unsafe { *bytes.add(*self) }
        }
    }

    let readers = PolyVec::<dyn Reader>::from_iter([2, 0]);
    // SAFETY: both offsets are below 3.
    assert_eq!(unsafe { readers.batch().read(b"abc".as_ptr()) }.into_vec(), b"ca");
}

/// Link-time optimization may give these one vtable, and one of them may have several.
#[test]
fn types_that_look_alike_get_runs_of_their_own() {
    struct Twin<const N: u8>(f32);
    impl<const N: u8> Shape for Twin<N> {
        fn area(&self) -> f32 {
            self.0
        }
        fn grow(&mut self, _: f32) {}
    }

    macro_rules! with_types {
        ($($n:literal)*) => {
            let mut twins = PolyBag::<dyn Shape>::new();
            for _ in 0..2 {
                $(twins.push(Twin::<$n>($n as f32));)*
            }
            $(assert_eq!(twins.run::<Twin<$n>>().len(), 2);)*
            // Forgetting the emptied types moves the other runs.
            twins.retain(|twin| twin.area() % 2.0 == 1.0);
            twins.shrink_to_fit();
            $(
                twins.push(Twin::<$n>($n as f32));
                let values: Vec<f32> = twins.run::<Twin<$n>>().iter().map(|twin| twin.0).collect();
                assert_eq!(values, vec![$n as f32; 1 + $n % 2 * 2]);
            )*
        };
    }
    with_types!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34);
}

#[test]
fn iterators_print_how_many_elements_are_left() {
    let mut shapes = shapes(2);
    let mut iter = shapes.iter();
    iter.next();
    assert_eq!(format!("{iter:?}"), "Iter { len: 3, .. }");
    assert_eq!(format!("{:?}", shapes.iter_mut()), "IterMut { len: 4, .. }");
    assert_eq!(
        format!("{:?}", vtabula::PolyBag::from(shapes).into_iter()),
        "IntoIter { len: 4, .. }"
    );
}
