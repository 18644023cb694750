//! Times batch calls on boxes in place, lists of calls, keys and small containers, each beside the
//! plain loop over boxes, and prints Markdown tables.
//!
//! Arguments pick rows: one is run if its table's and its own name contain them all.

#[path = "../cases.rs"]
mod cases;
mod shapes;

use std::cell::RefCell;
use std::hint::black_box;

use bench_harness::{Race, Times};
use slotmap::{DefaultKey, SlotMap};
use vtabula::{Batch, PolyBag, PolySlotMap, PolyVec};

use cases::Order::{Shuffled, Skewed, Sorted};
use cases::{Case, Order};
use shapes::{NewBox, Shape, boxes, put};

type Boxes = Vec<Box<dyn Shape>>;

const fn case(len: usize, types: u8, order: Order) -> Case {
    Case { len, types, order }
}

const CASES: [Case; 19] = [
    case(2, 2, Shuffled),
    case(3, 1, Sorted),
    case(4, 4, Shuffled),
    case(8, 2, Shuffled),
    case(8, 8, Shuffled),
    case(16, 8, Shuffled),
    case(32, 1, Sorted),
    case(32, 8, Shuffled),
    case(64, 8, Shuffled),
    case(100, 8, Shuffled),
    case(300, 8, Shuffled),
    case(1000, 8, Shuffled),
    case(10_000, 8, Shuffled),
    case(100_000, 8, Shuffled),
    case(3_000_000, 8, Shuffled),
    case(100_000, 32, Shuffled),
    case(100_000, 8, Skewed),
    case(100_000, 8, Sorted),
    case(100_000, 1, Sorted),
];

fn slot_map(case: Case) -> (PolySlotMap<dyn Shape>, Vec<DefaultKey>) {
    let mut map = PolySlotMap::new();
    let keys = case.elements().into_iter().map(|element| put(element, &mut map)).collect();
    (map, keys)
}

/// Enters `$work` for a container, which it borrows as `$all`.
macro_rules! enter {
    ($race:ident, $name:literal, $container:expr, |$all:ident, $out:ident| $work:expr) => {
        let (mut container, mut out) = ($container, Vec::<f32>::new());
        $race.enter($name, move || {
            let ($all, $out) = (black_box(&mut container), black_box(&mut out));
            $work;
        });
    };
}

/// Races `$plain` on boxes against `$batched` on each container.
macro_rules! on_every_element {
    ($case:ident, |$all:ident, $out:ident| $plain:expr, $batched:expr) => {{
        let mut race = Race::default();
        enter!(race, "Box", boxes($case), |$all, $out| $plain);
        enter!(race, "in place", boxes($case), |$all, $out| $batched);
        enter!(race, "PolyBag", PolyBag::from_boxes(boxes($case)), |$all, $out| $batched);
        enter!(race, "PolyVec", PolyVec::from_boxes(boxes($case)), |$all, $out| $batched);
        enter!(race, "PolySlotMap", slot_map($case).0, |$all, $out| $batched);
        race.run($case.rounds())
    }};
}

fn update(case: Case) -> Times {
    on_every_element!(
        case,
        |all, _out| {
            let by = black_box(0.5);
            all.iter_mut().for_each(|shape| shape.grow(by))
        },
        all.batch_mut().grow(black_box(0.5))
    )
}

fn collect(case: Case) -> Times {
    let expected: Vec<f32> = boxes(case).iter().map(|shape| shape.area()).collect();
    assert_eq!(boxes(case).batch().area().into_vec(), expected);
    on_every_element!(
        case,
        |all, out| {
            out.clear();
            out.extend(all.iter().map(|shape| shape.area()))
        },
        all.batch().area().collect_into_vec(out)
    )
}

fn sum(case: Case) -> Times {
    on_every_element!(
        case,
        |all, _out| black_box(all.iter().map(|shape| shape.area()).sum::<f32>()),
        black_box(all.batch().area().sum::<f32>())
    )
}

/// Nothing is found, so every element is called.
fn search(case: Case) -> Times {
    on_every_element!(
        case,
        |all, _out| black_box(all.iter().any(|shape| shape.area() < 0.0)),
        black_box(all.batch().area().any(|area| area < 0.0))
    )
}

fn parallel(case: Case) -> Times {
    let mut race = Race::default();
    enter!(race, "batch", boxes(case), |all, _out| all.batch_mut().grow(black_box(0.5)));
    enter!(race, "par_batch", boxes(case), |all, _out| all.par_batch_mut().grow(black_box(0.5)));
    race.run(case.rounds())
}

/// Calls on the elements at `indices`, each with an argument of its own.
fn calls(case: Case, indices: &[usize]) -> Times {
    let list: &Vec<(usize, f32)> = &indices.iter().map(|&index| (index, index as f32)).collect();
    let plain = |all: &Boxes, out: &mut Vec<f32>| {
        out.clear();
        out.extend(list.iter().map(|&(index, from)| all[index].distance(from)));
    };
    let (map, keys) = slot_map(case);
    let by_key: Vec<_> = list.iter().map(|&(index, from)| (keys[index], from)).collect();
    let mut expected = Vec::new();
    plain(&boxes(case), &mut expected);
    assert_eq!(boxes(case).calls().distance(list.iter().copied()).into_vec(), expected);
    assert_eq!(map.calls().distance(by_key.iter().copied()).into_vec(), expected);

    let mut race = Race::default();
    enter!(race, "Box", boxes(case), |all, out| plain(all, out));
    enter!(race, "in place", boxes(case), |all, out| {
        all.calls().distance(list.iter().copied()).collect_into_vec(out)
    });
    enter!(race, "PolyVec", PolyVec::from_boxes(boxes(case)), |all, out| {
        all.calls().distance(list.iter().copied()).collect_into_vec(out)
    });
    enter!(race, "PolySlotMap", map, |all, out| {
        all.calls().distance(by_key.iter().copied()).collect_into_vec(out)
    });
    race.run(case.rounds())
}

/// A `PolySlotMap` beside a slotmap of boxes, by operation.
fn keys(case: Case) -> [(&'static str, Times); 3] {
    let elements = case.elements();
    let (ours, mut keys) = slot_map(case);
    let mut theirs = SlotMap::new();
    assert!(boxes(case).into_iter().map(|shape| theirs.insert(shape)).eq(keys.iter().copied()));
    fastrand::Rng::with_seed(1).shuffle(&mut keys);
    let (ours, theirs) = (RefCell::new(ours), RefCell::new(theirs));

    let batch = Race::default()
        .enter("slotmap", || {
            let by = black_box(0.5);
            theirs.borrow_mut().values_mut().for_each(|shape| shape.grow(by));
        })
        .enter("PolySlotMap", || ours.borrow_mut().batch_mut().grow(black_box(0.5)))
        .run(case.rounds());
    let get = Race::default()
        .enter("slotmap", || {
            let map = theirs.borrow();
            black_box(keys.iter().map(|&key| map[key].area()).sum::<f32>());
        })
        .enter("PolySlotMap", || {
            let map = ours.borrow();
            black_box(keys.iter().map(|&key| map[key].area()).sum::<f32>());
        })
        .run(case.rounds());
    // Each element is replaced, in a shuffled order, by one of the next type.
    let (mut their_keys, mut our_keys) = (keys.clone(), keys);
    let churn = Race::default()
        .enter("slotmap", || {
            let mut map = theirs.borrow_mut();
            for (key, &element) in their_keys.iter_mut().zip(&elements) {
                map.remove(*key);
                *key = map.insert(put(element, NewBox));
            }
            their_keys.rotate_left(1);
        })
        .enter("PolySlotMap", || {
            let mut map = ours.borrow_mut();
            for (key, &element) in our_keys.iter_mut().zip(&elements) {
                map.remove(*key);
                *key = put(element, &mut *map);
            }
            our_keys.rotate_left(1);
        })
        .run(case.rounds());
    [("update", batch), ("get", get), ("insert and remove", churn)]
}

/// Prints rows as they come, and a heading when the table changes.
struct Report {
    filters: Vec<String>,
    table: &'static str,
}

impl Report {
    fn wants(&self, table: &str, row: &str) -> bool {
        self.filters.iter().all(|word| format!("{table} {row}").contains(word))
    }

    /// Prints the first contender's nanoseconds per call, and how many times as fast the others are.
    fn print(&mut self, table: &'static str, row: &str, calls: usize, Times(times): &Times) {
        if std::mem::replace(&mut self.table, table) != table {
            let names: Vec<&str> = times.iter().map(|(name, _)| name.as_str()).collect();
            println!("\n| {table} | {}, ns | {} |", names[0], names[1..].join(" | "));
            println!("|---|{}", "--:|".repeat(names.len()));
        }
        let plain = times[0].1;
        let ratios: Vec<_> =
            times[1..].iter().map(|(_, ours)| format!("{:.2}", plain / ours)).collect();
        println!("| {row} | {:.2} | {} |", plain * 1e9 / calls as f64, ratios.join(" | "));
    }
}

fn main() {
    let filters = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let mut report = Report { filters, table: "" };
    type Operation = fn(Case) -> Times;
    let operations: [(&str, Operation); 5] = [
        ("update", update),
        ("collect", collect),
        ("sum", sum),
        ("search", search),
        ("parallel", parallel),
    ];
    for (table, operation) in operations {
        for case in CASES {
            if report.wants(table, &case.to_string()) {
                report.print(table, &case.to_string(), case.len, &operation(case));
            }
        }
    }

    let lists =
        [(2, 200), (16, 200), (32, 200), (100_000, 200), (100_000, 100_000), (100_000, 3_000_000)];
    for (count, len) in lists {
        let row = format!("{count} over {len}");
        if report.wants("calls", &row) {
            let mut random = fastrand::Rng::with_seed(3);
            let indices: Vec<usize> = (0..count).map(|_| random.usize(..len)).collect();
            report.print("calls", &row, count, &calls(case(len, 8, Shuffled), &indices));
        }
    }
    if report.wants("calls", "all 100000 in order") {
        let times = calls(case(100_000, 8, Shuffled), &Vec::from_iter(0..100_000));
        report.print("calls", "all 100000 in order", 100_000, &times);
    }

    for len in [32, 1000, 100_000, 1_000_000] {
        if report.wants("keys", &len.to_string()) {
            for (name, times) in keys(case(len, 8, Shuffled)) {
                report.print("keys", &format!("{name}, {len}"), len, &times);
            }
        }
    }
}
