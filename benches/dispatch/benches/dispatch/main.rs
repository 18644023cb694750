//! Times the collections beside their peers, and prints Markdown tables.
//!
//! Arguments pick rows: one is run if its operation and case contain them all.

// enum_dispatch must meet the trait before the enums.
mod shapes;

#[path = "../cases.rs"]
mod cases;
mod contenders;
mod edits;
mod sets;

use std::hint::black_box;

use bench_harness::{Race, Times};
use vtabula::batch::InstructionSet;

use cases::Order::{Shuffled, Skewed, Sorted};
use cases::{Case, tidy_heap};
use contenders::{Boost, Contender};
use sets::Field;

const CASES: [Case; 11] = [
    Case { len: 16, types: 8, order: Shuffled },
    Case { len: 1000, types: 8, order: Shuffled },
    Case { len: 100_000, types: 8, order: Shuffled },
    Case { len: 4_000_000, types: 8, order: Shuffled },
    Case { len: 100_000, types: 8, order: Sorted },
    Case { len: 4_000_000, types: 8, order: Sorted },
    Case { len: 100_000, types: 8, order: Skewed },
    Case { len: 100_000, types: 1, order: Sorted },
    Case { len: 1000, types: 200, order: Shuffled },
    Case { len: 100_000, types: 200, order: Shuffled },
    Case { len: 4_000_000, types: 200, order: Shuffled },
];

type Operation = fn(&mut dyn Contender, &mut Vec<f32>);

const OPERATIONS: [(&str, Operation); 3] = [
    ("update", |shapes, _| shapes.grow(black_box(0.5))),
    ("collect", |shapes, out| shapes.areas(out)),
    ("heavy", |shapes, out| shapes.energies(out)),
];

/// Checks that all contenders hold the same shapes and compute the same from them.
fn check_agreement(field: &mut Field) {
    let mut totals = field.iter_mut().map(|(name, shapes)| {
        let mut areas = Vec::new();
        shapes.grow(0.5);
        shapes.areas(&mut areas);
        (*name, areas.iter().copied().map(f64::from).sum::<f64>())
    });
    let (_, expected) = totals.next().expect("there are contenders");
    for (name, total) in totals {
        // g++ fuses multiplications and additions.
        assert!((total / expected - 1.0).abs() < 1e-5, "{name} gives {total}, not {expected}");
    }
}

fn race(field: &mut Field, operation: Operation, rounds: usize) -> Times {
    let mut race = Race::default();
    for (name, shapes) in field {
        let mut out = Vec::new();
        race.enter(*name, move || operation(black_box(&mut **shapes), black_box(&mut out)));
    }
    race.run(rounds)
}

fn print_table(operation: &str, rows: &[(&str, Case, Times)]) {
    let rows: Vec<_> = rows.iter().filter(|row| row.0 == operation).collect();
    let Some((_, _, Times(columns))) = rows.first() else { return };
    let names: Vec<&str> = columns.iter().map(|(name, _)| name.as_str()).collect();
    println!("\n| {operation} | {} |", names.join(" | "));
    println!("|---|{}", "--:|".repeat(names.len()));
    for (_, case, Times(times)) in rows {
        let nanoseconds = |(_, seconds): &(String, f64)| seconds * 1e9 / case.len as f64;
        let mut cells: Vec<_> =
            times.iter().map(|time| format!("{:.2}", nanoseconds(time))).collect();
        cells.resize(names.len(), String::new());
        println!("| {case} | {} |", cells.join(" | "));
    }
}

fn main() {
    let filters: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let mut rows = Vec::new();
    for case in CASES {
        let is_wanted =
            |name: &str| filters.iter().all(|word| format!("{name} {case}").contains(word));
        let (set, elements) = (sets::of(case.types), case.elements());
        let mut field = None;
        for (name, operation) in OPERATIONS {
            // The heavy method takes the same time per element at every size.
            if is_wanted(name) && (name != "heavy" || case.len == 100_000) {
                let field = field.get_or_insert_with(|| {
                    tidy_heap();
                    let mut field = (set.contenders)(&elements);
                    if case.types <= Boost::TYPES {
                        field.push(("Boost", Box::new(Boost::new(&elements, false))));
                        field.push(("Boost named", Box::new(Boost::new(&elements, true))));
                    }
                    check_agreement(&mut field);
                    field
                });
                rows.push((name, case, race(field, operation, case.rounds())));
            }
        }
        drop(field);
        if is_wanted("push") {
            tidy_heap();
            let mut race = Race::default();
            (set.enter_pushes)(&mut race, &elements);
            rows.push(("push", case, race.run(case.rounds())));
        }
        if is_wanted("edit") && matches!(case, Case { len: 100_000, types: 8, order: Shuffled }) {
            tidy_heap();
            rows.extend(edits::times(&set, &elements, 9).map(|(name, times)| (name, case, times)));
        }
    }
    println!("Nanoseconds per element. Batch loops use {}.", InstructionSet::current());
    let mut printed = Vec::new();
    for operation in
        OPERATIONS.map(|(name, _)| name).into_iter().chain(rows.iter().map(|row| row.0))
    {
        if !printed.contains(&operation) {
            printed.push(operation);
            print_table(operation, &rows);
        }
    }
}
