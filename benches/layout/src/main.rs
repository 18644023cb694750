//! Prints the tables of docs/benchmarks/layout.md. Arguments choose among them.

use std::hint::black_box;
use std::time::Instant;

use abi_tests::generate::{Options, generate};
use abi_tests::oracle::clang::Unit;
use abi_tests::shapes::{chain, concatenate, diamonds, fan};
use bench_harness::Race;
use vtabula_abi::{Base, Class, Layout, Target, lay_out, lay_out_each};

const TARGETS: [Target; 2] = [Target::X86_64_LINUX, Target::X86_64_MSVC];

fn main() {
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    for (name, table) in
        [("clang", against_clang as fn()), ("growth", growth), ("refusal", refusal)]
    {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            table();
            println!();
        }
    }
}

/// Random hierarchies with that many classes in all.
fn random(mut classes: usize, targets: &[Target]) -> Vec<Vec<Class>> {
    let options = Options::everything(targets);
    let hierarchies = (1_000_000..).map_while(|seed| {
        let mut hierarchy = generate(seed, &options).classes;
        hierarchy.truncate(classes);
        classes -= hierarchy.len();
        (!hierarchy.is_empty()).then_some(hierarchy)
    });
    hierarchies.collect()
}

fn engine(classes: &[Class], target: Target) -> impl FnMut() {
    move || drop(black_box(lay_out(black_box(classes), target)))
}

/// Times one run of clang, which lasts long enough to need no repeats.
fn milliseconds(dump: impl FnOnce() -> Result<String, String>) -> f64 {
    let start = Instant::now();
    assert!(!dump().unwrap().is_empty());
    start.elapsed().as_secs_f64() * 1e3
}

fn against_clang() {
    println!(
        "| Target | Engine | Clang, records | Clang, vtables | Share of records | Share of both |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for target in TARGETS {
        let hierarchies = random(10_000, &[target]);
        let unit =
            |hierarchies: &[Vec<Class>]| Unit::new(hierarchies.iter().map(Vec::as_slice), target);
        let whole = unit(&hierarchies);
        // In one large file, clang's dump of Itanium vtables takes ten times as long.
        let parts: Vec<Unit> = hierarchies.chunks(50).map(unit).collect();
        let classes = concatenate(hierarchies);
        assert!(lay_out(&classes, target).is_ok());
        let ours =
            Race::default().enter("engine", engine(&classes, target)).run(9).seconds("engine")
                * 1e3;
        let records = milliseconds(|| whole.records());
        let tables = parts
            .iter()
            .map(|part| milliseconds(|| part.run(&["-fdump-vtable-layouts", "-emit-llvm-only"])))
            .sum::<f64>();
        let [of_records, of_both] = [records, records + tables].map(|clang| clang / ours);
        println!(
            "| {target} | {ours:.0} ms | {records:.0} ms | {tables:.0} ms | 1/{of_records:.0} | 1/{of_both:.0} |"
        );
    }
}

/// How many offsets and table entries a layout holds.
fn output_size(layout: &Layout) -> usize {
    let construction = layout.construction_vtables.iter().flat_map(|group| &group.vtables);
    let vtables = layout.vtables.iter().chain(construction).map(|t| t.header.len() + t.slots.len());
    let vbtables = layout.vbtables.iter().map(|table| table.entries.len());
    let offsets = layout.subobjects.len() + layout.field_bit_offsets.len();
    offsets + layout.vtt.len() + vtables.chain(vbtables).sum::<usize>()
}

fn growth() {
    println!("| Hierarchy | Itanium entries | ns each | MSVC entries | ns each |");
    println!("|---|--:|--:|--:|--:|");
    type Shape = (&'static str, [usize; 2], fn(usize) -> Vec<Class>);
    let shapes: [Shape; 6] = [
        ("random classes", [5_000, 50_000], |count| concatenate(random(count, &TARGETS))),
        ("classes in a chain", [25, 250], chain),
        ("bases of one class", [1_000, 10_000], |width| fan(width, Base::new)),
        ("virtual bases of one class", [1_000, 10_000], |width| fan(width, Base::new_virtual)),
        ("stacked diamonds", [8, 12], |count| diamonds(count, Base::new)),
        ("stacked virtual diamonds", [12, 24], |count| diamonds(count, Base::new_virtual)),
    ];
    for (name, sizes, shape) in shapes {
        for size in sizes {
            let classes = shape(size);
            let mut race = Race::default();
            for target in TARGETS {
                race.enter(target.triple(), engine(&classes, target));
            }
            let times = race.run(3);
            let cells = TARGETS.map(|target| {
                let entries: usize =
                    lay_out(&classes, target).unwrap().iter().map(output_size).sum();
                format!("{entries} | {:.0}", times.seconds(target.triple()) * 1e9 / entries as f64)
            });
            println!("| {size} {name} | {} |", cells.join(" | "));
        }
    }
}

fn refusal() {
    println!("| Hierarchy | `lay_out` | `lay_out_each` | Classes within the limits |");
    println!("|---|--:|--:|--:|");
    let target = Target::X86_64_LINUX;
    for (name, classes) in [
        ("100 stacked diamonds", diamonds(100, Base::new)),
        ("100 stacked virtual diamonds", diamonds(100, Base::new_virtual)),
        ("a chain of 10,000 classes", chain(10_000)),
    ] {
        assert!(lay_out(&classes, target).is_err());
        let within = lay_out_each(&classes, target).iter().flatten().count();
        let times = Race::default()
            .enter("all", engine(&classes, target))
            .enter("each", || drop(black_box(lay_out_each(&classes, target))))
            .run(3);
        let [all, each] = ["all", "each"].map(|name| times.seconds(name) * 1e3);
        println!("| {name} | {all:.2} ms | {each:.0} ms | {within} |");
    }
}
